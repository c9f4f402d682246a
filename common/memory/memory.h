/* What our kinds of GstMemory have in common. */
#pragma once

#include <gst/gst.h>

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
