/* A pool of GstCudaMemory in the stock layout, for every format, where the stock pool has some. */
#pragma once

#include "common/cuda/driver.h"
#include "common/format.h"

/* To stock elements it is a GstCudaBufferPool, with the stream in its configuration. */
GstBufferPool *gcv_device_pool_new(GstCudaContext *context, GstCudaStream *stream);
GstVideoInfo gcv_device_memory_info(const GcvFormat *format, const GcvLayout *layout);
/* Memory of any format around pixels that work on the stream may still be writing. */
GstMemory *gcv_device_memory_wrap(GstCudaContext *context, GstCudaStream *stream,
                                  const GstVideoInfo *info, CUdeviceptr pixels, gpointer owner,
                                  GDestroyNotify release);
/* Whether memory is safe to release while work that reads it is queued on its stream. */
gboolean gcv_is_stream_ordered(GstMemory *memory);
