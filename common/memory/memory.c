#include "common/memory/pool.h"

G_DECLARE_FINAL_TYPE(GcvAllocator, gcv_allocator, GCV, ALLOCATOR, GstAllocator)

struct _GcvAllocator {
  GstAllocator parent;
  const GcvMemoryKind *kind;
};

G_DEFINE_TYPE(GcvAllocator, gcv_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *whole_of(GstMemory *memory) {
  return memory->parent ? memory->parent : memory;
}

static gpointer map_memory(GstMemory *memory, gsize size, GstMapFlags flags) {
  return ((GcvAllocator *)memory->allocator)->kind->map(whole_of(memory), flags);
}

static void unmap_memory(GstMemory *memory) {}

static GstMemory *share_memory(GstMemory *memory, gssize offset, gssize size) {
  GstMemory *part = g_new(GstMemory, 1);
  gst_memory_init(part, GST_MEMORY_FLAG_READONLY, memory->allocator, whole_of(memory),
                  memory->maxsize, memory->align, memory->offset + offset,
                  size < 0 ? memory->size - offset : (gsize)size);
  return part;
}

static void free_memory(GstAllocator *allocator, GstMemory *memory) {
  if (memory->parent)
    g_free(memory);
  else
    ((GcvAllocator *)allocator)->kind->free(memory);
}

static void gcv_allocator_class_init(GcvAllocatorClass *klass) {
  GST_ALLOCATOR_CLASS(klass)->free = free_memory;
}

static void gcv_allocator_init(GcvAllocator *self) {
  self->parent.mem_map = map_memory;
  self->parent.mem_unmap = unmap_memory;
  self->parent.mem_share = share_memory;
  GST_OBJECT_FLAG_SET(self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC | GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

void gcv_memory_init(GstMemory *memory, GcvMemoryKind *kind, gsize size) {
  if (g_once_init_enter(&kind->allocator)) {
    GcvAllocator *allocator = gst_object_ref_sink(g_object_new(gcv_allocator_get_type(), NULL));
    allocator->kind = kind;
    allocator->parent.mem_type = kind->name;
    g_once_init_leave(&kind->allocator, &allocator->parent);
  }
  gst_memory_init(memory, 0, kind->allocator, NULL, size, 0, 0, size);
}

GstMemory *gcv_buffer_peek_memory(GstBuffer *buffer, GcvMemoryKind *kind) {
  if (gst_buffer_n_memory(buffer) != 1)
    return NULL;
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  const gboolean is_whole = !memory->parent && memory->size == memory->maxsize;
  return is_whole && memory->allocator == g_atomic_pointer_get(&kind->allocator) ? memory : NULL;
}
