/* The boxes of object detectors, in analytics metas, stay on their objects. */
#include "support/support.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>

#define WIDTH 37
#define HEIGHT 19
#define CONFIDENCE 0.75F

static const Rect boxes[] = {{3, 5, 11, 7}, {30, 0, 7, 4}};
static const char *const labels[] = {"car", "bottle"};
static const char *const directions[] = {"identity", "180", "horiz", "vert",
                                         "90r",      "90l", "ul-lr", "ur-ll"};

/* Black, with each box painted in its number. */
static Frame *paint(int width, int height, const Rect *rects) {
  Frame *frame = frame_new("GRAY8", width, height);
  for (int i = 0; i < (int)G_N_ELEMENTS(boxes); i++) {
    const Rect *box = &rects[i];
    if (MIN(box->x, box->y) < 0 || box->x + box->width > width || box->y + box->height > height)
      test_abort("the box %d,%d,%d,%d leaves the frame", box->x, box->y, box->width, box->height);
    for (int y = box->y; y < box->y + box->height; y++)
      for (int x = box->x; x < box->x + box->width; x++)
        mat_set(frame->channels[0], y * width + x, i + 1);
  }
  return frame;
}

/* A classification lies between the detections, as it does after a second model. */
static GstBuffer *detect(const Frame *frame) {
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
  for (gsize i = 0; i < G_N_ELEMENTS(boxes); i++) {
    GstAnalyticsODMtd detection;
    GstAnalyticsClsMtd class;
    gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string(labels[i]), boxes[i].x,
                                           boxes[i].y, boxes[i].width, boxes[i].height, CONFIDENCE,
                                           &detection);
    gst_analytics_relation_meta_add_one_cls_mtd(meta, CONFIDENCE, g_quark_from_string("red"),
                                                &class);
  }
  return buffer;
}

/* Also checks that all else about the detections is as it was. */
static void read_boxes(GstBuffer *buffer, Rect *found) {
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (!meta || gst_analytics_relation_get_length(meta) != 2 * G_N_ELEMENTS(boxes))
    test_abort("detections are lost or doubled");
  gpointer state = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(boxes); i++) {
    GstAnalyticsODMtd detection;
    Rect *box = &found[i];
    float confidence = 0;
    if (!gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(),
                                             &detection))
      test_abort("the %s is lost", labels[i]);
    gst_analytics_od_mtd_get_location(&detection, &box->x, &box->y, &box->width, &box->height,
                                      &confidence);
    test_expect(confidence == CONFIDENCE &&
                    gst_analytics_od_mtd_get_obj_type(&detection) == g_quark_from_string(labels[i]),
                "the label or the confidence of the %s has changed", labels[i]);
  }
}

static void expect_unmoved(GstBuffer *buffer, const char *name) {
  Rect found[G_N_ELEMENTS(boxes)];
  read_boxes(buffer, found);
  test_expect(memcmp(found, boxes, sizeof boxes) == 0, "the boxes of the %s have moved", name);
}

/* The description must leave pixel values alone. crop may be NULL. */
static void expect_boxes_on_objects(const char *description, const Rect *crop) {
  TEST_SCOPE;
  const Frame *frame = paint(WIDTH, HEIGHT, boxes);
  GstBuffer *buffer = detect(frame);
  if (crop) {
    GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta(buffer);
    *meta = (GstVideoCropMeta){meta->meta, crop->x, crop->y, crop->width, crop->height};
  }
  Rig *rig = rig_new(description, NULL);
  rig_push_buffer(rig, frame, buffer);
  const Frame *got = rig_pull(rig);
  test_expect(got->width * got->height == (crop ? crop->width * crop->height : WIDTH * HEIGHT),
              "the output is %dx%d", got->width, got->height);
  Rect found[G_N_ELEMENTS(boxes)];
  read_boxes(rig->output, found);
  expect_frame_equal(got, paint(got->width, got->height, found));
  expect_unmoved(rig->input, "input");
}

/* Alone, and at the start, in the middle and at the end of a chain. */
static void check_flips(int direction, const Rect *crop) {
  const char *flip = test_format("cudaflip video-direction=%s", directions[direction]);
  expect_boxes_on_objects(flip, crop);
  for (int fuse = 0; fuse <= 1; fuse++) {
    const char *invert = test_format("cudaarith op=not fuse=%d", fuse);
    expect_boxes_on_objects(test_format("%s ! %s ! %s", flip, invert, invert), crop);
    expect_boxes_on_objects(test_format("%s ! %s ! %s", invert, flip, invert), crop);
    expect_boxes_on_objects(test_format("%s ! %s ! %s", invert, invert, flip), crop);
    expect_boxes_on_objects(test_format("%s ! cudaflip video-direction=90r fuse=%d", flip, fuse),
                            crop);
  }
}

static void pass_through(int fuse) {
  const char *const elements[] = {"cudaarith",
                                  "cudaarith op=absdiff operand=previous",
                                  "cudablur",
                                  "cudachannels select=0",
                                  "cudacvtcolor to=rgb",
                                  "cudafilter2d kernel=1,2,1",
                                  "cudaflip",
                                  "cudalaplacian depth=s16",
                                  "cudalut colormap=jet",
                                  "cudamorphology op=open",
                                  "cudapair",
                                  "cudasobel",
                                  "cudastats attach-meta=true",
                                  "cudathreshold"};
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  FOR_EACH (element, elements) {
    const char *const descriptions[] = {
        *element, test_format("cudablur fuse=%d ! %s ! cudablur fuse=%d", fuse, *element, fuse)};
    FOR_EACH (description, descriptions) {
      TEST_SCOPE;
      Rig *rig = rig_new(*description, NULL);
      rig_push_buffer(rig, frame, detect(frame));
      rig_pull(rig);
      expect_unmoved(rig->output, "output");
    }
  }
}

static void pass_through_a_pair(int variant) {
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  const char *const elements[] = {"cudastats", "cudaarith op=add"};
  FOR_EACH (element, elements) {
    Rig *rig = rig_new(*element, &(Setup){.operand = frame});
    rig_push_buffer(rig, frame, detect(frame));
    rig_pull(rig);
    expect_unmoved(rig->output, "output");
  }
}

static void move_with_flips(int direction) {
  check_flips(direction, NULL);
}

/* The first crop holds both boxes, the second cuts both, and the third leaves one out. */
static const Rect crops[] = {{2, 0, 35, 15}, {6, 2, 27, 8}, {1, 3, 20, 14}};

static void move_with_a_crop(int variant) {
  FOR_EACH (crop, crops) {
    expect_boxes_on_objects("cudaarith", crop);
    expect_boxes_on_objects("cudastats", crop);
    expect_boxes_on_objects("cudaarith op=not ! cudaarith op=not", crop);
  }
}

static void move_with_a_crop_and_flips(int direction) {
  check_flips(direction, &crops[1]);
}

static const TestCase cases[] = {
    {"pass_through", pass_through, 2},
    {"pass_through_a_pair", pass_through_a_pair},
    {"move_with_flips", move_with_flips, G_N_ELEMENTS(directions)},
    {"move_with_a_crop", move_with_a_crop},
    {"move_with_a_crop_and_flips", move_with_a_crop_and_flips, G_N_ELEMENTS(directions)},
};
#else
static void detections(int variant) {
  test_skip("needs gstreamer-analytics-1.0, which is new in GStreamer 1.24");
}

static const TestCase cases[] = {{"detections", detections}};
#endif
TEST_MAIN(cases)
