/* The base class's allocation queries, and the pool of its outputs. */
#include "common/memory/pool.h"
#include "gst/base/filter-private.h"
#include "gst/base/negotiation.h"

void gcv_filter_replace_pool(GcvFilter *self, GstBufferPool *pool) {
  GstBufferPool *old = self->pool;
  GST_OBJECT_LOCK(self);
  self->pool = pool;
  GST_OBJECT_UNLOCK(self);
  if (old && old != pool)
    gcv_pool_stop(old);
}

void gcv_filter_renew_pool(GcvFilter *self) {
  GcvRunner *runner = self->runner;
  if (runner->wants_new_pool)
    gcv_filter_replace_pool(self, runner->backend->decide_pool(
                                      runner, &self->out, self->output_is_cuda, NULL, self->pool));
}

/* The streaming thread may be waiting for a buffer of downstream's pool. */
void gcv_filter_set_pool_flushing(GcvFilter *self, gboolean flushing) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GstBufferPool) pool = self->pool ? gst_object_ref(self->pool) : NULL;
  GST_OBJECT_UNLOCK(self);
  if (pool)
    gst_buffer_pool_set_flushing(pool, flushing);
}

/* How many buffers the elements that have answered a query hold. */
static guint count_held(GstQuery *query) {
  guint most = 0;
  for (guint i = 0; query && i < gst_query_get_n_allocation_pools(query); i++) {
    guint min = 0;
    gst_query_parse_nth_allocation_pool(query, i, NULL, NULL, &min, NULL);
    most = MAX(most, min);
  }
  return most;
}

/* Downstream holds upstream's own buffers whenever an element forwards them, and one that keeps
 * the format may start to at any frame. */
static void pass_count_upstream(GcvFilter *self, GstQuery *decided, GstQuery *query) {
  const guint n_held = count_held(decided);
  if (n_held == 0 || self->in.type != self->out.type || self->in.width != self->out.width ||
      self->in.height != self->out.height)
    return;
  if (gst_query_get_n_allocation_pools(query) == 0)
    gst_query_add_allocation_pool(query, NULL, self->in.layout.size, 0, 0);
  g_autoptr(GstBufferPool) pool = NULL;
  guint size = 0, min = 0;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, &min, NULL);
  gst_query_set_nth_allocation_pool(query, 0, pool, size, min + n_held, 0);
}

/* GstBaseTransform gets no pool: it would free and refill it at every reconfigure. */
static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *query) {
  GcvFilter *self = GCV_FILTER(transform);
  self->runner->fans_out = self->output_is_cuda && gcv_pad_fans_out(transform->srcpad);
  GstBufferPool *pool = self->runner->backend->decide_pool(self->runner, &self->out,
                                                           self->output_is_cuda, query, self->pool);
  gcv_filter_replace_pool(self, pool);
  self->output_has_video_meta =
      gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  const guint n_held = count_held(query);
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
  gst_query_add_allocation_pool(query, NULL, 0, n_held, 0);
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
  pass_count_upstream(self, decided, query);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  if (self->element->takes & GCV_OVERLAY_METAS)
    gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  return TRUE;
}

void gcv_filter_class_init_pools(GstBaseTransformClass *transform) {
  transform->decide_allocation = decide_allocation;
  transform->propose_allocation = propose_allocation;
}
