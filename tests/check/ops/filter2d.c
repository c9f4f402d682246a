/* cudafilter2d against filter2D. */
#include "support/support.h"

typedef struct {
  const Mat *kernel;
  Window window; /* its size comes from the kernel */
  double delta;
  const char *depth;
} Filter;

static Mat *shifted(const Mat *mat, double delta, Depth depth) {
  return opencv_arithmetic(mat, &(OpencvArithmetic){"convert", .scale = 1, .delta = delta}, depth);
}

/* How much of a tap lands on a chroma sample. A tap between two samples is shared by both. */
static double share(int tap, int size, int sample, int chroma_size, int shift) {
  const int reach = chroma_size / 2, centre = size / 2;
  const double position = CLAMP(ldexp(tap - centre, -shift), -reach, reach);
  return fmax(0, 1 - fabs(position + reach - sample));
}

/* For centred kernels of odd size. */
static Mat *chroma_kernel(const Mat *kernel, const Window *window, const Channel *channel) {
  const int x_shift = frame_x_shift(channel->frame, channel->index);
  const int y_shift = frame_y_shift(channel->frame, channel->index);
  Mat *shrunk = mat_new(F64, 1, window->width, window->height);
  for (int to = 0; to < (int)mat_length(shrunk); to++) {
    double sum = 0;
    for (int from = 0; from < (int)mat_length(kernel); from++)
      sum +=
          mat_get(kernel, from) *
          share(from % kernel->width, kernel->width, to % shrunk->width, shrunk->width, x_shift) *
          share(from / kernel->width, kernel->height, to / shrunk->width, shrunk->height, y_shift);
    mat_set(shrunk, to, sum);
  }
  return shrunk;
}

static Mat *reference(const void *parameters, const Channel *channel) {
  const Filter *filter = parameters;
  Window window = filter->window;
  window.width = filter->kernel->width;
  window.height = filter->kernel->height;
  window = window_of_channel(window, channel->frame, channel->index);
  if (!frame_is_yuv(channel->frame) || channel->index == 0)
    return opencv_filter2d(channel->samples, &window, filter->kernel, filter->delta,
                           channel->depth);
  const double neutral = neutral_chroma(channel->depth);
  return opencv_filter2d(shifted(channel->samples, -neutral, F64), &window,
                         chroma_kernel(filter->kernel, &window, channel), neutral, channel->depth);
}

static Operation operation_of(const Filter *filter, int n_channels) {
  gboolean is_fractional = FALSE;
  for (gsize i = 0; i < mat_length(filter->kernel); i++)
    is_fractional |= mat_get(filter->kernel, i) != rint(mat_get(filter->kernel, i));
  return (Operation){
      test_format("cudafilter2d %s %s%s kernel=%s",
                  window_edge_settings(&filter->window, n_channels), depth_settings(filter->depth),
                  number_settings("delta", filter->delta), rows_text(filter->kernel)),
      SCOPE_COLOR,
      reference,
      filter,
      is_fractional,
      .depth = filter->depth};
}

static void check(Filter filter, const char *type) {
  TEST_SCOPE;
  const Operation operation = operation_of(&filter, frame_new(type, 1, 1)->n_channels);
  expect_on_type(&operation, type);
}

/* The taps sum to about 1, so that results do not saturate, and vary enough for order to show. */
static Mat *fractional_kernel(int width, int height) {
  Mat *kernel = mat_new(F32, 1, width, height);
  const double mean = 1.0 / (width * height), spread = sqrt(mean) / 2;
  mat_randomize(kernel, mean - spread, mean + spread);
  return kernel;
}

static Mat *whole_kernel(int width, int height, double largest) {
  Mat *kernel = mat_new(S32, 1, width, height);
  mat_randomize(kernel, -largest, largest);
  return mat_convert(kernel, F32);
}

static const char *const types[] = {"u8c1", "u8c4", "u16c1", "u16c4", "f32c1", "f32c4"};

static void anchors_and_borders(int variant) {
  const int sizes[] = {3, 5, 7, 11, 13, 15};
  FOR_EACH (size, sizes)
    FOR_EACH (anchor, anchors)
      for (Border border = 0; border < N_BORDERS; border++)
        check((Filter){fractional_kernel(*size, *size), {.anchor = *anchor, .border = border}},
              types[variant]);
}

