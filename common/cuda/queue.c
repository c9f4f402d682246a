#include "common/cuda/queue.h"

#include "common/cuda/device/device-pool.h"

/* Between one and two times this many frames are in flight at most. */
#define FRAMES_PER_PACE 16

static CUresult make_wait(GcvQueue *queue, GstCudaStream *waiter, GstCudaStream *ahead) {
  const CUresult result = gcv_event_record(&queue->fence, gst_cuda_stream_get_handle(ahead));
  if (result != CUDA_SUCCESS)
    return result;
  return gcv_driver.cuStreamWaitEvent(gst_cuda_stream_get_handle(waiter), queue->fence, 0);
}

static GstMemory *device_memory_of(const GcvQueue *queue, GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  if (!memory || !gst_is_cuda_memory(memory))
    return NULL;
  GstCudaContext *context = GST_CUDA_MEMORY_CAST(memory)->context;
  const gboolean is_here =
      context == queue->context ||
      gst_cuda_context_get_handle(context) == gst_cuda_context_get_handle(queue->context);
  return is_here ? memory : NULL;
}

static CUresult use_device_memory(GcvQueue *queue, GcvUse *use, GstMemory *memory,
                                  gboolean writes) {
  /* A decoder's surface or a wrapped pointer may be overwritten from anywhere once it is released,
   * and an upload's source by the host. */
  queue->must_wait |= !gcv_is_stream_ordered(memory) ||
                      GST_MEMORY_FLAG_IS_SET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD);
  if (!gst_memory_map(memory, &use->map,
                      (writes ? GST_MAP_WRITE : GST_MAP_READ) | GCV_MAP_ON_DEVICE)) {
    use->map.memory = NULL;
    return CUDA_ERROR_MAP_FAILED;
  }
  GstCudaStream *stream = gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory));
  /* Memory with no stream is on the default one, with which every stream keeps order. */
  use->other_stream = stream == queue->stream ? NULL : stream;
  return use->other_stream ? make_wait(queue, queue->stream, stream) : CUDA_SUCCESS;
}

gboolean gcv_queue_use(GcvQueue *queue, int index, const GcvFrame *frame, GcvPlanes *planes,
                       GError **error) {
  const gboolean writes = index == GCV_OUTPUT_FRAME;
  GcvUse *use = &queue->uses[queue->n_uses++];
  use->mirror = NULL;
  use->map.memory = NULL;
  use->other_stream = NULL;

  GstMemory *memory = device_memory_of(queue, frame->buffer);
  if (memory) {
    if (!gcv_driver_check(use_device_memory(queue, use, memory, writes), "mapping a frame", error))
      return FALSE;
    *planes = gcv_planes_at(use->map.data, &frame->layout, frame->format->n_planes);
    return TRUE;
  }

  use->mirror = gcv_mirror_of_frame(frame, queue->context);
  if (!use->mirror) {
    g_assert(!writes);
    use->mirror = gcv_staging_copy(&queue->staging[index], queue->context, frame, error);
    if (!use->mirror)
      return FALSE;
  }
  return gcv_driver_check(gcv_mirror_begin(use->mirror, queue->stream, writes, planes),
                          "making room for a frame on the GPU", error);
}

static CUresult release_use(GcvQueue *queue, GcvUse *use) {
  if (use->mirror)
    return gcv_mirror_end(use->mirror, queue->stream);
  if (use->map.memory)
    gst_memory_unmap(use->map.memory, &use->map);
  return use->other_stream ? make_wait(queue, use->other_stream, queue->stream) : CUDA_SUCCESS;
}

static CUresult keep_pace(GcvQueue *queue) {
  if (++queue->n_frames % FRAMES_PER_PACE)
    return CUDA_SUCCESS;
  const guint turn = queue->n_frames / FRAMES_PER_PACE % 2;
  const CUresult result =
      gcv_event_record(&queue->pace[turn], gst_cuda_stream_get_handle(queue->stream));
  return result == CUDA_SUCCESS ? gcv_event_wait(queue->pace[!turn]) : result;
}

gboolean gcv_queue_release(GcvQueue *queue, GError **error) {
  gboolean ok = TRUE;
  while (queue->n_uses > 0)
    ok &= gcv_driver_check(release_use(queue, &queue->uses[--queue->n_uses]), "ordering streams",
                           error);
  const gboolean must_wait = queue->must_wait || !ok;
  queue->must_wait = FALSE;
  return (must_wait ? gcv_queue_finish(queue, error)
                    : gcv_driver_check(keep_pace(queue), "running kernels", error)) &&
         ok;
}

gboolean gcv_queue_finish(GcvQueue *queue, GError **error) {
  CUresult result = gcv_event_record(&queue->finished, gst_cuda_stream_get_handle(queue->stream));
  if (result == CUDA_SUCCESS)
    result = gcv_event_wait(queue->finished);
  return gcv_driver_check(result, "running kernels", error);
}

void gcv_queue_clear(GcvQueue *queue) {
  if (queue->stream)
    gcv_queue_finish(queue, NULL);
  for (int i = 0; i < GCV_MAX_FRAMES; i++)
    gcv_staging_clear(&queue->staging[i]);
  gcv_event_clear(&queue->fence);
  gcv_event_clear(&queue->finished);
  gcv_event_clear(&queue->pace[0]);
  gcv_event_clear(&queue->pace[1]);
  gst_clear_cuda_stream(&queue->stream);
}
