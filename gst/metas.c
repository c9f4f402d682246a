#include "gst/metas.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "gst/pair-meta.h"

void gcv_metas_register(void) {
  static const char *no_tags[] = {NULL};
  if (!gst_meta_get_info(GCV_RESULT_META_NAME))
    gst_meta_register_custom(GCV_RESULT_META_NAME, no_tags, NULL, NULL, NULL);
}

static gboolean describes_memory(GType api) {
  return api == GST_VIDEO_CROP_META_API_TYPE || api == GST_PARENT_BUFFER_META_API_TYPE ||
         api == gcv_pair_meta_api_get_type() ||
         gst_meta_api_type_has_tag(api, _gst_meta_tag_memory);
}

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
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, GCV_MAX_SIDE, GCV_MAX_SIDE);
  meta->info->transform_func(to, meta, from, gst_video_meta_transform_scale_get_quark(),
                             &(GstVideoMetaTransform){&info, &info});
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
    if (meta->info->transform_func && !describes_memory(meta->info->api))
      meta->info->transform_func(to, meta, from, _gst_meta_transform_copy, &copy);
  }
  copy_detections(to, from);
}

static GcvRect move_box(GcvRect box, const GcvMove *move) {
  const GcvView *view = move->view;
  box = gcv_format_clip(view->in, (double[]){(double)box.x - move->crop.x,
                                             (double)box.y - move->crop.y, box.width, box.height});
  if (!move->geometry)
    return box;
  GcvRect moved = move->geometry->move_box(view, box);
  /* Rounding outwards must not bring a box to life. */
  if (MIN(box.width, box.height) == 0 && MIN(moved.width, moved.height) > 0)
    moved.width = moved.height = 0;
  return gcv_format_clip(view->out, (double[]){moved.x, moved.y, moved.width, moved.height});
}

#ifdef GCV_HAVE_ANALYTICS
static void move_detections(GstBuffer *buffer, const GcvMove *move) {
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  gpointer state = NULL;
  GstAnalyticsODMtd detection;
  while (meta && gst_analytics_relation_meta_iterate(
                     meta, &state, gst_analytics_od_mtd_get_mtd_type(), &detection)) {
    /* There is no setter. This is how the record starts in every release. */
    struct {
      GQuark label;
      GcvRect box;
    } *record = gst_analytics_relation_meta_get_mtd_data(meta, detection.id);
    record->box = move_box(record->box, move);
  }
}
#endif

void gcv_metas_move_boxes(GstBuffer *buffer, const GcvMove *move) {
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(
                           buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
    const GcvRect box =
        move_box((GcvRect){(int)region->x, (int)region->y, (int)region->w, (int)region->h}, move);
    region->x = box.x;
    region->y = box.y;
    region->w = box.width;
    region->h = box.height;
  }
#ifdef GCV_HAVE_ANALYTICS
  move_detections(buffer, move);
#endif
}

void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result) {
  GstStructure *structure =
      gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, GCV_RESULT_META_NAME));
  gst_structure_set_name(structure, gst_structure_get_name(result));
  for (int i = 0; i < gst_structure_n_fields(result); i++) {
    const char *field = gst_structure_nth_field_name(result, i);
    gst_structure_set_value(structure, field, gst_structure_get_value(result, field));
  }
}
