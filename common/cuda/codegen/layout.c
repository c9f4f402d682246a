#include "common/cuda/codegen/codegen-private.h"

#define SHORT_STRIP 8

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

int gcv_kernel_widest_output(const GcvKernel *kernel, const GcvStage *stage) {
  int widest = widest_load(kernel, stage, gcv_schedule_mark_results(kernel->schedule, stage));
  for (int s = 0; s < stage->n_stores; s++)
    widest = MAX(widest, stage->stores[s].places[0].step);
  return widest;
}

int gcv_kernel_widest_input(const GcvKernel *kernel) {
  guint8 *inputs = g_malloc0(kernel->schedule->graph->nodes->len);
  for (int t = 0; t < kernel->stage->n_tiles; t++)
    inputs[kernel->stage->tiles[t]->id] = TRUE;
  return widest_load(kernel, kernel->stage, inputs);
}

int gcv_run_for(int pixel_bytes) {
  return pixel_bytes == 1 ? 16 : pixel_bytes == 2 ? 8 : 4;
}

void gcv_kernel_set_blocks(GcvKernel *kernel, const char *file, int run, int block_x, int block_y) {
  kernel->file = file;
  kernel->run = run;
  kernel->block[0] = block_x;
  kernel->block[1] = block_y;
  gcv_kernel_define(kernel, "RUN %d", run);
  gcv_kernel_define(kernel, "BLOCK_X %d", block_x);
  gcv_kernel_define(kernel, "BLOCK_Y %d", block_y);
}

void gcv_kernel_set_grid(GcvKernel *kernel, int columns, int rows) {
  kernel->launch.rows = rows;
  kernel->grid[0] = gcv_divide_up(kernel->stage->width, columns);
  kernel->grid[1] = gcv_divide_up(kernel->stage->height, rows);
}

void gcv_kernel_define_tiles(GcvKernel *kernel, GcvDepth depth, int run) {
  const GcvStage *stage = kernel->stage;
  const GcvExtent *extent = gcv_stage_extent(stage);
  const int pixel = MAX(gcv_kernel_widest_input(kernel), gcv_depths[depth].size);
  kernel->tile_depth = depth;
  kernel->tile_run = run ? run : gcv_run_for(pixel);
  kernel->launch.window_width = extent->width;
  kernel->launch.window_height = extent->height;
  kernel->launch.anchor_x = extent->anchor_x;
  kernel->launch.anchor_y = extent->anchor_y;

  gcv_kernel_define(kernel, "TILES %d", stage->n_tiles);
  gcv_kernel_define(kernel, "TILE_RUN %d", kernel->tile_run);
  gcv_kernel_define(kernel, "TILE_LOADS %d",
                    run || pixel > 8 || (kernel->tile_run > 4 && stage->n_tiles > 2) ? 2 : 4);
  gcv_kernel_define(kernel, "TILE_SAMPLE gcv_%s", gcv_depths[depth].name);
  gcv_kernel_define(kernel, "TILE_GET gcv_get_%s", gcv_depths[depth].name);
  gcv_kernel_define(kernel, "TILE_PUT gcv_put_%s", gcv_depths[gcv_depth_widened(depth)].name);
  gcv_kernel_add_borders(kernel);
}

void gcv_kernel_define_results(GcvKernel *kernel, const char *byte) {
  const GcvStage *stage = kernel->stage;
  gcv_kernel_define(kernel, "WINDOWS %d", stage->n_windows);
  gcv_kernel_define(kernel, "RESULT gcv_%s",
                    gcv_depths[gcv_depth_widened(stage->windows[0]->depth)].name);
  gcv_kernel_define(kernel, "RESULT_BYTE(i) %s", byte);
}

int gcv_stage_reach_across(const GcvStage *stage) {
  return MAX(gcv_stage_extent(stage)->anchor_x,
             gcv_stage_extent(stage)->width - 1 - gcv_stage_extent(stage)->anchor_x);
}

static int reach_down(const GcvStage *stage) {
  return MAX(gcv_stage_extent(stage)->anchor_y,
             gcv_stage_extent(stage)->height - 1 - gcv_stage_extent(stage)->anchor_y);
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

void gcv_kernel_lay_out_strips(GcvKernel *kernel, const char *file, int run, gboolean is_rolled) {
  const GcvStage *stage = kernel->stage, *other = kernel->other_stage;
  const GcvExtent *extent = gcv_stage_extent(stage);
  const int halo =
      gcv_divide_up(gcv_stage_reach_across(stage) + (other ? gcv_stage_reach_across(other) : 0),
                    kernel->tile_run);
  const int warps = 4;
  gcv_kernel_set_blocks(kernel, file, run, 32, warps);
  gcv_kernel_define(kernel, "IS_ROLLED %d", is_rolled);
  gcv_kernel_define(kernel, "HALO_LANES %d", halo);
  gcv_kernel_define(kernel, "WINDOW_WIDTH %d", extent->width);
  gcv_kernel_define(kernel, "WINDOW_HEIGHT %d", extent->height);
  gcv_kernel_define(kernel, "ANCHOR_X %d", extent->anchor_x);
  gcv_kernel_define(kernel, "ANCHOR_Y %d", extent->anchor_y);

  /* A lane maps each input row. */
  const int most = other ? keep_rows_between_parts(kernel, run) : 33 - extent->height;
  gcv_kernel_set_grid(kernel, (32 - 2 * halo) * kernel->tile_run, 1);
  /* The smallest windows are bound by memory, and short strips can be prefetched. */
  const gboolean is_light = !other && extent->height <= 3 && !is_rolled;
  kernel->free_rows = (GcvFreeRows){2, is_light ? SHORT_STRIP : most, 1, warps};
}
