/* cudamotion against accumulateWeighted and BackgroundSubtractorMOG2, and its events. */
#include "support/chain.h"
#include "support/detect.h"

#define N_FRAMES 40

typedef struct {
  double fraction;
  gboolean is_moving;
  const char *event; /* empty without one */
} Report;

static Report pop_report(Rig *rig) {
  const GstStructure *message = rig_pop_element_message(rig);
  Report report = {0};
  if (!message || !gst_structure_has_name(message, "cudamotion") ||
      !gst_structure_get(message, "fraction", G_TYPE_DOUBLE, &report.fraction, "moving",
                         G_TYPE_BOOLEAN, &report.is_moving, NULL))
    test_abort("no whole message named cudamotion");
  const char *event = gst_structure_get_string(message, "event");
  report.event = event ? event : "";
  return report;
}

/* Each pixel flickers between a few noisy levels of its own, more of them further right, so that
 * modes are made, reordered, replaced and pruned. */
static void film(const char *type, int width, int height, const Frame **frames) {
  const Frame *still = frame_random(type, width, height);
  const double unit = depths[still->depth].full_scale / 255;
  for (int n = 0; n < N_FRAMES; n++) {
    Frame *frame = frame_copy(still);
    for (int i = 0; i < width * height; i++) {
      const int level = g_rand_int_range(test_random(), -2, 1 + 8 * (i % width) / width);
      for (int c = 0; c < (frame_is_yuv(frame) ? 1 : frame->n_channels); c++)
        mat_set(frame->channels[c], i,
                unit * (i % 29 + 30 * MAX(level, 0) + g_rand_double(test_random()) * (i % 17)));
    }
    frame_quantize(frame);
    frames[n] = frame;
  }
}

static void check(const char *settings, OpencvMotion motion, const char *type, Setup setup,
                  const Rect *roi) {
  TEST_SCOPE;
  const Frame *frames[N_FRAMES];
  film(type, setup.mask ? setup.mask->width : 67, setup.mask ? setup.mask->height : 19, frames);
  const Mat *samples[N_FRAMES];
  for (int n = 0; n < N_FRAMES; n++)
    samples[n] = telling_channels(frames[n]);
  Mat *masks[N_FRAMES];
  motion.full_scale = depths[frames[0]->depth].full_scale;
  opencv_motion(samples, N_FRAMES, &motion, masks);

  const char *description =
      test_format("cudamotion method=%s %s %s", motion.is_mog2 ? "mog2" : "average", settings,
                  roi_settings(roi));
  Rig *video = rig_new(description, &setup);
  Rig *mask = rig_new(test_format("%s output=mask", description), &setup);
  const Mat *zone = region_of_channel(frames[0], 0, roi, setup.mask);
  for (int n = 0; n < N_FRAMES; n++) {
    TEST_SCOPE;
    const double fraction = opencv_statistics(masks[n], NULL, zone).mean / 255;
    clear_outside(masks[n], zone);
    expect_frame_equal(rig_process(video, frames[n]), frames[n]);
    if (!expect_frame_equal(rig_process(mask, frames[n]), mask_of(frames[n], masks[n])))
      test_abort("at frame %d", n);
    test_expect(numbers_near(pop_report(video).fraction, fraction, 1e-12) &&
                    numbers_near(pop_report(mask).fraction, fraction, 1e-12),
                "The fraction of frame %d is not %g", n, fraction);
  }
}

static OpencvMotion defaults(gboolean is_mog2) {
  return is_mog2 ? (OpencvMotion){TRUE, 16, -1} : (OpencvMotion){FALSE, 25, 0.05};
}

static void rates_and_thresholds(int is_mog2) {
  check("", defaults(is_mog2), "GRAY8", (Setup){0}, NULL);
  const double rates[] = {0, 0.01, 0.3, is_mog2 ? 0.9 : 1};
  FOR_EACH (rate, rates)
    check(test_format("threshold=6.5 learning-rate=%g", *rate), (OpencvMotion){is_mog2, 6.5, *rate},
          "GRAY8", (Setup){0}, NULL);
}

static void formats(int variant) {
  const char *const types[] = {"NV12", "YUY2", "RGB", "xRGB", "P010_10LE", "f32c1"};
  const char *type = types[variant / 2];
  OpencvMotion motion = defaults(variant % 2);
  if (!motion.is_mog2)
    motion.threshold *= depths[frame_new(type, 2, 2)->depth].full_scale / 255;
  check("", motion, type, (Setup){random_shape(1).layout}, NULL);
}

