#include "gst/base/metas.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "gst/base/detections.h"
#include "gst/base/pair-meta.h"

void gcv_metas_register(void) {
  static const char *no_tags[] = {NULL};
  if (!gst_meta_get_info(GCV_RESULT_META_NAME))
    gst_meta_register_custom(GCV_RESULT_META_NAME, no_tags, NULL, NULL, NULL);
}

gboolean gcv_meta_describes_memory(GType api) {
  /* The first has the tag too, but looking that up takes a lock that all threads share. */
  return api == GST_VIDEO_META_API_TYPE || api == GST_VIDEO_CROP_META_API_TYPE ||
         api == GST_PARENT_BUFFER_META_API_TYPE || api == gcv_pair_meta_api_get_type() ||
         gst_meta_api_type_has_tag(api, _gst_meta_tag_memory);
}

#ifdef GCV_HAVE_ANALYTICS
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
#endif

/* GStreamer 1.28.1 blanks the detections in an analytics meta that it copies, but not in one that
 * it scales. So this scales it to the same size. */
static void copy_detections(GstBuffer *to, GstBuffer *from) {
#ifdef GCV_HAVE_ANALYTICS
  GstMeta *meta = (GstMeta *)gst_buffer_get_analytics_relation_meta(from);
  if (!meta)
    return;
  GstMeta *blanked = (GstMeta *)gst_buffer_get_analytics_relation_meta(to);
  if (blanked)
    gst_buffer_remove_meta(to, blanked);
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 1, 1);
  meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                             &(GstVideoMetaTransform){&info, &info});
  /* Any copy leaves out blank records, and lost detections would then read as an empty scene. */
  if (gcv_detections_have_blank((GstAnalyticsRelationMeta *)meta))
    add_blank_record(to);
#endif
}

GstBuffer *gcv_metas_make_writable(GstBuffer *buffer) {
  if (gst_buffer_is_writable(buffer))
    return buffer;
  GstBuffer *copy = gst_buffer_copy(buffer);
  copy_detections(copy, buffer);
  /* A pool frees a buffer that comes back while its memory is still in use. */
  if (buffer->pool)
    gst_buffer_add_parent_buffer_meta(copy, buffer);
  gst_buffer_unref(buffer);
  return copy;
}

void gcv_metas_copy(GstBuffer *to, GstBuffer *from) {
  gst_buffer_copy_into(to, from, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET(to, GST_BUFFER_FLAG_GAP);
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(from, &state));) {
    GstMetaTransformCopy copy = {.size = -1};
    if (meta->info->transform_func && !gcv_meta_describes_memory(meta->info->api))
      meta->info->transform_func(to, meta, from, _gst_meta_transform_copy, &copy);
  }
  copy_detections(to, from);
}

void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result) {
  GstCustomMeta *earlier = gst_buffer_get_custom_meta(buffer, GCV_RESULT_META_NAME);
  GstStructure *structure =
      gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, GCV_RESULT_META_NAME));
  if (earlier) {
    gst_structure_set(structure, "previous", GST_TYPE_STRUCTURE,
                      gst_custom_meta_get_structure(earlier), NULL);
    gst_buffer_remove_meta(buffer, &earlier->meta);
  }
  gst_structure_set_name(structure, gst_structure_get_name(result));
  for (int i = 0; i < gst_structure_n_fields(result); i++) {
    const char *field = gst_structure_nth_field_name(result, i);
    gst_structure_set_value(structure, field, gst_structure_get_value(result, field));
  }
}
