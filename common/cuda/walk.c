#include "common/cuda/walk.h"

#include "common/cuda/taps.h"

/* What a block gets without asking, less the tables of steps. */
#define MAX_SHARED (44 * 1024)
/* Walks read a little past their last row, and multiply it by 0 or drop it. */
#define SHARED_SLACK 512
#define MATRIX_BAND_BYTES (32 * 1024)

#define KNOB(name, usual) (getenv("K_" #name) ? atoi(getenv("K_" #name)) : (usual)) /* NOLINT */

static int round_up(int number, int multiple) {
  return gcv_divide_up(number, multiple) * multiple;
}

/* The widest pixel that a stage loads for some nodes, short of windows. Frees the marks. */
static int widest_load(const GcvKernel *kernel, const GcvStage *stage, guint8 *marks) {
  g_autofree guint8 *is_read = marks;
  const GPtrArray *nodes = kernel->schedule->graph->nodes;
  gcv_schedule_mark_inputs(kernel->schedule, stage->index, is_read, GCV_NODE_REMAP);
  int widest = 1;
  for (guint id = 0; id < nodes->len; id++) {
    const GcvPlace *place = gcv_schedule_find(kernel->schedule, stage->index, nodes->pdata[id]);
    if (is_read[id] && place)
      widest = MAX(widest, place->step);
  }
  return widest;
}

static int widest_output_pixel(const GcvKernel *kernel, const GcvStage *stage) {
  int widest = widest_load(kernel, stage, gcv_schedule_mark_results(kernel->schedule, stage));
  for (int s = 0; s < stage->n_stores; s++)
    widest = MAX(widest, stage->stores[s].places[0].step);
  return widest;
}

/* 16 bytes, the widest access. Four pixels is the least that keeps subsampled runs whole. */
static int run_for(int pixel_bytes) {
  return pixel_bytes == 1 ? 16 : pixel_bytes == 2 ? 8 : 4;
}

static void set_blocks(GcvKernel *kernel, const char *file, int run, int block_x, int block_y) {
  kernel->file = file;
  kernel->run = run;
  kernel->block[0] = block_x;
  kernel->block[1] = block_y;
  gcv_kernel_define(kernel, "RUN %d", run);
  gcv_kernel_define(kernel, "BLOCK_X %d", block_x);
  gcv_kernel_define(kernel, "BLOCK_Y %d", block_y);
}

static void set_grid(GcvKernel *kernel, int columns, int rows) {
  kernel->launch.rows = rows;
  kernel->grid[0] = gcv_divide_up(kernel->stage->width, columns);
  kernel->grid[1] = gcv_divide_up(kernel->stage->height, rows);
}

static void choose_map(GcvKernel *kernel) {
  const int pixel = widest_output_pixel(kernel, kernel->stage), run = run_for(pixel);
  const int rows = KNOB(PR, pixel == 3 || pixel == 4 ? 4 : 2), block_y = KNOB(PY, 8);
  set_blocks(kernel, "walk-map.cuh", run, 32, block_y);
  gcv_kernel_define(kernel, "ROWS %d", rows);
  set_grid(kernel, 32 * run, block_y * rows);
}

static void choose_measure(GcvKernel *kernel, int n_multiprocessors) {
  const GcvStage *stage = kernel->stage;
  const GcvDepth depth = stage->measures[0].samples->depth;
  const gboolean is_real = gcv_depth_is_real(depth);
  const int pixel = widest_output_pixel(kernel, kernel->stage), threads = KNOB(MT, 512);
  /* The order of a real sum must not depend on what is fused before it. */
  const int run = is_real ? 4 : run_for(pixel);
  set_blocks(kernel, "walk-measure.cuh", run, threads, 1);
  gcv_kernel_define(kernel, "ROWS %d", KNOB(MR, pixel <= 4 ? 4 : 1));
  gcv_kernel_define(kernel, "HAS_PARTIAL_RUNS %d", stage->width % run != 0);
  gcv_kernel_define(kernel, "MEASURES %d", stage->n_measures);
  gcv_kernel_define(kernel, "WANTS %d", kernel->schedule->tally_wants);
  gcv_kernel_define(kernel, "MEASURES_REALS %d", is_real);
  gcv_kernel_define(kernel, "MEASURED gcv_%s", is_real ? "f64" : depth == GCV_S32 ? "s64" : "s32");
  if (is_real)
    gcv_kernel_define(kernel, "TALLY_RUN gcv_tally_add_real");
  else
    gcv_kernel_define(kernel, "TALLY_RUN gcv_tally_add_%d", 8 * gcv_depths[depth].size);
  kernel->grid[0] = MIN(gcv_divide_up(gcv_divide_up(stage->width, run) * stage->height, threads),
                        MIN(n_multiprocessors, GCV_MAX_MEASURING_BLOCKS));
  kernel->grid[1] = 1;
}

