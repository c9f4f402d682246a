#include "common/onnx/queue.h"

#include "common/cuda/device/allocation.h"
#include "common/cuda/device/device-pool.h"
#include "common/cuda/device/device.h"

struct GcvQueue {
  GstCudaContext *context;
  GstCudaStream *stream;
  CUevent finished;
  GMutex lock;
  GSList *spare; /* Block, since freeing one stalls every stream */
};

typedef struct {
  GcvAllocation allocation;
  GcvQueue *queue;
} Block;

static void free_block(gpointer block) {
  gcv_allocation_clear(&((Block *)block)->allocation);
  g_free(block);
}

static void clear_queue(gpointer data) {
  GcvQueue *self = data;
  gst_cuda_context_push(self->context);
  g_slist_free_full(self->spare, free_block);
  gcv_event_clear(&self->finished);
  gst_cuda_context_pop(NULL);
  gst_clear_cuda_stream(&self->stream);
  gst_object_unref(self->context);
  g_mutex_clear(&self->lock);
}

GcvQueue *gcv_queue_ref(GcvQueue *queue) {
  return g_atomic_rc_box_acquire(queue);
}

void gcv_queue_unref(GcvQueue *queue) {
  g_atomic_rc_box_release_full(queue, clear_queue);
}

GcvQueue *gcv_queue_new(int device, GError **error) {
  if (!gcv_driver_load(error))
    return NULL;
  if (device >= gcv_driver.n_devices) {
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
                "cuda-device-id is %d, but takes -1, or a GPU from 0 to %d.", device,
                gcv_driver.n_devices - 1);
    return NULL;
  }
  GstCudaContext *context = gcv_device_ref_primary(device, error);
  if (!context)
    return NULL;
  GcvQueue *self = g_atomic_rc_box_new0(GcvQueue);
  self->context = context;
  g_mutex_init(&self->lock);
  if ((self->stream = gst_cuda_stream_new(context)))
    return self;
  GCV_MAKE_CURRENT(context);
  gcv_driver_fail_to_allocate("creating a stream", error);
  gcv_queue_unref(self);
  return NULL;
}

void *gcv_queue_stream(GcvQueue *queue) {
  return gst_cuda_stream_get_handle(queue->stream);
}

static Block *take_spare(GcvQueue *self, GcvAllocationKind kind, gsize size) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  for (GSList *link = self->spare; link; link = link->next) {
    Block *block = link->data;
    if (block->allocation.kind == kind && block->allocation.size >= size) {
      self->spare = g_slist_delete_link(self->spare, link);
      return block;
    }
  }
  return NULL;
}

static void release_block(gpointer data) {
  GcvQueue *queue = ((Block *)data)->queue;
  g_mutex_lock(&queue->lock);
  queue->spare = g_slist_prepend(queue->spare, data);
  g_mutex_unlock(&queue->lock);
  gcv_queue_unref(queue);
}

GBytes *gcv_queue_allocate(GcvQueue *queue, gsize size, gboolean on_device, GError **error) {
  const GcvAllocationKind kind = on_device ? GCV_ALLOCATION_DEVICE : GCV_ALLOCATION_PINNED;
  Block *block = take_spare(queue, kind, size);
  if (!block) {
    GCV_MAKE_CURRENT(queue->context);
    block = g_new0(Block, 1);
    /* Results vary in size with the number of boxes. */
    const gsize room = on_device ? size : (gsize)1 << g_bit_storage(size - 1);
    if (!gcv_driver_check(
            gcv_allocation_init(&block->allocation, queue->context, kind, room, queue->stream),
            "allocating a tensor", error)) {
      free_block(block);
      return NULL;
    }
  }
  block->queue = gcv_queue_ref(queue);
  return g_bytes_new_with_free_func(block->allocation.pointer, size, release_block, block);
}

gboolean gcv_queue_copy(GcvQueue *queue, void *to, const void *from, gsize size, GError **error) {
  GCV_MAKE_CURRENT(queue->context);
  return gcv_driver_check(
      gcv_driver.cuMemcpyAsync((CUdeviceptr)to, (CUdeviceptr)from, size, gcv_queue_stream(queue)),
      "copying a tensor", error);
}

gboolean gcv_queue_finish(GcvQueue *queue, GError **error) {
  GCV_MAKE_CURRENT(queue->context);
  const CUresult result = gcv_event_record(&queue->finished, gcv_queue_stream(queue));
  return gcv_driver_check(result == CUDA_SUCCESS ? gcv_event_wait(queue->finished) : result,
                          "running a model", error);
}

static GstCudaMemory *find_memory(const GcvQueue *self, GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  return memory && gst_is_cuda_memory(memory) &&
                 gst_cuda_context_get_handle(GST_CUDA_MEMORY_CAST(memory)->context) ==
                     gst_cuda_context_get_handle(self->context)
             ? GST_CUDA_MEMORY_CAST(memory)
             : NULL;
}

const void *gcv_queue_locate(GcvQueue *queue, GstBuffer *buffer, void **ready) {
  GstCudaMemory *memory = find_memory(queue, buffer);
  GstMapInfo map;
  if (!memory || !gst_memory_map(&memory->mem, &map, GST_MAP_READ | GCV_MAP_ON_DEVICE))
    return NULL;
  const void *address = map.data;
  gst_memory_unmap(&memory->mem, &map);
  GCV_MAKE_CURRENT(queue->context);
  CUstream writer = gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(memory));
  return gcv_event_record((CUevent *)ready, writer) == CUDA_SUCCESS ? address : NULL;
}

gboolean gcv_queue_await(GcvQueue *queue, void *ready, GError **error) {
  GCV_MAKE_CURRENT(queue->context);
  return gcv_driver_check(gcv_driver.cuStreamWaitEvent(gcv_queue_stream(queue), ready, 0),
                          "ordering streams", error);
}

void gcv_queue_forget(void *ready) {
  gcv_event_clear((CUevent *)&ready);
}

/* With no stream, as it is complete. Our elements then wait before they let go of it. */
GstMemory *gcv_queue_wrap(GcvQueue *queue, GBytes *bytes, const GcvFormat *format,
                          GstBuffer *neighbour) {
  const GstCudaMemory *other = find_memory(queue, neighbour);
  const GstVideoInfo info = gcv_device_memory_info(format, &format->layout);
  return gcv_device_memory_wrap(other ? other->context : queue->context, NULL, &info,
                                (CUdeviceptr)g_bytes_get_data(bytes, NULL), bytes,
                                (GDestroyNotify)g_bytes_unref);
}

int gcv_pad_find_device(GstPad *pad) {
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
  GstContext *answer = NULL;
  guint device = 0;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_context(query, &answer);
  if (answer)
    gst_structure_get_uint(gst_context_get_structure(answer), "cuda-device-id", &device);
  return (int)device;
}
