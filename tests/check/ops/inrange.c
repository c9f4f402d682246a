/* cudainrange against inRange. */
#include "support/opencv-tone.h"
#include "support/support.h"

#define GRAY8 "video/x-raw,format=GRAY8"

/* Of the channels from `first` to before `end`. */
static Frame *expected_mask(const Frame *frame, int first, int end, const double *lower,
                            const double *upper) {
  Frame *mask = frame_solid("GRAY8", frame->width, frame->height, (double[]){255});
  for (int c = first; c < end; c++) {
    const Mat *kept = opencv_in_range(frame->channels[c], lower[c - first], upper[c - first]);
    for (int y = 0; y < frame->height; y++)
      for (int x = 0; x < frame->width; x++)
        if (!mat_get(kept,
                     (y >> frame_y_shift(frame, c)) * kept->width + (x >> frame_x_shift(frame, c))))
          mat_set(mask->channels[0], y * frame->width + x, 0);
  }
  return mask;
}

static void check(const char *type, int first, int count, const char *settings) {
  TEST_SCOPE;
  double lower[] = {10.4, -5, 12.5, 11}, upper[] = {17.6, 16, 70000, 18};
  const Shape shape = random_shape(g_rand_boolean(test_random()));
  Frame *frame = frame_new(type, shape.width, shape.height);
  const double unit = frame_is_yuv(frame) && frame->depth == U16 ? 256 : 1;
  frame_randomize(frame, 8 * unit, 20 * unit);
  for (int c = 0; c < count; c++) {
    lower[c] *= unit;
    upper[c] *= unit;
  }
  expect_frame_equal(
      run_frame(test_format("cudainrange lower=%s upper=%s %s", list_text(lower, count),
                            list_text(upper, count), settings),
                frame, &(Setup){shape.layout, GRAY8}),
      expected_mask(frame, first, first + count, lower, upper));
}

static void every_depth(int depth) {
  check(matrix_type(depth, 1), 0, 1, "");
  check(matrix_type(depth, 2 + depth % 3), 0, 2 + depth % 3, "");
}

static void every_format(int variant) {
  for (int i = variant; i < N_VIDEO_FORMATS; i += N_RULE_VARIANTS) {
    const Frame *sample = frame_new(video_formats[i], 1, 1);
    check(video_formats[i], frame_alpha_channel(sample) == 0, MIN(sample->n_channels, 3), "");
  }
}

static void alpha(int variant) {
  check("ARGB", 0, 4, "process-alpha=true");
}

static void one_number_is_luma(int variant) {
  const Frame *frame = frame_random("NV12", 35, 19);
  const Frame *mask = expected_mask(frame, 0, 1, (double[]){100}, (double[]){255});
  expect_frame_equal(run_frame("cudainrange lower=100", frame, NULL), mask);

  Frame *grey = frame_solid("NV12", 35, 19, (double[]){0, 128, 128});
  grey->channels[0] = mask->channels[0];
  expect_frame_equal(
      run_frame("cudainrange lower=100", frame, &(Setup){.downstream = caps_text(frame)}), grey);
}

static void nan_is_out_of_range(int variant) {
  expect_frame_equal(run_frame("cudainrange upper=1",
                               frame_of_values("f32c1", 3, 1, (double[]){NAN, -INFINITY, 2}),
                               &(Setup){.downstream = GRAY8}),
                     frame_of_values("GRAY8", 3, 1, (double[]){0, 255, 0}));
}

static void red_from_a_webcam(int variant) {
  const Frame *frame = frame_random("YUY2", 130, 47);
  const Frame *hsv = run_frame("cudacvtcolor to=hsv", frame, NULL);
  const Frame *below =
      expected_mask(hsv, 0, 3, (double[]){170, 120, 70}, (double[]){180, 255, 255});
  Frame *red = expected_mask(hsv, 0, 3, (double[]){0, 120, 70}, (double[]){10, 255, 255});
  test_expect(frame_largest(below) > 0 && frame_largest(red) > 0, "one side of the wrap is empty");
  red->channels[0] =
      opencv_arithmetic(red->channels[0], &(OpencvArithmetic){"or", below->channels[0]}, U8);
  for (int fuses = 0; fuses < 2; fuses++)
    expect_frame_equal(run_frame(test_format("cudacvtcolor to=hsv fuse=%d ! cudainrange "
                                             "lower=170,120,70 upper=10,255,255",
                                             fuses),
                                 frame, &(Setup){.downstream = GRAY8}),
                       red);
}

/* The error's two remedies both find the green. */
static void deep_video_names_its_units(int variant) {
  const Frame *green = frame_solid("P010_10LE", 4, 2, (double[]){145 << 8, 54 << 8, 34 << 8});
  const char *in_bytes = "cudainrange lower=35,80,80 upper=85,255,255";
  expect_error_with("saturation and value are 0 to 1",
                    test_format("cudacvtcolor to=hsv ! %s", in_bytes), green, NULL);
  const char *const remedies[] = {test_format("video/x-matrix,depth=u8 ! %s", in_bytes),
                                  "cudainrange lower=70,0.3,0.3 upper=170,1,1"};
  FOR_EACH (remedy, remedies)
    expect_frame_equal(run_frame(test_format("cudacvtcolor to=hsv ! %s", *remedy), green,
                                 &(Setup){.downstream = GRAY8}),
                       frame_solid("GRAY8", 4, 2, (double[]){255}));
}

static void refusals(int variant) {
  const char *const cases[][3] = {
      {"lower=9,0,0 upper=8,9,9", "RGB", "only a hue"},
      {"lower=0,9,0 upper=9,8,9", "u8c3,space=hsv", "only a hue"},
      {"lower=35,0,0 upper=85,255,255", "f32c3,space=hls", "are 0 to 1"},
      {"lower=20,150,150", "f32c3,space=lab", "-128 to 128"},
      {"lower=200,0,0 upper=260,255,255", "u8c3,space=hsv", "0 to 180"},
      {"upper=50,50,255", "RGBA64_LE", "16-bit units"},
      {"lower=100", "P010_10LE", "16-bit units"},
      {"lower=1,2", "RGB", "lower has 2"},
      {"upper=red", "RGB", "upper takes numbers"}};
  FOR_EACH (bad, cases)
    expect_error_with((*bad)[2], test_format("cudainrange %s", (*bad)[0]),
                      frame_new((*bad)[1], 4, 4), NULL);
}

static const TestCase cases[] = {
    {"every_depth", every_depth, N_DEPTHS},
    {"every_format", every_format, N_RULE_VARIANTS},
    {"alpha", alpha},
    {"one_number_is_luma", one_number_is_luma},
    {"nan_is_out_of_range", nan_is_out_of_range},
    {"red_from_a_webcam", red_from_a_webcam},
    {"deep_video_names_its_units", deep_video_names_its_units},
    {"refusals", refusals},
};
TEST_MAIN(cases)
