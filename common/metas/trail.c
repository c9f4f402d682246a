#include "common/metas/trail.h"

#include "common/image/frame.h"

#define META_NAME "GcvTrailMeta"
/* What is left of a term that the way back has cancelled. */
#define NEGLIGIBLE 1e-12

/* From an earlier picture, of this size. */
typedef struct {
  GcvProjection forward;
  int width, height;
} Leg;

typedef struct {
  Leg since_turn, since_bend;
  int n_bends;
  int width, height; /* of the picture that it leads to */
} Trail;

typedef struct {
  GstMeta meta;
  Trail trail;
} TrailMeta;

static gboolean init_meta(GstMeta *meta, gpointer trail, GstBuffer *buffer) {
  ((TrailMeta *)meta)->trail = *(const Trail *)trail;
  return TRUE;
}

static gboolean copy_meta(GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type,
                          gpointer data) {
  return GST_META_TRANSFORM_IS_COPY(type) &&
         gst_buffer_add_meta(to, meta->info, &((TrailMeta *)meta)->trail);
}

/* Only the main plugin may call this. Other modules have this code too, and find it by name. */
static const GstMetaInfo *register_meta(void) {
  static const GstMetaInfo *info;
  static const char *no_tags[] = {NULL};
  if (g_once_init_enter(&info))
    g_once_init_leave(&info,
                      gst_meta_register(gst_meta_api_type_register(META_NAME "API", no_tags),
                                        META_NAME, sizeof(TrailMeta), init_meta, NULL, copy_meta));
  return info;
}

static Leg start_leg(int width, int height) {
  return (Leg){gcv_projection_shift(0, 0), width, height};
}

static GcvProjection stretch(int from_width, int from_height, int width, int height) {
  return (GcvProjection){
      {{(double)width / MAX(from_width, 1)}, {0, (double)height / MAX(from_height, 1)}, {0, 0, 1}}};
}

static void follow(Trail *trail, GcvProjection step) {
  trail->since_turn.forward = gcv_projection_product(step, trail->since_turn.forward);
  trail->since_bend.forward = gcv_projection_product(step, trail->since_bend.forward);
}

/* Where sizes do not meet, another element has scaled the picture. */
static Trail trail_to(const TrailMeta *meta, int width, int height) {
  if (!meta)
    return (Trail){start_leg(width, height), start_leg(width, height)};
  Trail trail = meta->trail;
  if (trail.width != width || trail.height != height)
    follow(&trail, stretch(trail.width, trail.height, width, height));
  return trail;
}

void gcv_trail_extend(GstBuffer *buffer, const GcvMovement *movement, const GcvFormat *in,
                      const GcvFormat *out) {
  const GstMetaInfo *info = register_meta();
  TrailMeta *meta = (TrailMeta *)gst_buffer_get_meta(buffer, info->api);
  Trail trail = trail_to(meta, in->width, in->height);
  GcvProjection step;
  if (gcv_movement_get_matrix(movement, &step)) {
    follow(&trail, step);
  } else {
    trail.since_bend = start_leg(out->width, out->height);
    trail.n_bends++;
  }
  if (!gcv_movement_is_upright(movement))
    trail.since_turn = start_leg(out->width, out->height);
  trail.width = out->width;
  trail.height = out->height;
  if (meta)
    meta->trail = trail;
  else
    gst_buffer_add_meta(buffer, info, &trail);
}

/* Boxes count from the corner of the frame before its crop. */
static Trail trail_to_boxes(const GcvPicture *picture) {
  const GstMetaInfo *info = gst_meta_get_info(META_NAME);
  const GcvRect crop = gcv_frame_crop(
      picture->buffer, &(GcvFormat){.width = picture->width, .height = picture->height});
  Trail trail = trail_to(info ? (TrailMeta *)gst_buffer_get_meta(picture->buffer, info->api) : NULL,
                         crop.width, crop.height);
  follow(&trail, gcv_projection_shift(crop.x, crop.y));
  return trail;
}

GcvTransform gcv_trail_get_scaling(const GcvPicture *picture) {
  const Trail trail = trail_to_boxes(picture);
  return gcv_transform_of_projection(&trail.since_turn.forward);
}

gboolean gcv_trail_connect(const GcvPicture *from, const GcvPicture *to, gboolean share_source,
                           GcvProjection *forward) {
  const Trail first = trail_to_boxes(from), second = trail_to_boxes(to);
  Leg back = share_source ? first.since_bend : first.since_turn;
  const Leg forth = share_source ? second.since_bend : second.since_turn;
  const gboolean has_way_back = gcv_projection_invert(&back.forward);
  *forward = gcv_projection_product(
      gcv_projection_product(forth.forward,
                             stretch(back.width, back.height, forth.width, forth.height)),
      back.forward);
  for (int i = 0; i < 9; i++)
    if (fabs(forward->m[i / 3][i % 3]) < NEGLIGIBLE)
      forward->m[i / 3][i % 3] = 0;
  return has_way_back && (!share_source || first.n_bends == second.n_bends);
}
