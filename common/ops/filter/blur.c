#include "common/ops/filter/blur.h"

#include "common/graph/build-window.h"
#include "common/graph/levels.h"
#include "common/ops/boxes/boxes.h"
#include "common/ops/filter/linear.h"
#include "common/ops/filter/median.h"

/* The channel, where a format has it. */
#define PADDING 3

static void add_cells(const GcvBlur *blur, const GcvRoutine *placed, const GcvChannel *layout,
                      const GcvNode **outputs) {
  gcv_add_cells_in_boxes(placed, layout,
                         blur->type == GCV_BLUR_PIXELATE ? GCV_FILL_CELLS : GCV_FILL_SPLINE,
                         blur->grows ? 0 : blur->size[0], blur->grows ? 0 : blur->size[1], outputs);
}

static void add_linear(const GcvBlur *blur, const GcvRoutine *placed, const GcvChannel *layout,
                       const GcvNode **outputs) {
  const gboolean is_box = blur->type == GCV_BLUR_BOX;
  const double sigma_x = ldexp(blur->sigmas[0], -layout->x_shift);
  const double sigma_y = ldexp(blur->sigmas[1], -layout->y_shift);
  GcvWindow window = {.shape.extent = placed->extent};
  if (blur->in_boxes) {
    window = is_box ? gcv_box_window(placed->inputs[0], &window)
                    : gcv_gaussian_window(placed->inputs[0], &window, sigma_x, sigma_y);
    gcv_add_window_in_boxes(placed, layout, &window, outputs);
    return;
  }
  for (int c = 0; c < placed->n_inputs; c++) {
    window.border_value = placed->border_values[c];
    outputs[c] = is_box ? gcv_node_box(placed->inputs[c], &window)
                        : gcv_node_gaussian(placed->inputs[c], &window, sigma_x, sigma_y);
  }
}

static void add_bilateral(const GcvBlur *blur, const GcvRoutine *placed, const GcvChannel *layout,
                          const GcvNode **outputs) {
  double sigmas[2];
  for (int axis = 0; axis < 2; axis++)
    sigmas[axis] =
        ldexp(blur->sigmas[axis] > 0 ? blur->sigmas[axis] : gcv_gaussian_sigma(blur->size[axis]),
              axis ? -layout->y_shift : -layout->x_shift);
  gcv_add_bilateral(placed, sigmas, blur->sigma_color, outputs);
}

/* These filter the whole frame, of which the boxes are then kept. */
static void add_keeping_edges(const GcvBlur *blur, const GcvRoutine *placed,
                              const GcvChannel *layout, const GcvNode **outputs) {
  if (blur->type == GCV_BLUR_MEDIAN)
    gcv_add_median(placed, outputs);
  else
    add_bilateral(blur, placed, layout, outputs);
  const GcvNode *inside = blur->in_boxes ? gcv_node_boxes(outputs[0], layout) : NULL;
  for (int c = 0; inside && c < placed->n_inputs; c++)
    outputs[c] = gcv_node_step(GCV_STEP_CHOOSE, gcv_depth_widened(placed->depth), placed->depth,
                               NULL, outputs[c], placed->inputs[c], inside);
}

/* How many channels from `first` on are filtered together. The bilateral filter compares their
 * colours, in which the other planes of YUV and padding have no part. */
static int count_together(const GcvBlur *blur, const GcvFormat *format, int first) {
  const GcvType *type = format->type;
  if (blur->type == GCV_BLUR_BILATERAL && (type->is_yuv || type->has_padding))
    return type->is_yuv || first == PADDING ? 1 : PADDING;
  if (format->channels[1].x_shift)
    return first == 1 ? 2 : 1;
  return type->channels - first;
}

gboolean gcv_build_blur(GcvBuild *build, const GcvBlur *blur) {
  const GcvFormat *in = build->in.format;
  for (int first = 0, count = 0; first < in->type->channels; first += count) {
    const GcvNode **outputs = &build->out.channels[first];
    GcvRoutine placed = {0};
    count = count_together(blur, in, first);
    if (!gcv_build_place_routine(build, first, count, blur->size[0], blur->size[1], &placed))
      return FALSE;
    if (blur->type == GCV_BLUR_MEDIAN && build->settings->border == GCV_BORDER_AUTO)
      placed.extent.border = GCV_BORDER_REPLICATE;

    for (int c = 0; c < count; c++)
      outputs[c] = placed.inputs[c];
    GcvBlur settled = *blur;
    if (settled.sigma_color == 0)
      settled.sigma_color = gcv_levels_of_tones(in, first).span / 10;
    if (gcv_blur_has_cells(blur))
      add_cells(blur, &placed, &in->channels[first], outputs);
    else if (!gcv_blur_keeps_edges(blur))
      add_linear(blur, &placed, &in->channels[first], outputs);
    else if (placed.extent.width * placed.extent.height > 1 &&
             !(in->type->has_padding && first == PADDING))
      add_keeping_edges(&settled, &placed, &in->channels[first], outputs);
  }
  build->hides = blur->in_boxes || gcv_blur_has_cells(blur);
  build->is_neutral = blur->size[0] == 1 && blur->size[1] == 1;
  return TRUE;
}
