#include "common/metas/copy.h"

#include "common/metas/detections.h"

#ifdef GCV_HAVE_ANALYTICS

#define GUARD_NAME "GcvAnalyticsGuard"

static GstAnalyticsRelationMeta *analytics_of(GstBuffer *buffer) {
  return gst_buffer_get_analytics_relation_meta(buffer);
}

static gboolean refuse_transform(GstBuffer *to, GstAnalyticsMtd *record, GstBuffer *from,
                                 GQuark type, gpointer data) {
  return FALSE;
}

/* The only way to a blank record is to copy one that refuses. */
static void add_blank_record(GstBuffer *buffer) {
  static const GstAnalyticsMtdImpl refusing = {"blank", refuse_transform};
  g_autoptr(GstBuffer) holder = gst_buffer_new();
  gst_analytics_relation_meta_add_mtd(gst_buffer_add_analytics_relation_meta(holder), &refusing, 0,
                                      NULL);
  gst_buffer_copy_into(buffer, holder, GST_BUFFER_COPY_META, 0, -1);
}

/* Scaling blanks nothing, so this scales to the same size. */
gboolean gcv_analytics_copy(GstBuffer *to, GstBuffer *from) {
  GstMeta *meta = (GstMeta *)analytics_of(from);
  if (!meta)
    return TRUE;
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  if (!meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                                  &(GstVideoMetaTransform){&info, &info}))
    return FALSE;
  /* Any copy leaves out blank records, and lost detections would then read as an empty scene. */
  if (gcv_detections_have_blank(analytics_of(from)))
    add_blank_record(to);
  gcv_analytics_guard(to);
  return TRUE;
}

static void mend_copy(GstBuffer *to, GstBuffer *from) {
  if (analytics_of(to) && analytics_of(from) &&
      (gcv_detections_have_blank(analytics_of(to)) ||
       gcv_detections_have_blank(analytics_of(from)))) {
    gst_buffer_remove_meta(to, (GstMeta *)analytics_of(to));
    gcv_analytics_copy(to, from);
  }
}

/* It comes after the analytics meta, and with the same tags gets the same transforms. */
static gboolean transform_guard(GstBuffer *to, GstCustomMeta *guard, GstBuffer *from, GQuark type,
                                gpointer data, gpointer unused) {
  if (GST_META_TRANSFORM_IS_COPY(type))
    mend_copy(to, from);
  gcv_analytics_guard(to);
  return TRUE;
}

/* The plugin and the Python module each have this code, and the first registers it. */
static const GstMetaInfo *guard_info(void) {
  static const GstMetaInfo *info;
  static const char *tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                               GST_META_TAG_VIDEO_ORIENTATION_STR, NULL};
  if (g_once_init_enter(&info)) {
    const GstMetaInfo *known = gst_meta_get_info(GUARD_NAME);
    g_once_init_leave(
        &info,
        known ? known : gst_meta_register_custom(GUARD_NAME, tags, transform_guard, NULL, NULL));
  }
  return info;
}

void gcv_analytics_guard(GstBuffer *buffer) {
  GstMeta *earlier = gst_buffer_get_meta(buffer, guard_info()->api);
  if (earlier)
    gst_buffer_remove_meta(buffer, earlier);
  gst_buffer_add_meta(buffer, guard_info(), NULL);
}

gboolean gcv_meta_is_analytics(const GstMeta *meta) {
  return meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE || meta->info == guard_info();
}

#else

static void mend_copy(GstBuffer *to, GstBuffer *from) {}

gboolean gcv_analytics_copy(GstBuffer *to, GstBuffer *from) {
  return TRUE;
}

gboolean gcv_meta_is_analytics(const GstMeta *meta) {
  return FALSE;
}

#endif

GstBuffer *gcv_buffer_share(GstBuffer *buffer) {
  GstBuffer *copy = gst_buffer_copy(buffer);
  mend_copy(copy, buffer);
  /* A pool frees a buffer that comes back while its memory is still in use. */
  if (buffer->pool)
    gst_buffer_add_parent_buffer_meta(copy, buffer);
  return copy;
}
