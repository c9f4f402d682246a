#include "common/cuda/device/pinned-frame.h"

#include "common/cuda/device/allocation.h"
#include "common/log/debug.h"
#include "common/memory/pool.h"

#define PITCH_ALIGNMENT 32
#define PLANE_ALIGNMENT 256
/* As system memory has, from its alignment: pngdec writes 16-bit colour one sample late. */
#define HOST_SLACK 8

/* Shared by a pool and its pinned frames. */
typedef struct {
  GstCudaContext *context;
  GstCudaStream *transfers;
  GWeakRef owner;
} Origin;

struct GcvPinnedFrame {
  GstMemory memory;
  Origin *origin;
  GcvFormat format;
  GcvLayout device_layout;

  GMutex lock;
  GcvAllocation host, device; /* each is allocated on first use */
  gboolean host_is_stale, device_is_stale;
  CUevent last_use;           /* after all work on the device so far */
  GstCudaStream *last_stream; /* one that is known to come after it */
};

/* Only after a success, since GStreamer tries a failed map again. */
static CUresult note_order(GcvPinnedFrame *self, GstCudaStream *stream, CUresult result) {
  if (result == CUDA_SUCCESS)
    gst_mini_object_replace((GstMiniObject **)&self->last_stream, GST_MINI_OBJECT_CAST(stream));
  return result;
}

static CUresult follow_last_use(GcvPinnedFrame *self, GstCudaStream *stream) {
  if (!self->last_use || self->last_stream == stream)
    return CUDA_SUCCESS;
  return note_order(
      self, stream,
      gcv_driver.cuStreamWaitEvent(gst_cuda_stream_get_handle(stream), self->last_use, 0));
}

static CUresult record_use(GcvPinnedFrame *self, GstCudaStream *stream) {
  return note_order(self, stream,
                    gcv_event_record(&self->last_use, gst_cuda_stream_get_handle(stream)));
}

static CUresult transfer(GcvPinnedFrame *self, gboolean uploads) {
  const GcvFormat *format = &self->format;
  CUresult result = follow_last_use(self, self->origin->transfers);
  /* A batch goes as the rows that its items fill. */
  const int n_planes = format->max_batch ? self->memory.size > 0 : format->n_planes;
  for (int plane = 0; result == CUDA_SUCCESS && plane < n_planes; plane++) {
    guint8 *host = self->host.pointer + format->layout.offset[plane];
    const CUdeviceptr device =
        (CUdeviceptr)self->device.pointer + self->device_layout.offset[plane];
    const gsize host_pitch = format->layout.stride[plane];
    const gsize device_pitch = self->device_layout.stride[plane];
    const CUDA_MEMCPY2D copy = {
        .srcMemoryType = uploads ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
        .srcHost = host,
        .srcDevice = device,
        .srcPitch = uploads ? host_pitch : device_pitch,
        .dstMemoryType = uploads ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .dstHost = host,
        .dstDevice = device,
        .dstPitch = uploads ? device_pitch : host_pitch,
        .WidthInBytes = format->row_bytes[plane],
        .Height = format->max_batch
                      ? (self->memory.offset + self->memory.size + host_pitch - 1) / host_pitch
                      : (gsize)format->rows[plane]};
    result = gcv_driver.cuMemcpy2DAsync(&copy, gst_cuda_stream_get_handle(self->origin->transfers));
  }
  GST_TRACE("%s %p", uploads ? "uploading" : "downloading", (void *)self);
  return result == CUDA_SUCCESS ? record_use(self, self->origin->transfers) : result;
}

static CUresult prepare_host(GcvPinnedFrame *self, gboolean writes) {
  CUresult result = CUDA_SUCCESS;
  if (!self->host.pointer)
    result = gcv_allocation_init(&self->host, self->origin->context, GCV_ALLOCATION_PINNED,
                                 self->memory.maxsize + HOST_SLACK, NULL);
  if (result == CUDA_SUCCESS && self->host_is_stale)
    result = transfer(self, FALSE);
  /* A writer waits too: an upload may still be reading. */
  if (result == CUDA_SUCCESS && (self->host_is_stale || writes))
    result = gcv_event_wait(self->last_use);
  if (result == CUDA_SUCCESS && self->host_is_stale)
    gcv_format_fill_spare_row(&self->format, self->host.pointer);
  if (result == CUDA_SUCCESS) {
    self->host_is_stale = FALSE;
    self->device_is_stale |= writes;
  }
  return result;
}

static gpointer map_pinned_frame(GstMemory *memory, GstMapFlags flags) {
  GcvPinnedFrame *self = (GcvPinnedFrame *)memory;
  GCV_MAKE_CURRENT(self->origin->context);
  g_mutex_lock(&self->lock);
  const CUresult result = prepare_host(self, (flags & GST_MAP_WRITE) != 0);
  g_mutex_unlock(&self->lock);
  g_autoptr(GError) error = NULL;
  if (gcv_driver_check(result, "bringing a frame to the host", &error))
    return self->host.pointer;
  GST_ERROR("%s", error->message);
  g_autoptr(GstElement) owner = g_weak_ref_get(&self->origin->owner);
  if (owner)
    gst_element_post_message(owner, gst_message_new_error(GST_OBJECT(owner), error, NULL));
  return NULL;
}

