/* Copies, in order, on a stream of a GPU's primary context, where ONNX Runtime works. */
#pragma once

#include "common/image/format.h"

typedef struct GcvQueue GcvQueue;

GcvQueue *gcv_queue_new(int device, GError **error);
GcvQueue *gcv_queue_ref(GcvQueue *queue);
void gcv_queue_unref(GcvQueue *queue);
void *gcv_queue_stream(GcvQueue *queue);

/* Zeroed at first. It may be reused as soon as it is released, so its work must have finished. */
GBytes *gcv_queue_allocate(GcvQueue *queue, gsize size, gboolean on_device, GError **error);
/* Either end may be on the host. */
gboolean gcv_queue_copy(GcvQueue *queue, void *to, const void *from, gsize size, GError **error);
gboolean gcv_queue_finish(GcvQueue *queue, GError **error);

/* A buffer's address on the queue's GPU, or NULL if it lies elsewhere. `ready` then marks the work
 * that writes it. */
const void *gcv_queue_locate(GcvQueue *queue, GstBuffer *buffer, void **ready);
gboolean gcv_queue_await(GcvQueue *queue, void *ready, GError **error);
void gcv_queue_forget(void *ready);

/* CUDA memory, which takes the bytes, for the pipeline that `neighbour` comes from. */
GstMemory *gcv_queue_wrap(GcvQueue *queue, GBytes *bytes, const GcvFormat *format,
                          GstBuffer *neighbour);
/* Of the context that a pad's peer has, or else 0. */
int gcv_pad_find_device(GstPad *pad);
