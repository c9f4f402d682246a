/* What export and import need of the GPU. cuda.c has it, and no-cuda.c does without. */
#pragma once

#include "common/image/frame.h"
#include "interop/cudavision-dlpack.h"

/* Finds the planes of a frame in CUDA memory, for work that is queued on the stream from now on. */
gboolean gcv_interop_map_on_gpu(const GcvFrame *frame, void *stream, GcvHostMap *map,
                                GError **error);
/* Releases the owner once all work now queued on the GPU has ended, on whichever stream. */
void gcv_interop_release_after_work(int device_id, gpointer owner, GDestroyNotify release);
/* CUDA memory around a tensor's pixels. Takes the owner only if it succeeds. */
GstMemory *gcv_interop_wrap_on_gpu(const DLTensor *tensor, const GcvFormat *format,
                                   const GcvLayout *layout, void *stream, gpointer owner,
                                   GDestroyNotify release, GError **error);
