#include "common/ops/boxes/boxes.h"

#include "common/graph/build-window.h"

static const GcvRoutineKind kind = {
    "boxes.h",          "GcvBoxes",       gcv_boxes_prepare_on_cpu,
    gcv_boxes_describe, gcv_boxes_launch, {gcv_boxes_on_cpu, .interleaves = TRUE}};

static GcvDepth work_depth(GcvFill fill, GcvDepth depth) {
  /* A window's totals of 16 bits need a double to be exact. */
  return fill == GCV_FILL_WINDOW && gcv_depths[depth].size == 2
             ? GCV_F64
             : gcv_depth_real_between(depth, depth);
}

GcvDepth gcv_boxes_work_depth(const GcvRoutine *routine) {
  return work_depth(((const GcvBoxes *)routine->parameters)->fill, routine->depth);
}

gsize gcv_boxes_means_size(const GcvRoutine *routine) {
  const GcvBoxes *boxes = routine->parameters;
  if (boxes->fill != GCV_FILL_CELLS && boxes->fill != GCV_FILL_SPLINE)
    return 0;
  return GST_ROUND_UP_64((gsize)gcv_box_list_count_cells(boxes) * routine->n_inputs *
                         gcv_depths[gcv_boxes_work_depth(routine)].size);
}

static void add(GcvRoutine routine, const GcvChannel *layout, GcvBoxes *boxes,
                const GcvNode **outputs) {
  boxes->size[0] = routine.width = layout->width;
  boxes->size[1] = routine.height = layout->height;
  boxes->field = (int)routine.inputs[0]->graph->field;
  boxes->shift[0] = layout->x_shift;
  boxes->shift[1] = layout->y_shift;
  routine.kind = &kind;
  routine.parameters = boxes;
  routine.parameters_size = sizeof *boxes;
  routine.cpu_workspace_size = gcv_boxes_means_size(&routine);
  routine.cpu_thread_workspace_size = gcv_boxes_cpu_workspace_size(&routine);
  gcv_boxes_plan_for_gpu(&routine, boxes);
  gcv_add_filter(&routine, outputs);
}

/* The row's taps and then the column's, with zeros around each. */
static void tabulate(GcvRoutine *routine, const GcvWindow *window) {
  const GcvDepth work = work_depth(GCV_FILL_WINDOW, routine->depth);
  const int width = routine->extent.width, count = width + routine->extent.height;
  const gsize size = gcv_depths[work].size;
  routine->table_size = (count + 3 * GCV_TAP_PADDING) * size;
  guint8 *taps = gcv_graph_alloc(routine->inputs[0]->graph, routine->table_size);
  for (int i = 0; i < count; i++)
    gcv_depth_store(work, gcv_window_tap(window, i),
                    taps + (i + (i < width ? 1 : 2) * GCV_TAP_PADDING) * size);
  routine->table = taps;
}

void gcv_add_window_in_boxes(const GcvRoutine *placed, const GcvChannel *layout,
                             const GcvWindow *window, const GcvNode **outputs) {
  const GcvWindowShape *shape = &window->shape;
  GcvBoxes boxes = {GCV_FILL_WINDOW, .cell = {1, 1}, .scale = 1};
  boxes.has_whole_taps = shape->is_flat || shape->rounding != GCV_ROUND_NONE;
  if (shape->rounding == GCV_ROUND_TO_U8) {
    boxes.multiplier = window->multiplier;
    boxes.offset = window->offset;
  } else if (shape->rounding == GCV_ROUND_TO_U16) {
    boxes.scale = ldexp(1, shape->total == GCV_TOTAL_U64 ? -32 : -16);
    boxes.bias = 0.5;
  } else if (shape->is_flat) {
    boxes.scale = 1. / (shape->extent.width * shape->extent.height);
  }
  GcvRoutine routine = *placed;
  tabulate(&routine, window);
  add(routine, layout, &boxes, outputs);
}

void gcv_add_cells_in_boxes(const GcvRoutine *placed, const GcvChannel *layout, GcvFill fill,
                            int cell_width, int cell_height, const GcvNode **outputs) {
  add(*placed, layout, &(GcvBoxes){fill, .cell = {cell_width, cell_height}}, outputs);
}

const GcvNode *gcv_node_boxes(const GcvNode *like, const GcvChannel *layout) {
  const GcvRoutine routine = {.n_inputs = 1,
                              .inputs = {gcv_node_constant(like, GCV_U8, 0)},
                              .n_outputs = 1,
                              .depth = GCV_U8};
  const GcvNode *mask = NULL;
  add(routine, layout, &(GcvBoxes){GCV_FILL_WHITE, .cell = {1, 1}}, &mask);
  return mask;
}
