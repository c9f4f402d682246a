/* cudablur type=median against medianBlur. */
#include "support/opencv.h"
#include "support/support.h"

static Mat *reference(const void *parameters, const Channel *channel) {
  const Window window =
      window_of_channel(*(const Window *)parameters, channel->frame, channel->index);
  return opencv_median(channel->samples, &window);
}

/* OpenCV's own border needs no setting. */
static Operation operation_of(const Window *window, const char *type) {
  const char *border = window_edge_settings(window, frame_new(type, 1, 1)->n_channels);
  return (Operation){test_format("cudablur type=median %s %s", window_size_settings(window),
                                 window->border == REPLICATE ? "" : border),
                     SCOPE_ALL, reference, window, BIT_EXACT};
}

static void check_size(Window window, const char *type, int width, int height) {
  TEST_SCOPE;
  const Operation operation = operation_of(&window, type);
  expect_operation(&operation, frame_random(type, width, height), NULL);
}

static void every_size(int variant) {
  for (int size = 1; size <= 31; size += 2) {
    const Window window = {size, size, NULL, REPLICATE};
    const Operation operation = operation_of(&window, "GRAY8");
    expect_on_type(&operation, "GRAY8");
  }
}

static void every_depth(int depth) {
  const int sizes[] = {3, 5, 7, 11, 31};
  FOR_EACH (size, sizes) {
    const int turn = depth + (int)(size - sizes);
    check_size((Window){*size, *size, NULL, turn % N_BORDERS},
               matrix_type(depth, *size > 7 ? 1 + turn % 2 : 1 + turn % MAX_CHANNELS), 71, 19);
  }
}

static void large_frames(int variant) {
  check_size((Window){3, 3, NULL, REPLICATE}, "GRAY8", LARGE_WIDTH, LARGE_HEIGHT);
  check_size((Window){5, 5, NULL, REPLICATE}, "RGB", LARGE_WIDTH, LARGE_HEIGHT);
  check_size((Window){15, 15, NULL, REPLICATE}, "NV12", LARGE_WIDTH, LARGE_HEIGHT);
}

static void oblong_windows(int variant) {
  const Point sizes[] = {{1, 3}, {7, 1}, {3, 5}, {7, 3}, {1, 31}, {31, 1}, {9, 21}, {29, 7}};
  FOR_EACH (size, sizes)
    check_size((Window){size->x, size->y, NULL, REFLECT}, "GRAY8", 67, 23);
}

static void borders(int border) {
  const double values[] = {200, 7};
  const Point frames[] = {{1, 1}, {2, 1}, {3, 40}, {45, 2}};
  for (int size = 5; size <= 17; size += 12)
    FOR_EACH (frame, frames)
      check_size((Window){size, size, NULL, border, border == CONSTANT ? values : NULL}, "u8c2",
                 frame->x, frame->y);
}

/* With two levels, most of a window equals its median. */
static void ties(int variant) {
  for (int size = 3; size <= 15; size += 4) {
    Frame *frame = frame_new("GRAY8", 90, 30);
    frame_randomize(frame, 127, 128);
    const Window window = {size, size, NULL, REPLICATE};
    const Operation operation = operation_of(&window, "GRAY8");
    expect_operation(&operation, frame, NULL);
  }
}

static void removes_nan_and_infinity(int variant) {
  const double values[] = {-2, -2, NAN, -2, -2, INFINITY, -2, -2, -INFINITY, -2, -2};
  const char *type = variant ? "f64c1" : "f32c1";
  for (int size = 3; size <= 9; size += 6)
    expect_frame_equal(run_frame(test_format("cudablur type=median ksize=%d", size),
                                 frame_of_values(type, G_N_ELEMENTS(values), 1, values), NULL),
                       frame_solid(type, G_N_ELEMENTS(values), 1, values));
}

static void rules(int variant) {
  const Window window = {5, 5, NULL, REPLICATE};
  expect_rules(&(Operation){"cudablur type=median", SCOPE_ALL, reference, &window}, variant);
}

static const TestCase cases[] = {
    {"every_size", every_size},
    {"every_depth", every_depth, N_DEPTHS},
    {"large_frames", large_frames},
    {"oblong_windows", oblong_windows},
    {"borders", borders, N_BORDERS},
    {"ties", ties},
    {"removes_nan_and_infinity", removes_nan_and_infinity, 2},
    {"rules", rules, N_RULE_VARIANTS},
};
TEST_MAIN(cases)
