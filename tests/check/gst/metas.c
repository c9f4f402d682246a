/* Metas through crops, resizes, flips and warps. */
#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "support/geometry.h"

#define WIDTH 96
#define HEIGHT 64

/* Each takes pixels to whole pixels, so a meta can be compared with the picture exactly. */
static const char *const movers[] = {
    "cudaflip video-direction=horiz",
    "cudaflip video-direction=90r",
    "cudaflip video-direction=ur-ll",
    "cudaflip video-direction=vert roi=0,0,30,64",
    "cudaresize width=192 interpolation=nearest",
    "cudaresize roi=26,14,40,30",
    "cudaresize roi=26,14,40,30 width=40 height=60 fit=letterbox",
    "cudawarp matrix=0,-1,40;1,0,-25 interpolation=nearest",
    "cudawarp matrix=1,1,-9;0,1,3 interpolation=nearest",
    "cudaflip video-direction=90l ! cudaresize roi=0,0,20,96 ! cudaflip video-direction=180",
};
static const Rect place = {20, 10, 22, 14};

/* A random picture at `place`, on black. */
static Frame *frame_with_picture(void) {
  Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  for (int y = place.y; y < place.y + place.height; y++)
    for (int x = place.x; x < place.x + place.width; x++)
      mat_set(frame->channels[0], y * WIDTH + x, random_between(1, 255));
  return frame;
}

/* That picture, with each sample in every byte of a pixel. */
static GstBuffer *picture_of(const Frame *frame, GstVideoFormat format) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, place.width, place.height);
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, info.size, NULL);
  gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE, format, place.width, place.height);
  const int size = info.finfo->pixel_stride[0];
  for (int y = 0; y < place.height; y++)
    for (int x = 0; x < place.width; x++)
      gst_buffer_memset(buffer, y * info.stride[0] + x * size,
                        (guint8)mat_get(frame->channels[0], (place.y + y) * WIDTH + place.x + x),
                        size);
  return buffer;
}

static void expect_picture_is_frame(GstBuffer *picture, Rect at, const Frame *frame) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(picture);
  if (at.x < 0 || at.y < 0 || at.x + at.width > frame->width || at.y + at.height > frame->height)
    test_abort("%d,%d,%d,%d leaves the frame", at.x, at.y, at.width, at.height);
  Frame *drawn = frame_new_like(frame, frame->width, frame->height);
  const int size = gst_video_format_get_info(meta->format)->pixel_stride[0];
  for (int y = 0; y < at.height; y++) {
    for (int x = 0; x < at.width; x++) {
      const gsize row = (2 * y + 1) * meta->height / (2 * at.height);
      const gsize column = (2 * x + 1) * meta->width / (2 * at.width);
      guint8 sample = 0;
      gst_buffer_extract(picture, row * meta->stride[0] + (column + 1) * size - 1, &sample, 1);
      mat_set(drawn->channels[0], (at.y + y) * frame->width + at.x + x, sample);
    }
  }
  expect_frame_equal(drawn, frame);
}

static void expect_rect(Rect got, Rect expected) {
  test_expect(memcmp(&got, &expected, sizeof got) == 0, "got %d,%d,%d,%d, expected %d,%d,%d,%d",
              got.x, got.y, got.width, got.height, expected.x, expected.y, expected.width,
              expected.height);
}

static Rig *pass(const char *description, const Frame *frame, GstBuffer *buffer) {
  Rig *rig = rig_new(description, NULL);
  rig_push_buffer(rig, frame, buffer);
  rig_pull(rig);
  return rig;
}

