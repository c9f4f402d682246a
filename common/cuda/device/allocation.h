/* Pinned and device memory. Freeing either stalls every stream on the GPU, so small allocations are
 * kept for the next element that starts. */
#pragma once

#include "common/cuda/device/driver.h"

typedef enum { GCV_ALLOCATION_DEVICE, GCV_ALLOCATION_PINNED } GcvAllocationKind;

typedef struct {
  guint8 *pointer;
  gsize size;
  GcvAllocationKind kind;
  GstCudaContext *context; /* which its holder keeps alive */
} GcvAllocation;

/* These need the context to be current. */

/* Zeroed: device memory in the order of the stream. */
CUresult gcv_allocation_init(GcvAllocation *allocation, GstCudaContext *context,
                             GcvAllocationKind kind, gsize size, GstCudaStream *stream);
/* All work that uses it must have finished. */
void gcv_allocation_clear(GcvAllocation *allocation);
