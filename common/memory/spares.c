#include "common/memory/spares.h"

gboolean gcv_spares_set_config(GcvSpares *spares, GstBufferPool *pool, GstStructure *config,
                               gsize size) {
  guint max_buffers = 0;
  gst_buffer_pool_config_get_params(config, NULL, NULL, NULL, &max_buffers);
  spares->size = max_buffers ? 0 : size;
  gst_structure_set(config, "size", G_TYPE_UINT, (guint)size, NULL);
  return gcv_plain_pool_class()->set_config(pool, config);
}

static GstBuffer *take(GcvSpares *spares) {
  g_mutex_lock(&spares->lock);
  GstBuffer *buffer = g_queue_pop_head(&spares->buffers);
  g_mutex_unlock(&spares->lock);
  return buffer;
}

GstFlowReturn gcv_spares_acquire(GcvSpares *spares, GstBufferPool *pool, GstBuffer **buffer,
                                 GstBufferPoolAcquireParams *params) {
  *buffer = GST_BUFFER_POOL_IS_FLUSHING(pool) ? NULL : take(spares);
  return *buffer ? GST_FLOW_OK : gcv_plain_pool_class()->acquire_buffer(pool, buffer, params);
}

void gcv_spares_release(GcvSpares *spares, GstBufferPool *pool, GstBuffer *buffer) {
  if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY) ||
      gst_buffer_get_size(buffer) != spares->size || !gst_buffer_is_all_memory_writable(buffer)) {
    gcv_plain_pool_class()->release_buffer(pool, buffer);
    return;
  }
  g_mutex_lock(&spares->lock);
  g_queue_push_tail(&spares->buffers, buffer);
  g_mutex_unlock(&spares->lock);
}

gboolean gcv_spares_stop(GcvSpares *spares, GstBufferPool *pool) {
  for (GstBuffer *buffer; (buffer = take(spares));)
    gcv_plain_pool_class()->release_buffer(pool, buffer);
  return gcv_plain_pool_class()->stop(pool);
}