static void add_overlay(GstBuffer *buffer, const Frame *frame, Rect at) {
  g_autoptr(GstBuffer) pixels = picture_of(frame, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB);
  g_autoptr(GstVideoOverlayRectangle) overlay = gst_video_overlay_rectangle_new_raw(
      pixels, at.x, at.y, at.width, at.height, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
  gst_video_overlay_rectangle_set_global_alpha(overlay, 0.5F);
  g_autoptr(GstVideoOverlayComposition) composition = gst_video_overlay_composition_new(overlay);
  gst_buffer_add_video_overlay_composition_meta(buffer, composition);
}

static GstBuffer *read_overlay(GstBuffer *buffer, Rect *at) {
  const GstVideoOverlayCompositionMeta *meta =
      gst_buffer_get_video_overlay_composition_meta(buffer);
  if (!meta)
    test_abort("the overlay is lost");
  GstVideoOverlayRectangle *overlay = gst_video_overlay_composition_get_rectangle(meta->overlay, 0);
  gst_video_overlay_rectangle_get_render_rectangle(overlay, &at->x, &at->y, (guint *)&at->width,
                                                   (guint *)&at->height);
  test_expect(gst_video_overlay_rectangle_get_global_alpha(overlay) == 0.5F, "its alpha is lost");
  return gst_video_overlay_rectangle_get_pixels_unscaled_raw(
      overlay, GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);
}

typedef struct {
  void (*add)(GstBuffer *buffer, const Frame *frame, Rect at);
  GstBuffer *(*read)(GstBuffer *buffer, Rect *at);
} PictureMeta;

static void expect_pictures_follow(PictureMeta kind) {
  const Frame *frame = frame_with_picture();
  Rect at;
  FOR_EACH (mover, movers) {
    Rig *rig = rig_new(*mover, NULL);
    GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
    kind.add(buffer, frame, place);
    rig_push_buffer(rig, frame, buffer);
    const Frame *got = rig_pull(rig);
    GstBuffer *picture = kind.read(rig->output, &at);
    expect_picture_is_frame(picture, at, got);
    /* Another branch may hold the input. */
    picture = kind.read(rig->input, &at);
    expect_picture_is_frame(picture, at, frame);
  }

  const Frame *large = frame_new("GRAY8", 640, 480);
  GstBuffer *buffer = buffer_from_frame(large, LAYOUT_DEFAULT);
  kind.add(buffer, frame, (Rect){400, 300, 44, 28});
  kind.read(pass("cudaresize width=320", large, buffer)->output, &at);
  expect_rect(at, (Rect){200, 150, 22, 14});

  Rig *rig = rig_new("cudablur", &(Setup){LAYOUT_CROPPED});
  buffer = buffer_from_frame(frame, LAYOUT_CROPPED);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  kind.add(buffer, frame,
           (Rect){place.x + (int)crop->x, place.y + (int)crop->y, place.width, place.height});
  rig_push_buffer(rig, frame, buffer);
  rig_pull(rig);
  kind.read(rig->output, &at);
  expect_rect(at, place);
}

static void overlays_follow_the_picture(int variant) {
  expect_pictures_follow((PictureMeta){add_overlay, read_overlay});
  const Frame *frame = frame_with_picture();
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  add_overlay(buffer, frame, place);
  test_expect(!gst_buffer_get_video_overlay_composition_meta(
                  pass("cudaresize roi=60,0,30,30", frame, buffer)->output),
              "an overlay that was cut off is still there");
}

static void boxes_outside_a_region_stay(int variant) {
  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  expect_rect(moved_box("cudaflip video-direction=vert roi=50,0,46,64", frame, place), place);
  expect_rect(moved_box("cudawarp matrix=1,0,0;0,1,9 roi=0,0,50,64", frame, place),
              (Rect){20, 19, 22, 14});
  /* It shows twice. */
  expect_rect(moved_box("cudaflip video-direction=horiz roi=48,0,48,64", frame, place),
              (Rect){20, 10, 56, 14});
}

static void boxes_under_a_mask_cover_both_places(int variant) {
  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  Rig *rig =
      rig_new("cudaflip video-direction=horiz", &(Setup){.mask = random_mask(WIDTH, HEIGHT)});
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", 20, 10, 22, 14);
  rig_push_buffer(rig, frame, buffer);
  rig_pull(rig);
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta(rig->output);
  test_expect(box->x == 20 && box->w == 56, "it spans %u from %u", box->w, box->x);
}

static void boxes_follow_new_settings(int variant) {
  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  Rig *rig = rig_new("cudawarp name=it", NULL);
  for (int shift = 1; shift < 4; shift++) {
    g_object_set(rig_element(rig, "it"), "matrix", test_format("1,0,%d;0,1,0", shift), NULL);
    GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", 10, 10, 5, 5);
    rig_push_buffer(rig, frame, buffer);
    rig_pull(rig);
    test_expect((int)gst_buffer_get_video_region_of_interest_meta(rig->output)->x == 10 + shift,
                "the box moved by an earlier matrix");
  }
}

/* A meta of some other project, which holds a point. */
static gboolean transform_point(GstBuffer *to, GstCustomMeta *meta, GstBuffer *from, GQuark type,
                                gpointer data, gpointer unused) {
  int x = 0, y = 0;
  gst_structure_get(gst_custom_meta_get_structure(meta), "x", G_TYPE_INT, &x, "y", G_TYPE_INT, &y,
                    NULL);
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    const GstVideoMetaTransform *scale = data;
    x = x * scale->out_info->width / scale->in_info->width;
    y = y * scale->out_info->height / scale->in_info->height;
#if GST_CHECK_VERSION(1, 28, 0)
  } else if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
    gst_video_meta_transform_matrix_point(data, &x, &y);
#endif
  }
  gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(to, "PointMeta")), "x",
                    G_TYPE_INT, x, "y", G_TYPE_INT, y, NULL);
  return TRUE;
}