static const GcvWindowShape *shape_of(const GcvKernel *kernel) {
  return &kernel->stage->windows[0]->window->shape;
}

static GcvDepth input_depth(const GcvKernel *kernel) {
  return kernel->stage->tiles[0]->depth;
}

static gboolean has_pairs(const GcvKernel *kernel) {
  return shape_of(kernel)->fold != GCV_FOLD_SUM && input_depth(kernel) == GCV_U8;
}

/* One or two channels of bytes have registers to spare for a longer run. */
static int window_run(const GcvKernel *kernel, const GcvStage *stage) {
  const gboolean is_narrow = widest_output_pixel(kernel, stage) <= 2 && stage->n_windows <= 2 &&
                             gcv_depths[stage->windows[0]->inputs[0]->depth].size <= 2 &&
                             stage->windows[0]->window->shape.total != GCV_TOTAL_U64;
  return is_narrow ? 8 : 4;
}

static int widest_input_pixel(const GcvKernel *kernel) {
  guint8 *inputs = g_malloc0(kernel->schedule->graph->nodes->len);
  for (int t = 0; t < kernel->stage->n_tiles; t++)
    inputs[kernel->stage->tiles[t]->id] = TRUE;
  return widest_load(kernel, kernel->stage, inputs);
}

/* A run of 0 takes the one that suits the input. */
static void define_tiles(GcvKernel *kernel, GcvDepth depth, int run) {
  const GcvStage *stage = kernel->stage;
  const GcvExtent *extent = gcv_stage_extent(stage);
  const int pixel = MAX(widest_input_pixel(kernel), gcv_depths[depth].size);
  kernel->tile_depth = depth;
  kernel->tile_run = run ? run : run_for(pixel);
  kernel->launch.window_width = extent->width;
  kernel->launch.window_height = extent->height;
  kernel->launch.anchor_x = extent->anchor_x;
  kernel->launch.anchor_y = extent->anchor_y;

  gcv_kernel_define(kernel, "TILES %d", stage->n_tiles);
  gcv_kernel_define(kernel, "TILE_RUN %d", kernel->tile_run);
  gcv_kernel_define(
      kernel, "TILE_LOADS %d",
      KNOB(LOADS, run || pixel > 8 || (kernel->tile_run > 4 && stage->n_tiles > 2) ? 2 : 4));
  gcv_kernel_define(kernel, "TILE_SAMPLE gcv_%s", gcv_depths[depth].name);
  gcv_kernel_define(kernel, "TILE_GET gcv_get_%s", gcv_depths[depth].name);
  gcv_kernel_define(kernel, "TILE_PUT gcv_put_%s", gcv_depths[gcv_depth_widened(depth)].name);
  gcv_kernel_add_borders(kernel);
}

/* An 8-bit result lies in some byte of its word. */
static void define_results(GcvKernel *kernel, const char *byte) {
  const GcvStage *stage = kernel->stage;
  gcv_kernel_define(kernel, "WINDOWS %d", stage->n_windows);
  gcv_kernel_define(kernel, "RESULT gcv_%s",
                    gcv_depths[gcv_depth_widened(stage->windows[0]->depth)].name);
  gcv_kernel_define(kernel, "RESULT_BYTE(i) %s", byte);
}

