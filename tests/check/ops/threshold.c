/* cudathreshold against threshold and adaptiveThreshold. */
#include "support/opencv-tone.h"
#include "support/support.h"

typedef struct {
  const char *type;
  double threshold;
  double max_value; /* 0 leaves it unset */
} Threshold;

static Mat *reference(const void *parameters, const Channel *channel) {
  const Threshold *threshold = parameters;
  return opencv_threshold(channel->samples, threshold->type, threshold->threshold,
                          threshold->max_value != 0 ? threshold->max_value
                                                    : depths[channel->depth].full_scale);
}

static void check(Threshold threshold, const char *type) {
  TEST_SCOPE;
  const Operation operation = {test_format("cudathreshold type=%s threshold=%g%s", threshold.type,
                                           threshold.threshold,
                                           number_settings("max-value", threshold.max_value)),
                               SCOPE_MEASURE, reference, &threshold, BIT_EXACT};
  expect_on_type(&operation, type);
  Frame *near_the_threshold = frame_new(type, 33, 9);
  frame_randomize(near_the_threshold, threshold.threshold - 2, threshold.threshold + 2);
  mat_set(near_the_threshold->channels[0], 0, threshold.threshold);
  expect_operation(&operation, near_the_threshold, NULL);
}

static void every_depth(int depth) {
  const char *const types[] = {"binary", "binary-inv", "trunc", "to-zero", "to-zero-inv"};
  const double levels[] = {100, 20.7, 0, -3.5, 255, 70000};
  FOR_EACH (type, types) {
    const char *matrix = matrix_type(depth, 1 + (depth + (int)(type - types)) % MAX_CHANNELS);
    FOR_EACH (level, levels)
      check((Threshold){*type, *level}, matrix);
    if (g_str_has_prefix(*type, "binary"))
      check((Threshold){*type, 50, 77.6}, matrix);
  }
}

static Mat *default_reference(const void *parameters, const Channel *channel) {
  const double limited_middle = channel->depth == U8 ? 125.5 : 125.5 * 256;
  return reference(&(Threshold){"binary", frame_is_yuv(channel->frame)
                                              ? limited_middle
                                              : depths[channel->depth].full_scale / 2},
                   channel);
}

static const Operation by_default = {"cudathreshold", SCOPE_MEASURE, default_reference, NULL,
                                     BIT_EXACT};

static void rules(int variant) {
  expect_rules(&by_default, variant);
}

static void default_is_mid_gray(int depth) {
  Frame *frame = frame_new(matrix_type(depth, 1), 33, 9);
  frame_randomize(frame, 0, depths[depth].full_scale);
  expect_operation(&by_default, frame, NULL);
}

typedef struct {
  const char *type;
  const Mat *inside;
} Otsu;

static Mat *otsu_reference(const void *parameters, const Channel *channel) {
  const Otsu *otsu = parameters;
  return reference(&(Threshold){otsu->type, opencv_otsu_level(channel->samples, otsu->inside)},
                   channel);
}

static Operation otsu_operation(const Otsu *otsu) {
  return (Operation){test_format("cudathreshold method=otsu type=%s", otsu->type), SCOPE_MEASURE,
                     otsu_reference, otsu};
}

static const char *const unlike_types[] = {"ARGB", "BGR", "YUY2", "P010_10LE", "RGBA64_LE", "u8c2"};

static void expect_on_unlike_type(const Operation *operation, int variant) {
  const Shape shape = random_shape(variant % N_SHAPES);
  expect_operation(operation, frame_random(unlike_types[variant], shape.width, shape.height),
                   &(Setup){shape.layout});
}

/* trunc shows the level itself. */
static void otsu_formats(int variant) {
  const Otsu otsu = {variant == 0 ? "binary" : "trunc"};
  const Operation operation = otsu_operation(&otsu);
  expect_on_unlike_type(&operation, variant);
}

