#include "common/cuda/stream.h"

#include "common/cuda/device/device-pool.h"
#include "common/memory/pool.h"

/* Between one and two times this many frames are in flight at most. */
#define FRAMES_PER_PACE 16
#define MAX_HELD_BYTES (64 << 20)
/* Frames further apart lose little by waiting. */
#define BACK_TO_BACK_MICROSECONDS 200

static CUresult make_wait(GcvStream *stream, GstCudaStream *waiter, GstCudaStream *ahead) {
  const CUresult result = gcv_event_record(&stream->fence, gst_cuda_stream_get_handle(ahead));
  if (result != CUDA_SUCCESS)
    return result;
  return gcv_driver.cuStreamWaitEvent(gst_cuda_stream_get_handle(waiter), stream->fence, 0);
}

static GstMemory *device_memory_of(const GcvStream *stream, GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  if (!memory || !gst_is_cuda_memory(memory))
    return NULL;
  GstCudaContext *context = GST_CUDA_MEMORY_CAST(memory)->context;
  const gboolean is_here =
      context == stream->context ||
      gst_cuda_context_get_handle(context) == gst_cuda_context_get_handle(stream->context);
  return is_here ? memory : NULL;
}

/* Only a buffer that nobody can be waiting to get back. */
static gboolean hold(GcvStream *stream, const GcvFrame *frame, const GstMemory *memory) {
  const gint64 before = stream->last_unprotected;
  stream->last_unprotected = g_get_monotonic_time();
  GstBufferPool *pool = frame->buffer->pool;
  if (stream->last_unprotected - before > BACK_TO_BACK_MICROSECONDS || !frame->was_unshared ||
      !pool || !GST_IS_CUDA_POOL_ALLOCATOR(memory->allocator) || stream->n_held == GCV_MAX_HELD ||
      stream->held_bytes + memory->size > MAX_HELD_BYTES ||
      !((stream->n_held > 0 && stream->held[0]->pool == pool) || gcv_pool_grows_freely(pool)))
    return FALSE;
  stream->held[stream->n_held++] = gst_buffer_ref(frame->buffer);
  stream->held_bytes += memory->size;
  return TRUE;
}

static CUresult use_device_memory(GcvStream *stream, GcvUse *use, const GcvFrame *frame,
                                  GstMemory *memory, gboolean writes) {
  /* A decoder's surface or a wrapped pointer may be overwritten from anywhere once it is released,
   * and an upload's source by the host. */
  stream->must_wait |= GST_MEMORY_FLAG_IS_SET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_UPLOAD) ||
                       (!gcv_is_stream_ordered(memory) && !hold(stream, frame, memory));
  if (!gst_memory_map(memory, &use->map,
                      (writes ? GST_MAP_WRITE : GST_MAP_READ) | GCV_MAP_ON_DEVICE)) {
    use->map.memory = NULL;
    return CUDA_ERROR_MAP_FAILED;
  }
  GstCudaStream *theirs = gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory));
  /* Memory with no stream is on the default one, with which every stream keeps order. */
  use->other_stream = theirs == stream->cuda ? NULL : theirs;
  return use->other_stream ? make_wait(stream, stream->cuda, theirs) : CUDA_SUCCESS;
}

gboolean gcv_stream_use(GcvStream *stream, int index, const GcvFrame *frame, GcvPlanes *planes,
                        GError **error) {
  const gboolean writes = index == GCV_OUTPUT_FRAME;
  GcvUse *use = &stream->uses[stream->n_uses++];
  use->pinned = NULL;
  use->map.memory = NULL;
  use->other_stream = NULL;

  GstMemory *memory = device_memory_of(stream, frame->buffer);
  if (memory) {
    if (!gcv_driver_check(use_device_memory(stream, use, frame, memory, writes), "mapping a frame",
                          error))
      return FALSE;
    *planes = gcv_planes_at(use->map.data, &frame->layout, frame->format->n_planes);
    return TRUE;
  }

  use->pinned = gcv_pinned_frame_of(frame, stream->context);
  if (!use->pinned) {
    g_assert(!writes);
    use->pinned = gcv_staging_copy(&stream->staging[index], stream->context, frame, error);
    if (!use->pinned)
      return FALSE;
  }
  return gcv_driver_check(gcv_pinned_frame_begin(use->pinned, stream->cuda, writes, planes),
                          "making room for a frame on the GPU", error);
}

static CUresult release_use(GcvStream *stream, GcvUse *use) {
  if (use->pinned)
    return gcv_pinned_frame_end(use->pinned, stream->cuda);
  if (use->map.memory)
    gst_memory_unmap(use->map.memory, &use->map);
  return use->other_stream ? make_wait(stream, use->other_stream, stream->cuda) : CUDA_SUCCESS;
}

static CUresult keep_pace(GcvStream *stream) {
  if (++stream->n_frames % FRAMES_PER_PACE)
    return CUDA_SUCCESS;
  const guint turn = stream->n_frames / FRAMES_PER_PACE % 2;
  const CUresult result =
      gcv_event_record(&stream->pace[turn], gst_cuda_stream_get_handle(stream->cuda));
  return result == CUDA_SUCCESS ? gcv_event_wait(stream->pace[!turn]) : result;
}

gboolean gcv_stream_release(GcvStream *stream, GError **error) {
  gboolean ok = TRUE;
  while (stream->n_uses > 0)
    ok &= gcv_driver_check(release_use(stream, &stream->uses[--stream->n_uses]), "ordering streams",
                           error);
  const gboolean must_wait = stream->must_wait || !ok;
  stream->must_wait = FALSE;
  return (must_wait ? gcv_stream_finish(stream, error)
                    : gcv_driver_check(keep_pace(stream), "running kernels", error)) &&
         ok;
}

gboolean gcv_stream_finish(GcvStream *stream, GError **error) {
  CUresult result = gcv_event_record(&stream->finished, gst_cuda_stream_get_handle(stream->cuda));
  if (result == CUDA_SUCCESS)
    result = gcv_event_wait(stream->finished);
  /* Unless a frame is in use, whose work may not be queued yet. */
  for (; stream->n_uses == 0 && stream->n_held > 0; stream->held_bytes = 0)
    gst_buffer_unref(stream->held[--stream->n_held]);
  return gcv_driver_check(result, "running kernels", error);
}

void gcv_stream_clear(GcvStream *stream) {
  if (stream->cuda)
    gcv_stream_finish(stream, NULL);
  for (int i = 0; i < GCV_MAX_FRAMES; i++)
    gcv_staging_clear(&stream->staging[i]);
  gcv_event_clear(&stream->fence);
  gcv_event_clear(&stream->finished);
  gcv_event_clear(&stream->pace[0]);
  gcv_event_clear(&stream->pace[1]);
  gst_clear_cuda_stream(&stream->cuda);
}
