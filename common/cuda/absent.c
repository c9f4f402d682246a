/* Stands in for the CUDA back end in a build without it. */
#include "common/plan/gpu.h"

gboolean gcv_gpu_check(GError **error) {
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
              "This build has no CUDA back end. Build it again with the CUDA headers, NVRTC, and "
              "GStreamer 1.24 or later with libgstcuda.");
  return FALSE;
}

char *gcv_gpu_describe(void) {
  g_assert_not_reached();
}

void gcv_gpu_add_dependencies(GstPlugin *plugin) {}

GstObject *gcv_gpu_open(GstElement *element, int device_id, GError **error) {
  g_assert_not_reached();
}

GstObject *gcv_gpu_find(GstElement *element, int device_id, GError **error) {
  g_assert_not_reached();
}

void gcv_gpu_offer_primary(GstElement *element) {}

GstObject *gcv_gpu_of_buffer(GstBuffer *buffer, GstObject *current, int device_id) {
  return current;
}

gboolean gcv_gpu_answer_query(GstElement *element, GstQuery *query, GstObject *device) {
  return FALSE;
}

GcvRunner *gcv_gpu_runner_new(GstObject *device) {
  g_assert_not_reached();
}

gboolean gcv_gpu_precompile(const GcvSchedule *schedule, const GcvPlan *plan, GError **error) {
  return TRUE;
}