static void other_metas_use_their_own_transform(int variant) {
  static const char *tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL};
  if (!gst_meta_get_info("PointMeta"))
    gst_meta_register_custom("PointMeta", tags, transform_point, NULL, NULL);
  const Point lost = {-1, -1};
  const struct {
    const char *description;
    Point expected;
    gboolean needs_matrix;
  } rows[] = {{"cudaresize width=48", {10, 5}},
              {"cudaresize roi=10,4,40,20 width=80 height=80 fit=letterbox", {20, 32}, TRUE},
              {"cudaflip video-direction=90r", {54, 20}, TRUE},
              {"cudawarp matrix=1,0,3;0,1,4", {23, 14}, TRUE},
              {"cudawarp camera-matrix=90,0,48,0,90,32,0,0,1 distortion=0.3,0,0,0", lost}};
  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  FOR_EACH (row, rows) {
    GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
    gst_structure_set(
        gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, "PointMeta")), "x",
        G_TYPE_INT, 20, "y", G_TYPE_INT, 10, NULL);
    GstCustomMeta *meta =
        gst_buffer_get_custom_meta(pass(row->description, frame, buffer)->output, "PointMeta");
    Point got = lost;
    if (meta)
      gst_structure_get(gst_custom_meta_get_structure(meta), "x", G_TYPE_INT, &got.x, "y",
                        G_TYPE_INT, &got.y, NULL);
    const Point expected = row->needs_matrix && !GST_CHECK_VERSION(1, 28, 0) ? lost : row->expected;
    test_expect(got.x == expected.x && got.y == expected.y, "got %d,%d", got.x, got.y);
  }
}

static void the_last_result_comes_first(int variant) {
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  Rig *rig = pass("cudastats attach-meta=true ! cudamotion attach-meta=true ! cudatensor", frame,
                  buffer_from_frame(frame, LAYOUT_DEFAULT));
  const GstStructure *result =
      gst_custom_meta_get_structure(gst_buffer_get_custom_meta(rig->output, "GcvResultMeta"));
  const char *const names[] = {"cudatensor", "cudamotion", "cudastats"};
  FOR_EACH (name, names) {
    if (!result || !gst_structure_has_name(result, *name))
      test_abort("the result of %s is not in its place", *name);
    const GValue *previous = gst_structure_get_value(result, "previous");
    result = previous ? gst_value_get_structure(previous) : NULL;
  }
}

#if defined(GCV_HAVE_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
static GstAnalyticsMtd first_record(GstBuffer *buffer, GstAnalyticsMtdType type) {
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  gpointer state = NULL;
  GstAnalyticsMtd record;
  if (!meta || !gst_analytics_relation_meta_iterate(meta, &state, type, &record))
    test_abort("the record is lost");
  return record;
}

static void add_samples(GstBuffer *buffer, GstBuffer *mask, Rect at) {
  gst_analytics_relation_meta_add_segmentation_mtd(
      gst_buffer_add_analytics_relation_meta(buffer), mask, GST_SEGMENTATION_TYPE_INSTANCE, 1,
      (guint[]){1}, at.x, at.y, at.width, at.height, &(GstAnalyticsMtd){0});
}

static void add_mask(GstBuffer *buffer, const Frame *frame, Rect at) {
  add_samples(buffer, picture_of(frame, GST_VIDEO_FORMAT_GRAY8), at);
}

static void add_deep_mask(GstBuffer *buffer, const Frame *frame, Rect at) {
  add_samples(buffer, picture_of(frame, GST_VIDEO_FORMAT_GRAY16_LE), at);
}

static GstBuffer *read_mask(GstBuffer *buffer, Rect *at) {
  const GstAnalyticsMtd record =
      first_record(buffer, gst_analytics_segmentation_mtd_get_mtd_type());
  return test_keep_as(gst_analytics_segmentation_mtd_get_mask(
                          &record, &at->x, &at->y, (guint *)&at->width, (guint *)&at->height),
                      gst_buffer_unref);
}

static void masks_follow_the_picture(int is_deep) {
  expect_pictures_follow((PictureMeta){is_deep ? add_deep_mask : add_mask, read_mask});
}

