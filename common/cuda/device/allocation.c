#include "common/cuda/device/allocation.h"

#include <string.h>

#include "common/cuda/device/device.h"

#define SMALLEST ((gsize)64 << 10)
#define LARGEST_KEPT ((gsize)2 << 20)
#define MAX_KEPT 32

static GMutex lock;
static GcvAllocation kept[MAX_KEPT];
static int n_kept;

static gboolean take_kept(GcvAllocation *wanted) {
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

static CUresult allocate(GcvAllocation *allocation) {
  CUdeviceptr device = 0;
  void *host = NULL;
  const CUresult result =
      allocation->kind == GCV_ALLOCATION_DEVICE
          ? gcv_driver.cuMemAlloc(&device, allocation->size)
          : gcv_driver.cuMemHostAlloc(&host, allocation->size, CU_MEMHOSTALLOC_DEVICEMAP);
  allocation->pointer =
      allocation->kind == GCV_ALLOCATION_DEVICE ? gcv_device_pointer(device) : host;
  return result;
}

CUresult gcv_allocation_init(GcvAllocation *allocation, GstCudaContext *context,
                             GcvAllocationKind kind, gsize size, GstCudaStream *stream) {
  const gsize rounded =
      size > LARGEST_KEPT ? size : MAX((gsize)1 << g_bit_storage(size - 1), SMALLEST);
  *allocation = (GcvAllocation){NULL, rounded, kind, context};
  const CUresult result = take_kept(allocation) ? CUDA_SUCCESS : allocate(allocation);
  if (result != CUDA_SUCCESS) {
    *allocation = (GcvAllocation){0};
    return result;
  }
  if (kind == GCV_ALLOCATION_DEVICE)
    return gcv_driver.cuMemsetD8Async((CUdeviceptr)allocation->pointer, 0, rounded,
                                      gst_cuda_stream_get_handle(stream));
  memset(allocation->pointer, 0, size);
  return CUDA_SUCCESS;
}

/* Leaves the oldest allocation in its place, if there was no room. */
static void keep(GcvAllocation *allocation) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  const GcvAllocation newest = *allocation;
  *allocation = n_kept == MAX_KEPT ? kept[0] : (GcvAllocation){0};
  if (n_kept == MAX_KEPT)
    memmove(&kept[0], &kept[1], --n_kept * sizeof kept[0]);
  kept[n_kept++] = newest;
}

void gcv_allocation_clear(GcvAllocation *allocation) {
  if (allocation->pointer && allocation->size <= LARGEST_KEPT &&
      gcv_device_is_permanent(allocation->context))
    keep(allocation);
  if (allocation->pointer) {
    GCV_MAKE_CURRENT(allocation->context);
    if (allocation->kind == GCV_ALLOCATION_DEVICE)
      gcv_driver.cuMemFree((CUdeviceptr)allocation->pointer);
    else
      gcv_driver.cuMemFreeHost(allocation->pointer);
  }
  *allocation = (GcvAllocation){0};
}
