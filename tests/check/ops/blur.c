/* cudablur against GaussianBlur and blur. */
#include "support/support.h"

#define LARGEST_EXACT_BOX 256

typedef struct {
  gboolean is_box;
  Window window;
  double sigma, sigma_y;
} Blur;

static Mat *reference(const void *parameters, const Channel *channel) {
  const Blur *blur = parameters;
  const Window window = window_of_channel(blur->window, channel->frame, channel->index);
  if (blur->is_box)
    return opencv_box(channel->samples, &window);
  const double sigma_y = blur->sigma_y > 0 ? blur->sigma_y : blur->sigma;
  return opencv_gaussian(channel->samples, &window,
                         ldexp(blur->sigma, -frame_x_shift(channel->frame, channel->index)),
                         ldexp(sigma_y, -frame_y_shift(channel->frame, channel->index)));
}

static Operation operation_of(const Blur *blur, const char *type) {
  const Frame *pixel = frame_new(type, 1, 1);
  const Window *window = &blur->window;
  const gboolean is_exact =
      blur->is_box ? pixel->depth == U8 && window->width * window->height <= LARGEST_EXACT_BOX
                   : pixel->depth == U8 || pixel->depth == U16;
  return (Operation){
      test_format("cudablur type=%s %s %s%s%s", blur->is_box ? "box" : "gaussian",
                  window_size_settings(window), window_edge_settings(window, pixel->n_channels),
                  number_settings("sigma", blur->sigma), number_settings("sigma-y", blur->sigma_y)),
      SCOPE_ALL, reference, blur, !is_exact};
}

static void check(Blur blur, const char *type) {
  TEST_SCOPE;
  const Operation operation = operation_of(&blur, type);
  expect_on_type(&operation, type);
}

static void box_anchors(int variant) {
  for (int size = 3; size <= 7; size += 2)
    FOR_EACH (anchor, anchors)
      for (Border border = 0; border < N_BORDERS; border++)
        check((Blur){TRUE, {size, size, *anchor, border}}, variant ? "u8c4" : "u8c1");
}

/* OpenCV's rounding depends on the area, and is peculiar at powers of two. */
static void box_areas(int variant) {
  const Point sizes[] = {{1, 1}, {2, 1}, {1, 5},  {2, 2},   {4, 2},   {4, 4},   {6, 3},   {8, 4},
                         {8, 8}, {9, 9}, {16, 8}, {15, 17}, {16, 16}, {17, 17}, {255, 1}, {2, 128}};
  FOR_EACH (size, sizes)
    check((Blur){TRUE, {size->x, size->y}}, "u8c1");
  check((Blur){TRUE, {21, 13, &(Point){20, 1}, REFLECT}}, "u8c3");
}

static const char *const gaussian_types[] = {"u8c1", "u8c3", "u8c4", "f32c1", "f32c3", "f32c4"};

static void gaussian_sizes(int variant) {
  for (int size = 3; size <= 31; size += 2) {
    for (Border border = 0; border < N_BORDERS; border++) {
      /* Narrow bells have zero taps at their ends, so wide ones are needed too. */
      const double widest = (int)border % 2 == size / 2 % 2 ? 1 : size / 3.0;
      const double sigma = g_rand_double_range(test_random(), 0.1, widest);
      const double sigma_y = g_rand_double_range(test_random(), 0.1, widest);
      check((Blur){FALSE, {size, size, NULL, border}, sigma, sigma_y}, gaussian_types[variant]);
    }
  }
}

static void gaussian_from_size_or_sigma(int variant) {
  const char *const types[] = {"u8c1", "u16c1", "f32c1"};
  const double sigmas[] = {0.1, 0.5, 0.8, 1, 1.5, 2.25, 8, 20};
  for (int size = 1; size <= 15; size += 2)
    check((Blur){FALSE, {size, size}}, types[variant]);
  FOR_EACH (sigma, sigmas)
    check((Blur){.sigma = *sigma}, types[variant]);
  check((Blur){.sigma = 3, .sigma_y = 0.7}, types[variant]);
  check((Blur){FALSE, {9, 1}}, types[variant]);
  check((Blur){FALSE, {3, 21}}, types[variant]);
}

static void largest_sigma(int variant) {
  check((Blur){.sigma = 42}, "u8c1");
}

static void every_depth(int depth) {
  const int sizes[] = {3, 5, 9, 33, 101, 255};
  const double border_values[MAX_CHANNELS] = {100, 7, 0, 55};
  for (int is_box = FALSE; is_box <= TRUE; is_box++) {
    const char *type = matrix_type(depth, 1 + (depth + is_box) % MAX_CHANNELS);
    FOR_EACH (size, sizes)
      check((Blur){is_box, {*size, *size, NULL, (size - sizes + depth) % N_BORDERS}}, type);
    check((Blur){is_box, {5, 5, NULL, CONSTANT, border_values}}, type);
    check((Blur){is_box, {33, 33, NULL, CONSTANT, border_values}}, type);
  }
}

