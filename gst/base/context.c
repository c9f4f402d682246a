/* Brings a pipeline's stock CUDA elements into the primary context. Each would otherwise make its
 * own, which costs half a gigabyte and hides its frames from PyTorch and CuPy. */
#include "gst/base/filter-private.h"

#include "common/plan/gpu.h"
#include "gst/base/settings.h"

#define WATCH_KEY "gcv-offers-context"

static gboolean is_cuda_context(const char *type) {
  return g_strcmp0(type, GCV_CONTEXT_TYPE) == 0;
}

/* A neighbour may open before we start, so asking is enough to make us choose. */
static GstObject *open_early(GcvFilter *self) {
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
  return settings->backend != GCV_BACKEND_CPU && gcv_gpu_check(NULL)
             ? gcv_gpu_open(GST_ELEMENT(self), settings->device_id, NULL)
             : NULL;
}

gboolean gcv_filter_answer_context_query(GcvFilter *self, GstPadDirection direction,
                                         GstQuery *query) {
  const char *type = NULL;
  gst_query_parse_context_type(query, &type);
  GST_OBJECT_LOCK(self);
  g_autoptr(GstObject) device = self->device ? gst_object_ref(self->device) : NULL;
  GST_OBJECT_UNLOCK(self);
  if (!device || !is_cuda_context(type)) {
    if (gcv_base_transform_class()->query(&self->parent, direction, query))
      return TRUE;
    if (!device && is_cuda_context(type))
      device = open_early(self);
  }
  return device && gcv_gpu_answer_query(GST_ELEMENT(self), query, device);
}

static void offer_context(GstBus *bus, GstMessage *message, gpointer unused) {
  const char *type = NULL;
  gst_message_parse_context_type(message, &type);
  GstObject *asker = GST_MESSAGE_SRC(message);
  if (is_cuda_context(type) && GST_IS_ELEMENT(asker) && !GCV_IS_FILTER(asker))
    gcv_gpu_offer_primary(GST_ELEMENT(asker));
}

static void watch_bus(GstElement *pipeline, GstBus *bus);

/* gst_parse_launch() links its elements under a temporary bus. */
static void watch_next_bus(gpointer data) {
  g_autofree GWeakRef *owner = data;
  g_autoptr(GstElement) pipeline = g_weak_ref_get(owner);
  g_weak_ref_clear(owner);
  /* Without the pipeline's lock, which is held if it has just dropped the last reference. */
  if (pipeline && GST_ELEMENT_BUS(pipeline))
    watch_bus(pipeline, GST_ELEMENT_BUS(pipeline));
}

static void watch_bus(GstElement *pipeline, GstBus *bus) {
  if (g_object_get_data(G_OBJECT(bus), WATCH_KEY))
    return;
  GWeakRef *owner = g_new(GWeakRef, 1);
  g_weak_ref_init(owner, pipeline);
  g_object_set_data_full(G_OBJECT(bus), WATCH_KEY, owner, watch_next_bus);
  /* After the application's own handlers, whose context wins. */
  gst_bus_enable_sync_message_emission(bus);
  g_signal_connect_after(bus, "sync-message::need-context", G_CALLBACK(offer_context), NULL);
}

void gcv_filter_watch_for_askers(GcvFilter *self) {
  g_autoptr(GstObject) top = gst_object_ref(self);
  for (GstObject *parent; (parent = gst_object_get_parent(top)); top = parent)
    gst_object_unref(top);
  g_autoptr(GstBus) bus = GST_IS_PIPELINE(top) ? gst_element_get_bus(GST_ELEMENT(top)) : NULL;
  if (bus)
    watch_bus(GST_ELEMENT(top), bus);
}