static void define_windows(GcvKernel *kernel, GcvDepth depth, int run) {
  const GcvStage *stage = kernel->stage;
  define_tiles(kernel, depth, run);
  define_results(kernel, has_pairs(kernel)                               ? "((i) % 4 / 2 * 2 + 1)"
                         : shape_of(kernel)->rounding == GCV_ROUND_TO_U8 ? "3"
                                                                         : "0");
  g_autoptr(GString) tiles = g_string_new(NULL);
  for (int w = 0; w < stage->n_windows; w++)
    g_string_append_printf(tiles, "%d,", stage->window_tiles[w]);
  gcv_kernel_define(kernel, "WINDOW_TILES {%s}", tiles->str);
  gcv_kernel_add_roundings(kernel);
}

static void define_fold(GcvKernel *kernel) {
  const GcvWindowShape *shape = shape_of(kernel);
  const GcvDepth work = gcv_window_work_depth(shape, input_depth(kernel));
  gcv_kernel_define(kernel, "FOLD %d",
                    shape->fold == GCV_FOLD_MIN ? -1 : shape->fold == GCV_FOLD_MAX);
  gcv_kernel_define(kernel, "TOTAL %s",
                    has_pairs(kernel)               ? "u32"
                    : shape->total == GCV_TOTAL_U64 ? "u64"
                                                    : gcv_depths[work].name);
  gcv_kernel_define(kernel, "PAIRS %d", has_pairs(kernel));
  gcv_kernel_define(kernel, "BYTES_TO_FLOAT %d", kernel->tile_depth == GCV_U8 && work == GCV_F32);
  gcv_kernel_define(kernel, "ROUNDS_TO %d", 8 * shape->rounding);
}

static int reach_across(const GcvStage *stage) {
  return MAX(gcv_stage_extent(stage)->anchor_x,
             gcv_stage_extent(stage)->width - 1 - gcv_stage_extent(stage)->anchor_x);
}

static int reach_down(const GcvStage *stage) {
  return MAX(gcv_stage_extent(stage)->anchor_y,
             gcv_stage_extent(stage)->height - 1 - gcv_stage_extent(stage)->anchor_y);
}

/* The margin is the same on both sides, so that it holds what the border mirrors. */
static int margin_of(const GcvKernel *kernel) {
  return round_up(reach_across(kernel->stage), MAX(8, kernel->tile_run));
}

static int tile_row_bytes(const GcvKernel *kernel) {
  return kernel->launch.pitch * gcv_depths[kernel->tile_depth].size;
}

static void set_band(GcvKernel *kernel, int rows) {
  kernel->launch.band_rows = rows;
  kernel->shared_bytes = rows * tile_row_bytes(kernel) + SHARED_SLACK;
}

/* Returns the most rows that a warp can put out. */
static int keep_rows_between_parts(GcvKernel *kernel, int run) {
  const GcvStage *first = kernel->part ? kernel->other_stage : kernel->stage;
  const GcvStage *second = kernel->part ? kernel->stage : kernel->other_stage;
  const int lane_bytes = run * second->n_tiles * gcv_depths[second->tiles[0]->depth].size;
  const int kept = lane_bytes > 8 ? 16 : 32;
  gcv_kernel_define(kernel, "KEPT_ROWS %d", kept);
  kernel->shared_bytes = kernel->block[1] * kept * 32 * lane_bytes;
  return MIN(kept, 33 - gcv_stage_extent(first)->height) - 2 * reach_down(second);
}

/* After the tiles. */
static void lay_out_strips(GcvKernel *kernel, const char *file, int run) {
  const GcvStage *stage = kernel->stage, *other = kernel->other_stage;
  const GcvExtent *extent = gcv_stage_extent(stage);
  const int halo =
      gcv_divide_up(reach_across(stage) + (other ? reach_across(other) : 0), kernel->tile_run);
  const int warps = KNOB(WARPS, 4);
  kernel->min_blocks = KNOB(SB, kernel->min_blocks);
  set_blocks(kernel, file, run, 32, warps);
  gcv_kernel_define(kernel, "HALO_LANES %d", halo);
  gcv_kernel_define(kernel, "WINDOW_WIDTH %d", extent->width);
  gcv_kernel_define(kernel, "WINDOW_HEIGHT %d", extent->height);
  gcv_kernel_define(kernel, "ANCHOR_X %d", extent->anchor_x);
  gcv_kernel_define(kernel, "ANCHOR_Y %d", extent->anchor_y);

  /* A lane maps each input row. */
  const int most = other ? keep_rows_between_parts(kernel, run) : 33 - extent->height;
  set_grid(kernel, (32 - 2 * halo) * kernel->tile_run, 1);
  kernel->free_rows = (GcvFreeRows){KNOB(MINR, 2), MIN(most, KNOB(MAXR, 33)), 1, warps};
}