static void large_windows_on_large_frames(int is_box) {
  const int sizes[] = {9, 33, 101, 255};
  FOR_EACH (size, sizes) {
    const Blur blur = {is_box, {*size, *size}};
    const Operation operation = operation_of(&blur, "RGBA");
    expect_operation(&operation, frame_random("RGBA", LARGE_WIDTH, 301), NULL);
  }
}

/* Two chroma planes and a region leave a kernel no registers to spare. */
static void large_window_in_a_region_of_yuv(int variant) {
  const Frame *frame = frame_random("NV12", 768, 432);
  const char *blur = "cudablur sigma=6 roi=200,100,300,200", *turn = "cudaflip video-direction=90r";
  expect_frame_equal(run_frame(test_format("%s ! %s", blur, turn), frame, NULL),
                     run_frame(test_format("%s backend=cpu ! %s", blur, turn), frame, NULL));
}

static void window_larger_than_frame(int is_box) {
  const Point sizes[] = {{1, 1}, {2, 1}, {1, 2}, {3, 3}, {40, 2}};
  FOR_EACH (size, sizes) {
    for (Border border = 0; border < N_BORDERS; border++) {
      for (int ksize = 7; ksize <= 15; ksize += 8) {
        const Blur blur = {is_box, {ksize, ksize, NULL, border}};
        const Operation operation = operation_of(&blur, "GRAY8");
        expect_operation(&operation, frame_random("GRAY8", size->x, size->y), NULL);
      }
    }
  }
}

static void reflects_more_than_once(int variant) {
  expect_frame_equal(run_frame("cudablur type=box ksize=5 ksize-y=1",
                               frame_of_values("GRAY8", 2, 1, (double[]){0, 100}), NULL),
                     frame_of_values("GRAY8", 2, 1, (double[]){40, 60}));
}

static void flat_stays_flat(int variant) {
  const char *const settings[] = {"ksize=33", "ksize=101", "type=box ksize=255"};
  const Frame *frames[] = {frame_solid("GRAY8", 64, 64, (double[]){255}),
                           frame_solid("GRAY8", 64, 64, (double[]){77}),
                           frame_solid("GRAY16_LE", 64, 64, (double[]){65535})};
  FOR_EACH (setting, settings)
    FOR_EACH (frame, frames)
      expect_frame_equal(run_frame(test_format("cudablur %s", *setting), *frame, NULL), *frame);
}

static void padding_is_not_a_neighbour(int variant) {
  const Frame *zeros = frame_new("GRAY8", 5, 3);
  expect_frame_equal(run_frame("cudablur type=box ksize=3", zeros, &(Setup){LAYOUT_PADDED}), zeros);
}

static void chroma_windows_shrink(int variant) {
  const char *const formats[] = {"NV12", "Y42B", "Y444"};
  FOR_EACH (format, formats) {
    check((Blur){.sigma = 2}, *format);
    check((Blur){FALSE, {3, 3}}, *format);
    check((Blur){FALSE, {15, 9}, 3}, *format);
    check((Blur){TRUE, {4, 6}}, *format);
    check((Blur){TRUE, {7, 7}}, *format);
  }
}

static void rules(int variant) {
  const Blur blur = {FALSE, {5, 5}};
  expect_rules(&(Operation){"cudablur", SCOPE_ALL, reference, &blur}, variant);
}

static const TestCase cases[] = {
    {"box_anchors", box_anchors, 2},
    {"box_areas", box_areas},
    {"gaussian_sizes", gaussian_sizes, G_N_ELEMENTS(gaussian_types)},
    {"gaussian_from_size_or_sigma", gaussian_from_size_or_sigma, 3},
    {"largest_sigma", largest_sigma},
    {"every_depth", every_depth, N_DEPTHS},
    {"large_windows_on_large_frames", large_windows_on_large_frames, 2},
    {"large_window_in_a_region_of_yuv", large_window_in_a_region_of_yuv},
    {"window_larger_than_frame", window_larger_than_frame, 2},
    {"reflects_more_than_once", reflects_more_than_once},
    {"flat_stays_flat", flat_stays_flat},
    {"padding_is_not_a_neighbour", padding_is_not_a_neighbour},
    {"chroma_windows_shrink", chroma_windows_shrink},
    {"rules", rules, N_RULE_VARIANTS},
};
TEST_MAIN(cases)
