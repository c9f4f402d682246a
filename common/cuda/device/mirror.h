/* System memory with a twin on the device. Each side is brought up to date only when it is read, so
 * a frame that nobody maps is never downloaded, and one that two elements read is uploaded once. */
#pragma once

#include "common/cuda/device/driver.h"
#include "common/image/frame.h"

typedef struct GcvMirror GcvMirror;

/* Its transfers have a stream of their own, so they overlap with kernels and with each other. Many
 * elements pass over a map that fails, so the owner, if there is one, then posts an error. */
GstBufferPool *gcv_mirror_pool_new(GstCudaContext *context, GstElement *owner);
/* The frame's memory, if it is a mirror in this context and laid out as the frame says. */
GcvMirror *gcv_mirror_of_frame(const GcvFrame *frame, GstCudaContext *context);

/* Work queued on the stream between these two may read the planes, or overwrite all of them. */
CUresult gcv_mirror_begin(GcvMirror *mirror, GstCudaStream *stream, gboolean writes,
                          GcvPlanes *planes);
CUresult gcv_mirror_end(GcvMirror *mirror, GstCudaStream *stream);
