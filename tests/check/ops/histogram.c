/* cudahistogram against calcHist. */
#include "support/opencv-tone.h"
#include "support/support.h"

typedef struct {
  int bins;
  double low, high;
} Bins;

static const GValue *entry(const GstStructure *message, const char *field, int channel) {
  const GValue *array = gst_structure_get_value(message, field);
  if (!array || channel >= (int)gst_value_array_get_size(array))
    test_abort("no %s for channel %d", field, channel);
  return gst_value_array_get_value(array, channel);
}

static Mat *histogram_of(const GstStructure *message, int channel) {
  const GValue *array = entry(message, "histogram", channel);
  Mat *counts = mat_new(F32, 1, (int)gst_value_array_get_size(array), 1);
  for (int i = 0; i < counts->width; i++)
    mat_set(counts, i, g_value_get_double(gst_value_array_get_value(array, i)));
  return counts;
}

/* `seen` is the frame as it reaches the element. */
static void expect_histograms(Rig *rig, const Frame *frame, const Frame *seen, Bins bins,
                              const Rect *roi) {
  expect_frame_equal(rig_process(rig, frame), seen);
  const GstStructure *message = rig_pop_element_message(rig);
  if (!message || !gst_structure_has_name(message, "cudahistogram"))
    test_abort("no message named cudahistogram");
  const gboolean has_padding = seen->video && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(seen->video);
  int listed = 0;
  for (int c = 0; c < seen->n_channels; c++) {
    if (has_padding && c == frame_alpha_channel(seen))
      continue;
    const Mat *expected =
        opencv_histogram(seen->channels[c], region_of_channel(seen, c, roi, rig->setup.mask),
                         bins.bins, bins.low, bins.high);
    expect_mat_near(histogram_of(message, listed), expected, 0, "histogram");
    test_expect(
        g_value_get_double(entry(message, "count", listed++)) ==
            opencv_statistics(expected, NULL,
                              frame_solid("GRAY8", bins.bins, 1, (double[]){1})->channels[0])
                .sum,
        "count is not the sum of the bins");
  }
  test_expect((int)gst_value_array_get_size(gst_structure_get_value(message, "histogram")) ==
                  listed,
              "expected %d channels", listed);
}

static Bins default_bins(Depth depth) {
  return (Bins){256, depths[depth].min, depths[depth].max + 1};
}

static void check(const Frame *frame, Bins bins, Setup setup, const Rect *roi) {
  TEST_SCOPE;
  expect_histograms(
      rig_new(test_format("cudahistogram bins=%d range=%s %s", bins.bins,
                          list_text((double[]){bins.low, bins.high}, 2), roi_settings(roi)),
              &setup),
      frame, frame, bins, roi);
}

static void every_format(int variant) {
  for (int i = variant; i < N_VIDEO_FORMATS; i += N_RULE_VARIANTS) {
    TEST_SCOPE;
    const Shape shape = random_shape(i % N_SHAPES);
    const Frame *frame = frame_random(video_formats[i], shape.width, shape.height);
    expect_histograms(rig_new("cudahistogram", &(Setup){shape.layout}), frame, frame,
                      default_bins(frame->depth), NULL);
  }
}

static void every_depth(int depth) {
  const Bins choices[] = {{1, 0, 256},   {30, 0, 180},      {49, 0.3, 98.3},
                          {16, -32, 96}, {1000, -100, 100}, {300, 20, 320}};
  Frame *frame = frame_new(matrix_type(depth, 1 + depth % MAX_CHANNELS), 75, 31);
  frame_randomize(frame, -130, 400);
  FOR_EACH (bins, choices)
    check(frame, *bins, (Setup){0}, NULL);
}

static void many_bins(int variant) {
  check(frame_random("GRAY16_LE", LARGE_WIDTH, 60), (Bins){65536, 0, 65536}, (Setup){0}, NULL);
  check(frame_random("u16c3", 99, 50), (Bins){5000, 100, 60000}, (Setup){0}, NULL);
  check(frame_random("P010_10LE", 99, 50), (Bins){1024, 0, 65536}, (Setup){0}, NULL);
}

