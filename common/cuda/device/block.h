/* Pinned and device memory. Freeing either stalls every stream on the GPU, so small blocks are kept
 * for the next element that starts. */
#pragma once

#include "common/cuda/device/driver.h"

typedef enum { GCV_BLOCK_DEVICE, GCV_BLOCK_PINNED } GcvBlockKind;

typedef struct {
  guint8 *pointer;
  gsize size;
  GcvBlockKind kind;
  GstCudaContext *context; /* which its holder keeps alive */
} GcvBlock;

/* These need the context to be current. */

/* Zeroed: device memory in the order of the stream. */
CUresult gcv_block_alloc(GcvBlock *block, GstCudaContext *context, GcvBlockKind kind, gsize size,
                         GstCudaStream *stream);
/* All work that uses it must have finished. */
void gcv_block_clear(GcvBlock *block);
