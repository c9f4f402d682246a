/* For builds without CUDA, in which every frame is in system memory. */
#include "interop/gpu.h"

static gboolean refuse(GError **error) {
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
              "This build of cudavision has no CUDA back end. Keep tensors on the CPU, or rebuild "
              "with -Dcuda=enabled.");
  return FALSE;
}

DLDevice gcv_dlpack_device(GstSample *sample) {
  return (DLDevice){kDLCPU, 0};
}

gboolean gcv_dlpack_use_primary_context(GstElement *pipeline, int device_id, GError **error) {
  return refuse(error);
}

GstMemory *gcv_interop_wrap_on_gpu(const DLTensor *tensor, const GcvFormat *format,
                                   const GcvLayout *layout, void *stream, gpointer owner,
                                   GDestroyNotify release, GError **error) {
  refuse(error);
  return NULL;
}

gboolean gcv_interop_map_on_gpu(const GcvFrame *frame, void *stream, GcvHostMap *map,
                                GError **error) {
  g_assert_not_reached();
}

void gcv_interop_release_after_work(int device_id, gpointer owner, GDestroyNotify release) {
  g_assert_not_reached();
}
