/* Moves the metas that hold coordinates, as their picture moves.
 *
 * GStreamer's own transforms move the kinds that we do not know. For those that we do, they lose
 * too much: a region that touches the edge, a region's parameters, a box's angle, any box under a
 * rotation, and any mask under a flip. */
#include "gst/base/metas.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

typedef struct {
  const GcvMove *move;
  GcvMovement movement; /* from the cropped input */
  GstBuffer *moved;     /* NULL, or holds the metas that replace others */
} Mover;

/* x, y, width and height in the cropped input. */
#define PLACE(mover, left, top, width, height)                                                     \
  ((const double[]){(double)(left) - (mover)->move->crop.x, (double)(top) - (mover)->move->crop.y, \
                    width, height})

static GstBuffer *replacements(Mover *mover) {
  if (!mover->moved)
    mover->moved = gst_buffer_new();
  return mover->moved;
}

/* What GStreamer's transforms are told. */
typedef struct {
  GQuark type;
  GstVideoInfo in, out;
  union {
    GstVideoMetaTransform scale;
#if GST_CHECK_VERSION(1, 28, 0)
    GstVideoMetaTransformMatrix matrix;
#endif
  } data;
} Transform;

static void describe_frames(const Mover *mover, Transform *transform) {
  const GcvFrameContext *context = mover->move->context;
  const GcvRect crop = mover->move->crop;
  gst_video_info_set_format(&transform->in, GST_VIDEO_FORMAT_GRAY8, crop.x + context->in->width,
                            crop.y + context->in->height);
  gst_video_info_set_format(&transform->out, GST_VIDEO_FORMAT_GRAY8, context->out->width,
                            context->out->height);
}

/* Whether it does no more than scale the frame's coordinates by these factors. */
static gboolean only_scales(const Mover *mover, double across, double down) {
  const GcvProjection *forward = &mover->movement.forward;
  return gcv_movement_is_upright(&mover->movement) && mover->move->crop.x == 0 &&
         mover->move->crop.y == 0 && forward->m[0][2] == 0 && forward->m[1][2] == 0 &&
         forward->m[0][0] == across && forward->m[1][1] == down;
}

static gboolean describe_as_scale(const Mover *mover, Transform *transform) {
  describe_frames(mover, transform);
  transform->type = gst_video_meta_transform_scale_get_quark();
  transform->data.scale = (GstVideoMetaTransform){&transform->in, &transform->out};
  return only_scales(mover, (double)transform->out.width / transform->in.width,
                     (double)transform->out.height / transform->in.height);
}

static gboolean describe_as_matrix(const Mover *mover, Transform *transform) {
#if GST_CHECK_VERSION(1, 28, 0)
  GcvProjection forward;
  if (!gcv_movement_get_matrix(&mover->movement, &forward))
    return FALSE;
  const GcvRect crop = mover->move->crop, from = mover->movement.source,
                to = mover->movement.target;
  describe_frames(mover, transform);
  transform->type = gst_video_meta_transform_matrix_get_quark();
  gst_video_meta_transform_matrix_init(
      &transform->data.matrix, &transform->in,
      &(GstVideoRectangle){crop.x + from.x, crop.y + from.y, from.width, from.height},
      &transform->out, &(GstVideoRectangle){to.x, to.y, to.width, to.height});
  /* It leads from the corner of one rectangle to that of the other. */
  forward =
      gcv_projection_product(gcv_projection_shift(-to.x, -to.y),
                             gcv_projection_product(forward, gcv_projection_shift(from.x, from.y)));
  for (int i = 0; i < 9; i++)
    transform->data.matrix.matrix[i / 3][i % 3] = (float)forward.m[i / 3][i % 3];
  return TRUE;
#else
  return FALSE;
#endif
}

/* Best first. */
static gboolean (*const describers[])(const Mover *, Transform *) = {describe_as_matrix,
                                                                     describe_as_scale};

