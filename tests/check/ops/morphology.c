/* cudamorphology against morphologyEx. */
#include "support/support.h"

static const char *const ops[] = {"erode",    "dilate", "open",    "close",
                                  "gradient", "tophat", "blackhat"};

typedef struct {
  const char *op, *shape;
  Window window;
  int iterations;
  const Mat *kernel; /* in place of the shape */
} Morphology;

static Mat *reference(const void *parameters, const Channel *channel) {
  const Morphology *morphology = parameters;
  const Window window = window_of_channel(morphology->window, channel->frame, channel->index);
  const Mat *kernel = morphology->kernel;
  if (!kernel)
    kernel = opencv_structuring_element(morphology->shape, window.width, window.height);
  return morphology_of_channel(channel->frame, channel->index, &window, morphology->op, kernel,
                               morphology->iterations);
}

static Operation operation_of(const Morphology *morphology, int n_channels) {
  const char *element = morphology->kernel ? test_format("kernel=%s", rows_text(morphology->kernel))
                                           : test_format("shape=%s %s", morphology->shape,
                                                         window_size_settings(&morphology->window));
  const gboolean subtracts =
      strcmp(morphology->op, "gradient") == 0 || g_str_has_suffix(morphology->op, "hat");
  return (Operation){test_format("cudamorphology op=%s iterations=%d %s %s", morphology->op,
                                 morphology->iterations,
                                 window_edge_settings(&morphology->window, n_channels), element),
                     subtracts ? SCOPE_MEASURE : SCOPE_ALL, reference, morphology,
                     subtracts ? 0 : BIT_EXACT};
}

static void check(Morphology morphology, const char *type) {
  TEST_SCOPE;
  const Operation operation = operation_of(&morphology, frame_new(type, 1, 1)->n_channels);
  expect_on_type(&operation, type);
}

static void anchors_and_iterations(int variant) {
  for (int channels = 1; channels <= 4; channels += 3)
    FOR_EACH (anchor, anchors)
      for (int iterations = 1; iterations <= 3; iterations++)
        check((Morphology){ops[variant], "rect", {3, 3, *anchor, CONSTANT}, iterations},
              matrix_type(U8, channels));
}

static void borders(int variant) {
  const double border_values[MAX_CHANNELS] = {100, 7, 250};
  const char *const shapes[] = {"rect", "cross"};
  FOR_EACH (shape, shapes) {
    for (int iterations = 1; iterations <= 2; iterations++) {
      for (Border border = 0; border < N_BORDERS; border++) {
        const Window window = {3, 3, shape == shapes ? anchors[1] : NULL, border,
                               border == CONSTANT ? border_values : NULL};
        check((Morphology){ops[variant], *shape, window, iterations}, "u8c3");
      }
    }
  }
}

static void shapes_and_sizes(int variant) {
  const char *const shapes[] = {"rect", "cross", "ellipse"};
  const Point sizes[] = {{1, 1}, {2, 2}, {5, 5}, {7, 1}, {4, 7}, {9, 9}, {15, 31}, {40, 11}};
  FOR_EACH (size, sizes)
    for (int op = 0; op < 2; op++)
      check((Morphology){ops[op], shapes[variant], {size->x, size->y, NULL, CONSTANT}, 1}, "u8c1");
}

/* Dense noise would make every large window give the same extreme. */
static Frame *sparse_dots(int width, int height) {
  Frame *frame = frame_new("GRAY8", width, height);
  for (int i = 1; i <= 12; i++)
    mat_set(frame->channels[0], g_rand_int_range(test_random(), 0, width * height), 20 * i);
  return frame;
}

static void large_windows(int variant) {
  const Morphology rows[] = {
      {"dilate", "rect", {255, 255, NULL, CONSTANT}, 1},
      {"dilate", "cross", {255, 101, NULL, REFLECT}, 1},
      {"dilate", "ellipse", {255, 255, NULL, CONSTANT}, 1},
      {"close", "ellipse", {63, 33, NULL, REPLICATE}, 1},
      {"dilate", "rect", {3, 3, NULL, CONSTANT}, 64},
      {"dilate", "rect", {9, 5, NULL, CONSTANT}, 64},
      {"close", "cross", {3, 3, NULL, CONSTANT}, 64},
  };
  const Operation operation = operation_of(&rows[variant], 1);
  expect_operation(&operation, sparse_dots(LARGE_WIDTH, LARGE_HEIGHT), NULL);
}

