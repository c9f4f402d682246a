#include "common/ops/filter/linear.h"

#include "common/graph/build-window.h"

int gcv_gaussian_size(double sigma, GcvDepth depth) {
  return (int)rint(sigma * (depth == GCV_U8 ? 3 : 4) * 2 + 1) | 1;
}

double gcv_gaussian_sigma(int size) {
  return fma(size, 0.15, 0.35);
}

static void gaussian_taps(double *taps, int size, double sigma) {
  /* In 256ths, from the edge to the centre. */
  static const int fixed[][5] = {
      {256}, {64, 128}, {16, 64, 96}, {8, 28, 56, 72}, {4, 13, 30, 51, 60}};
  const int centre = size / 2;
  if (sigma <= 0 && centre < (int)G_N_ELEMENTS(fixed)) {
    for (int i = 0; i <= centre; i++)
      taps[i] = taps[size - 1 - i] = fixed[centre][i] / 256.;
    return;
  }

  if (sigma <= 0)
    sigma = gcv_gaussian_sigma(size);
  double side = 0;
  for (int i = 0; i < centre; i++) {
    taps[i] = exp((centre - i) * (centre - i) * (-0.5 / (sigma * sigma)));
    side += taps[i];
  }
  taps[centre] = 1 / (2 * side + 1);
  for (int i = 0; i < centre; i++)
    taps[i] = taps[size - 1 - i] = taps[i] * taps[centre];
}

/* Whole numbers that add up to `one`: rounded from the edge inwards, carrying the error. */
static void make_whole(double *taps, int size, double one) {
  double error = 0, rest = one;
  for (int i = 0; i < size / 2; i++) {
    const double wanted = taps[i] * one + error;
    taps[i] = taps[size - 1 - i] = rint(wanted);
    error = wanted - taps[i];
    rest -= 2 * taps[i];
  }
  taps[size / 2] = rest;
}

/* A lone tap of 256 does not fit a byte. Returns the factor taken out of it. */
static gcv_u32 fit_bytes(double *taps, int size) {
  if (taps[size / 2] < 256)
    return 1;
  taps[size / 2] = 128;
  return 2;
}

/* The fixed tables are in 256ths, and so keep the totals of 16-bit samples within 32 bits. */
static gboolean shrink_to_bytes(double *taps, int count) {
  for (int i = 0; i < count; i++)
    if (fmod(taps[i], 256) != 0 || taps[i] > G_MAXUINT16)
      return FALSE;
  for (int i = 0; i < count; i++)
    taps[i] /= 256;
  return TRUE;
}

GcvWindow gcv_gaussian_window(const GcvNode *node, const GcvWindow *placed, double sigma_x,
                              double sigma_y) {
  GcvWindow window = *placed;
  const int width = window.shape.extent.width, height = window.shape.extent.height;
  double *taps = gcv_graph_alloc(node->graph, (width + height) * sizeof *taps);
  double *row = taps, *column = taps + width;
  gaussian_taps(row, width, sigma_x);
  gaussian_taps(column, height, sigma_y);
  window.taps = taps;
  window.shape.form = GCV_WINDOW_SEPARABLE;
  window.shape.total = gcv_real_total(node->depth, node->depth);

  if (node->depth == GCV_U8 || node->depth == GCV_U16) {
    make_whole(row, width, gcv_depths[node->depth].max + 1);
    make_whole(column, height, gcv_depths[node->depth].max + 1);
  }
  if (node->depth == GCV_U8) {
    window.shape.total = GCV_TOTAL_S32;
    window.shape.tap_range = GCV_TAPS_U8;
    window.shape.rounding = GCV_ROUND_TO_U8;
    window.multiplier = 256 * fit_bytes(row, width) * fit_bytes(column, height);
    window.offset = 1 << 23;
  } else if (node->depth == GCV_U16) {
    const gboolean has_bytes = sigma_x <= 0 && shrink_to_bytes(taps, width + height);
    window.shape.total = has_bytes ? GCV_TOTAL_S32 : GCV_TOTAL_U64;
    window.shape.tap_range = has_bytes ? GCV_TAPS_U8 : GCV_TAPS_ANY;
    window.shape.rounding = GCV_ROUND_TO_U16;
  }
  return window;
}

const GcvNode *gcv_node_gaussian(const GcvNode *node, const GcvWindow *placed, double sigma_x,
                                 double sigma_y) {
  const GcvWindow window = gcv_gaussian_window(node, placed, sigma_x, sigma_y);
  return gcv_node_cast(gcv_node_window(node, &window), node->depth);
}

/* OpenCV divides the sums of small boxes by multiplying with a reciprocal of 23 bits. */
static void divide_in_fixed_point(GcvWindow *window, int area) {
  const double exact = (double)(1 << 23) / area;
  const gboolean rounds_up = exact - floor(exact) >= 0.5;
  window->shape.rounding = GCV_ROUND_TO_U8;
  window->multiplier = 2 * ((gcv_u32)exact + rounds_up);
  window->offset = area == 1 ? 0 : window->multiplier * (area / 2 + !rounds_up);
}

GcvWindow gcv_box_window(const GcvNode *node, const GcvWindow *placed) {
  GcvWindow window = *placed;
  const int area = window.shape.extent.width * window.shape.extent.height;
  const GcvDepth depth = node->depth;
  window.shape.form = GCV_WINDOW_SEPARABLE;
  window.shape.is_flat = TRUE;
  window.shape.tap_range = GCV_TAPS_U8;
  if (depth == GCV_F32)
    window.shape.total = GCV_TOTAL_F32;
  else if (gcv_depths[depth].max * area >= G_MAXINT32)
    window.shape.total = GCV_TOTAL_F64;

  if (depth == GCV_U8 && area <= 256)
    divide_in_fixed_point(&window, area);
  return window;
}

const GcvNode *gcv_node_box(const GcvNode *node, const GcvWindow *placed) {
  const GcvWindow window = gcv_box_window(node, placed);
  const GcvNode *sum = gcv_node_window(node, &window);
  if (window.shape.rounding != GCV_ROUND_NONE)
    return sum;
  return gcv_node_scale(sum, sum->depth == GCV_F64 ? GCV_F64 : GCV_F32, node->depth,
                        1. / (window.shape.extent.width * window.shape.extent.height), 0);
}