static void move_region(const Mover *mover, GstVideoRegionOfInterestMeta *region) {
  /* A detector's negative corner arrives as a huge unsigned one. */
  const GcvRect box = gcv_movement_move_box(
      &mover->movement, PLACE(mover, (int)region->x, (int)region->y, region->w, region->h));
  region->x = box.x;
  region->y = box.y;
  region->w = box.width;
  region->h = box.height;
}

/* NULL if none of it shows. */
static GstVideoOverlayRectangle *move_overlay(const Mover *mover,
                                              GstVideoOverlayRectangle *overlay) {
  int x = 0, y = 0;
  guint width = 0, height = 0;
  gst_video_overlay_rectangle_get_render_rectangle(overlay, &x, &y, &width, &height);
  const double *place = PLACE(mover, x, y, width, height);
  const GcvRect to = gcv_movement_move_box(&mover->movement, place);
  if (!gcv_rect_has_area(to))
    return NULL;
  const GstVideoOverlayFormatFlags flags = gst_video_overlay_rectangle_get_flags(overlay);
  g_autoptr(GstBuffer) pixels =
      gcv_meta_picture_move(gst_video_overlay_rectangle_get_pixels_unscaled_raw(overlay, flags),
                            &mover->movement, place, to);
  GstVideoOverlayRectangle *moved =
      gst_video_overlay_rectangle_new_raw(pixels, to.x, to.y, to.width, to.height, flags);
  gst_video_overlay_rectangle_set_global_alpha(
      moved, gst_video_overlay_rectangle_get_global_alpha(overlay));
  return moved;
}

/* Other buffers share the composition, so this makes a new one. Returns whether any is left. */
static gboolean move_overlays(const Mover *mover, GstVideoOverlayCompositionMeta *meta) {
  GstVideoOverlayComposition *composition = gst_video_overlay_composition_new(NULL);
  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(meta->overlay); i++) {
    g_autoptr(GstVideoOverlayRectangle) moved =
        move_overlay(mover, gst_video_overlay_composition_get_rectangle(meta->overlay, i));
    if (moved)
      gst_video_overlay_composition_add_rectangle(composition, moved);
  }
  gst_video_overlay_composition_unref(meta->overlay);
  meta->overlay = composition;
  return gst_video_overlay_composition_n_rectangles(composition) > 0;
}

#ifdef GCV_HAVE_ANALYTICS
/* Records have no setters. The structures here are how they start in every release. */

static void move_detection(const Mover *mover, void *data) {
  struct {
    GQuark label;
    GcvRect box;
    float angle; /* since 1.26 */
  } *record = data;
  const GcvRect box = record->box;
  const double *place = PLACE(mover, box.x, box.y, box.width, box.height);
#if GST_CHECK_VERSION(1, 26, 0)
  const GcvOrientedBox moved =
      gcv_movement_move_oriented_box(&mover->movement, place, record->angle);
  record->box = moved.rect;
  record->angle = moved.angle;
#else
  record->box = gcv_movement_move_box(&mover->movement, place);
#endif
}

#if GST_CHECK_VERSION(1, 26, 0)
static void move_segmentation(const Mover *mover, void *data) {
  struct {
    GstSegmentationType type;
    GstBuffer *mask;
    GcvRect box;
  } *record = data;
  const GcvRect box = record->box;
  const double *place = PLACE(mover, box.x, box.y, (guint)box.width, (guint)box.height);
  record->box = gcv_movement_move_box(&mover->movement, place);
  g_autoptr(GstBuffer) shared = record->mask;
  record->mask = gcv_meta_picture_move(shared, &mover->movement, place, record->box);
}
#endif

