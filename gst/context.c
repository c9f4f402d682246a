/* Shares one CUDA context with the stock elements of a pipeline. */
#include "common/gpu.h"
#include "gst/filter.h"

gboolean gcv_filter_answer_context_query(GcvFilter *self, GstPadDirection direction,
                                         GstQuery *query) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GstObject) device = self->device ? gst_object_ref(self->device) : NULL;
  GST_OBJECT_UNLOCK(self);
  return (device && gcv_gpu_answer_query(GST_ELEMENT(self), query, device)) ||
         gcv_base_transform_class()->query(&self->parent, direction, query);
}
