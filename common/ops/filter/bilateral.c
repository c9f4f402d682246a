#include "common/ops/filter/blur.h"

#include "common/graph/build-window.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"

#define RUN 4
#define BLOCK_SIDE 16
#define MAX_BAND_BYTES (36 * 1024)

/* Whether it can be unrolled, and still compile within a second. */
static gboolean is_small(const GcvRoutine *routine) {
  const int largest = !routine->table ? 5 : routine->n_inputs > 1 ? 7 : 9;
  return routine->depth == GCV_F32 && MAX(routine->extent.width, routine->extent.height) <= largest;
}

static int block_rows(const GcvRoutine *routine) {
  return is_small(routine) && routine->n_inputs <= 2 ? 2 * BLOCK_SIDE : BLOCK_SIDE;
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const gboolean small = is_small(routine);
  /* Large windows share a kernel. */
  const int width = small ? routine->extent.width : GCV_MAX_BILATERAL;
  const int height = small ? routine->extent.height : GCV_MAX_BILATERAL;
  const int run_bytes = RUN * gcv_depths[routine->depth].size;
  const int row_bytes =
      routine->n_inputs * (BLOCK_SIDE + 2 * gcv_divide_up(width / 2, RUN)) * run_bytes;
  const int band_bytes = MIN(row_bytes * (block_rows(routine) + height - 1), MAX_BAND_BYTES);
  kernel->file = "bilateral.cuh";
  kernel->block[0] = kernel->block[1] = BLOCK_SIDE;
  kernel->run = kernel->tile_run = RUN;
  kernel->shared_bytes = band_bytes + run_bytes;

  GString *text = kernel->definitions;
  gcv_define(text, "WORK %s", gcv_depths[routine->depth].name);
  gcv_define(text, "HAS_TABLE %d", routine->table != NULL);
  gcv_define(text, "IS_SMALL %d", small);
  gcv_define(text, "ROWS %d", block_rows(routine));
  gcv_define(text, "BAND_BYTES %d", band_bytes);
  gcv_define(text, small ? "REACH_X %d" : "REACH_X (a->launch.anchor_x)", width / 2);
  gcv_define(text, small ? "REACH_Y %d" : "REACH_Y (a->launch.anchor_y)", height / 2);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  launcher->launch(launcher, 0, gcv_divide_up(routine->width, BLOCK_SIDE * RUN),
                   gcv_divide_up(routine->height, block_rows(routine)), NULL);
}

static const GcvRoutineKind kind = {
    "bilateral.h", "GcvBilateral", NULL, describe, launch, {gcv_bilateral_on_cpu, .pulls = TRUE}};

static double sharpness_of(double sigma) {
  return MIN(sqrt(0.5 / G_LN2) / sigma, G_MAXFLOAT);
}

static GcvBilateral weigh(const double sigmas[2], double sigma_color) {
  GcvBilateral filter = {.sharpness_f64 = sharpness_of(sigma_color),
                         .sharpness_f32 = (float)sharpness_of(sigma_color)};
  for (int axis = 0; axis < 2; axis++) {
    for (int i = 0; i < GCV_BILATERAL_WEIGHTS; i++) {
      filter.weights_f64[axis][i] = gcv_color_weight_f64(sharpness_of(sigmas[axis]), i);
      filter.weights_f32[axis][i] = (float)filter.weights_f64[axis][i];
    }
  }
  return filter;
}

static void tabulate(GcvRoutine *routine, float sharpness) {
  const int count = 256 * routine->n_inputs;
  routine->table_size = count * sizeof(float);
  float *table = gcv_graph_alloc(routine->inputs[0]->graph, routine->table_size);
  for (int distance = 0; distance < count; distance++)
    table[distance] = gcv_color_weight_f32(sharpness, (float)distance);
  routine->table = table;
}

void gcv_add_bilateral(const GcvRoutine *placed, const double sigmas[2], double sigma_color,
                       const GcvNode **outputs) {
  const GcvBilateral filter = weigh(sigmas, sigma_color);
  const GcvDepth depth = placed->depth;
  GcvRoutine routine = *placed;
  routine.kind = &kind;
  routine.n_kernels = 1;
  routine.depth = gcv_depth_real_between(depth, depth);
  routine.parameters = &filter;
  routine.parameters_size = sizeof filter;
  for (int c = 0; c < routine.n_inputs; c++) {
    routine.inputs[c] = gcv_node_cast(placed->inputs[c], routine.depth);
    double border = 0;
    gcv_depth_store(depth, placed->border_values[c], &border);
    gcv_samples_convert(&routine.border_values[c], GCV_F64, &border, depth, 1);
  }
  if (gcv_depths[depth].size == 1)
    tabulate(&routine, filter.sharpness_f32);
  routine.cpu_thread_workspace_size = gcv_ring_size(&routine);

  gcv_add_filter(&routine, outputs);
  for (int c = 0; c < routine.n_outputs; c++)
    outputs[c] = gcv_node_cast(outputs[c], depth);
}
