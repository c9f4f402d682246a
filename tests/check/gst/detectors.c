/* cudablur after detectors that miss faces, fall silent or lose their boxes. */
#include "support/elements.h"
#include "support/hiding.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define AREA (SCENE_WIDTH * SCENE_HEIGHT)
#define FRAMES_HELD 15

static const Rect face = {40, 40, 20, 24}, far_away = {200, 0, 120, SCENE_HEIGHT};

static const Frame *scene(void) {
  return scene_new(SCENE_WIDTH, SCENE_HEIGHT);
}

static const Frame *show(Rig *rig, const Rect *box) {
  push_scene(rig, scene(), box);
  return rig_pull(rig);
}

static const Frame *show_buffer(Rig *rig, GstBuffer *buffer) {
  rig_push_buffer(rig, scene(), buffer);
  return rig_pull(rig);
}

static GstBuffer *plain(void) {
  return buffer_from_frame(scene(), LAYOUT_DEFAULT);
}

/* w if all is hidden, f if the face is but nothing far from it, . if nothing is, and else ?. */
static char verdict(const Frame *got) {
  if (count_sharp(got, everything) == 0)
    return 'w';
  if (count_hidden(got) == 0)
    return '.';
  const gboolean is_local = count_sharp(got, far_away) == far_away.width * far_away.height;
  return count_sharp(got, face) == 0 && is_local ? 'f' : '?';
}

/* A frame is f with the face, 0 with an empty result, and - with none. */
static void expect_verdicts(Rig *rig, const char *results, const char *expected) {
  g_autoptr(GString) got = g_string_new(NULL);
  for (; *results; results++) {
    TEST_SCOPE;
    g_string_append_c(got, verdict(show(rig, *results == 'f'   ? &face
                                             : *results == '0' ? &nobody
                                                               : NULL)));
  }
  test_expect(g_str_equal(got->str, expected), "got %s, expected %s", got->str, expected);
}

static void silent_detector(int variant) {
  Rig *rig = rig_new("cudablur regions=meta", &(Setup){variant ? LAYOUT_CROPPED : 0});
  for (int i = 0; i < 90; i++) {
    TEST_SCOPE;
    const char got = verdict(show(rig, i >= 5 && i < 30 ? &face : NULL));
    test_expect(got == (i >= 5 && i < 30 + FRAMES_HELD ? 'f' : 'w'), "frame %d is %c", i, got);
  }
  expect_one_warning(rig, "on-missing=hold");
}

#define BRIEFLY HIDE " hold=100000000"

static void what_is_missing(int variant) {
  expect_verdicts(rig_new(BRIEFLY, NULL), "-0---f0000-----f", "w....ffff....wwf");
  expect_verdicts(rig_new(BRIEFLY " on-missing=hold", NULL), "-f----", ".ffff.");
  expect_verdicts(rig_new(BRIEFLY " on-missing=pass", NULL), "-f-f0", ".f.f.");
}

static void sparse_detector(int variant) {
  Rig *rig = rig_new(HIDE " on-missing=blur-all", NULL);
  expect_verdicts(rig, "f----f----f----f----f----", "fffffffffffffffffffffffff");
  test_expect(!rig_pop_warning(rig), "there is a warning");
}

/* The other face is far off, or touches it. */
static void one_face_missed(int variant) {
  const Rect other = {variant ? face.x + face.width : 150, face.y, face.width, face.height};
  Rig *rig = rig_new(HIDE, NULL);
  for (int i = 0; i < 9; i++) {
    GstBuffer *buffer = i > 0 ? add_box(plain(), "face", other) : plain();
    const Frame *got = show_buffer(rig, i % 3 == 1 ? buffer : add_box(buffer, "face", face));
    test_expect(verdict(got) == 'f', "frame %d shows the face, or hides too much", i);
  }
}

