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
#define WHOLE_ROWS 4
#define GOOD_TILES 400
#define MAX_TILE_OUTPUT_ROWS 64
/* With more, neighbouring tiles repeat too much of each other's work. */
#define MAX_TILE_TAPS 32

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

static int count_blocks_across(const GcvRoutine *routine, const GcvResizeTable *table) {
  if (table->whole.offset)
    return gcv_divide_up(routine->width, 1 << table->whole.columns_shift);
  return gcv_divide_up(routine->width, table->has_few_taps ? COLUMNS : GCV_RESIZE_TILE_COLUMNS);
}

static int count_blocks_down(const GcvRoutine *routine, const GcvResizeTable *table) {
  return gcv_divide_up(routine->height, table->block_rows);
}

static gboolean has_enough_blocks(const GcvRoutine *routine, const GcvResizeTable *table) {
  return count_blocks_across(routine, table) * count_blocks_down(routine, table) >= GOOD_BLOCKS;
}

static void plan_few_taps(const GcvRoutine *routine, GcvResizeTable *table) {
  const int columns = widest_span(routine, &table->x, COLUMNS);
  const gboolean has_box =
      step_of(&table->y) < SHARING * MIN(table->y.taps, 3) && step_of(&table->x) < table->x.taps;
  for (table->block_rows = WARPS * MAX_WARP_ROWS;; table->block_rows /= 2) {
    const int rows = widest_span(routine, &table->y, table->block_rows);
    table->box_bytes = has_box ? gcv_box_bytes(routine, columns, rows) : 0;
    if (table->block_rows == WARPS ||
        (table->box_bytes <= GOOD_BOX_BYTES && has_enough_blocks(routine, table)))
      break;
  }
  if (table->box_bytes > GCV_MAX_BOX_BYTES)
    table->box_bytes = 0;
}

/* The most output rows that need no more input rows than this. */
static int fit_rows(const GcvRoutine *routine, const GcvResizeAxis *axis, int input_rows) {
  int rows = MAX_TILE_OUTPUT_ROWS;
  while (rows > 1 && widest_span(routine, axis, rows) > input_rows)
    rows--;
  return rows;
}

static void plan_whole_weights(const GcvRoutine *routine, GcvResizeTable *table) {
  GcvWholeWeights *whole = &table->whole;
  whole->columns_shift = g_bit_nth_lsf(COLUMNS, -1);
  table->block_rows = WHOLE_ROWS;
  for (;;) {
    const int columns = widest_span(routine, &table->x, 1 << whole->columns_shift);
    whole->pitch = GST_ROUND_UP_16(2 * gcv_box_bytes(routine, columns, 1));
    table->box_bytes = whole->pitch * table->block_rows;
    if (table->block_rows == 1 ||
        (table->box_bytes <= GOOD_BOX_BYTES && has_enough_blocks(routine, table)))
      return;
    if (1 << whole->columns_shift > GCV_RESIZE_TILE_COLUMNS)
      whole->columns_shift--;
    else
      table->block_rows /= 2;
  }
}

static void plan_tiles(GcvRoutine *routine, GcvResizeTable *table) {
  const int row_bytes = routine->n_inputs * GCV_RESIZE_TILE_COLUMNS *
                        gcv_depths[gcv_weighing_depth(routine->depth)].size;
  if (table->y.taps > MAX_TILE_TAPS) {
    table->pass = GCV_RESIZE_ONLY_DOWN;
    table->block_rows = WARPS;
    routine->gpu_workspace_size =
        (gsize)row_bytes * routine->inputs[0]->height * count_blocks_across(routine, table);
    return;
  }
  table->box_bytes = row_bytes * GCV_RESIZE_TILE_ROWS;
  table->block_rows = fit_rows(routine, &table->y, GCV_RESIZE_TILE_ROWS);
  if (count_blocks_across(routine, table) * count_blocks_down(routine, table) < GOOD_TILES)
    table->block_rows = fit_rows(routine, &table->y, GCV_RESIZE_TILE_ROWS / 2);
}

void gcv_resize_plan_kernels(GcvRoutine *routine, GcvResizeTable *table) {
  routine->n_kernels = 1;
  if (table->has_few_taps)
    plan_few_taps(routine, table);
  else if (table->whole.offset)
    plan_whole_weights(routine, table);
  else
    plan_tiles(routine, table);
}

/* Wider pixels and more taps need more registers. */
static GcvBlockShape shape_of(const GcvRoutine *routine, const GcvResizeTable *table) {
  const int size = gcv_pixel_size(routine->depth, routine->n_inputs);
  if (size > 4)
    return (GcvBlockShape){LANES, WARPS, 0, size <= 8 ? 4 : 2};
  if (!table->has_few_taps)
    return (GcvBlockShape){LANES, WARPS, 8, 1};
  return (GcvBlockShape){LANES, WARPS,
                         table->x.taps > 2 ? 4
                         : size == 4       ? 6
                                           : 8,
                         size == 4 ? 8 : 4};
}

/* Nothing here depends on a size, so that zooming compiles nothing. */
static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvResizeTable *table = routine->parameters;
  GString *definitions = kernel->definitions;
  gcv_describe_pixels(routine, table->has_few_taps ? "resize.cuh" : "resize-tiles.cuh",
                      shape_of(routine, table), kernel);
  const gboolean halves = table->has_few_taps && table->method == GCV_RESIZE_MEAN;
  gcv_define(definitions, "METHOD %d", halves ? GCV_RESIZE_REALS : table->method);
  gcv_define(definitions, "HAS_PADDING %d", table->may_pad);
  gcv_define(definitions, "MAY_BE_WHOLE %d", table->may_be_whole);
  kernel->shared_bytes = table->box_bytes;
  if (!table->has_few_taps)
    return;
  gcv_define(definitions, "TAPS %d", table->x.taps);
  kernel->result_byte = table->method == GCV_RESIZE_BYTES && table->x.taps == 2 ? "3" : "0";
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvResizeTable *table = routine->parameters;
  const int across = count_blocks_across(routine, table);
  if (table->pass == GCV_RESIZE_ONLY_DOWN) {
    GcvResizeTable first = *table;
    first.pass = GCV_RESIZE_ONLY_ACROSS;
    first.block_rows = GCV_RESIZE_TILE_ROWS / 2;
    const int rows = table->y.last_source - table->y.first_source + 1;
    launcher->launch(launcher, 0, across, gcv_divide_up(rows, first.block_rows), &first);
  }
  launcher->launch(launcher, 0, across, count_blocks_down(routine, table), NULL);
}

const GcvRoutineKind gcv_resize_routine = {
    "resize-table.h", "GcvResizeTable", gcv_resize_prepare_on_cpu,
    describe,         launch,           {gcv_resize_on_cpu, .interleaves = TRUE, .pulls = TRUE}};
