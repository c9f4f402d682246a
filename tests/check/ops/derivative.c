/* cudasobel and cudalaplacian against Sobel, Scharr and Laplacian. */
#include "support/support.h"

typedef enum { SOBEL, SCHARR, LAPLACIAN } Kind;

typedef struct {
  Kind kind;
  int size, dx, dy;
  Border border;
  const char *depth;
  double scale, delta; /* 0 leaves them unset */
  const double *border_values;
} Derivative;

static Window window_of(const Derivative *derivative) {
  return (Window){derivative->size, derivative->size, NULL, derivative->border,
                  derivative->border_values};
}

static Mat *reference(const void *parameters, const Channel *channel) {
  const Derivative *derivative = parameters;
  const OpencvDerivative call = {
      window_of_channel(window_of(derivative), channel->frame, channel->index),
      derivative->kind == SCHARR,
      derivative->dx,
      derivative->dy,
      derivative->scale != 0 ? derivative->scale : 1,
      derivative->delta};
  return (derivative->kind == LAPLACIAN ? opencv_laplacian : opencv_sobel)(channel->samples, &call,
                                                                           channel->depth);
}

static void check(Derivative derivative, const char *type) {
  TEST_SCOPE;
  const Frame *pixel = frame_new(type, 1, 1);
  const Window window = window_of(&derivative);
  const char *element = "cudalaplacian";
  if (derivative.kind != LAPLACIAN)
    element =
        test_format("cudasobel operator=%s dx=%d dy=%d",
                    derivative.kind == SCHARR ? "scharr" : "sobel", derivative.dx, derivative.dy);
  /* Above 8 bits, OpenCV's vector and scalar magnitudes round some roots differently. */
  const gboolean is_wide_magnitude = derivative.kind != LAPLACIAN &&
                                     derivative.dx + derivative.dy == 0 &&
                                     depths[pixel->depth].size > 1;
  const Operation operation = {test_format("%s ksize=%d %s %s%s%s", element, derivative.size,
                                           window_edge_settings(&window, pixel->n_channels),
                                           depth_settings(derivative.depth),
                                           number_settings("scale", derivative.scale),
                                           number_settings("delta", derivative.delta)),
                               SCOPE_MEASURE,
                               reference,
                               &derivative,
                               derivative.scale != rint(derivative.scale) || is_wide_magnitude,
                               .depth = derivative.depth};
  expect_on_type(&operation, type);
}

static const char *const types[] = {"u8c1", "u8c3", "u8c4", "f32c1", "f32c3", "f32c4"};

static void sobel_orders(int variant) {
  for (int size = 3; size <= 7; size += 2)
    for (int dx = 0; dx <= 2; dx++)
      for (int dy = 0; dy <= 2; dy++)
        for (Border border = 0; border < N_BORDERS; border++)
          check((Derivative){SOBEL, size, dx, dy, border}, types[variant]);
}

static void scharr_and_laplacian(int variant) {
  for (Border border = 0; border < N_BORDERS; border++) {
    check((Derivative){SCHARR, 3, 1, 0, border}, types[variant]);
    check((Derivative){SCHARR, 3, 0, 1, border}, types[variant]);
    check((Derivative){SCHARR, 3, 0, 0, border}, types[variant]);
    for (int size = 1; size <= 7; size += 2)
      check((Derivative){LAPLACIAN, size, .border = border}, types[variant]);
  }
}

/* At its own depth, most of an 8-bit derivative saturates. */
static void unsaturated(int variant) {
  const char *depth = variant ? "f32" : "s16";
  for (int size = 1; size <= 7; size += 2) {
    check((Derivative){SOBEL, size, 1, 0, .depth = depth}, "u8c1");
    check((Derivative){SOBEL, size, 0, 2, .depth = depth}, "u8c1");
    check((Derivative){SOBEL, size, 1, 1, .depth = depth}, "u8c3");
    check((Derivative){LAPLACIAN, size, .depth = depth}, "u8c1");
  }
  check((Derivative){SOBEL, 7, 3, 4, .depth = depth}, "u8c1");
  check((Derivative){SCHARR, 3, 0, 1, .depth = depth}, "u8c4");
  check((Derivative){SOBEL, 3, .depth = depth}, "u8c1");
}

static void large_windows(int variant) {
  const int sizes[] = {9, 15, 31};
  FOR_EACH (size, sizes) {
    const char *type = variant ? "f32c2" : "u8c1";
    check((Derivative){SOBEL, *size, 1, 0, REFLECT, "f32"}, type);
    check((Derivative){SOBEL, *size, 2, 3, REPLICATE, "f64"}, type);
    check((Derivative){SOBEL, *size, .depth = "f32"}, type);
    check((Derivative){LAPLACIAN, *size, .depth = "f32"}, type);
  }
}

static void every_depth(int depth) {
  const char *type = matrix_type(depth, 1 + depth % MAX_CHANNELS);
  const double border_values[MAX_CHANNELS] = {100, 7, 0, 55};
  const Derivative kinds[] = {{SOBEL, 3, 1, 0}, {SOBEL, 3}, {LAPLACIAN, 3}};
  FOR_EACH (kind, kinds) {
    Derivative derivative = *kind;
    check(derivative, type);
    derivative.scale = 0.13;
    derivative.delta = 20;
    check(derivative, type);
    derivative.border = CONSTANT;
    derivative.border_values = border_values;
    check(derivative, type);
    derivative.depth = depths[(depth + 3) % N_DEPTHS].name;
    check(derivative, type);
  }
}

static void magnitude_rules(int variant) {
  const Derivative magnitude = {SOBEL, 3};
  const Operation operation = {"cudasobel", SCOPE_MEASURE, reference, &magnitude};
  /* Wider formats are left to the Laplacian, since their magnitudes are not exact. */
  const char *const formats[] = {"GRAY8", "BGR", "ARGB", "NV12", "I420", "YUY2"};
  FOR_EACH (format, formats)
    expect_on_type(&operation, *format);
  expect_regions(&operation, "NV12");
}

static void laplacian_rules(int variant) {
  const Derivative laplacian = {LAPLACIAN, 1};
  expect_rules(&(Operation){"cudalaplacian", SCOPE_MEASURE, reference, &laplacian}, variant);
}

static const TestCase cases[] = {
    {"sobel_orders", sobel_orders, G_N_ELEMENTS(types)},
    {"scharr_and_laplacian", scharr_and_laplacian, G_N_ELEMENTS(types)},
    {"unsaturated", unsaturated, 2},
    {"large_windows", large_windows, 2},
    {"every_depth", every_depth, N_DEPTHS},
    {"magnitude_rules", magnitude_rules},
    {"laplacian_rules", laplacian_rules, N_RULE_VARIANTS},
};
TEST_MAIN(cases)