static void held_box_grows_and_follows(int variant) {
  Rig *rig = rig_new(HIDE, NULL);
  Rect runner = face;
  int before = 0;
  for (int i = 0; i < 2 + FRAMES_HELD; i++, runner.x += 8) {
    const Frame *got = show(rig, i < 2 ? &runner : &nobody);
    test_expect(count_sharp(got, runner) == 0, "the face has left its box in frame %d", i);
    test_expect(i < 2 || count_hidden(got) > before, "the box has not grown in frame %d", i);
    before = count_hidden(got);
  }
}

static void moving_face_leaves_no_trail(int variant) {
  Rig *rig = rig_new(HIDE, NULL);
  for (Rect box = face; box.x < 200; box.x += 12)
    test_expect(count_hidden(show(rig, &box)) == box.width * box.height, "a trail at %d", box.x);
}

static void crowd_is_held(int variant) {
  Rig *rig = rig_new(HIDE, NULL);
  GstBuffer *buffer = plain();
  for (int i = 0; i < 5000; i++)
    add_box(buffer, "face", (Rect){i % 100, i / 100 * 2, 1, 2});
  show_buffer(rig, buffer);
  const Frame *got = show(rig, &(Rect){150, 0, 20, 20});
  test_expect(count_sharp(got, (Rect){0, 0, 100, 100}) == 0 && verdict(got) == 'f',
              "some of the crowd shows");
}

static void seek_forgets(int variant) {
  Rig *rig = rig_new(HIDE, NULL);
  expect_verdicts(rig, "f-", "ff");
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.time = GST_SECOND;
  if (variant)
    gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
  else
    rig_flush(rig);
  expect_verdicts(rig, "--0", "ww.");
}

static void holds_through_changes(int variant) {
  Rig *rig = rig_new(variant ? HIDE " on-missing=hold" : HIDE, NULL);
  show(rig, &face);
  gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), "margin", "2");
  expect_verdicts(rig, "-", "f");
  gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), "backend", "cpu");
  expect_verdicts(rig, "-", "f");
  push_scene(rig, frame_from_mat("u8c1", scene()->channels[0]), NULL);
  test_expect(verdict(rig_pull(rig)) == 'f', "a new format lost the box");
  push_scene(rig, scene_new(SCENE_WIDTH / 2, SCENE_HEIGHT), NULL);
  test_expect(verdict(rig_pull(rig)) == 'w', "a new size kept the box");
  push_scene(rig, scene_new(SCENE_WIDTH / 2, SCENE_HEIGHT), &nobody);
  const Frame *got = rig_pull(rig);
  test_expect(count_sharp(got, (Rect){face.x / 2, face.y, face.width / 2, face.height}) == 0 &&
                  count_hidden(got) < AREA / 8,
              "the box was not scaled");
}

static void silent_without_timestamps(int variant) {
  Rig *rig = rig_new(HIDE " hold=110000000", NULL);
  show(rig, &face);
  for (const char *expected = "fffw"; *expected; expected++) {
    GstBuffer *buffer = plain();
    GST_BUFFER_PTS(buffer) = variant ? 0 : GST_CLOCK_TIME_NONE;
    gst_harness_push(rig->harness, buffer);
    test_expect(verdict(rig_pull(rig)) == *expected, "wrong with \"%s\" to go", expected);
  }
}

static void holds_the_boxes_of_a_late_frame(int variant) {
  Rig *rig = rig_new(HIDE " qos=true", NULL);
  show(rig, &nobody);
  gst_harness_push_upstream_event(rig->harness,
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 1, 0, GST_SECOND / 20));
  push_scene(rig, scene(), &face);
  test_expect(gst_harness_buffers_in_queue(rig->harness) == 0, "the late frame was not dropped");
  expect_verdicts(rig, "-", "f");
}

static void unmatched_labels(int has_matched) {
  Rig *rig = rig_new(HIDE " labels=face", NULL);
  show(rig, has_matched ? &face : &nobody);
  for (int i = 0; i < 3; i++)
    show_buffer(rig,
                add_box(add_box(add_box(plain(), "person", face), "%s", face), "person", face));
  if (has_matched)
    test_expect(!rig_pop_warning(rig), "there is a warning");
  else
    expect_one_warning(rig, "are: person, %s.");
}