static void custom_kernels(int variant) {
  const Point sizes[] = {{3, 3}, {6, 2}, {5, 7}, {13, 11}};
  FOR_EACH (size, sizes) {
    Mat *kernel = mat_new(U8, 1, size->x, size->y);
    mat_randomize(kernel, 0, 1);
    mat_set(kernel, 0, 1);
    check((Morphology){"erode", NULL, {.anchor = anchors[1], .border = CONSTANT}, 2, kernel},
          "u8c4");
    check((Morphology){"open", NULL, {.border = REPLICATE}, 1, kernel}, "f32c1");
  }
}

static void every_depth(int depth) {
  const char *type = matrix_type(depth, 1 + (depth + 1) % MAX_CHANNELS);
  FOR_EACH (op, ops)
    check((Morphology){*op, "ellipse", {5, 5, NULL, CONSTANT}, 1}, type);
  check((Morphology){"open", "rect", {11, 9, NULL, CONSTANT}, 1}, type);
}

static void iterations_grow_a_diamond(int variant) {
  const Frame *dot = frame_new("GRAY8", 21, 21);
  mat_set(dot->channels[0], 10 * 21 + 10, 255);
  const Frame *got = run_frame("cudamorphology op=dilate shape=ellipse iterations=5", dot, NULL);
  int n_white = 0;
  for (gsize i = 0; i < mat_length(got->channels[0]); i++)
    n_white += mat_get(got->channels[0], i) == 255;
  test_expect(n_white == 61, "%d white pixels", n_white);
}

static void rules(int variant) {
  const Morphology erode = {"erode", "rect", {3, 3, NULL, CONSTANT}, 1};
  expect_rules(&(Operation){"cudamorphology", SCOPE_ALL, reference, &erode, BIT_EXACT}, variant);
}

static void video(int variant) {
  const char *const formats[] = {"ARGB", "NV12", "YUY2", "P010_10LE"};
  FOR_EACH (op, ops)
    check((Morphology){*op, "ellipse", {7, 7, NULL, CONSTANT}, 1}, formats[variant]);
}

static Frame *red_square(const char *type, int margin) {
  const double black[] = {16, 128, 128}, red[] = {81, 90, 240};
  Frame *frame = frame_new(type, 32, 32);
  for (int c = 0; c < 3; c++) {
    Mat *plane = frame->channels[c];
    for (int i = 0; i < plane->width * plane->height; i++) {
      const int x = i % plane->width << frame_x_shift(frame, c),
                y = i / plane->width << frame_y_shift(frame, c);
      const gboolean is_red = MIN(x, y) >= margin && MAX(x, y) < 32 - margin;
      mat_set(plane, i, (is_red ? red : black)[c] * (frame->depth == U8 ? 1 : 256));
    }
  }
  return frame;
}

static void yuv_gets_no_fringe(int dilates) {
  const char *const types[] = {"NV12", "YUY2", "Y444", "P010_10LE"};
  const char *const reaches_of_two[] = {"ksize=5", "iterations=2"};
  FOR_EACH (type, types)
    FOR_EACH (reach, reaches_of_two)
      expect_frame_equal(run_frame(test_format("cudamorphology op=%s %s", ops[dilates], *reach),
                                   red_square(*type, 8), NULL),
                         red_square(*type, dilates ? 6 : 10));
}

static const TestCase cases[] = {
    {"anchors_and_iterations", anchors_and_iterations, G_N_ELEMENTS(ops)},
    {"borders", borders, G_N_ELEMENTS(ops)},
    {"shapes_and_sizes", shapes_and_sizes, 3},
    {"large_windows", large_windows, 7},
    {"custom_kernels", custom_kernels},
    {"every_depth", every_depth, N_DEPTHS},
    {"iterations_grow_a_diamond", iterations_grow_a_diamond},
    {"rules", rules, N_RULE_VARIANTS},
    {"video", video, 4},
    {"yuv_gets_no_fringe", yuv_gets_no_fringe, 2},
};
TEST_MAIN(cases)
