/* A pool of frames that the host sees in their default layout. */
#pragma once

#include <gst/gst.h>

#include "common/image/format.h"

/* Returns NULL if memory has run out. */
typedef GstMemory *(*GcvAllocateFunc)(const GcvFormat *format, gpointer data);

/* The format comes from the caps in the pool's configuration, or from gcv_pool_start(). */
GstBufferPool *gcv_pool_new(GcvAllocateFunc allocate, gpointer data, GDestroyNotify free_data);
/* Activates a pool of ours, with no limit on its size, and returns it. */
GstBufferPool *gcv_pool_start(GstBufferPool *pool, const GcvFormat *format, guint min_buffers);
/* Whether gcv_pool_start() gave a pool this format. */
gboolean gcv_pool_has_format(GstBufferPool *pool, const GcvFormat *format);
/* Whether any pool, ours or not, has no limit on its size. */
gboolean gcv_pool_grows_freely(GstBufferPool *pool);
/* Deactivates and drops a pool. */
void gcv_pool_stop(GstBufferPool *pool);

/* For a pool's set_config(). */
gboolean gcv_pool_read_format(GstBufferPool *pool, GstStructure *config, GcvFormat *format);
/* A matrix is described as GRAY8, or as RGBP if it is planar, for the sake of its strides. */
void gcv_buffer_add_video_meta(GstBuffer *buffer, const GcvFormat *format, const GcvLayout *layout);

/* What our kinds of GstMemory have in common. */

typedef struct {
  const char *name;
  /* These see whole memories only, never a part shared from one. */
  gpointer (*map)(GstMemory *memory, GstMapFlags flags);
  void (*free)(GstMemory *memory);
  GstAllocator *allocator; /* made on first use */
} GcvMemoryKind;

void gcv_memory_init(GstMemory *memory, GcvMemoryKind *kind, gsize size);
/* The buffer's memory, if it has just one, which is of this kind and whole. */
GstMemory *gcv_buffer_peek_memory(GstBuffer *buffer, GcvMemoryKind *kind);