static void zones(int is_mog2) {
  check("", defaults(is_mog2), "NV12", (Setup){0}, &(Rect){21, 3, 100, 9});
  check("", defaults(is_mog2), "GRAY8", (Setup){.mask = random_mask(70, 22)},
        &(Rect){5, 0, 60, 20});
  check("", defaults(is_mog2), "GRAY8", (Setup){0}, &(Rect){5, 0, 0, 9});
}

static Frame *flat(double level) {
  return frame_solid("GRAY8", 20, 10, &level);
}

static Report watch(Rig *rig, const Frame *frame) {
  rig_process(rig, frame);
  return pop_report(rig);
}

/* More pixels than a GPU's threads take at once. */
static void large_frame(int is_mog2) {
  Rig *rig = rig_new(test_format("cudamotion output=mask method=%d", is_mog2), NULL);
  const Frame *lines = spiral_frame(16384, 67, 1, 255);
  rig_process(rig, frame_new("GRAY8", lines->width, lines->height));
  expect_frame_equal(rig_process(rig, lines), lines);
}

/* An average kept in 8 bits would stop 50 levels short. */
static void slow_average_arrives(int variant) {
  Rig *rig = rig_new("cudamotion learning-rate=0.01 threshold=0", NULL);
  watch(rig, flat(0));
  int n_frames = 0;
  for (const Frame *target = flat(200); n_frames < 1000 && watch(rig, target).fraction > 0;)
    n_frames++;
  const int expected = (int)ceil(log(0.5 / 200) / log(0.99));
  test_expect(n_frames == expected, "It took %d frames, not %d", n_frames, expected);
}

/* A frame is a digit: how many of its 200 pixels are lit. Expects b for begin, e for end, m for
 * moving without an event, and . for rest. */
static void expect_events(const char *settings, const char *lit, const char *expected) {
  Rig *rig = rig_new(test_format("cudamotion learning-rate=0 %s", settings), NULL);
  g_autoptr(GString) got = g_string_new(NULL);
  for (; *lit; lit++) {
    Frame *frame = flat(0);
    for (int i = 0; i < *lit - '0'; i++)
      mat_set(frame->channels[0], i, 255);
    const Report report = watch(rig, frame);
    const char *event = report.is_moving ? "begin" : "end";
    test_expect(!*report.event || g_str_equal(report.event, event), "The event is %s",
                report.event);
    g_string_append_c(got, *report.event ? *event : ".m"[report.is_moving]);
  }
  test_expect(g_str_equal(got->str, expected), "Got %s, expected %s", got->str, expected);
}

static void events(int variant) {
  expect_events("min-fraction=0.02 hold=0", "0349040", "..bmebe");
  expect_events("min-fraction=0.02 hold=100000000", "05005000050", ".bmmmmme.bm");
  expect_events("min-fraction=0 hold=0", "0010", "..be");
  expect_events("min-fraction=0.5 hold=0 roi=0,0,10,1", "0450", "..be");
}

static void every_alarm_ends(int variant) {
  Rig *rig = rig_new("cudamotion", NULL);
  watch(rig, flat(0));
  test_expect(g_str_equal(watch(rig, flat(200)).event, "begin"), "No alarm began");
  if (variant == 0)
    gst_harness_push_event(rig->harness, gst_event_new_eos());
  else if (variant == 1)
    rig_process(rig, frame_new("GRAY8", 10, 20));
  else
    gst_element_set_state(rig->bin, GST_STATE_READY);
  const Report last = pop_report(rig);
  test_expect(g_str_equal(last.event, "end") && !last.is_moving, "The alarm did not end");
  gst_element_set_state(rig->bin, GST_STATE_NULL);
  for (const GstStructure *message; (message = rig_pop_element_message(rig));)
    test_expect(!gst_structure_has_field(message, "event"), "There is another event");
}

static void holds_without_timestamps(int variant) {
  Rig *rig = rig_new("cudamotion learning-rate=0 hold=90000000", NULL);
  watch(rig, flat(0));
  for (int i = 0; i < 4; i++) {
    gst_harness_push(rig->harness, buffer_from_frame(flat(i ? 0 : 200), LAYOUT_DEFAULT));
    test_expect(pop_report(rig).is_moving == (i < 3), "Frame %d is wrong", i);
  }
}

