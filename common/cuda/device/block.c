#include "common/cuda/device/block.h"

#include <string.h>

#include "common/cuda/device/device.h"

#define SMALLEST ((gsize)64 << 10)
#define LARGEST_KEPT ((gsize)2 << 20)
#define MAX_KEPT 32

static GMutex lock;
static GcvBlock kept[MAX_KEPT];
static int n_kept;

static gboolean take_kept(GcvBlock *wanted) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  for (int i = n_kept - 1; i >= 0; i--) {
    if (kept[i].context == wanted->context && kept[i].kind == wanted->kind &&
        kept[i].size == wanted->size) {
      *wanted = kept[i];
      memmove(&kept[i], &kept[i + 1], (--n_kept - i) * sizeof kept[0]);
      return TRUE;
    }
  }
  return FALSE;
}

static CUresult allocate(GcvBlock *block) {
  CUdeviceptr device = 0;
  void *host = NULL;
  const CUresult result =
      block->kind == GCV_BLOCK_DEVICE
          ? gcv_driver.cuMemAlloc(&device, block->size)
          : gcv_driver.cuMemHostAlloc(&host, block->size, CU_MEMHOSTALLOC_DEVICEMAP);
  block->pointer = block->kind == GCV_BLOCK_DEVICE ? gcv_device_pointer(device) : host;
  return result;
}

CUresult gcv_block_alloc(GcvBlock *block, GstCudaContext *context, GcvBlockKind kind, gsize size,
                         GstCudaStream *stream) {
  const gsize rounded =
      size > LARGEST_KEPT ? size : MAX((gsize)1 << g_bit_storage(size - 1), SMALLEST);
  *block = (GcvBlock){NULL, rounded, kind, context};
  const CUresult result = take_kept(block) ? CUDA_SUCCESS : allocate(block);
  if (result != CUDA_SUCCESS) {
    *block = (GcvBlock){0};
    return result;
  }
  if (kind == GCV_BLOCK_DEVICE)
    return gcv_driver.cuMemsetD8Async((CUdeviceptr)block->pointer, 0, rounded,
                                      gst_cuda_stream_get_handle(stream));
  memset(block->pointer, 0, size);
  return CUDA_SUCCESS;
}

/* Leaves the oldest block in its place, if there was no room. */
static void keep(GcvBlock *block) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  const GcvBlock newest = *block;
  *block = n_kept == MAX_KEPT ? kept[0] : (GcvBlock){0};
  if (n_kept == MAX_KEPT)
    memmove(&kept[0], &kept[1], --n_kept * sizeof kept[0]);
  kept[n_kept++] = newest;
}

void gcv_block_clear(GcvBlock *block) {
  if (block->pointer && block->size <= LARGEST_KEPT && gcv_device_is_permanent(block->context))
    keep(block);
  if (block->pointer) {
    GCV_MAKE_CURRENT(block->context);
    if (block->kind == GCV_BLOCK_DEVICE)
      gcv_driver.cuMemFree((CUdeviceptr)block->pointer);
    else
      gcv_driver.cuMemFreeHost(block->pointer);
  }
  *block = (GcvBlock){0};
}
