/* cudacanny against Canny. */
#include "support/detect.h"

static const char *describe(const OpencvCanny *canny) {
  return test_format("cudacanny threshold1=%g threshold2=%g ksize=%d l2-gradient=%d",
                     canny->threshold1, canny->threshold2, canny->ksize, canny->is_l2);
}

/* Returns how many pixels are edges. */
static int check(OpencvCanny canny, const Frame *frame, Layout layout) {
  TEST_SCOPE;
  const Mat *edges = opencv_canny(telling_channels(frame), &canny);
  expect_frame_equal(run_frame(describe(&canny), frame, &(Setup){layout}), mask_of(frame, edges));
  return (int)opencv_statistics(edges, NULL, edges).count;
}

/* Long, winding edges, of which few pixels are strong. */
static Frame *cloudy_frame(const char *type, int width, int height) {
  return run_frame("cudablur sigma=2 backend=cpu", frame_random(type, width, height), NULL);
}

static void windows_and_norms(int variant) {
  const int ksize = 3 + variant / 2 * 2;
  const double gain = ksize == 3 ? 1 : ksize == 5 ? 12 : 160;
  const char *const types[] = {"GRAY8", "RGB"};
  FOR_EACH (type, types) {
    const OpencvCanny gentle = {10.5 * gain, 55 * gain, ksize, variant % 2};
    test_expect(check(gentle, cloudy_frame(*type, LARGE_WIDTH, LARGE_HEIGHT), LAYOUT_DEFAULT) > 500,
                "The picture has too few edges to show anything");
    check((OpencvCanny){700 * gain, 100 * gain, ksize, variant % 2}, frame_random(*type, 263, 131),
          LAYOUT_DEFAULT);
    /* Few levels give many ties, between neighbours and between channels. */
    Frame *coarse = frame_new(*type, 131, 67);
    frame_randomize(coarse, 0, 2);
    check((OpencvCanny){0, 7 * gain, ksize, variant % 2}, coarse, LAYOUT_DEFAULT);
  }
}

static void deep_samples(int variant) {
  const int ksize = 3 + variant / 2 * 2;
  const double gain = 256 * (ksize == 3 ? 1 : ksize == 5 ? 12 : 160);
  const char *const types[] = {"GRAY16_LE", "I420_10LE", "RGBA64_LE"};
  const OpencvCanny canny = {300 * gain, 500 * gain, ksize, variant % 2};
  /* Black beside white gives the largest sums. */
  Frame *frame = frame_new(types[variant % 3], 131, 37);
  frame_randomize(frame, -1e5, 2e5);
  const Mat *edges = opencv_canny(telling_channels(frame), &canny);
  test_expect(opencv_statistics(edges, NULL, edges).count > 50, "Too few edges");
  expect_frame_equal(run_frame(describe(&canny), frame, NULL), frame_from_mat("GRAY8", edges));
}

static void deep_video_has_the_same_edges(int variant) {
  const Frame *bytes = cloudy_frame("NV12", 131, 37);
  Frame *deep = frame_new("P010_10LE", bytes->width, bytes->height);
  for (gsize i = 0; i < mat_length(deep->channels[0]); i++)
    mat_set(deep->channels[0], i, 256 * mat_get(bytes->channels[0], i));
  const Frame *edges = run_frame("cudacanny threshold1=10 threshold2=50", bytes, NULL);
  const char *description = "cudacanny threshold1=2560 threshold2=12800";
  expect_frame_equal(run_frame(description, deep, NULL), edges);

  Frame *white = frame_solid("P010_10LE", deep->width, deep->height, (double[]){0, 32768, 32768});
  for (gsize i = 0; i < mat_length(deep->channels[0]); i++)
    mat_set(white->channels[0], i, mat_get(edges->channels[0], i) ? 0xffc0 : 0);
  expect_frame_equal(run_frame(description, deep, &(Setup){.downstream = caps_text(deep)}), white);
}

static void sizes(int variant) {
  const int shapes[][2] = {{1, 1},    {1, 70},   {2, 3},     {130, 1}, {128, 64},
                           {240, 65}, {241, 29}, {16384, 5}, {5, 2000}};
  const OpencvCanny canny = {100, variant ? 90000 : 900, variant ? 7 : 3};
  FOR_EACH (shape, shapes)
    check(canny, frame_random("GRAY8", (*shape)[0], (*shape)[1]), LAYOUT_DEFAULT);
}

static void formats(int variant) {
  const char *const types[] = {"NV12", "I420", "YUY2", "BGRx", "ARGB", "RGBP", "u8c2", "u8c4"};
  const Shape shape = random_shape(1);
  check((OpencvCanny){300, 900, 3}, frame_random(types[variant], shape.width, shape.height),
        shape.layout);
}

