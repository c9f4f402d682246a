#include "common/memory/free-list.h"

gboolean gcv_free_list_set_config(GcvFreeList *free_list, GstBufferPool *pool, GstStructure *config,
                                  gsize size) {
  guint max_buffers = 0;
  gst_buffer_pool_config_get_params(config, NULL, NULL, NULL, &max_buffers);
  free_list->size = max_buffers ? 0 : size;
  gst_structure_set(config, "size", G_TYPE_UINT, (guint)size, NULL);
  return gcv_plain_pool_class()->set_config(pool, config);
}

static GstBuffer *take(GcvFreeList *free_list) {
  g_mutex_lock(&free_list->lock);
  GList *link = g_queue_pop_head_link(&free_list->buffers);
  GstBuffer *buffer = link ? link->data : NULL;
  if (link)
    g_queue_push_head_link(&free_list->spare_links, link);
  g_mutex_unlock(&free_list->lock);
  return buffer;
}

GstFlowReturn gcv_free_list_acquire(GcvFreeList *free_list, GstBufferPool *pool, GstBuffer **buffer,
                                    GstBufferPoolAcquireParams *params) {
  *buffer = GST_BUFFER_POOL_IS_FLUSHING(pool) ? NULL : take(free_list);
  return *buffer ? GST_FLOW_OK : gcv_plain_pool_class()->acquire_buffer(pool, buffer, params);
}

void gcv_free_list_release(GcvFreeList *free_list, GstBufferPool *pool, GstBuffer *buffer) {
  if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY) ||
      gst_buffer_get_size(buffer) != free_list->size ||
      !gst_buffer_is_all_memory_writable(buffer)) {
    gcv_plain_pool_class()->release_buffer(pool, buffer);
    return;
  }
  g_mutex_lock(&free_list->lock);
  GList *link =
      free_list->spare_links.head ? g_queue_pop_head_link(&free_list->spare_links) : g_list_alloc();
  link->data = buffer;
  g_queue_push_tail_link(&free_list->buffers, link);
  g_mutex_unlock(&free_list->lock);
}

gboolean gcv_free_list_stop(GcvFreeList *free_list, GstBufferPool *pool) {
  for (GstBuffer *buffer; (buffer = take(free_list));)
    gcv_plain_pool_class()->release_buffer(pool, buffer);
  g_queue_clear(&free_list->spare_links);
  return gcv_plain_pool_class()->stop(pool);
}