/* As yolosegv8tensordec makes them: packed rows in a larger pooled buffer, under its stride. */
static void reads_the_masks_of_tensor_decoders(int variant) {
  g_autoptr(GstBufferPool) pool = gst_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, NULL, WIDTH * HEIGHT, 0, 0);
  gst_buffer_pool_set_config(pool, config);
  gst_buffer_pool_set_active(pool, TRUE);
  GstBuffer *mask = NULL;
  gst_buffer_pool_acquire_buffer(pool, &mask, NULL);
  GstVideoMeta *meta = gst_buffer_add_video_meta(mask, GST_VIDEO_FRAME_FLAG_NONE,
                                                 GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  meta->width = place.width;
  meta->height = place.height;
  const Frame *frame = frame_with_picture();
  for (gsize y = 0; y < meta->height; y++)
    gst_buffer_fill(mask, y * place.width,
                    (guint8 *)frame->channels[0]->data + (place.y + y) * WIDTH + place.x,
                    place.width);

  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  add_samples(buffer, mask, place);
  Rect at;
  GstBuffer *moved = read_mask(pass(movers[1], frame, buffer)->output, &at);
  expect_picture_is_frame(moved, at, run_frame(movers[1], frame, NULL));
}

static void oriented_boxes_turn(int variant) {
  const double angle = 0.5;
  const struct {
    const char *description;
    double centre[2];
    Point size;
    double angle;
  } rows[] = {
      {"cudaresize width=48", {20, 12}, {20, 4}, angle},
      {"cudaflip video-direction=horiz", {56, 24}, {40, 8}, G_PI - angle},
      {"cudaflip video-direction=90r", {40, 40}, {40, 8}, G_PI / 2 + angle},
      {"cudaresize roi=30,0,60,60", {10, 24}, {40, 8}, angle},
      {"cudaresize width=192 height=64", {80, 24}, {79, 9}, atan(tan(angle) / 2)},
      {"cudawarp matrix=0.8,-0.6,20.7;0.6,0.8,-16.8", {38.7, 26.2}, {40, 8}, angle + asin(0.6)}};
  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  FOR_EACH (row, rows) {
    GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
    gst_analytics_relation_meta_add_oriented_od_mtd(gst_buffer_add_analytics_relation_meta(buffer),
                                                    g_quark_from_string("ship"), 20, 20, 40, 8,
                                                    (float)angle, 1, NULL);
    GstAnalyticsMtd record = first_record(pass(row->description, frame, buffer)->output,
                                          gst_analytics_od_mtd_get_mtd_type());
    Rect got;
    float got_angle = 0;
    gst_analytics_od_mtd_get_oriented_location(&record, &got.x, &got.y, &got.width, &got.height,
                                               &got_angle, NULL);
    test_expect(got.width == row->size.x && got.height == row->size.y &&
                    numbers_near(got.x + got.width / 2., row->centre[0], 0.5) &&
                    numbers_near(got.y + got.height / 2., row->centre[1], 0.5),
                "got %d,%d,%d,%d", got.x, got.y, got.width, got.height);
    test_expect(numbers_near(got_angle, row->angle, 1e-5), "the angle is %g", got_angle);
  }
}

/* Otherwise they would read as a result with nobody in it. */
static void blank_records_stay_blank(int variant) {
  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  g_autoptr(GstBuffer) original = buffer_from_frame(frame, LAYOUT_DEFAULT);
  gst_analytics_relation_meta_add_od_mtd(gst_buffer_add_analytics_relation_meta(original),
                                         g_quark_from_string("face"), 1, 2, 3, 4, 1, NULL);
  Rig *rig = pass("cudablur fuse=false ! cudaresize width=48", frame, gst_buffer_copy(original));
  GstAnalyticsMtd before = first_record(rig->input, GST_ANALYTICS_MTD_TYPE_ANY);
  GstAnalyticsMtd after = first_record(rig->output, GST_ANALYTICS_MTD_TYPE_ANY);
  test_expect(gst_analytics_mtd_get_mtd_type(&before) == gst_analytics_mtd_get_mtd_type(&after),
              "the record changed its type");
}
#endif

static const TestCase cases[] = {
    {"overlays_follow_the_picture", overlays_follow_the_picture},
    {"boxes_outside_a_region_stay", boxes_outside_a_region_stay},
    {"boxes_under_a_mask_cover_both_places", boxes_under_a_mask_cover_both_places},
    {"boxes_follow_new_settings", boxes_follow_new_settings},
    {"other_metas_use_their_own_transform", other_metas_use_their_own_transform},
    {"the_last_result_comes_first", the_last_result_comes_first},
#if defined(GCV_HAVE_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
    {"masks_follow_the_picture", masks_follow_the_picture, 2},
    {"reads_the_masks_of_tensor_decoders", reads_the_masks_of_tensor_decoders},
    {"oriented_boxes_turn", oriented_boxes_turn},
    {"blank_records_stay_blank", blank_records_stay_blank},
#endif
};
TEST_MAIN(cases)
