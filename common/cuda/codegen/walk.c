#include "common/cuda/codegen/codegen-private.h"

#include "kernels/shared/v210.h"

/* A run of several chunks would otherwise be written in as many pieces of each sector. */
static void choose_stores(GcvKernel *kernel) {
  const GcvStage *stage = kernel->stage;
  const GcvPlace *place = &stage->stores[0].places[0];
  const int bytes = kernel->run * place->step;
  kernel->stores_by_warp = stage->n_stores == 1 && !stage->carries_next && !place->is_v210 &&
                           !(kernel->unaligned_frames >> GCV_OUTPUT_FRAME) &&
                           (bytes > 16 || bytes % 3 == 0);
  if (kernel->stores_by_warp)
    kernel->shared_bytes = kernel->block[0] * kernel->block[1] * bytes;
  gcv_kernel_define(kernel, "STORES_BY_WARP %d", kernel->stores_by_warp);
}

static void choose_map(GcvKernel *kernel) {
  /* Half a run of carried chroma must still fill a word. */
  const int widest = gcv_kernel_widest_output(kernel, kernel->stage);
  const int pixel = kernel->stage->carries_next ? MIN(widest, 2) : widest;
  /* The code is written out for each pixel of a thread, and long formulas gain nothing by that. */
  const gboolean is_long = !kernel->stage->carries_next && kernel->stage->n_stores > 0 &&
                           gcv_graph_is_long(kernel->stage->stores[0].nodes[0]->graph);
  const int run = gcv_stage_stores_v210(kernel->stage) ? GCV_V210_RUN
                  : is_long                            ? 4
                  : pixel == 3                         ? 8
                                                       : gcv_run_for(pixel);
  const int rows = run == GCV_V210_RUN || is_long ? 1 : pixel == 4 ? 4 : 2;
  const int block_y = kernel->stage->carries_next ? 4 : 8;
  gcv_kernel_set_blocks(kernel, "walk-map.cuh", run, 32, block_y);
  gcv_kernel_define(kernel, "ROWS %d", rows);
  /* With no test between them, two rows share the work on their chroma. */
  gcv_kernel_define(kernel, "ALL_ROWS_INSIDE %d",
                    kernel->stage->carries_next && kernel->stage->height % rows == 0);
  gcv_kernel_set_grid(kernel, 32 * run, block_y * rows);
  choose_stores(kernel);
}

static void choose_measure(GcvKernel *kernel, int n_multiprocessors) {
  const GcvStage *stage = kernel->stage;
  const GcvDepth depth = stage->measures[0].samples->depth;
  const gboolean is_real = gcv_depth_is_real(depth);
  const int pixel = gcv_kernel_widest_output(kernel, kernel->stage), threads = 512;
  /* The order of a real sum must not depend on what is fused before it. */
  const int run = is_real ? 4 : gcv_run_for(pixel);
  gcv_kernel_set_blocks(kernel, "walk-measure.cuh", run, threads, 1);
  gcv_kernel_define(kernel, "ROWS %d", pixel <= 4 ? 4 : 1);
  gcv_kernel_define(kernel, "HAS_PARTIAL_RUNS %d", stage->width % run != 0);
  gcv_kernel_define(kernel, "MEASURES %d", stage->n_measures);
  gcv_kernel_define(kernel, "WANTS %d", kernel->schedule->accumulator_wants);
  gcv_kernel_define(kernel, "MEASURES_REALS %d", is_real);
  gcv_kernel_define(kernel, "MEASURED gcv_%s", is_real ? "f64" : depth == GCV_S32 ? "s64" : "s32");
  if (is_real)
    gcv_kernel_define(kernel, "ACCUMULATOR_RUN gcv_accumulator_add_real");
  else
    gcv_kernel_define(kernel, "ACCUMULATOR_RUN gcv_accumulator_add_%d", 8 * gcv_depths[depth].size);
  kernel->grid[0] = MIN(gcv_divide_up(gcv_divide_up(stage->width, run) * stage->height, threads),
                        MIN(n_multiprocessors, GCV_MAX_MEASURING_BLOCKS));
  kernel->grid[1] = 1;
}

void gcv_kernel_choose_walk(GcvKernel *kernel, int n_multiprocessors) {
  if (kernel->stage->n_measures)
    choose_measure(kernel, n_multiprocessors);
  else if (kernel->stage->n_windows == 0)
    choose_map(kernel);
  else
    gcv_kernel_choose_window_walk(kernel);
}

void gcv_kernel_describe_routine(GcvKernel *kernel, int number) {
  const GcvStage *stage = kernel->stage;
  GcvRoutineKernel *wanted = &kernel->description;
  *wanted = (GcvRoutineKernel){
      .run = stage->n_stores ? gcv_run_for(gcv_kernel_widest_output(kernel, stage)) : 0,
      .tile_run = gcv_run_for(
          MAX(gcv_kernel_widest_input(kernel), gcv_depths[stage->tiles[0]->depth].size)),
      .definitions = kernel->definitions};
  stage->routine->kind->describe(stage->routine, number, wanted);
  wanted->run = stage->n_stores ? wanted->run : 0;

  gcv_kernel_define(kernel, "NUMBER %d", number);
  kernel->shared_bytes = wanted->shared_bytes;
  kernel->min_blocks = wanted->min_blocks;
  if (wanted->tile_run)
    gcv_kernel_define_tiles(kernel, stage->tiles[0]->depth, wanted->tile_run);
  if (wanted->run)
    gcv_kernel_define_results(kernel, wanted->result_byte ? wanted->result_byte : "0");
  if (wanted->slides)
    gcv_kernel_lay_out_strips(kernel, wanted->file, wanted->run, wanted->is_rolled);
  else
    gcv_kernel_set_blocks(kernel, wanted->file, wanted->run, wanted->block[0], wanted->block[1]);
}
