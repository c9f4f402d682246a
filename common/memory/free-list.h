/* The free buffers of a pool with no limit. GstBufferPool's own list wakes waiters at every
 * release, by a system call that costs a third of a frame's host time, though here nobody can be
 * waiting. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GMutex lock;
  GQueue buffers;
  GQueue spare_links; /* so that a frame calls no malloc() */
  gsize size;         /* of a buffer; 0 leaves them all to GstBufferPool */
} GcvFreeList;

/* Each stands in for the GstBufferPool method of its name. */
gboolean gcv_free_list_set_config(GcvFreeList *free_list, GstBufferPool *pool, GstStructure *config,
                                  gsize size);
GstFlowReturn gcv_free_list_acquire(GcvFreeList *free_list, GstBufferPool *pool, GstBuffer **buffer,
                                    GstBufferPoolAcquireParams *params);
void gcv_free_list_release(GcvFreeList *free_list, GstBufferPool *pool, GstBuffer *buffer);
gboolean gcv_free_list_stop(GcvFreeList *free_list, GstBufferPool *pool);

/* Defines the methods for a pool type with a field `free_list`. */
#define GCV_DEFINE_FREE_LIST_METHODS(Type)                                                         \
  static GstFlowReturn acquire_buffer(GstBufferPool *pool, GstBuffer **buffer,                     \
                                      GstBufferPoolAcquireParams *params) {                        \
    return gcv_free_list_acquire(&((Type *)pool)->free_list, pool, buffer, params);                \
  }                                                                                                \
  static void release_buffer(GstBufferPool *pool, GstBuffer *buffer) {                             \
    gcv_free_list_release(&((Type *)pool)->free_list, pool, buffer);                               \
  }                                                                                                \
  static gboolean stop(GstBufferPool *pool) {                                                      \
    return gcv_free_list_stop(&((Type *)pool)->free_list, pool);                                   \
  }

static inline GstBufferPoolClass *gcv_plain_pool_class(void) {
  return g_type_class_peek(GST_TYPE_BUFFER_POOL);
}
