#include "common/cuda/device/device-pool.h"

#include "common/memory/free-list.h"
#include "common/memory/pool.h"

typedef struct {
  GstCudaBufferPool parent;
  GstCudaStream *stream;
  gboolean is_read_on_stream;
  GcvFormat format;
  GcvFreeList free_list;
} GcvDevicePool;
typedef GstCudaBufferPoolClass GcvDevicePoolClass;
GType gcv_device_pool_get_type(void);
G_DEFINE_TYPE(GcvDevicePool, gcv_device_pool, GST_TYPE_CUDA_BUFFER_POOL)
GCV_DEFINE_FREE_LIST_METHODS(GcvDevicePool)

/* Whoever reads this memory on the device does so on its stream. */
#define READ_ON_STREAM (GST_MEMORY_FLAG_LAST << 8)
#define IS_STAGED_WHOLE (GST_MEMORY_FLAG_LAST << 9)

static GstMemoryCopyFunction stock_copy;
static GstMemoryMapFunction stock_map;
static GstMemoryUnmapFullFunction stock_unmap;
static GstMemory *copy_memory(GstMemory *memory, gssize offset, gssize size);

/* A stock element that does not share our stream may read before a kernel has written, and lets go
 * of a frame while its own kernel still reads. Nothing tells us its stream, but every stream keeps
 * order with the default one. */
static gboolean fence_unknown_reader(GstMemory *memory, GstMapFlags flags) {
  if ((flags & (GST_MAP_CUDA | GST_MAP_READ | GCV_MAP_ORDERED)) != (GST_MAP_CUDA | GST_MAP_READ) ||
      GST_MEMORY_FLAG_IS_SET(memory, READ_ON_STREAM))
    return TRUE;
  GCV_MAKE_CURRENT(GST_CUDA_MEMORY_CAST(memory)->context);
  CUevent fence = NULL;
  const CUresult result = gcv_event_record(&fence, NULL);
  gcv_event_clear(&fence);
  return result == CUDA_SUCCESS;
}

/* libgstcuda sizes its copy on the host by the first map, when a batch may not be full. */
static void stage_whole(GstMemory *memory) {
  GstCudaMemory whole = *GST_CUDA_MEMORY_CAST(memory);
  whole.mem.size = memory->maxsize;
  if (stock_map(&whole.mem, memory->maxsize, GST_MAP_READ))
    g_atomic_int_or(&GST_MINI_OBJECT_FLAGS(memory), IS_STAGED_WHOLE);
}

static gpointer map_memory(GstMemory *memory, gsize size, GstMapFlags flags) {
  if (!(flags & GST_MAP_CUDA) && memory->size < memory->maxsize &&
      !GST_MEMORY_FLAG_IS_SET(memory, IS_STAGED_WHOLE))
    stage_whole(memory);
  gpointer pixels = stock_map(memory, size, flags);
  return pixels && fence_unknown_reader(memory, flags) ? pixels : NULL;
}

static void unmap_memory(GstMemory *memory, GstMapInfo *map) {
  fence_unknown_reader(memory, map->flags);
  stock_unmap(memory, map);
}

/* Not a subclass, since the plugin and the DLPack library would both register it. */
static gpointer new_allocator(gpointer unused) {
  GstAllocator *allocator = gst_object_ref_sink(g_object_new(GST_TYPE_CUDA_ALLOCATOR, NULL));
  GST_OBJECT_FLAG_SET(allocator, GST_OBJECT_FLAG_MAY_BE_LEAKED);
  stock_copy = allocator->mem_copy;
  stock_map = allocator->mem_map;
  stock_unmap = allocator->mem_unmap_full;
  allocator->mem_copy = copy_memory;
  allocator->mem_map = map_memory;
  allocator->mem_unmap_full = unmap_memory;
  return allocator;
}

static GstCudaAllocator *get_allocator(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, new_allocator, NULL);
}

GstVideoInfo gcv_device_memory_info(const GcvFormat *format, const GcvLayout *layout) {
  GstVideoInfo info;
  gst_video_info_set_format(&info,
                            format->type->video ? format->type->video : GST_VIDEO_FORMAT_GRAY8,
                            format->width, format->height);
  info.size = layout->size;
  for (int plane = 0; plane < format->n_planes; plane++) {
    info.offset[plane] = layout->offset[plane];
    info.stride[plane] = layout->stride[plane];
  }
  return info;
}

GstMemory *gcv_device_memory_wrap(GstCudaContext *context, GstCudaStream *stream,
                                  const GstVideoInfo *info, CUdeviceptr pixels, gpointer owner,
                                  GDestroyNotify release) {
  /* libgstcuda stages rows as long as component 0's, which loses chroma at odd widths. So it is
   * first shown rows as long as the last one: the whole pitch, unless the memory ends sooner. */
  const gsize pitch = info->stride[0];
  GstVideoInfo rows = *info;
  rows.finfo = gst_video_format_get_info(GST_VIDEO_FORMAT_GRAY8);
  rows.width = (int)((info->size - 1) % pitch + 1);
  rows.size += pitch - rows.width;
  GstMemory *memory = gst_cuda_allocator_alloc_wrapped(get_allocator(), context, stream, &rows,
                                                       pixels, owner, release);
  GST_CUDA_MEMORY_CAST(memory)->info = *info;
  memory->size = memory->maxsize = info->size;
  GST_MINI_OBJECT_FLAG_SET(memory, GST_CUDA_MEMORY_TRANSFER_NEED_SYNC);
  return memory;
}

/* libgstcuda has made the context current. */
static void free_pixels(gpointer pixels) {
  gcv_driver.cuMemFree((CUdeviceptr)pixels);
}

