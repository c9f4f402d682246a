/* A pool of GstCudaMemory in the stock layout, for every format, where the stock pool has some. */
#pragma once

#include "common/cuda/device/driver.h"
#include "common/image/format.h"

/* Maps on the device for a caller that orders its own work against the memory's stream. */
#define GCV_MAP_ORDERED (GST_MAP_FLAG_LAST << 8)
#define GCV_MAP_ON_DEVICE (GST_MAP_CUDA | GCV_MAP_ORDERED)

/* To stock elements it is a GstCudaBufferPool, with the stream in its configuration. Unless all
 * its readers work on that stream, each of their maps is fenced. */
GstBufferPool *gcv_device_pool_new(GstCudaContext *context, GstCudaStream *stream,
                                   gboolean is_read_on_stream);
/* Also of a stock pool, whose maker reads on the stream that it offers. */
gboolean gcv_device_pool_is_read_on_stream(GstBufferPool *pool);
GstVideoInfo gcv_device_memory_info(const GcvFormat *format, const GcvLayout *layout);
/* Memory of any format around pixels that work on the stream may still be writing. */
GstMemory *gcv_device_memory_wrap(GstCudaContext *context, GstCudaStream *stream,
                                  const GstVideoInfo *info, CUdeviceptr pixels, gpointer owner,
                                  GDestroyNotify release);
/* Whether memory is safe to release while work that reads it is queued on its stream. */
gboolean gcv_is_stream_ordered(GstMemory *memory);
