#include "common/cuda/codegen/codegen-private.h"

/* What a block gets without asking, less the tables of steps. */
#define MAX_SHARED (44 * 1024)
/* Walks read a little past their last row, and multiply it by 0 or drop it. */
#define SHARED_SLACK 512
/* More take NVRTC most of a second. */
#define MAX_UNROLLED_FOLDS 2000
#define MATRIX_BAND_BYTES (32 * 1024)

static int round_up(int number, int multiple) {
  return gcv_divide_up(number, multiple) * multiple;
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
  const gboolean is_narrow = gcv_kernel_widest_output(kernel, stage) <= 2 &&
                             stage->n_windows <= 2 &&
                             gcv_depths[stage->windows[0]->inputs[0]->depth].size <= 2 &&
                             stage->windows[0]->window->shape.total != GCV_TOTAL_U64;
  return is_narrow ? 8 : 4;
}

static void define_windows(GcvKernel *kernel, GcvDepth depth, int run) {
  const GcvStage *stage = kernel->stage;
  gcv_kernel_define_tiles(kernel, depth, run);
  gcv_kernel_define_results(kernel, has_pairs(kernel) ? "((i) % 4 / 2 * 2 + GCV_COMPARES_HALVES)"
                                    : shape_of(kernel)->rounding == GCV_ROUND_TO_U8 ? "3"
                                                                                    : "0");
  g_autoptr(GString) tiles = g_string_new(NULL);
  for (int w = 0; w < stage->n_windows; w++)
    g_string_append_printf(tiles, "%d,", stage->window_tiles[w]);
  gcv_kernel_define(kernel, "WINDOW_TILES {%s}", tiles->str);
  gcv_kernel_add_roundings(kernel);
}

/* The largest size that a node's samples, and any sum on the way, can have if all are whole. */
static double whole_bound(const GcvNode *node) {
  if (!gcv_depth_is_real(node->depth))
    return gcv_depths[node->depth].max + 1;
  if (node->kind != GCV_NODE_WINDOW || node->window->shape.total != GCV_TOTAL_F64)
    return INFINITY;
  const GcvWindowShape *shape = &node->window->shape;
  const gboolean is_separable = shape->form == GCV_WINDOW_SEPARABLE;
  double sums[] = {1, 1};
  for (int i = 0; i < gcv_window_tap_count(shape); i++) {
    const double tap = fabs(gcv_window_tap(node->window, i));
    sums[is_separable && i >= shape->extent.width] +=
        tap == floor(tap) && tap <= G_MAXINT32 ? tap : INFINITY;
  }
  return whole_bound(node->inputs[0]) * sums[0] * sums[1];
}

/* Whether the totals are doubles that never round, so that integers can stand in for them. */
static gboolean has_whole_doubles(const GcvStage *stage) {
  for (int w = 0; w < stage->n_windows; w++)
    if (stage->windows[w]->depth != GCV_F64 || whole_bound(stage->windows[w]) > 0x1p53)
      return FALSE;
  return TRUE;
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
  gcv_kernel_define(kernel, "HAS_WHOLE_DOUBLES %d", has_whole_doubles(kernel->stage));
  gcv_kernel_define(kernel, "PAIRS %d", has_pairs(kernel));
  gcv_kernel_define(kernel, "BYTES_TO_FLOAT %d", kernel->tile_depth == GCV_U8 && work == GCV_F32);
  gcv_kernel_define(kernel, "ROUNDS_TO %d", 8 * shape->rounding);
}

/* The margin is the same on both sides, so that it holds what the border mirrors. */
static int margin_of(const GcvKernel *kernel) {
  return round_up(gcv_stage_reach_across(kernel->stage), MAX(8, kernel->tile_run));
}

static int tile_row_bytes(const GcvKernel *kernel) {
  return kernel->launch.pitch * gcv_depths[kernel->tile_depth].size;
}

static void set_band(GcvKernel *kernel, int rows) {
  kernel->launch.band_rows = rows;
  kernel->shared_bytes = rows * tile_row_bytes(kernel) + SHARED_SLACK;
}

/* Roughly the instructions of an unrolled strip, which has the code for a row once for each row of
 * the window, and once more. */
static int count_unrolled_folds(const GcvKernel *kernel, int run) {
  const GcvWindowShape *shape = shape_of(kernel);
  return kernel->stage->n_windows * run * gcv_window_tap_count(shape) * (shape->extent.height + 1) *
         (kernel->other_stage ? 2 : 1);
}