static CUresult prepare_device(GcvPinnedFrame *self, GstCudaStream *stream, gboolean writes) {
  CUresult result = CUDA_SUCCESS;
  if (!self->device.pointer) {
    result = gcv_allocation_init(&self->device, self->origin->context, GCV_ALLOCATION_DEVICE,
                                 self->device_layout.size, self->origin->transfers);
    if (result == CUDA_SUCCESS)
      result = record_use(self, self->origin->transfers);
  }
  if (result == CUDA_SUCCESS && self->device_is_stale && !writes)
    result = transfer(self, TRUE);
  if (result != CUDA_SUCCESS)
    return result;
  self->device_is_stale = FALSE;
  self->host_is_stale |= writes;
  return follow_last_use(self, stream);
}

CUresult gcv_pinned_frame_begin(GcvPinnedFrame *pinned, GstCudaStream *stream, gboolean writes,
                                GcvPlanes *planes) {
  g_mutex_lock(&pinned->lock);
  const CUresult result = prepare_device(pinned, stream, writes);
  g_mutex_unlock(&pinned->lock);
  *planes = gcv_planes_at(pinned->device.pointer, &pinned->device_layout, pinned->format.n_planes);
  return result;
}

CUresult gcv_pinned_frame_end(GcvPinnedFrame *pinned, GstCudaStream *stream) {
  g_mutex_lock(&pinned->lock);
  /* Another branch may have used it meanwhile, and the one event must cover both. */
  CUresult result = follow_last_use(pinned, stream);
  if (result == CUDA_SUCCESS)
    result = record_use(pinned, stream);
  g_mutex_unlock(&pinned->lock);
  return result;
}

static void clear_origin(gpointer data) {
  Origin *origin = data;
  gst_clear_cuda_stream(&origin->transfers);
  gst_object_unref(origin->context);
  g_weak_ref_clear(&origin->owner);
}

static void release_origin(gpointer origin) {
  g_atomic_rc_box_release_full(origin, clear_origin);
}

static void free_pinned_frame(GstMemory *memory) {
  GcvPinnedFrame *self = (GcvPinnedFrame *)memory;
  gst_cuda_context_push(self->origin->context);
  gcv_event_wait(self->last_use);
  gcv_event_clear(&self->last_use);
  gcv_allocation_clear(&self->device);
  gcv_allocation_clear(&self->host);
  gst_cuda_context_pop(NULL);
  gst_clear_cuda_stream(&self->last_stream);
  release_origin(self->origin);
  g_mutex_clear(&self->lock);
  g_free(self);
}

static GcvMemoryKind pinned_kind = {"GcvPinnedFrame", map_pinned_frame, free_pinned_frame};

static GstMemory *new_pinned_frame(const GcvFormat *format, gpointer data) {
  GcvPinnedFrame *self = g_new0(GcvPinnedFrame, 1);
  gcv_memory_init(&self->memory, &pinned_kind, format->layout.size);
  self->origin = g_atomic_rc_box_acquire(data);
  self->format = *format;
  g_mutex_init(&self->lock);
  GcvLayout *layout = &self->device_layout;
  for (int plane = 0; plane < format->n_planes; plane++) {
    layout->offset[plane] = layout->size;
    layout->stride[plane] = GST_ROUND_UP_N(format->row_bytes[plane], PITCH_ALIGNMENT);
    layout->size +=
        GST_ROUND_UP_N((gsize)layout->stride[plane] * format->rows[plane], (gsize)PLANE_ALIGNMENT);
  }
  if (format->max_batch)
    *layout = format->layout;
  return &self->memory;
}

GstBufferPool *gcv_pinned_pool_new(GstCudaContext *context, GstElement *owner) {
  Origin *origin = g_atomic_rc_box_new(Origin);
  *origin = (Origin){gst_object_ref(context), gst_cuda_stream_new(context)};
  g_weak_ref_init(&origin->owner, owner);
  return gcv_pool_new(new_pinned_frame, origin, release_origin);
}

GcvPinnedFrame *gcv_pinned_frame_of(const GcvFrame *frame, GstCudaContext *context) {
  GcvPinnedFrame *pinned = (GcvPinnedFrame *)gcv_buffer_peek_memory(frame->buffer, &pinned_kind);
  if (!pinned || pinned->origin->context != context)
    return NULL;
  const GcvFormat whole = gcv_frame_whole_format(frame), *own = &pinned->format;
  gboolean fits = whole.n_planes <= own->n_planes &&
                  gcv_layout_equal(&frame->layout, &own->layout, whole.n_planes);
  for (int plane = 0; fits && plane < whole.n_planes; plane++)
    fits = whole.row_bytes[plane] <= own->row_bytes[plane] && whole.rows[plane] <= own->rows[plane];
  return fits ? pinned : NULL;
}
