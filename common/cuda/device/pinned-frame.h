/* System memory with a twin on the device. Each side is brought up to date only when it is read, so
 * a frame that nobody maps is never downloaded, and one that two elements read is uploaded once. */
#pragma once

#include "common/cuda/device/driver.h"
#include "common/image/frame.h"

typedef struct GcvPinnedFrame GcvPinnedFrame;

/* Its transfers have a stream of their own, so they overlap with kernels and with each other. Many
 * elements pass over a map that fails, so the owner, if there is one, then posts an error. */
GstBufferPool *gcv_pinned_pool_new(GstCudaContext *context, GstElement *owner);
/* The frame's memory, if it is a pinned frame in this context and laid out as the frame says. */
GcvPinnedFrame *gcv_pinned_frame_of(const GcvFrame *frame, GstCudaContext *context);

/* Work queued on the stream between these two may read the planes, or overwrite all of them. */
CUresult gcv_pinned_frame_begin(GcvPinnedFrame *pinned, GstCudaStream *stream, gboolean writes,
                                GcvPlanes *planes);
CUresult gcv_pinned_frame_end(GcvPinnedFrame *pinned, GstCudaStream *stream);

/* Copies frames from memory that the GPU cannot read quickly into pinned frames. */

/* For one of a plan's inputs. */
typedef struct {
  GstBufferPool *pool;
  GstBuffer *latest;
  guint32 serial;
} GcvStaging;

/* The same picture in a pinned frame, which lasts until the next call. */
GcvPinnedFrame *gcv_staging_copy(GcvStaging *staging, GstCudaContext *context,
                                 const GcvFrame *frame, GError **error);
void gcv_staging_clear(GcvStaging *staging);