/* cudablobs */

static void many_objects(int variant) {
  Frame *spots = frame_new("GRAY8", SCENE_WIDTH, SCENE_HEIGHT);
  for (int i = 0; i < 100; i++)
    mat_set(spots->channels[0], i / 10 * 10 * SCENE_WIDTH + i % 10 * 30, 255);
  const Frame *got = run_frame("cudablobs ! " HIDE, scene(), &(Setup){.operand = spots});
  for (int i = 0; i < 100; i++)
    test_expect(count_sharp(got, (Rect){i % 10 * 30, i / 10 * 10, 1, 1}) == 0, "spot %d shows", i);
  test_expect(count_hidden(got) < AREA / 2, "most of the frame is hidden");
}

static void empty_result_travels(int variant) {
  const char *const ways[] = {
      "identity",
      "cudapair ! cudaflip video-direction=180 ! cudaresize width=160 interpolation=nearest",
      "cudaarith op=not fuse=false ! cudastats attach-meta=true",
      /* An older videoflip drops every analytics meta, which then counts as no result. */
      GST_CHECK_VERSION(1, 28, 0)
          ? "tee ! queue ! cudastats attach-meta=true ! videoflip method=rotate-180"
          : "tee ! queue ! cudastats attach-meta=true"};
  FOR_EACH (way, ways) {
    const Setup setup = {.operand = frame_new("GRAY8", SCENE_WIDTH, SCENE_HEIGHT)};
    const Frame *got = run_frame(test_format("cudablobs ! %s ! " HIDE, *way), scene(), &setup);
    test_expect(count_hidden(got) == 0, "an empty scene is blurred");
  }
}

/* GStreamer's own detectors */

#if defined(GCV_HAVE_ANALYTICS) && GST_CHECK_VERSION(1, 28, 0)

#define YOLO_CAPS                                                                                  \
  "video/x-raw,format=GRAY8,width=320,height=120,framerate=30/1,tensors=(structure)[tensorgroups," \
  "yolo-v8-out=(/uniquelist){(GstCaps)[tensor/strided,tensor-id=(string)yolo-v8-out,"              \
  "dims=<(int)1,(int)5,(int)1>,dims-order=(string)col-major,type=(string)float32]}]"

static Rig *after_yolo(const char *way) {
  const char *const names[] = {"yolov8tensordec", "ioutracker"};
  FOR_EACH (name, names)
    if (!test_keep(gst_element_factory_find(*name), gst_object_unref))
      test_skip("needs GStreamer's tensor decoders");
  Rig *rig = rig_new(test_format("capssetter replace=true caps=\"" YOLO_CAPS
                                 "\" ! yolov8tensordec ! %s ! " BRIEFLY,
                                 way),
                     NULL);
  excuse_yolo_decoder();
  return rig;
}

/* What the network gives for a box; without a box it has not run. */
static const Frame *infer(Rig *rig, const Rect *box) {
  GstBuffer *buffer = plain();
  if (box) {
    const float output[] = {(float)box->x + (float)box->width / 2,
                            (float)box->y + (float)box->height / 2, (float)box->width,
                            (float)box->height, box->width ? 0.9F : 0};
    GstTensor **tensors = g_new(GstTensor *, 1);
    tensors[0] =
        gst_tensor_new_simple(g_quark_from_string("yolo-v8-out"), GST_TENSOR_DATA_TYPE_FLOAT32,
                              gst_buffer_new_memdup(output, sizeof output),
                              GST_TENSOR_DIM_ORDER_COL_MAJOR, 3, (gsize[]){1, 5, 1});
    gst_tensor_meta_set(gst_buffer_add_tensor_meta(buffer), 1, tensors);
  }
  return show_buffer(rig, buffer);
}