static void reals(int variant) {
  const double values[] = {NAN, -0.001, 0, 0.49, 0.5, 1, 1.001, INFINITY};
  Rig *rig = rig_new("cudahistogram bins=2", NULL);
  rig_process(rig, frame_of_values("f32c1", G_N_ELEMENTS(values), 1, values));
  expect_mat_near(histogram_of(rig_pop_element_message(rig), 0),
                  frame_of_values("f32c1", 2, 1, (double[]){2, 2})->channels[0], 0, "histogram");
}

static void regions(int variant) {
  const char *const types[] = {"GRAY8", "BGRA", "NV12", "GRAY16_LE"};
  const Frame *frame = frame_random(types[variant], 301, 75);
  const Bins bins = default_bins(frame->depth);
  const Rect rects[] = {{6, 4, 270, 50}, {18, 2, 4, 2}, {200, 40, 500, 500}, {4, 0, 0, 10}};
  FOR_EACH (roi, rects)
    check(frame, bins, (Setup){0}, roi);
  check(frame, bins, (Setup){.mask = random_mask(301, 75)}, NULL);
  check(frame, bins, (Setup){LAYOUT_CROPPED, .mask = random_mask(301, 75)}, rects);
}

static void frames_start_afresh(int variant) {
  const char *type = variant ? "GRAY16_LE" : "I420";
  Rig *rig = rig_new("cudahistogram bins=512", NULL);
  const Frame *frames[] = {frame_random(type, LARGE_WIDTH, LARGE_HEIGHT),
                           frame_solid(type, LARGE_WIDTH, LARGE_HEIGHT, (double[]){255, 0, 7}),
                           frame_random(type, 1, 1)};
  FOR_EACH (frame, frames)
    expect_histograms(rig, *frame, *frame, (Bins){512, 0, default_bins((*frame)->depth).high},
                      NULL);
}

static void after_other_elements(int variant) {
  const char *const before[] = {"cudacvtcolor to=rgb", "cudablur", "cudaflip video-direction=180"};
  const Frame *frame = frame_random("NV12", 131, 47);
  expect_histograms(rig_new(test_format("%s ! cudahistogram", before[variant]), NULL), frame,
                    run_frame(before[variant], frame, NULL), default_bins(U8), NULL);
}

/* Only a large frame takes a GPU's threads around their loop twice. */
static void large_frame(int variant) {
  test_skip_without_gpu();
  check(frame_random("RGBA", 1918, 1200), default_bins(U8), (Setup){LAYOUT_CROPPED}, NULL);
}

static void packed(int variant) {
  const Frame *frame = frame_random("NV12", 75, 31);
  Rig *rig = rig_new("cudahistogram packed=true bins=20", NULL);
  rig_process(rig, frame);
  const GstStructure *message = rig_pop_element_message(rig);
  for (int c = 0; c < frame->n_channels; c++) {
    GBytes *bytes = g_value_get_boxed(entry(message, "histogram", c));
    const Mat counts = {S32, 1, (int)g_bytes_get_size(bytes) / 4, 1,
                        (void *)g_bytes_get_data(bytes, NULL)};
    expect_mat_near(mat_convert(&counts, F32),
                    opencv_histogram(frame->channels[c], NULL, 20, 0, 256), 0, "histogram");
  }
}

static void refusals(int variant) {
  const char *const settings[] = {"range=5",      "range=5,5", "range=9,1", "range=0,1,2",
                                  "range=0,1e99", "bins=0",    "bins=65537"};
  FOR_EACH (setting, settings)
    expect_error_with(**setting == 'r' ? "range" : "bins",
                      test_format("cudahistogram %s", *setting), frame_new("GRAY8", 4, 4), NULL);
}

static const TestCase cases[] = {
    {"every_format", every_format, N_RULE_VARIANTS},
    {"every_depth", every_depth, N_DEPTHS},
    {"many_bins", many_bins},
    {"reals", reals},
    {"regions", regions, 4},
    {"frames_start_afresh", frames_start_afresh, 2},
    {"after_other_elements", after_other_elements, 3},
    {"packed", packed},
    {"large_frame", large_frame},
    {"refusals", refusals},
};
TEST_MAIN(cases)
