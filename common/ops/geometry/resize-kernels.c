#include "common/ops/geometry/resize-private.h"

#define COLUMNS GCV_RESIZE_COLUMNS
#define LANES (COLUMNS / GCV_GEOMETRY_RUN)
#define WARPS 4
/* Larger boxes leave room for too few blocks, and fewer blocks leave multiprocessors idle. */
#define GOOD_BOX_BYTES (24 * 1024)
#define GOOD_BLOCKS 800
#define MAX_WARP_ROWS 16
/* Where a position advances less than this for each tap, rows are shared enough for a box to pay.
 */
#define SHARING 0.7

static gboolean takes_two_passes(const GcvResizeTable *table) {
  return MAX(table->x.taps, table->y.taps) > GCV_RESIZE_FEW_TAPS;
}

/* The most samples that any block's positions span. */
static int widest_span(const GcvRoutine *routine, const GcvResizeAxis *axis, int positions) {
  const GcvResizeEntry *firsts = (const GcvResizeEntry *)routine->table + axis->offset;
  int widest = 0;
  for (int i = 0; i < axis->length; i += positions)
    widest = MAX(widest, firsts[MIN(i + positions, axis->length) - 1].s32 - firsts[i].s32);
  return widest + axis->taps;
}

/* Input samples from one position to the next. */
static double step_of(const GcvResizeAxis *axis) {
  return (axis->last_source - axis->first_source + 1.) /
         (axis->last_target - axis->first_target + 1);
}

static int count_blocks_down(const GcvRoutine *routine, const GcvResizeTable *table) {
  return gcv_divide_up(routine->height, WARPS * table->warp_rows);
}

void gcv_resize_plan_kernels(GcvRoutine *routine, GcvResizeTable *table) {
  routine->n_kernels = 1 + takes_two_passes(table);
  if (takes_two_passes(table)) {
    routine->gpu_workspace_size = (gsize)routine->n_inputs * routine->inputs[0]->height *
                                  table->x.length *
                                  gcv_depths[gcv_weighing_depth(routine->depth)].size;
    return;
  }
  const int columns = widest_span(routine, &table->x, COLUMNS);
  const gboolean has_box =
      step_of(&table->y) < SHARING * MIN(table->y.taps, 3) && step_of(&table->x) < table->x.taps;
  for (table->warp_rows = MAX_WARP_ROWS;; table->warp_rows /= 2) {
    const int rows = WARPS * table->warp_rows;
    table->box_bytes =
        has_box ? gcv_box_bytes(routine, columns, widest_span(routine, &table->y, rows)) : 0;
    const int blocks = gcv_divide_up(routine->width, COLUMNS) * count_blocks_down(routine, table);
    if (table->warp_rows == 1 || (table->box_bytes <= GOOD_BOX_BYTES && blocks >= GOOD_BLOCKS))
      break;
  }
  if (table->box_bytes > GCV_MAX_BOX_BYTES)
    table->box_bytes = 0;
}

static gboolean has_padding(const GcvResizeAxis *axis, int length) {
  return axis->last_target - axis->first_target + 1 < length;
}

/* Wider pixels and more taps need more registers. */
static GcvBlockShape shape_of(const GcvRoutine *routine, const GcvResizeTable *table) {
  const int size = gcv_pixel_size(routine->depth, routine->n_inputs);
  if (size > 4)
    return (GcvBlockShape){LANES, WARPS, 0, size <= 8 ? 4 : 2};
  return (GcvBlockShape){LANES, WARPS,
                         table->x.taps > 2 ? 4
                         : size == 4       ? 6
                                           : 8,
                         size == 4 ? 8 : 4};
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvResizeTable *table = routine->parameters;
  GString *definitions = kernel->definitions;
  gcv_describe_pixels(routine, takes_two_passes(table) ? "resize-passes.cuh" : "resize.cuh",
                      shape_of(routine, table), kernel);
  gcv_define(definitions, "METHOD %d", table->method);
  gcv_define(definitions, "HAS_PADDING %d",
             has_padding(&table->x, routine->width) || has_padding(&table->y, routine->height));
  if (takes_two_passes(table))
    return;
  gcv_define(definitions, "TAPS %d", table->x.taps);
  gcv_define(definitions, "HAS_BOX %d", table->box_bytes > 0);
  kernel->shared_bytes = table->box_bytes;
  kernel->result_byte =
      table->method == GCV_RESIZE_BYTES && table->x.taps == 2 && table->box_bytes ? "3" : "0";
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvResizeTable *table = routine->parameters;
  const int across = gcv_divide_up(routine->width, COLUMNS);
  if (takes_two_passes(table)) {
    const int rows = table->y.last_source - table->y.first_source + 1;
    launcher->launch(launcher, 0, gcv_divide_up(table->x.length, LANES), gcv_divide_up(rows, WARPS),
                     NULL);
    launcher->launch(launcher, 1, across, gcv_divide_up(routine->height, WARPS), NULL);
  } else {
    launcher->launch(launcher, 0, across, count_blocks_down(routine, table), NULL);
  }
}

const GcvRoutineKind gcv_resize_routine = {"resize-table.h", "GcvResizeTable", gcv_resize_on_cpu,
                                           describe, launch};
