/* For builds without CUDA, in which no queue can be made. */
#include "common/onnx/queue.h"

GcvQueue *gcv_queue_new(int device, GError **error) {
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT, "This build has no CUDA back end.");
  return NULL;
}

int gcv_pad_find_device(GstPad *pad) {
  return 0;
}

#define NEVER_CALLED                                                                               \
  { g_assert_not_reached(); }

/* clang-format off */
GcvQueue *gcv_queue_ref(GcvQueue *queue) NEVER_CALLED
void gcv_queue_unref(GcvQueue *queue) NEVER_CALLED
void *gcv_queue_stream(GcvQueue *queue) NEVER_CALLED
GBytes *gcv_queue_allocate(GcvQueue *queue, gsize size, gboolean on_device, GError **error) NEVER_CALLED
gboolean gcv_queue_copy(GcvQueue *queue, void *to, const void *from, gsize size, GError **error) NEVER_CALLED
gboolean gcv_queue_finish(GcvQueue *queue, GError **error) NEVER_CALLED
const void *gcv_queue_locate(GcvQueue *queue, GstBuffer *buffer, void **ready) NEVER_CALLED
gboolean gcv_queue_await(GcvQueue *queue, void *ready, GError **error) NEVER_CALLED
void gcv_queue_forget(void *ready) NEVER_CALLED
GstMemory *gcv_queue_wrap(GcvQueue *queue, GBytes *bytes, const GcvFormat *format, GstBuffer *neighbour) NEVER_CALLED