static void tensor_decoder(int is_tracked) {
  Rig *rig = after_yolo(is_tracked ? "ioutracker" : "identity");
  test_expect(verdict(infer(rig, &nobody)) == '.', "an empty scene is blurred");
  for (Rect box = face; box.x < 80; box.x += 4) {
    const Frame *got = infer(rig, &box);
    test_expect(count_sharp(got, box) == 0 && count_hidden(got) == box.width * box.height,
                "more or less than the box at %d is hidden", box.x);
  }
  for (int i = 1; i < 9; i++)
    test_expect((verdict(infer(rig, NULL)) == 'w') == (i > 3), "silent frame %d is wrong", i);
  expect_one_warning(rig, "silent");
}

static GstPadProbeReturn keep_buffer(GstPad *pad, GstPadProbeInfo *info, gpointer kept) {
  gst_buffer_replace(kept, info->data);
  return GST_PAD_PROBE_OK;
}

/* Another branch holds the buffer, so the tracker works on a copy. */
static void copied_detections(int variant) {
  Rig *rig = after_yolo(variant ? "tee name=t ! queue ! ioutracker ! cudaarith op=not"
                                : "tee name=t ! queue ! ioutracker");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(rig_element(rig, "t"), "sink");
  g_autoptr(GstBuffer) kept = NULL;
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, keep_buffer, &kept, NULL);
  test_expect(verdict(infer(rig, &nobody)) == '.', "an empty scene is blurred");
  char got = 0;
  for (int i = 0; i < 6; i++) {
    got = verdict(infer(rig, &face));
    test_expect(got == 'w' || got == 'f', "frame %d shows the face", i);
  }
  if (got == 'w')
    expect_one_warning(rig, "blank records");
}

#else

static void tensor_decoder(int variant) {
  test_skip("needs the tensor decoders of GStreamer 1.28");
}

#define copied_detections tensor_decoder

#endif

static void tracks_decide_who_is_who(int is_same) {
#ifdef GCV_HAVE_ANALYTICS
  const Rect moved = {is_same ? 150 : face.x + 8, face.y, face.width, face.height};
  Rig *rig = rig_new(HIDE, NULL);
  const Frame *got = NULL;
  for (int i = 0; i < 2; i++) {
    GstBuffer *buffer = plain();
    GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
    GstAnalyticsMtd box, track;
    gst_analytics_relation_meta_add_od_mtd(meta, g_quark_from_string("face"), i ? moved.x : face.x,
                                           face.y, face.width, face.height, 1, &box);
    gst_analytics_relation_meta_add_tracking_mtd(meta, is_same ? 7 : 7 + i, 0, &track);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, box.id,
                                             track.id);
    got = show_buffer(rig, buffer);
  }
  test_expect(count_sharp(got, face) == (is_same ? face.width * face.height : 0),
              "the old box is wrong");
#else
  test_skip("needs gstreamer-analytics-1.0, which is new in GStreamer 1.24");
#endif
}

static const TestCase cases[] = {
    {"silent_detector", silent_detector, 2},
    {"what_is_missing", what_is_missing},
    {"sparse_detector", sparse_detector},
    {"one_face_missed", one_face_missed, 2},
    {"held_box_grows_and_follows", held_box_grows_and_follows},
    {"moving_face_leaves_no_trail", moving_face_leaves_no_trail},
    {"crowd_is_held", crowd_is_held},
    {"seek_forgets", seek_forgets, 2},
    {"holds_through_changes", holds_through_changes, 2},
    {"silent_without_timestamps", silent_without_timestamps, 2},
    {"holds_the_boxes_of_a_late_frame", holds_the_boxes_of_a_late_frame},
    {"unmatched_labels", unmatched_labels, 2},
    {"many_objects", many_objects},
    {"empty_result_travels", empty_result_travels},
    {"tensor_decoder", tensor_decoder, 2},
    {"copied_detections", copied_detections, 2},
    {"tracks_decide_who_is_who", tracks_decide_who_is_who, 2},
};
TEST_MAIN(cases)
