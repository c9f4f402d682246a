/* cudablur type=bilateral against bilateralFilter. */
#include "support/opencv.h"
#include "support/support.h"

typedef struct {
  Window window;
  double sigma, sigma_color, sigma_y;
} Bilateral;

/* The planes of YUV are filtered apart, and padding is copied. */
static Mat *reference(const void *parameters, const Channel *channel) {
  const Bilateral *filter = parameters;
  const Frame *frame = channel->frame;
  const int index = channel->index;
  const gboolean has_padding = frame->video && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(frame->video);
  const int padding = has_padding ? frame_alpha_channel(frame) : -1;
  const Window window =
      frame_is_yuv(frame) ? window_of_channel(filter->window, frame, index) : filter->window;
  if (index == padding || (frame_is_yuv(frame) && window.width * window.height == 1))
    return mat_copy(channel->samples);

  const int first = frame_is_yuv(frame) ? index : padding == 0;
  const int count = frame_is_yuv(frame) ? 1 : frame->n_channels - (padding >= 0);
  const int width = channel->samples->width, height = channel->samples->height;
  Frame *colors = frame_new(matrix_type(frame->depth, count), width, height);
  for (int c = 0; c < count; c++)
    colors->channels[c] = frame->channels[first + c];
  const double sigma_y = filter->sigma_y > 0 ? filter->sigma_y : filter->sigma;
  const Mat *filtered = opencv_bilateral(
      frame_to_mat(colors), &window, ldexp(filter->sigma, -frame_x_shift(frame, index)),
      ldexp(sigma_y, -frame_y_shift(frame, index)), filter->sigma_color);
  return frame_from_mat(frame_type(colors), filtered)->channels[index - first];
}

static const char *describe(const Bilateral *filter, const Frame *frame) {
  return test_format("cudablur type=bilateral %s %s%s%s%s", window_size_settings(&filter->window),
                     window_edge_settings(&filter->window, frame->n_channels),
                     number_settings("sigma", filter->sigma),
                     number_settings("sigma-y", filter->sigma_y),
                     number_settings("sigma-color", filter->sigma_color));
}

static void check(Bilateral filter, const char *type, int width, int height) {
  TEST_SCOPE;
  const Frame *frame = frame_random(type, width, height);
  expect_operation(&(Operation){describe(&filter, frame), SCOPE_ALL, reference, &filter, 1}, frame,
                   NULL);
}

static const char *const opencv_types[] = {"GRAY8", "BGR", "f32c1", "f32c3"};

static void every_size(int variant) {
  for (int size = 3; size <= 31; size += size < 11 ? 2 : 10)
    check((Bilateral){{size, size, NULL, size / 2 % N_BORDERS},
                      size / 3.0,
                      g_rand_double_range(test_random(), 20, 100) * (variant < 2 ? 1 : 8)},
          opencv_types[variant], 75, 37);
}

static void large_frames(int variant) {
  check((Bilateral){{5, 5}, 3, 30}, "GRAY8", LARGE_WIDTH, LARGE_HEIGHT);
  check((Bilateral){{11, 11}, 3, 90}, "RGB", LARGE_WIDTH, LARGE_HEIGHT);
}

/* As OpenCV reads them. */
static void size_from_sigma(int variant) {
  const Bilateral filters[] = {
      {{0, 0}, 0.2, 50}, {{0, 0}, 1, 50}, {{0, 0}, 3, 50}, {{0, 0}, 10, 50}, {{1, 1}, 2, 50}};
  FOR_EACH (filter, filters)
    check(*filter, "GRAY8", 50, 40);
}

static void every_depth(int depth) {
  const double values[MAX_CHANNELS] = {100, 7, 0, 55};
  const double sigma_color = frame_largest(frame_random(matrix_type(depth, 1), 9, 9)) / 2;
  const char *type = matrix_type(depth, 2 + depth % 2 * 2);
  check((Bilateral){{5, 5, NULL, CONSTANT, values}, 2, sigma_color}, type, 70, 19);
  check((Bilateral){{31, 31, NULL, REFLECT}, 9, sigma_color}, type, 9, 19);
  check((Bilateral){{13, 3}, 4, sigma_color, 1}, type, 70, 5);
}

static void defaults_follow_the_depth(int depth) {
  Frame *frame = frame_new(matrix_type(depth, 1), 40, 9);
  frame_randomize(frame, 0, depths[depth].full_scale);
  const Bilateral filter = {{5, 5}, 1.1, depths[depth].full_scale / 10};
  expect_operation(&(Operation){"cudablur type=bilateral", SCOPE_ALL, reference, &filter, 1}, frame,
                   NULL);
}

static void keeps_a_step_and_what_is_not_finite(int variant) {
  const double values[] = {0, 0, 900, 900, NAN, 900, 900, INFINITY, 900, 900};
  const Frame *frame =
      frame_of_values(variant ? "f64c1" : "f32c1", G_N_ELEMENTS(values), 1, values);
  expect_frame_equal(run_frame("cudablur type=bilateral sigma-color=5", frame, NULL), frame);
}

static void back_ends_agree(int variant) {
  test_skip_without_gpu();
  const char *const types[] = {"RGBA", "NV12", "GRAY16_LE", "f32c3"};
  FOR_EACH (type, types) {
    for (int size = 5; size <= 11; size += 6) {
      const Frame *frame = frame_random(*type, 90, 35);
      const char *filter = describe(&(Bilateral){{size, size}, 2, frame_largest(frame) / 3}, frame);
      expect_frame_equal(run_frame(filter, frame, NULL),
                         run_frame(test_format("%s backend=cpu", filter), frame, NULL));
    }
  }
}

static void rules(int variant) {
  const Bilateral filter = {{5, 5}, 2, 150};
  expect_rules(&(Operation){"cudablur type=bilateral sigma=2 ksize=5 sigma-color=150", SCOPE_ALL,
                            reference, &filter, 1},
               variant);
}

static const TestCase cases[] = {
    {"every_size", every_size, G_N_ELEMENTS(opencv_types)},
    {"large_frames", large_frames},
    {"size_from_sigma", size_from_sigma},
    {"every_depth", every_depth, N_DEPTHS},
    {"defaults_follow_the_depth", defaults_follow_the_depth, N_DEPTHS},
    {"keeps_a_step_and_what_is_not_finite", keeps_a_step_and_what_is_not_finite, 2},
    {"back_ends_agree", back_ends_agree},
    {"rules", rules, N_RULE_VARIANTS},
};
TEST_MAIN(cases)