static void starts_afresh(int is_mog2) {
  Rig *rig = rig_new(test_format("cudamotion name=it method=%d", is_mog2), NULL);
  watch(rig, flat(0));
  g_object_set(rig_element(rig, "it"), "threshold", 20., NULL);
  test_expect(watch(rig, flat(100)).fraction == 1, "A new threshold lost the background");
  rig_flush(rig);
  test_expect(g_str_equal(pop_report(rig).event, "end"), "A flush left the alarm on");
  const Report flushed = watch(rig, flat(200));
  test_expect(flushed.fraction == 0 && !flushed.is_moving, "A flush kept the background");
  test_expect(watch(rig, frame_new("GRAY8", 10, 20)).fraction == 0, "New caps kept the background");
  g_object_set(rig_element(rig, "it"), "method", !is_mog2, NULL);
  test_expect(watch(rig, frame_random("GRAY8", 10, 20)).fraction == 0, "A new method saw motion");
}

/* Frames between reports still get masks, and each report is of its own frame. */
static void masks_between_intervals(int variant) {
  Rig *rig = rig_new("cudamotion output=mask learning-rate=0 interval=100000000", NULL);
  for (int n = 0; n < 20; n++) {
    expect_frame_equal(rig_process(rig, flat(n % 2 * 99)), flat(n % 2 * 255));
    if (n % 3 == 0)
      test_expect(pop_report(rig).fraction == n % 2, "The report of frame %d is wrong", n);
    test_expect(!rig_pop_element_message(rig), "Frame %d has a report too many", n);
  }
}

static void mask_in_the_input_format(int variant) {
  const Frame *dark = frame_solid("YUY2", 9, 5, (double[]){16, 90, 200});
  Rig *rig = rig_new("cudamotion output=mask", &(Setup){.downstream = caps_text(dark)});
  rig_process(rig, dark);
  expect_frame_equal(rig_process(rig, frame_solid("YUY2", 9, 5, (double[]){99, 90, 200})),
                     frame_solid("YUY2", 9, 5, (double[]){255, 128, 128}));
}

static void fused_equals_unfused(int variant) {
  const char *const chains[] = {
      "cudacvtcolor to=gray ! cudamotion output=mask ! cudaarith op=not",
      "cudablur ! cudamotion method=mog2 threshold=2",
      "cudaarith scale=2 ! cudamotion method=mog2 output=mask ! cudamorphology"};
  const Frame *frames[N_FRAMES];
  film("RGBA", 67, 19, frames);
  Rig *fused = rig_new(chains[variant], NULL);
  Rig *unfused = rig_new(with_settings(chains[variant], "fuse=false"), NULL);
  for (int n = 0; n < 6; n++) {
    expect_frame_equal(rig_process(fused, frames[n]), rig_process(unfused, frames[n]));
    test_expect(pop_report(fused).fraction == pop_report(unfused).fraction, "Frame %d differs", n);
  }
}

static void bad_settings(int variant) {
  expect_refusal("cudamotion threshold=-0.5", "GRAY8", "threshold takes");
  expect_refusal("cudamotion learning-rate=-0.5", "GRAY8", "learning-rate takes");
  expect_refusal("cudamotion learning-rate=2", "GRAY8", "learning-rate");
  expect_refusal("cudamotion method=mog2 learning-rate=1", "GRAY8", "below 1");
  expect_refusal("cudamotion min-fraction=1.5", "GRAY8", "min-fraction");
}

static const TestCase cases[] = {
    {"rates_and_thresholds", rates_and_thresholds, 2},
    {"formats", formats, 12},
    {"zones", zones, 2},
    {"large_frame", large_frame, 2},
    {"slow_average_arrives", slow_average_arrives},
    {"events", events},
    {"every_alarm_ends", every_alarm_ends, 3},
    {"holds_without_timestamps", holds_without_timestamps},
    {"starts_afresh", starts_afresh, 2},
    {"masks_between_intervals", masks_between_intervals},
    {"mask_in_the_input_format", mask_in_the_input_format},
    {"fused_equals_unfused", fused_equals_unfused, 3},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