static void choose_slide(GcvKernel *kernel) {
  const GcvStage *stage = kernel->stage, *other = kernel->other_stage;
  /* Two channels out of wide pixels, as YUY2's chroma is, would fill the registers. */
  const int run = stage->n_tiles > 1 && !other && widest_input_pixel(kernel) > 2
                      ? 4
                      : MIN(KNOB(RUN, 8), MIN(window_run(kernel, stage),
                                              window_run(kernel, other ? other : stage)));
  define_windows(kernel, input_depth(kernel), run);
  define_fold(kernel);
  lay_out_strips(kernel, "walk-slide.cuh", run);
  gcv_kernel_add_small_taps(kernel);
}

static void choose_matrix(GcvKernel *kernel) {
  define_windows(kernel, GCV_U8, 0);
  define_fold(kernel);
  const int run = window_run(kernel, kernel->stage);
  /* The row sums that a lane holds take most of its registers. */
  const gboolean is_heavy =
      kernel->stage->n_windows * run * (shape_of(kernel)->extent.height + 15) > 48 * 16;
  const int warps = is_heavy && kernel->stage->n_windows > 1 ? 4 : 8, columns = warps * 4 * run;
  kernel->min_blocks = is_heavy ? 0 : 2;
  set_blocks(kernel, "walk-matrix.cuh", run, 32, warps);
  kernel->launch.margin = margin_of(kernel);
  /* An odd multiple of 32 bytes puts four rows in different banks. */
  kernel->launch.pitch =
      round_up(kernel->stage->n_tiles * (columns + 2 * kernel->launch.margin), 32) | 32;
  gcv_kernel_add_bands(kernel);

  set_grid(kernel, columns, 1);
  kernel->free_rows = (GcvFreeRows){32, GCV_MAX_SIDE, 16, 1};
  set_band(kernel, CLAMP(MATRIX_BAND_BYTES / tile_row_bytes(kernel) / 16 * 16, 16, 96));
}

static void choose_weights(GcvKernel *kernel) {
  define_windows(kernel, GCV_U8, 0);
  define_fold(kernel);
  const GcvStage *stage = kernel->stage;
  /* The sums of four squares fill half of a lane's registers. */
  const int warps = 8, columns = 16 * warps, squares = MAX(KNOB(SQ, 4) / stage->n_windows, 1);
  kernel->min_blocks = KNOB(MB, 2);
  set_blocks(kernel, "walk-weights.cuh", 4, 32, warps);
  kernel->launch.margin = margin_of(kernel);
  /* An odd multiple of 16 bytes puts eight rows in different banks. */
  kernel->launch.pitch = round_up(stage->n_tiles * (columns + 2 * kernel->launch.margin), 16) | 16;
  gcv_kernel_define(kernel, "MARGIN %d", kernel->launch.margin);
  gcv_kernel_define(kernel, "PITCH %d", kernel->launch.pitch);
  gcv_kernel_define(kernel, "ROWS %d", squares);
  gcv_kernel_add_digit_bands(kernel);

  const int halo = kernel->launch.window_height - 1, at_once = 16 * squares;
  const int rows =
      MIN(MAX_SHARED / tile_row_bytes(kernel) - halo, KNOB(WR, 64)) / at_once * at_once;
  set_grid(kernel, columns, rows);
  set_band(kernel, rows + halo);
}