static void choose_slide(GcvKernel *kernel) {
  const GcvStage *stage = kernel->stage, *other = kernel->other_stage;
  /* Two channels out of wide pixels, as YUY2's chroma is, would fill the registers. */
  const int run = stage->n_tiles > 1 && !other && gcv_kernel_widest_input(kernel) > 2
                      ? 4
                      : MIN(window_run(kernel, stage), window_run(kernel, other ? other : stage));
  define_windows(kernel, input_depth(kernel), run);
  define_fold(kernel);
  gcv_kernel_lay_out_strips(kernel, "walk-slide.cuh", run,
                            count_unrolled_folds(kernel, run) > MAX_UNROLLED_FOLDS);
  gcv_kernel_add_small_taps(kernel);
}

static void choose_matrix(GcvKernel *kernel) {
  define_windows(kernel, GCV_U8, 0);
  define_fold(kernel);
  const int run = window_run(kernel, kernel->stage);
  /* The row sums that a lane holds take most of its registers. */
  const gboolean is_heavy = kernel->stage->n_windows * run *
                                (gcv_matrix_size_class(shape_of(kernel)->extent.height) + 15) >
                            48 * 16;
  const int warps = is_heavy && kernel->stage->n_windows > 1 ? 4 : 8, columns = warps * 4 * run;
  kernel->min_blocks = is_heavy ? 0 : 2;
  gcv_kernel_set_blocks(kernel, "walk-matrix.cuh", run, 32, warps);
  kernel->launch.margin = margin_of(kernel);
  /* An odd multiple of 32 bytes puts four rows in different banks. */
  kernel->launch.pitch =
      round_up(kernel->stage->n_tiles * (columns + 2 * kernel->launch.margin), 32) | 32;
  gcv_kernel_add_bands(kernel);

  gcv_kernel_set_grid(kernel, columns, 1);
  kernel->free_rows = (GcvFreeRows){32, GCV_MAX_SIDE, 16, 1};
  set_band(kernel, CLAMP(MATRIX_BAND_BYTES / tile_row_bytes(kernel) / 16 * 16, 16, 96));
}

static void choose_weights(GcvKernel *kernel) {
  define_windows(kernel, GCV_U8, 0);
  define_fold(kernel);
  const GcvStage *stage = kernel->stage;
  /* The sums of four squares fill half of a lane's registers. */
  const int warps = 8, columns = 16 * warps, squares = MAX(4 / stage->n_windows, 1);
  kernel->min_blocks = stage->n_windows > 2 ? 3 : 2;
  gcv_kernel_set_blocks(kernel, "walk-weights.cuh", 4, 32, warps);
  kernel->launch.margin = margin_of(kernel);
  /* An odd multiple of 16 bytes puts eight rows in different banks. */
  kernel->launch.pitch = round_up(stage->n_tiles * (columns + 2 * kernel->launch.margin), 16) | 16;
  gcv_kernel_define(kernel, "MARGIN %d", kernel->launch.margin);
  gcv_kernel_define(kernel, "PITCH %d", kernel->launch.pitch);
  gcv_kernel_define(kernel, "ROWS %d", squares);
  gcv_kernel_add_digit_bands(kernel);

  const int halo = kernel->launch.window_height - 1, at_once = 16 * squares;
  const int rows = MIN(MAX_SHARED / tile_row_bytes(kernel) - halo, stage->n_windows > 2 ? 32 : 64) /
                   at_once * at_once;
  gcv_kernel_set_grid(kernel, columns, rows);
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

  gcv_kernel_set_blocks(kernel, doubles ? "walk-doubling.cuh" : "walk-area.cuh", run, block_x,
                        block_y);
  gcv_kernel_define(kernel, "ROWS %d", rows);
  gcv_kernel_define(kernel, "IS_COLUMN %d", is_column);
  gcv_kernel_set_grid(kernel, block_x * run, block_y * rows);
  set_band(kernel, MIN(block_y * rows + shape->extent.height - 1, capacity));
  if (doubles)
    gcv_kernel_add_commands(kernel);
  else
    gcv_kernel_add_area_taps(kernel);
}

static void choose_transpose(GcvKernel *kernel) {
  define_windows(kernel, input_depth(kernel), 0);
  const int pixel = kernel->stage->n_tiles * gcv_depths[kernel->tile_depth].size;
  const int run = pixel == 1 ? gcv_run_for(gcv_kernel_widest_output(kernel, kernel->stage)) : 4;
  const int block_x = run == 16 ? 4 : 8, block_y = pixel == 1 ? 32 : pixel > 8 ? 8 : 16;
  gcv_kernel_set_blocks(kernel, "walk-transpose.cuh", run, block_x, block_y);
  gcv_kernel_set_grid(kernel, block_x * run, block_y * 4);
  kernel->launch.pitch = kernel->stage->n_tiles * block_y * 4 + kernel->tile_run;
  set_band(kernel, block_x * run);
}

void gcv_kernel_choose_window_walk(GcvKernel *kernel) {
  if (shape_of(kernel)->form == GCV_WINDOW_TRANSPOSE)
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
