#include "floor.h"

#include <gst/cuda/gstcuda.h>
#include <math.h>

#include "copy-kernel.h"
#include "gpu.h"

#define BLOCK_SIZE 256
#define VECTOR_SIZE 16
#define MAX_VECTORS_A_THREAD 4

typedef struct {
  gboolean failed;
  GpuRing in, out;
  /* For kernels. */
  CUfunction kernel;
  CUstream stream;
  unsigned blocks, vectors;
  gboolean waits;
  /* For the bus. */
  guint8 *pinned;
  gsize bytes_up, bytes_down;
} Transfer;

static CUfunction find_kernel(const char *name) {
  static CUmodule module;
  static gboolean tried;
  if (!tried) {
    tried = TRUE;
    g_autofree char *binary = gst_cuda_nvrtc_compile_cubin(COPY_KERNEL_SOURCE, gpu.id);
    if (!binary || gpu.cuModuleLoadData(&module, binary) != CUDA_SUCCESS)
      g_printerr("No copy kernel: GST_CUDA_NVRTC_LIBNAME must name NVRTC's library\n");
  }
  CUfunction kernel = NULL;
  if (module)
    gpu.cuModuleGetFunction(&kernel, module, name);
  return kernel;
}

static void launch(gpointer data) {
  Transfer *transfer = data;
  CUdeviceptr in = gpu_ring_next(&transfer->in), out = gpu_ring_next(&transfer->out);
  void *arguments[] = {&in, &out, &transfer->vectors};
  transfer->failed |= gpu.cuLaunchKernel(transfer->kernel, transfer->blocks, 1, 1, BLOCK_SIZE, 1, 1,
                                         0, transfer->stream, arguments, NULL) != CUDA_SUCCESS;
  if (transfer->waits)
    transfer->failed |= gpu.cuStreamSynchronize(transfer->stream) != CUDA_SUCCESS;
}

static void cross_bus(gpointer data) {
  Transfer *transfer = data;
  transfer->failed |= gpu.cuMemcpyHtoDAsync(gpu_ring_next(&transfer->in), transfer->pinned,
                                            transfer->bytes_up, gpu.stream) != CUDA_SUCCESS;
  if (transfer->bytes_down)
    transfer->failed |=
        gpu.cuMemcpyDtoHAsync(transfer->pinned + transfer->bytes_up, gpu_ring_next(&transfer->out),
                              transfer->bytes_down, gpu.second_stream) != CUDA_SUCCESS;
}

static gboolean finish(gpointer data) {
  const Transfer *transfer = data;
  return gpu.device.finish(NULL) && !transfer->failed;
}

static double measure_copy(gsize bytes, gboolean waits, Effort effort) {
  Transfer transfer = {
      .vectors = bytes / 2 / VECTOR_SIZE + 1, .waits = waits, .stream = gpu.stream};
  const gsize size = (gsize)transfer.vectors * VECTOR_SIZE;
  if (!gpu_make_rings(&transfer.in, size, &transfer.out, size))
    return NAN;
  double best = NAN;
  for (unsigned each = 1; each <= MAX_VECTORS_A_THREAD; each *= 2) {
    g_autofree char *name = g_strdup_printf("copy_%u", each);
    transfer.kernel = find_kernel(name);
    transfer.blocks = (transfer.vectors - 1) / (BLOCK_SIZE * each) + 1;
    best = fmin(best, stopwatch_measure(&(Work){launch, finish, &transfer}, effort));
  }
  return best;
}

double floor_of_copy(gsize bytes, gboolean waits, Effort effort) {
  static GHashTable *known;
  if (!known)
    known = g_hash_table_new(NULL, NULL);
  gpointer key = GSIZE_TO_POINTER(2 * bytes + waits);
  double *time = g_hash_table_lookup(known, key);
  if (!time) {
    time = g_new(double, 1);
    *time = measure_copy(bytes, waits, effort);
    g_hash_table_insert(known, key, time);
  }
  return *time;
}

double floor_of_bus(gsize bytes_up, gsize bytes_down, Effort effort) {
  Transfer transfer = {.bytes_up = bytes_up, .bytes_down = bytes_down};
  if (!gpu_make_rings(&transfer.in, bytes_up, &transfer.out, MAX(bytes_down, 1)) ||
      gpu.cuMemAllocHost((void **)&transfer.pinned, bytes_up + bytes_down) != CUDA_SUCCESS)
    return NAN;
  const double time = stopwatch_measure(&(Work){cross_bus, finish, &transfer}, effort);
  gpu.cuMemFreeHost(transfer.pinned);
  return time;
}

Work floor_empty_launches(void) {
  Transfer *nothing = g_new(Transfer, 1);
  *nothing =
      (Transfer){.in.length = 1, .out.length = 1, .blocks = 1, .kernel = find_kernel("empty")};
  gpu.cuStreamCreate(&nothing->stream, CU_STREAM_NON_BLOCKING);
  return (Work){launch, finish, nothing};
}