static void move_record(const Mover *mover, GstBuffer *buffer, GstAnalyticsMtd *record) {
  const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(record);
  void *data = gst_analytics_relation_meta_get_mtd_data(record->meta, record->id);
  if (type == gst_analytics_od_mtd_get_mtd_type()) {
    move_detection(mover, data);
    return;
  }
#if GST_CHECK_VERSION(1, 26, 0)
  if (type == gst_analytics_segmentation_mtd_get_mtd_type()) {
    move_segmentation(mover, data);
    return;
  }
#endif
#if GST_CHECK_VERSION(1, 28, 0)
  /* Its transform moves nothing, and takes a reference even in place. */
  if (type == gst_analytics_tensor_mtd_get_mtd_type())
    return;
#endif
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): a record's type is the address of this. */
  const GstAnalyticsMtdImpl *kind = (const GstAnalyticsMtdImpl *)type;
  Transform transform;
  for (gsize i = 0; kind && kind->mtd_meta_transform && i < G_N_ELEMENTS(describers); i++)
    if (describers[i](mover, &transform) &&
        kind->mtd_meta_transform(buffer, record, buffer, transform.type, &transform.data))
      return;
}

static void move_records(const Mover *mover, GstBuffer *buffer, GstAnalyticsRelationMeta *meta) {
  gpointer state = NULL;
  GstAnalyticsMtd record;
  while (gst_analytics_relation_meta_iterate(meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, &record))
    move_record(mover, buffer, &record);
}
#endif

static gboolean is_outdated(const Mover *mover, GType api) {
  const gboolean is_tied =
      gst_meta_api_type_has_tag(api, g_quark_from_static_string(GST_META_TAG_VIDEO_SIZE_STR)) ||
      (!gcv_movement_is_upright(&mover->movement) &&
       gst_meta_api_type_has_tag(api,
                                 g_quark_from_static_string(GST_META_TAG_VIDEO_ORIENTATION_STR)));
  return is_tied && !gcv_meta_describes_memory(api) && !only_scales(mover, 1, 1);
}

/* As in the stock scalers, one that cannot follow is left out, since it would be wrong. */
static void replace_meta(Mover *mover, GstBuffer *buffer, GstMeta *meta) {
  Transform transform;
  for (gsize i = 0; meta->info->transform_func && i < G_N_ELEMENTS(describers); i++)
    if (describers[i](mover, &transform) &&
        meta->info->transform_func(replacements(mover), meta, buffer, transform.type,
                                   &transform.data))
      return;
}

static gboolean move_meta(GstBuffer *buffer, GstMeta **meta, gpointer mover) {
  const GType api = (*meta)->info->api;
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
    move_region(mover, (GstVideoRegionOfInterestMeta *)*meta);
  } else if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
    if (!move_overlays(mover, (GstVideoOverlayCompositionMeta *)*meta))
      *meta = NULL;
#ifdef GCV_HAVE_ANALYTICS
  } else if (api == GST_ANALYTICS_RELATION_META_API_TYPE) {
    move_records(mover, buffer, (GstAnalyticsRelationMeta *)*meta);
#endif
  } else if (is_outdated(mover, api)) {
    replace_meta(mover, buffer, *meta);
    *meta = NULL;
  }
  return TRUE;
}

void gcv_metas_move_by(GstBuffer *buffer, const GcvMove *move, const GcvMovement *movement) {
  Mover mover = {move, *movement};
  gst_buffer_foreach_meta(buffer, move_meta, &mover);
  g_autoptr(GstBuffer) moved = mover.moved;
  if (moved)
    gst_buffer_copy_into(buffer, moved, GST_BUFFER_COPY_META, 0, -1);
}

void gcv_metas_move_boxes(GstBuffer *buffer, const GcvMove *move) {
  const GcvRect whole = gcv_whole_frame(move->context->in);
  GcvMovement movement = move->geometry
                             ? *gcv_geometry_get_movement(move->geometry, move->context)
                             : gcv_movement_of_matrix(gcv_projection_shift(0, 0), whole, whole);
  if (move->geometry && move->is_masked)
    movement.is_confined = movement.is_masked = TRUE;
  if (move->geometry && move->has_map)
    movement.is_flat = TRUE;
  gcv_metas_move_by(buffer, move, &movement);
  if (move->geometry)
    gcv_trail_extend(buffer, &movement, move->context->in, move->context->out);
}