/* One strong spot decides the fate of a line that crosses every tile many times. */
static void spiral(int variant) {
  /* The large one has more tiles than a GPU takes at once. */
  if (variant)
    test_skip_without_gpu();
  const OpencvCanny canny = {20, 300, 3};
  const Frame *frame = variant ? spiral_frame(4098, 2307, 3, 30) : spiral_frame(515, 389, 3, 30);
  Rig *rig = rig_new(describe(&canny), NULL);
  const Frame *black = frame_new("GRAY8", frame->width, frame->height);
  Frame *seeded = frame_copy(frame);
  mat_set(seeded->channels[0], frame->height / 2 * frame->width + frame->width / 2, 255);
  const Mat *edges = opencv_canny(seeded->channels[0], &canny);
  test_expect(opencv_statistics(edges, NULL, edges).count > 20000, "The line is broken");
  for (int round = 0; round < 2; round++) {
    expect_frame_equal(rig_process(rig, seeded), frame_from_mat("GRAY8", edges));
    expect_frame_equal(rig_process(rig, frame), black);
  }
}

static void extreme_thresholds(int variant) {
  const Frame *frame = frame_random("GRAY8", 141, 70);
  for (int is_l2 = 0; is_l2 < 2; is_l2++) {
    test_expect(check((OpencvCanny){0, 0, 3, is_l2}, frame, LAYOUT_DEFAULT) > 0, "No edges");
    test_expect(check((OpencvCanny){0, 2e9, 3, is_l2}, frame, LAYOUT_DEFAULT) == 0, "Edges");
  }
}

static void defaults_follow_range_and_window(int variant) {
  const int ksize = 3 + 2 * variant;
  const double gain = (double[]){1, 12, 160}[variant];
  const char *const types[] = {"GRAY8", "NV12"};
  FOR_EACH (type, types) {
    Frame *frame = frame_new(*type, 131, 67);
    frame_randomize(frame, 50, 100 + 40 * variant);
    const double scale = frame_is_yuv(frame) ? gain * 219 / 255 : gain;
    const Mat *edges =
        opencv_canny(frame->channels[0], &(OpencvCanny){50 * scale, 150 * scale, ksize});
    expect_frame_equal(run_frame(test_format("cudacanny ksize=%d", ksize), frame, NULL),
                       mask_of(frame, edges));
  }
}

static Mat *reference(const void *canny, const Channel *channel) {
  return opencv_canny(telling_channels(channel->frame), canny);
}

static void input_format_and_regions(int variant) {
  const char *const types[] = {"GRAY8", "NV12", "BGRA"};
  const OpencvCanny canny = {300, 900, 3};
  const Operation operation = {describe(&canny), SCOPE_MEASURE, reference, &canny, BIT_EXACT};
  const Frame *frame = frame_random(types[variant], 66, 18);
  expect_operation(&operation, frame, &(Setup){.downstream = caps_text(frame)});
  expect_regions(&operation, types[variant]);
}

static void colour_turns_grey_outside_the_region(int variant) {
  const Frame *frame = frame_random("RGB", 40, 30);
  expect_frame_equal(
      run_frame("cudacanny roi=5,0,0,0", frame, &(Setup){.downstream = "video/x-raw,format=GRAY8"}),
      run_frame("cudacvtcolor to=gray", frame, NULL));
}

static void fused_equals_unfused(int variant) {
  const char *const chains[] = {
      "cudacvtcolor to=gray fuse=%s ! cudacanny threshold2=700 fuse=%s ! cudalut colormap=jet",
      "cudablur fuse=%s ! cudacanny ksize=5 threshold2=2000 fuse=%s ! cudamorphology op=dilate",
      "cudaflip video-direction=180 fuse=%s ! cudacanny threshold2=900 fuse=%s ! cudacanny"};
  const Frame *frame = frame_random("RGBA", 203, 77);
  expect_frame_equal(run_frame(test_format(chains[variant], "true", "true"), frame, NULL),
                     run_frame(test_format(chains[variant], "false", "false"), frame, NULL));
}

static void bad_settings(int variant) {
  expect_refusal("cudacanny ksize=4", "GRAY8", "ksize takes 3, 5 or 7");
  expect_refusal("cudacanny ksize=9", "GRAY8", "ksize");
  expect_refusal("cudacanny threshold1=-0.5", "GRAY8", "threshold1");
  expect_refusal("cudacanny", "f32c1", "depth=u8");
  expect_refusal("cudacanny threshold1=50 threshold2=150", "P010_10LE", "16-bit units");
}

static const TestCase cases[] = {
    {"windows_and_norms", windows_and_norms, 6},
    {"deep_samples", deep_samples, 6},
    {"deep_video_has_the_same_edges", deep_video_has_the_same_edges},
    {"sizes", sizes, 2},
    {"formats", formats, 8},
    {"spiral", spiral, 2},
    {"defaults_follow_range_and_window", defaults_follow_range_and_window, 3},
    {"extreme_thresholds", extreme_thresholds},
    {"input_format_and_regions", input_format_and_regions, 3},
    {"colour_turns_grey_outside_the_region", colour_turns_grey_outside_the_region},
    {"fused_equals_unfused", fused_equals_unfused, 3},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
