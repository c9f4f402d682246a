#include "gpu.h"

#include <gmodule.h>
#include <gst/cuda/gstcuda.h>

#include "noise.h"

#define CACHES_IN_A_RING 3
#define RING_MARGIN ((gsize)8 << 20)
#define FRAME_ALIGNMENT 512

Gpu gpu;
static GstCudaContext *shared;

static gboolean succeeds(CUresult result, GError **error) {
  const char *text = "unknown error";
  if (result == CUDA_SUCCESS)
    return TRUE;
  gpu.cuGetErrorString(result, &text);
  g_set_error(error, BENCHMARK_ERROR, 0, "CUDA error %d: %s", result, text);
  return FALSE;
}

static gboolean load_driver(GError **error) {
  GModule *driver = g_module_open("libcuda.so.1", G_MODULE_BIND_LAZY);
  /* G_STRINGIFY expands first, which gives the versioned names that cuda.h chooses. */
#define LOAD(name) &&g_module_symbol(driver, G_STRINGIFY(name), (gpointer *)&gpu.name)
  if (driver GPU_FUNCTIONS(LOAD) && gst_cuda_load_library())
    return TRUE;
#undef LOAD
  g_set_error(error, BENCHMARK_ERROR, 0, "no NVIDIA driver was found; --mode=cpu needs none");
  return FALSE;
}

/* 0 on failure. */
static CUdeviceptr noise_on_device(GcvDepth depth) {
  static GMutex lock;
  static CUdeviceptr noises[GCV_N_DEPTHS];
  g_mutex_lock(&lock);
  CUdeviceptr *noise = &noises[depth];
  if (!*noise && gpu.cuMemAlloc(noise, NOISE_SIZE) == CUDA_SUCCESS)
    gpu.cuMemcpyHtoD(*noise, noise_for_depth(depth), NOISE_SIZE);
  g_mutex_unlock(&lock);
  return *noise;
}

typedef struct {
  CUdeviceptr frame, noise;
  gboolean ok;
} DeviceCopy;

static void copy_on_device(gsize to, gsize from, gsize size, gpointer data) {
  DeviceCopy *copy = data;
  copy->ok &= gpu.cuMemcpyDtoD(copy->frame + to, copy->noise + from, size) == CUDA_SUCCESS;
}

static gboolean fill_memory(CUdeviceptr memory, gsize size, GcvDepth depth) {
  DeviceCopy copy = {memory, noise_on_device(depth), TRUE};
  noise_tile(size, copy_on_device, &copy);
  return copy.ok;
}

static gboolean fill_buffer(GstBuffer *buffer, GcvDepth depth, const guint8 *pixels) {
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  GstMapInfo map;
  if (!gst_is_cuda_memory(memory) || !gst_memory_map(memory, &map, GST_MAP_WRITE | GST_MAP_CUDA))
    return FALSE;
  gpu.cuCtxSetCurrent(gpu.context);
  const gboolean filled =
      pixels ? gpu.cuMemcpyHtoD((CUdeviceptr)map.data, pixels, map.size) == CUDA_SUCCESS
             : fill_memory((CUdeviceptr)map.data, map.size, depth);
  gst_memory_unmap(memory, &map);
  return filled;
}

static gboolean finish(GError **error) {
  gpu.cuCtxSetCurrent(gpu.context);
  return succeeds(gpu.cuCtxSynchronize(), error);
}

static GstBufferPool *new_pool(gboolean has_stream) {
  GstBufferPool *pool = gst_cuda_buffer_pool_new(shared);
  if (has_stream) {
    GstCudaStream *stream = gst_cuda_stream_new(shared);
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_cuda_stream(config, stream);
    gst_cuda_stream_unref(stream);
    /* It is refused for lack of caps, but stays for the feeder to complete. */
    gst_buffer_pool_set_config(pool, config);
  }
  return pool;
}

gboolean gpu_open(GError **error) {
  if (!load_driver(error) || !succeeds(gpu.cuInit(0), error) ||
      !succeeds(gpu.cuDeviceGet(&gpu.id, 0), error) ||
      !succeeds(gpu.cuDeviceGetName(gpu.name, sizeof gpu.name, gpu.id), error) ||
      !succeeds(gpu.cuDevicePrimaryCtxRetain(&gpu.context, gpu.id), error) ||
      !succeeds(gpu.cuCtxSetCurrent(gpu.context), error) ||
      !succeeds(gpu.cuStreamCreate(&gpu.stream, CU_STREAM_NON_BLOCKING), error) ||
      !succeeds(gpu.cuStreamCreate(&gpu.second_stream, CU_STREAM_NON_BLOCKING), error))
    return FALSE;

  shared = gst_cuda_context_new_wrapped(gpu.context, gpu.id);
  if (!shared)
    return succeeds(CUDA_ERROR_INVALID_CONTEXT, error);
  gpu.device = (Device){gst_context_new_cuda_context(shared), fill_buffer, finish, new_pool};
  gpu.ring_size = (gsize)CACHES_IN_A_RING * gpu_attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  return TRUE;
}

int gpu_attribute(CUdevice_attribute attribute) {
  int value = 0;
  gpu.cuDeviceGetAttribute(&value, attribute, gpu.id);
  return value;
}

gsize gpu_memory_used(void) {
  size_t available = 0, total = 0;
  gpu.cuMemGetInfo(&available, &total);
  return total - available;
}

/* Returns the room that the ring and its margin take. */
static gsize lay_out_ring(GpuRing *ring, gsize frame_size) {
  const gsize step = GST_ROUND_UP_N(frame_size, (gsize)FRAME_ALIGNMENT);
  *ring = (GpuRing){.step = step, .length = ring_length(gpu.ring_size, step)};
  return ring->length * step + RING_MARGIN;
}

gboolean gpu_make_rings(GpuRing *in, gsize in_size, GpuRing *out, gsize out_size) {
  static CUdeviceptr arena;
  static gsize arena_size;
  const gsize in_room = lay_out_ring(in, in_size), out_room = lay_out_ring(out, out_size);
  const gsize size = RING_MARGIN + in_room + out_room;
  if (size > arena_size) {
    if (arena_size)
      gpu.cuMemFree(arena);
    arena_size = gpu.cuMemAlloc(&arena, size) == CUDA_SUCCESS ? size : 0;
  }
  in->start = arena + RING_MARGIN;
  out->start = in->start + in_room;
  return arena_size && fill_memory(in->start, in_room, GCV_U8) && finish(NULL);
}
