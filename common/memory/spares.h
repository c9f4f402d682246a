/* The free buffers of a pool with no limit. GstBufferPool's own list wakes waiters at every
 * release, by a system call that costs a third of a frame's host time, though here nobody can be
 * waiting. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GMutex lock;
  GQueue buffers;
  gsize size; /* of a buffer; 0 leaves them all to GstBufferPool */
} GcvSpares;

/* Each stands in for the GstBufferPool method of its name. */
gboolean gcv_spares_set_config(GcvSpares *spares, GstBufferPool *pool, GstStructure *config,
                               gsize size);
GstFlowReturn gcv_spares_acquire(GcvSpares *spares, GstBufferPool *pool, GstBuffer **buffer,
                                 GstBufferPoolAcquireParams *params);
void gcv_spares_release(GcvSpares *spares, GstBufferPool *pool, GstBuffer *buffer);
gboolean gcv_spares_stop(GcvSpares *spares, GstBufferPool *pool);

/* Defines the methods for a pool type with a field `spares`. */
#define GCV_DEFINE_SPARES_METHODS(Type)                                                            \
  static GstFlowReturn acquire_buffer(GstBufferPool *pool, GstBuffer **buffer,                     \
                                      GstBufferPoolAcquireParams *params) {                        \
    return gcv_spares_acquire(&((Type *)pool)->spares, pool, buffer, params);                      \
  }                                                                                                \
  static void release_buffer(GstBufferPool *pool, GstBuffer *buffer) {                             \
    gcv_spares_release(&((Type *)pool)->spares, pool, buffer);                                     \
  }                                                                                                \
  static gboolean stop(GstBufferPool *pool) {                                                      \
    return gcv_spares_stop(&((Type *)pool)->spares, pool);                                         \
  }

static inline GstBufferPoolClass *gcv_plain_pool_class(void) {
  return g_type_class_peek(GST_TYPE_BUFFER_POOL);
}
