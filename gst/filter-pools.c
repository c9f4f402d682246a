/* The base class's allocation queries, and the pool of its outputs. */
#include "common/pool.h"
#include "gst/filter.h"

void gcv_filter_replace_pool(GcvFilter *self, GstBufferPool *pool) {
  GstBufferPool *old = self->pool;
  GST_OBJECT_LOCK(self);
  self->pool = pool;
  GST_OBJECT_UNLOCK(self);
  if (old && old != pool)
    gcv_pool_stop(old);
}

/* The streaming thread may be waiting for a buffer of downstream's pool. */
void gcv_filter_set_pool_flushing(GcvFilter *self, gboolean flushing) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GstBufferPool) pool = self->pool ? gst_object_ref(self->pool) : NULL;
  GST_OBJECT_UNLOCK(self);
  if (pool)
    gst_buffer_pool_set_flushing(pool, flushing);
}

/* GstBaseTransform gets no pool: it would free and refill it at every reconfigure. */
static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *query) {
  GcvFilter *self = GCV_FILTER(transform);
  GstBufferPool *pool = self->runner->backend->decide_pool(self->runner, &self->out,
                                                           self->output_is_cuda, query, self->pool);
  gcv_filter_replace_pool(self, pool);
  self->output_has_video_meta =
      gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
  return TRUE;
}

static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  GcvFilter *self = GCV_FILTER(transform);
  GstCaps *caps = NULL;
  GcvFormat format;
  gst_query_parse_allocation(query, &caps, NULL);
  if (!self->runner || !caps || !gcv_format_from_caps(&format, caps, NULL))
    return FALSE;
  self->runner->backend->propose_pool(self->runner, &format, gcv_caps_is_cuda(caps, 0), query);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

void gcv_filter_class_init_pools(GstBaseTransformClass *transform) {
  transform->decide_allocation = decide_allocation;
  transform->propose_allocation = propose_allocation;
}
