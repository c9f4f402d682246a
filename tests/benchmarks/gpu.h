/* The first CUDA device, through its primary context. */
#pragma once

#include <cuda.h>

#include "feeder.h"

/* clang-format off */
#define GPU_FUNCTIONS(X)                                                                           \
  X(cuInit) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)          \
  X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuCtxSynchronize) X(cuStreamCreate)             \
  X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost) X(cuMemFreeHost) X(cuMemcpyHtoD)    \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoD) X(cuModuleLoadData)                    \
  X(cuModuleGetFunction) X(cuLaunchKernel) X(cuMemsetD8) X(cuStreamSynchronize)
/* clang-format on */

typedef struct {
  /* Loaded at run time, so that the CPU mode needs no driver. */
#define GPU_DECLARE(name) __typeof__(name) *(name);
  GPU_FUNCTIONS(GPU_DECLARE)
#undef GPU_DECLARE
  CUdevice id;
  CUcontext context;
  CUstream stream, second_stream;
  char name[128];
  gsize ring_size; /* several times the L2 cache */
  Device device;
} Gpu;

extern Gpu gpu;

/* Also makes the context current on the calling thread. */
gboolean gpu_open(GError **error);
int gpu_attribute(CUdevice_attribute attribute);
gsize gpu_memory_used(void);

/* Frames for bare kernels to rotate through, like the rings of a feeder. */
typedef struct {
  CUdeviceptr start;
  gsize step;
  int length, next;
} GpuRing;

/* Rings of random bytes, which may be read a little past either end. They last until the next call.
 */
gboolean gpu_make_rings(GpuRing *in, gsize in_size, GpuRing *out, gsize out_size);

static inline CUdeviceptr gpu_ring_next(GpuRing *ring) {
  ring->next = (ring->next + 1) % ring->length;
  return ring->start + ring->next * ring->step;
}