static void whole_taps_are_exact(int variant) {
  const Point sizes[] = {{1, 1}, {3, 3}, {2, 2}, {5, 1}, {1, 4}, {7, 7}, {9, 5}};
  FOR_EACH (size, sizes) {
    check((Filter){whole_kernel(size->x, size->y, 2), .delta = 128}, "u8c3");
    check((Filter){whole_kernel(size->x, size->y, 300), .depth = "f32"}, "u8c1");
    check((Filter){whole_kernel(size->x, size->y, 9), .depth = "s16"}, "u8c1");
  }
}

static void large_kernels(int variant) {
  const Point sizes[] = {{63, 63}, {63, 1}, {2, 63}, {31, 20}};
  FOR_EACH (size, sizes)
    check((Filter){fractional_kernel(size->x, size->y), {.border = (size - sizes) % N_BORDERS}},
          variant ? "f32c1" : "u8c1");
}

/* Bytes are summed in fixed point where that is close enough, and else in floats. */
static void weights_of_any_size(int variant) {
  const double scales[] = {0, 1e-30, 1e-3, 1, 40, 3000, 1e6};
  FOR_EACH (scale, scales)
    check((Filter){opencv_arithmetic(fractional_kernel(9, 5),
                                     &(OpencvArithmetic){"convert", .scale = *scale}, F32),
                   .depth = "s16"},
          "u8c2");
  check((Filter){whole_kernel(5, 6, 200), .depth = "s16"}, "u8c1");
  check((Filter){fractional_kernel(31, 31), {.anchor = anchors[1]}}, "u8c4");
  check((Filter){fractional_kernel(33, 4), {.anchor = anchors[1]}}, "RGB");
}

static void every_depth(int depth) {
  const char *type = matrix_type(depth, 1 + (depth + 2) % MAX_CHANNELS);
  const double border_values[MAX_CHANNELS] = {100, 7, 0, 55};
  check((Filter){whole_kernel(3, 3, 2)}, type);
  check((Filter){fractional_kernel(3, 3), {.border = CONSTANT, .border_values = border_values}},
        type);
  check((Filter){fractional_kernel(9, 9), .delta = -3.5}, type);
  for (int step = 1; step < N_DEPTHS; step += 2)
    check((Filter){fractional_kernel(3, 3), .depth = depths[(depth + step) % N_DEPTHS].name}, type);
}

static void normalize_divides_by_the_sum(int variant) {
  const double taps[] = {0.1, 0.2, 0.3, 0.4};
  const Filter filter = {frame_of_values("f32c1", 2, 2, taps)->channels[0]};
  Operation operation = operation_of(&filter, 1);
  operation.description = "cudafilter2d normalize=true kernel=\"1 2; 3, 4\"";
  expect_on_type(&operation, "GRAY8");
}

static void chroma_kernels_shrink(int variant) {
  const char *const formats[] = {"NV12", "Y42B", "Y444"};
  FOR_EACH (format, formats) {
    check((Filter){fractional_kernel(5, 7), .delta = 10}, *format);
    check((Filter){fractional_kernel(17, 9)}, *format);
  }
}

static void rules(int variant) {
  const double taps[] = {0, -1, 0, -1, 5, 1, 0, -2, 0};
  const Filter filter = {frame_of_values("f32c1", 3, 3, taps)->channels[0], .delta = 64};
  const Operation operation = operation_of(&filter, 1);
  expect_rules(&operation, variant);
}

static const TestCase cases[] = {
    {"anchors_and_borders", anchors_and_borders, G_N_ELEMENTS(types)},
    {"whole_taps_are_exact", whole_taps_are_exact},
    {"large_kernels", large_kernels, 2},
    {"weights_of_any_size", weights_of_any_size},
    {"every_depth", every_depth, N_DEPTHS},
    {"normalize_divides_by_the_sum", normalize_divides_by_the_sum},
    {"chroma_kernels_shrink", chroma_kernels_shrink},
    {"rules", rules, N_RULE_VARIANTS},
};
TEST_MAIN(cases)