static void choose_large(GcvKernel *kernel) {
  const GcvWindowShape *shape = shape_of(kernel);
  const gboolean doubles = shape->is_flat || shape->fold != GCV_FOLD_SUM;
  const gboolean is_column = shape->extent.width == 1, is_row = shape->extent.height == 1;
  const GcvDepth input = input_depth(kernel);
  define_windows(kernel,
                 doubles && !has_pairs(kernel) ? gcv_window_work_depth(shape, input) : input, 0);
  define_fold(kernel);

  const int pixel = kernel->stage->n_tiles * gcv_depths[kernel->tile_depth].size;
  const int run = window_run(kernel, kernel->stage);
  const int block_x = (is_column ? 16 : 32) / (pixel > 4 && !is_row ? 2 : 1);
  const int block_y = (is_column && pixel <= 4 ? 256 : 128) / block_x;
  kernel->launch.margin = margin_of(kernel);
  kernel->launch.pitch = kernel->stage->n_tiles * (block_x * run + 2 * kernel->launch.margin);
  const int capacity = MAX_SHARED / tile_row_bytes(kernel);
  int rows = pixel > 16 ? 2 : 4;
  while (rows > 1 && block_y * rows > capacity / (is_row ? 1 : 2))
    rows /= 2;

  set_blocks(kernel, doubles ? "walk-doubling.cuh" : "walk-area.cuh", run, block_x, block_y);
  gcv_kernel_define(kernel, "ROWS %d", rows);
  gcv_kernel_define(kernel, "IS_COLUMN %d", is_column);
  set_grid(kernel, block_x * run, block_y * rows);
  set_band(kernel, MIN(block_y * rows + shape->extent.height - 1, capacity));
  if (doubles)
    gcv_kernel_add_commands(kernel);
  else
    gcv_kernel_add_area_taps(kernel);
}

static void choose_transpose(GcvKernel *kernel) {
  define_windows(kernel, input_depth(kernel), 0);
  const int pixel = kernel->stage->n_tiles * gcv_depths[kernel->tile_depth].size;
  const int run = pixel == 1 ? run_for(widest_output_pixel(kernel, kernel->stage)) : 4;
  const int block_x = run == 16 ? 4 : 8, block_y = pixel == 1 ? 32 : pixel > 8 ? 8 : 16;
  set_blocks(kernel, "walk-transpose.cuh", run, block_x, block_y);
  set_grid(kernel, block_x * run, block_y * 4);
  kernel->launch.pitch = kernel->stage->n_tiles * block_y * 4 + kernel->tile_run;
  set_band(kernel, block_x * run);
}

void gcv_kernel_choose_walk(GcvKernel *kernel, int n_multiprocessors) {
  if (kernel->stage->n_measures)
    choose_measure(kernel, n_multiprocessors);
  else if (kernel->stage->n_windows == 0)
    choose_map(kernel);
  else if (shape_of(kernel)->form == GCV_WINDOW_TRANSPOSE)
    choose_transpose(kernel);
  else if (gcv_window_is_small(shape_of(kernel)))
    choose_slide(kernel);
  else if (shape_of(kernel)->form == GCV_WINDOW_SEPARABLE)
    choose_matrix(kernel);
  else if (shape_of(kernel)->tap_range == GCV_TAPS_S16)
    choose_weights(kernel);
  else
    choose_large(kernel);
}

void gcv_kernel_describe_routine(GcvKernel *kernel, int number) {
  const GcvStage *stage = kernel->stage;
  GcvRoutineKernel *wanted = &kernel->description;
  *wanted = (GcvRoutineKernel){
      .run = stage->n_stores ? run_for(widest_output_pixel(kernel, stage)) : 0,
      .tile_run = run_for(MAX(widest_input_pixel(kernel), gcv_depths[input_depth(kernel)].size)),
      .definitions = kernel->definitions};
  stage->routine->kind->describe(stage->routine, number, wanted);
  wanted->run = stage->n_stores ? wanted->run : 0;

  gcv_kernel_define(kernel, "NUMBER %d", number);
  kernel->shared_bytes = wanted->shared_bytes;
  kernel->min_blocks = wanted->min_blocks;
  if (wanted->tile_run)
    define_tiles(kernel, input_depth(kernel), wanted->tile_run);
  if (wanted->run)
    define_results(kernel, wanted->result_byte ? wanted->result_byte : "0");
  if (wanted->slides)
    lay_out_strips(kernel, wanted->file, wanted->run);
  else
    set_blocks(kernel, wanted->file, wanted->run, wanted->block[0], wanted->block[1]);
}
