/* cudablend against blendLinear. */
#include "support/opencv-tone.h"
#include "support/support.h"

typedef struct {
  double weight, whole; /* the operand gets the rest of the whole */
  const Frame *mask;    /* in place of the weight */
} Blend;

static Mat *reference(const void *parameters, const Channel *channel) {
  const Blend *blend = parameters;
  const Frame *frame = channel->frame;
  Mat *first = mat_convert(channel->samples, F32), *second = mat_copy(first);
  for (int i = 0; i < first->width * first->height; i++) {
    const int x = i % first->width << frame_x_shift(frame, channel->index);
    const int y = i / first->width << frame_y_shift(frame, channel->index);
    mat_set(first, i,
            blend->mask ? mat_get(blend->mask->channels[0], y * frame->width + x) : blend->weight);
    mat_set(second, i, blend->whole - mat_get(first, i));
  }
  return opencv_blend(channel->samples, channel->operand, first, second);
}

/* `opacity` is what the setup's mask should come to. */
static void expect_masked(const char *description, const Frame *frame, const Setup *setup,
                          const Frame *opacity, const Rect *roi) {
  const Operation operation = {description, SCOPE_COLOR, reference, &(Blend){0, 255, opacity},
                               .roi = roi};
  expect_result(run_frame(test_format("%s %s", description, roi_settings(roi)), frame, setup),
                operation_expected(&operation, frame, &(Setup){.operand = setup->operand}), 0,
                frame_largest(frame));
}

static void check_type(const char *type, const Rect *roi) {
  TEST_SCOPE;
  const Shape shape = random_shape(g_rand_boolean(test_random()));
  const Frame *frame = frame_random(type, shape.width, shape.height);
  Setup setup = {shape.layout, .operand = frame_random(type, shape.width, shape.height)};
  /* OpenCV's padded divisor would use up the tolerance of reals, unless the weights are large. */
  const double whole = frame->depth == U8 ? 1 : 256;
  expect_operation(&(Operation){"cudablend weight=0.25", SCOPE_COLOR, reference,
                                &(Blend){whole / 4, whole}, .roi = roi},
                   frame, &setup);
  setup.mask = frame_random("GRAY8", shape.width, shape.height);
  expect_masked("cudablend", frame, &setup, setup.mask, roi);
}

static void every_depth(int depth) {
  check_type(matrix_type(depth, 1 + depth % MAX_CHANNELS), NULL);
}

static void every_format(int variant) {
  for (int i = variant; i < N_VIDEO_FORMATS; i += N_RULE_VARIANTS)
    check_type(video_formats[i], NULL);
}

static void regions(int variant) {
  check_type(variant ? "NV12" : "BGRA", &(Rect){4, 2, 10, 600});
}

static void every_pair_of_bytes(int variant) {
  Frame *frame = frame_new("GRAY8", 256, 256), *operand = frame_copy(frame);
  for (int i = 0; i < 256 * 256; i++) {
    mat_set(frame->channels[0], i, i & 255);
    mat_set(operand->channels[0], i, i >> 8);
  }
  const Setup setup = {.operand = operand};
  expect_operation(&(Operation){"cudablend", SCOPE_COLOR, reference, &(Blend){0.5, 1}}, frame,
                   &setup);
  const double weights[] = {0, 0.01, 0.1, 0.3, 0.45, 0.77, 0.9, 1};
  FOR_EACH (weight, weights)
    expect_operation(&(Operation){test_format("cudablend weight=%g", *weight), SCOPE_COLOR,
                                  reference, &(Blend){*weight, 1}},
                     frame, &setup);
}

static void ends_of_the_mask_copy(int variant) {
  const char *const types[] = {"GRAY16_LE", "f32c1", "f64c1"};
  FOR_EACH (type, types) {
    const Frame *frame = frame_random(*type, 20, 9), *operand = frame_random(*type, 20, 9);
    for (int is_opaque = 0; is_opaque < 2; is_opaque++) {
      const Frame *mask = frame_solid("GRAY8", 20, 9, (double[]){255 * is_opaque});
      expect_frame_equal(run_frame("cudablend", frame, &(Setup){.operand = operand, .mask = mask}),
                         is_opaque ? frame : operand);
    }
  }
}

static void levels_of_the_mask(int variant) {
  const Frame *frame = frame_random("RGB", 4, 1);
  const double levels[] = {16, 100, 235, 255};
  Setup setup = {.operand = frame_random("RGB", 4, 1),
                 .mask = frame_of_values("GRAY8,colorimetry=2:0:0:0", 4, 1, levels)};
  expect_masked("cudablend", frame, &setup,
                frame_of_values("GRAY8", 4, 1, (double[]){0, 98, 255, 255}), NULL);
  setup.mask = frame_of_values("GRAY8", 4, 1, levels);
  setup.pair_settings = "mask-threshold=16";
  expect_masked("cudablend weight=0.2", frame, &setup,
                frame_of_values("GRAY8", 4, 1, (double[]){0, 20, 47, 51}), NULL);
}

static void fused_equals_unfused(int variant) {
  const Frame *frame = frame_random("NV12", 70, 37);
  const Setup setup = {.operand = frame_random("NV12", 70, 37),
                       .mask = frame_random("GRAY8", 70, 37)};
  expect_frame_equal(
      run_frame("cudablend ! cudablur ! cudacvtcolor to=rgb", frame, &setup),
      run_frame("cudablend fuse=false ! cudablur ! cudacvtcolor to=rgb", frame, &setup));
}

static void refusals(int variant) {
  const Frame *frame = frame_new("RGB", 4, 4);
  expect_error_with("needs an operand", "cudablend", frame, NULL);
  expect_error_with("weight is", "cudablend weight=-0.5", frame, &(Setup){.operand = frame});
}

static const TestCase cases[] = {
    {"every_depth", every_depth, N_DEPTHS},
    {"every_format", every_format, N_RULE_VARIANTS},
    {"regions", regions, 2},
    {"every_pair_of_bytes", every_pair_of_bytes},
    {"ends_of_the_mask_copy", ends_of_the_mask_copy},
    {"levels_of_the_mask", levels_of_the_mask},
    {"fused_equals_unfused", fused_equals_unfused},
    {"refusals", refusals},
};
TEST_MAIN(cases)