static void otsu_frames_start_afresh(int variant) {
  const char *type = variant ? "GRAY16_LE" : "GRAY8";
  const Otsu otsu = {"trunc"};
  const Operation operation = otsu_operation(&otsu);
  Rig *rig = rig_new(operation.description, NULL);
  const double ranges[][2] = {{0, 1}, {0.6, 0.7}, {0.3, 0.3}, {-3, 0.5}, {-1e6, 1e6}};
  FOR_EACH (range, ranges) {
    Frame *frame = frame_new(type, LARGE_WIDTH, 70);
    frame_randomize(frame, (*range)[0] * depths[frame->depth].max,
                    (*range)[1] * depths[frame->depth].max);
    expect_frame_equal(rig_process(rig, frame), operation_expected(&operation, frame, &(Setup){0}));
  }
}

static void otsu_regions(int variant) {
  Frame *frame = frame_random(variant ? "u16c2" : "NV12", 101, 35);
  Otsu otsu = {"trunc"};
  Operation operation = otsu_operation(&otsu);
  const Rect rects[] = {{6, 4, 20, 10}, {4, 0, 0, 10}};
  for (int i = 0; i < 3; i++) {
    const Setup setup = {.mask = i == 2 ? random_mask(101, 35) : NULL};
    operation.roi = &rects[i % 2];
    otsu.inside = region_of_channel(frame, 0, operation.roi, setup.mask);
    expect_operation(&operation, frame, &setup);
  }
}

typedef struct {
  const char *method, *type;
  int ksize;
  double offset;
} Adaptive;

/* OpenCV's formula on its own mean, moved by `nudge` before it is rounded. */
static Mat *adaptive_formula(const Adaptive *adaptive, const Mat *samples, double nudge) {
  const Window window = {adaptive->ksize, adaptive->ksize, .border = REPLICATE};
  const Mat *wide = mat_convert(samples, F64);
  const Mat *means = g_str_equal(adaptive->method, "adaptive-mean")
                         ? opencv_box(wide, &window)
                         : opencv_gaussian(wide, &window, 0, 0);
  const gboolean is_binary = g_str_equal(adaptive->type, "binary");
  const gboolean is_real = depth_is_real(samples->depth);
  const double offset = is_real ? adaptive->offset : (is_binary ? ceil : floor)(adaptive->offset);
  Mat *result = mat_copy(samples);
  for (gsize i = 0; i < mat_length(result); i++) {
    const double mean = mat_get(means, i) + nudge;
    const gboolean is_above = mat_get(samples, i) > (is_real ? mean : rint(mean)) - offset;
    mat_set(result, i, is_above == is_binary ? depths[samples->depth].full_scale : 0);
  }
  return result;
}

static Mat *adaptive_reference(const void *parameters, const Channel *channel) {
  const Adaptive *adaptive = parameters;
  return channel->depth == U8
             ? opencv_adaptive_threshold(channel->samples, adaptive->method, adaptive->type,
                                         adaptive->ksize, adaptive->offset, 255)
             : adaptive_formula(adaptive, channel->samples, 0);
}

static Operation adaptive_operation(const Adaptive *adaptive) {
  return (Operation){test_format("cudathreshold method=%s type=%s ksize=%d offset=%g",
                                 adaptive->method, adaptive->type, adaptive->ksize,
                                 adaptive->offset),
                     SCOPE_MEASURE, adaptive_reference, adaptive, BIT_EXACT};
}

static void adaptive_bytes(int variant) {
  const Adaptive settings[] = {
      {"adaptive-mean", "binary", 3, 0},       {"adaptive-mean", "binary-inv", 11, 2.5},
      {"adaptive-mean", "binary", 51, -1.5},   {"adaptive-mean", "binary", 255, 1},
      {"adaptive-gaussian", "binary", 3, 0.5}, {"adaptive-gaussian", "binary-inv", 7, -0.5},
      {"adaptive-gaussian", "binary", 9, 0},   {"adaptive-gaussian", "binary", 5, 1e9}};
  Frame *frame = frame_new("GRAY8", 157, 43);
  frame_randomize(frame, 100, 110);
  FOR_EACH (adaptive, settings) {
    const Operation operation = adaptive_operation(adaptive);
    expect_operation(&operation, frame, NULL);
  }
}

