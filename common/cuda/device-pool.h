/* A pool of GstCudaMemory in the stock layout, for every format, where the stock pool has some. */
#pragma once

#include "common/cuda/driver.h"
#include "common/format.h"

/* To stock elements it is a GstCudaBufferPool, with the stream in its configuration. */
GstBufferPool *gcv_device_pool_new(GstCudaContext *context, GstCudaStream *stream);
/* Whether memory is safe to release while work that reads it is queued on its stream. */
gboolean gcv_is_stream_ordered(GstMemory *memory);
