#include "common/ops/filter/linear.h"

/* The coefficients of (1 + z)^(size - 1 - order) (z - 1)^order. */
static void sobel_taps(double *taps, int size, int order) {
  taps[0] = 1;
  for (int length = 1; length < size; length++) {
    const double sign = length <= order ? -1 : 1;
    taps[length] = 0;
    for (int i = length; i >= 0; i--)
      taps[i] = sign * taps[i] + (i > 0 ? taps[i - 1] : 0);
  }
}

static void derivative_taps(double *taps, int size, int order, gboolean is_scharr) {
  sobel_taps(taps, size, order);
  if (is_scharr && order == 0) {
    taps[0] = taps[2] = 3;
    taps[1] = 10;
  }
}

void gcv_build_choose_total(const GcvBuild *build, GcvWindow *window) {
  const GcvDepth depth = build->in.format->type->depth;
  const gboolean is_small = gcv_window_is_small(&window->shape);
  window->shape.tap_range = is_small ? GCV_TAPS_S8 : GCV_TAPS_ANY;
  window->shape.total =
      is_small && depth < GCV_S32
          ? GCV_TOTAL_S32
          : gcv_real_total(depth, is_small ? build->out.format->type->depth : GCV_F64);
}

const GcvNode *gcv_build_derivative(GcvBuild *build, int channel, const GcvDerivative *derivative) {
  double taps[2 * GCV_MAX_DERIVATIVE_WINDOW];
  GcvWindow window = {.shape.form = GCV_WINDOW_SEPARABLE, .taps = taps};
  if (!gcv_build_place_window(build, channel, derivative->width, derivative->height, 0, &window))
    return NULL;
  derivative_taps(taps, derivative->width, derivative->dx, derivative->is_scharr);
  derivative_taps(taps + derivative->width, derivative->height, derivative->dy,
                  derivative->is_scharr);
  gcv_build_choose_total(build, &window);
  return gcv_node_window(build->in.channels[channel], &window);
}

void gcv_build_output_scaled(GcvBuild *build, int channel, const GcvNode *node, double scale,
                             double delta) {
  const GcvDepth depth = build->out.format->type->depth;
  const gboolean needs_double =
      node->depth == GCV_F64 || depth == GCV_F64 || (node->depth == GCV_S32 && depth == GCV_S32);
  build->out.channels[channel] =
      gcv_node_scale(node, needs_double ? GCV_F64 : GCV_F32, depth, scale, delta);
}
