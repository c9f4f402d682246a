/* Frames as DLPack tensors and tensors as frames, with no copy. Link with the pkg-config package
 * cudavision-dlpack, and call gst_init() first. Any thread may call these.
 *
 * A stream is a CUstream or cudaStream_t of the primary context. NULL is the default stream. Frames
 * in system memory ignore it.
 *
 *   one channel                  (height, width)
 *   interleaved channels         (height, width, channels), in memory order
 *   planes of one size           (planes, height, width)
 *   a batch of crops             (crops, ...), as one of those
 */
#pragma once

#include <dlpack/dlpack.h>
#include <gst/gst.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

#define GCV_DLPACK_ALL_PLANES (-1)

/* Where a sample's tensor will be: kDLCUDA for CUDA memory, and otherwise kDLCPU. */
DLDevice gcv_dlpack_device(GstSample *sample);

/* A read-only view of a frame, or of one of its planes, for work that is queued on the stream from
 * now on. The tensor keeps the buffer. Its deleter may be called while work that reads it is still
 * queued, on any stream: the buffer is released when that work has ended. */
DLManagedTensor *gcv_dlpack_export(GstSample *sample, int plane, void *stream, GError **error);

/* A sample for gst_app_src_push_sample(), around a tensor that is complete after the work now
 * queued on the stream. The caps need only say what the tensor cannot, as in
 * "video/x-raw,format=RGB" or "video/x-matrix". Nothing writes to the tensor, and nor may the
 * caller until `release` is called with `owner`. That happens once, on any thread, when the last
 * reader has ended; on failure, it happens before this returns. */
GstSample *gcv_dlpack_import(const DLTensor *tensor, const GstCaps *caps, void *stream,
                             gpointer owner, GDestroyNotify release, GError **error);

/* Gives a pipeline in the NULL state the primary context of a GPU, so that GStreamer's own CUDA
 * elements do not make another, whose frames could not be exported. */
gboolean gcv_dlpack_use_primary_context(GstElement *pipeline, int device_id, GError **error);

#pragma GCC visibility pop
G_END_DECLS
