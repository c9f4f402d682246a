/* CUDA contexts and memory, as an application or a stock element makes them. */
#pragma once

#include "spy.h"

#include "rig.h"

#define CUDA_CAPS "video/x-raw(memory:CUDAMemory)"

/* Calls the driver, in a context, and ends the case if that fails. */
#define CALL_DRIVER(context, name, ...)                                                            \
  (gst_cuda_context_push(context), device_end_call(#name, SPY_FUNCTION(name)(__VA_ARGS__)))
void device_end_call(const char *name, CUresult result);

/* The one that our elements use when nobody offers another. */
GstCudaContext *device_primary_context(void);
GstCudaStream *device_new_stream(GstCudaContext *context);
GstCaps *device_caps(const Frame *frame);
/* Gives a pool a fixed number of buffers, and activates it. The stream may be NULL. */
GstBufferPool *device_start_pool(GstBufferPool *pool, GstCaps *caps, GstCudaStream *stream,
                                 int n_buffers);
/* A frame in memory from the stock allocator, with no stream. The caller owns it. */
GstBuffer *device_buffer_from_frame(GstCudaContext *context, const Frame *frame);
/* NULL for system memory. */
GstCudaMemory *device_memory_of(GstBuffer *buffer);