/* Past 9 the weights are not exact in f32, and OpenCV's own vector and scalar paths round a mean
 * differently if it is next to a half. */
static void adaptive_inexact_means(int variant) {
  const Adaptive adaptive = {variant % 2 ? "adaptive-mean" : "adaptive-gaussian", "binary",
                             variant == U8 ? 11 : 25, 1};
  Frame *frame = frame_new(matrix_type(variant, 1), 157, 43);
  frame_randomize(frame, 100, 110);
  const Mat *samples = frame->channels[0];
  const Mat *got = run_frame(adaptive_operation(&adaptive).description, frame, NULL)->channels[0];
  Mat *expected = adaptive_reference(&adaptive, &(Channel){.samples = samples, .depth = variant});
  const Mat *lower = adaptive_formula(&adaptive, samples, -1e-4);
  const Mat *higher = adaptive_formula(&adaptive, samples, 1e-4);
  for (gsize i = 0; i < mat_length(expected); i++)
    if (mat_get(lower, i) != mat_get(higher, i))
      mat_set(expected, i, mat_get(got, i));
  expect_mat_near(got, expected, 0, "the mask");
}

static void adaptive_rules(int variant) {
  const Adaptive adaptive = {"adaptive-mean", "binary", 5, 2};
  const Operation operation = adaptive_operation(&adaptive);
  expect_on_unlike_type(&operation, variant);
  if (variant == 0)
    expect_regions(&operation, "NV12");
}

static void fused_equals_unfused(int variant) {
  const char *const methods[] = {"otsu", "adaptive-mean", "adaptive-gaussian"};
  const Frame *frame = frame_random("RGB", 91, 37), *results[2];
  for (int fuses = 0; fuses < 2; fuses++)
    results[fuses] =
        run_frame(test_format("cudacvtcolor to=gray ! cudablur fuse=%d ! cudathreshold "
                              "method=%s fuse=%d ! cudamorphology",
                              fuses, methods[variant], fuses),
                  frame, NULL);
  expect_frame_equal(results[1], results[0]);
}

static void refusals(int variant) {
  const char *const cases[][3] = {{"method=otsu threshold=9", "GRAY8", "method=fixed"},
                                  {"threshold=100", "P010_10LE", "16-bit units"},
                                  {"method=otsu", "f32c1", "cannot take"},
                                  {"ksize=5", "GRAY8", "adaptive"},
                                  {"method=otsu offset=2", "GRAY8", "adaptive"},
                                  {"method=adaptive-mean ksize=4", "GRAY8", "odd"},
                                  {"method=adaptive-mean ksize=1", "GRAY8", "3 to 255"},
                                  {"method=adaptive-mean type=trunc", "GRAY8", "binary"}};
  FOR_EACH (bad, cases)
    expect_error_with((*bad)[2], test_format("cudathreshold %s", (*bad)[0]),
                      frame_new((*bad)[1], 4, 4), NULL);
}

static const TestCase cases[] = {
    {"every_depth", every_depth, N_DEPTHS},
    {"rules", rules, N_RULE_VARIANTS},
    {"default_is_mid_gray", default_is_mid_gray, N_DEPTHS},
    {"otsu_formats", otsu_formats, G_N_ELEMENTS(unlike_types)},
    {"otsu_frames_start_afresh", otsu_frames_start_afresh, 2},
    {"otsu_regions", otsu_regions, 2},
    {"adaptive_bytes", adaptive_bytes},
    {"adaptive_inexact_means", adaptive_inexact_means, N_DEPTHS},
    {"adaptive_rules", adaptive_rules, G_N_ELEMENTS(unlike_types)},
    {"fused_equals_unfused", fused_equals_unfused, 3},
    {"refusals", refusals},
};
TEST_MAIN(cases)