static GstMemory *allocate(GstCudaContext *context, GstCudaStream *stream,
                           const GstVideoInfo *info) {
  GCV_MAKE_CURRENT(context);
  CUdeviceptr pixels = 0;
  if (gcv_driver.cuMemAlloc(&pixels, info->size) != CUDA_SUCCESS)
    return NULL;
  /* So that no padding carries another frame's pixels. */
  gcv_driver.cuMemsetD8Async(pixels, 0, info->size, gst_cuda_stream_get_handle(stream));
  return gcv_device_memory_wrap(context, stream, info, pixels, gcv_device_pointer(pixels),
                                free_pixels);
}

/* The stock copy allocates by format, and so refuses most of ours. */
static GstMemory *copy_memory(GstMemory *memory, gssize offset, gssize size) {
  if (offset != 0 || (size >= 0 && (gsize)size != memory->size))
    return stock_copy(memory, offset, size);
  GstCudaMemory *original = GST_CUDA_MEMORY_CAST(memory);
  GstCudaStream *stream = gst_cuda_memory_get_stream(original);
  g_autoptr(GstMemory) copy = allocate(original->context, stream, &original->info);
  GstMapInfo from, to;
  if (!copy || !gst_memory_map(memory, &from, GST_MAP_READ | GCV_MAP_ON_DEVICE))
    return NULL;
  GCV_MAKE_CURRENT(original->context);
  gst_memory_map(copy, &to, GST_MAP_WRITE | GST_MAP_CUDA);
  const CUresult result = gcv_driver.cuMemcpyDtoDAsync((CUdeviceptr)to.data, (CUdeviceptr)from.data,
                                                       to.size, gst_cuda_stream_get_handle(stream));
  gst_memory_unmap(copy, &to);
  gst_memory_unmap(memory, &from);
  gst_cuda_memory_sync(GST_CUDA_MEMORY_CAST(copy));
  /* A batch may not be full. */
  gst_memory_resize(copy, 0, memory->size);
  return result == CUDA_SUCCESS ? g_steal_pointer(&copy) : NULL;
}

gboolean gcv_is_stream_ordered(GstMemory *memory) {
  return (memory->allocator == GST_ALLOCATOR_CAST(get_allocator()) ||
          GST_IS_CUDA_POOL_ALLOCATOR(memory->allocator)) &&
         gst_cuda_memory_get_stream(GST_CUDA_MEMORY_CAST(memory));
}

static gboolean set_config(GstBufferPool *pool, GstStructure *config) {
  GcvDevicePool *self = (GcvDevicePool *)pool;
  if (!gcv_pool_read_format(pool, config, &self->format))
    return FALSE;
  GstCudaStream *stream = gst_buffer_pool_config_get_cuda_stream(config);
  if (stream) {
    gst_clear_cuda_stream(&self->stream);
    self->stream = stream;
  }
  const gsize size = gcv_format_pitched_layout(&self->format, GCV_WIDEST_ALIGNMENT).size;
  return gcv_free_list_set_config(&self->free_list, pool, config, size);
}

static GstFlowReturn alloc_buffer(GstBufferPool *pool, GstBuffer **buffer,
                                  GstBufferPoolAcquireParams *params) {
  GcvDevicePool *self = (GcvDevicePool *)pool;
  const GcvFormat *format = &self->format;
  const GcvLayout layout = gcv_format_pitched_layout(format, GCV_WIDEST_ALIGNMENT);
  const GstVideoInfo info = gcv_device_memory_info(format, &layout);
  GstMemory *memory = allocate(self->parent.context, self->stream, &info);
  if (!memory)
    return GST_FLOW_ERROR;
  if (self->is_read_on_stream)
    GST_MINI_OBJECT_FLAG_SET(memory, READ_ON_STREAM);
  *buffer = gst_buffer_new();
  gst_buffer_append_memory(*buffer, memory);
  gcv_buffer_add_video_meta(*buffer, format, &layout);
  return GST_FLOW_OK;
}

static void finalize(GObject *object) {
  gst_clear_cuda_stream(&((GcvDevicePool *)object)->stream);
  g_mutex_clear(&((GcvDevicePool *)object)->free_list.lock);
  G_OBJECT_CLASS(gcv_device_pool_parent_class)->finalize(object);
}

static void gcv_device_pool_class_init(GcvDevicePoolClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS(klass);
  pool_class->set_config = set_config;
  pool_class->alloc_buffer = alloc_buffer;
  pool_class->acquire_buffer = acquire_buffer;
  pool_class->release_buffer = release_buffer;
  pool_class->stop = stop;
  /* The stock pool's is for its own allocator. */
  pool_class->start = gcv_plain_pool_class()->start;
}

static void gcv_device_pool_init(GcvDevicePool *self) {
  g_mutex_init(&self->free_list.lock);
}

GstBufferPool *gcv_device_pool_new(GstCudaContext *context, GstCudaStream *stream,
                                   gboolean is_read_on_stream) {
  GcvDevicePool *self = gst_object_ref_sink(g_object_new(gcv_device_pool_get_type(), NULL));
  self->parent.context = gst_object_ref(context);
  self->stream = stream ? gst_cuda_stream_ref(stream) : NULL;
  self->is_read_on_stream = is_read_on_stream;
  return GST_BUFFER_POOL(self);
}

gboolean gcv_device_pool_is_read_on_stream(GstBufferPool *pool) {
  return !G_TYPE_CHECK_INSTANCE_TYPE(pool, gcv_device_pool_get_type()) ||
         ((GcvDevicePool *)pool)->is_read_on_stream;
}
