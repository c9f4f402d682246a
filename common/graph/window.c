#include "common/graph/window.h"

#include <string.h>

int gcv_window_tap_count(const GcvWindowShape *shape) {
  const GcvExtent *extent = &shape->extent;
  return shape->form == GCV_WINDOW_SEPARABLE ? extent->width + extent->height
                                             : extent->width * extent->height;
}

gboolean gcv_window_is_small(const GcvWindowShape *shape) {
  return MAX(shape->extent.width, shape->extent.height) <= GCV_SMALL_WINDOW &&
         shape->tap_range != GCV_TAPS_S16;
}

gboolean gcv_window_is_huge(const GcvWindowShape *shape, GcvDepth input) {
  const int limit = shape->tap_range == GCV_TAPS_S16                 ? 31
                    : gcv_window_work_depth(shape, input) != GCV_F64 ? 65
                                                                     : 15;
  return MAX(shape->extent.width, shape->extent.height) > limit;
}

gboolean gcv_window_has_same_taps(const GcvWindow *a, const GcvWindow *b) {
  for (int i = 0; i < gcv_window_tap_count(&a->shape); i++)
    if (gcv_window_tap(a, i) != gcv_window_tap(b, i))
      return FALSE;
  return TRUE;
}

GcvDepth gcv_window_work_depth(const GcvWindowShape *shape, GcvDepth input) {
  if (shape->fold != GCV_FOLD_SUM)
    return gcv_depth_widened(input);
  return shape->total == GCV_TOTAL_F64   ? GCV_F64
         : shape->total == GCV_TOTAL_F32 ? GCV_F32
                                         : GCV_S32;
}

static GcvDepth result_depth(const GcvWindowShape *shape, GcvDepth input) {
  if (shape->fold != GCV_FOLD_SUM)
    return input;
  if (shape->rounding != GCV_ROUND_NONE)
    return shape->rounding == GCV_ROUND_TO_U8 ? GCV_U8 : GCV_U16;
  return gcv_window_work_depth(shape, input);
}

static GcvNode *add_window(const GcvNode *input, const GcvWindow *window) {
  GcvGraph *graph = input->graph;
  GcvWindow *copy = gcv_graph_alloc(graph, sizeof *copy);
  *copy = *window;
  if (window->taps) {
    const gsize size = gcv_window_tap_count(&window->shape) * sizeof(double);
    copy->taps = memcpy(gcv_graph_alloc(graph, size), window->taps, size);
  }
  GcvNode *node = gcv_graph_add(graph, GCV_NODE_WINDOW, result_depth(&window->shape, input->depth),
                                input->width, input->height);
  node->window = copy;
  node->inputs[node->n_inputs++] = input;
  return node;
}

/* What the row pass makes of a row that is all border. */
static double fold_border(const GcvWindow *rows, GcvDepth input) {
  if (rows->shape.fold != GCV_FOLD_SUM)
    return rows->border_value;
  double sample = rows->border_value;
  if (!gcv_depth_is_real(input))
    sample = CLAMP(rint(sample), gcv_depths[input].min, gcv_depths[input].max);
  double total = 0;
  for (int i = 0; i < rows->shape.extent.width; i++) {
    const double tap = gcv_window_tap(rows, i);
    total = rows->shape.total == GCV_TOTAL_F32
                ? gcv_fold_sum_f32((float)total, (float)sample, (float)tap)
                : gcv_fold_sum_f64(total, sample, tap);
  }
  return rows->shape.total == GCV_TOTAL_S32 ? (gcv_s32)(gcv_s64)total : total;
}

static const GcvNode *add_two_passes(const GcvNode *input, const GcvWindow *window) {
  GcvWindow rows = *window;
  rows.shape.form = GCV_WINDOW_AREA;
  rows.shape.extent.height = 1;
  rows.shape.extent.anchor_y = 0;
  rows.shape.rounding = GCV_ROUND_NONE;
  if (rows.shape.total == GCV_TOTAL_U64)
    rows.shape.total = GCV_TOTAL_S32;

  GcvWindow columns = *window;
  columns.shape.form = GCV_WINDOW_AREA;
  columns.shape.extent.width = 1;
  columns.shape.extent.anchor_x = 0;
  columns.shape.tap_range = GCV_TAPS_ANY;
  columns.taps = window->taps ? window->taps + window->shape.extent.width : NULL;
  columns.border_value = fold_border(&rows, input->depth);

  return add_window(add_window(input, &rows), &columns);
}

const GcvNode *gcv_node_window(const GcvNode *node, const GcvWindow *window) {
  const GcvWindowShape *shape = &window->shape;
  /* Sums of bytes run in one pass at any size, on the GPU's matrix units. */
  const gboolean is_byte_sum = node->depth == GCV_U8 && shape->tap_range == GCV_TAPS_U8;
  if (shape->form == GCV_WINDOW_SEPARABLE && !gcv_window_is_small(shape) && !is_byte_sum)
    return add_two_passes(node, window);
  return add_window(node, window);
}

const GcvNode *gcv_node_transpose(const GcvNode *node) {
  const GcvWindow window = {.shape = {.form = GCV_WINDOW_TRANSPOSE,
                                      .extent = {1, 1, .border = GCV_BORDER_REFLECT_101},
                                      .is_flat = TRUE}};
  GcvNode *transposed = add_window(node, &window);
  transposed->depth = node->depth;
  transposed->width = node->height;
  transposed->height = node->width;
  return transposed;
}
