#include "common/ops/filter/median.h"

#include "common/graph/build-window.h"

/* Of the windows whose networks fit a thread's registers: one alone, and all channels together. */
#define MAX_NETWORK_BYTES 200
#define MAX_JOINED_BYTES 100
/* As in median-bits.cuh. */
#define BLOCK_COLUMNS 32
#define TILE_COLUMNS 64
#define WARPS 8

static int sample_size(const GcvRoutine *routine) {
  return gcv_depths[routine->depth].size;
}

static int window_bytes(const GcvRoutine *routine) {
  return routine->extent.width * routine->extent.height * sample_size(routine);
}

static gboolean uses_network(const GcvRoutine *routine) {
  return MAX(routine->extent.width, routine->extent.height) <= GCV_SMALL_WINDOW &&
         window_bytes(routine) <= MAX_NETWORK_BYTES;
}

static void describe_network(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  kernel->file = "median-network.cuh";
  kernel->slides = TRUE;
  kernel->is_rolled = routine->extent.width * routine->extent.height > 9 &&
                      routine->n_inputs * window_bytes(routine) > 25;
  kernel->run = kernel->tile_run = MIN(MIN(kernel->run, kernel->tile_run),
                                       routine->n_inputs * window_bytes(routine) > 25 ? 4 : 8);
  kernel->result_byte = "((i) % 4 / 2 * 2)";

  g_autofree GcvNetwork *network = gcv_network_new(routine->extent.width, routine->extent.height);
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = 0; i < network->n_comparisons; i++) {
    const GcvComparison *step = &network->comparisons[i];
    g_string_append_printf(text, " GCV_COMPARE(%d, %s, %d, %d)", step->to,
                           step->is_max ? "greater" : "lesser", step->first, step->second);
  }
  gcv_define(kernel->definitions, "NETWORK%s", text->str);
  gcv_define(kernel->definitions, "SLOTS %d", network->n_slots);
  gcv_define(kernel->definitions, "MEDIANS {%d, %d}", network->medians[0], network->medians[1]);
}

static int block_rows(const GcvRoutine *routine) {
  return sample_size(routine) == 8 ? WARPS : 4 * WARPS;
}

static void describe_bits(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  const int most_rows = routine->extent.height <= 15 ? 15 : GCV_MAX_MEDIAN;
  kernel->file = "median-bits.cuh";
  kernel->block[0] = BLOCK_COLUMNS;
  kernel->block[1] = WARPS;
  kernel->run = 4;
  kernel->shared_bytes =
      TILE_COLUMNS * (block_rows(routine) + most_rows - 1) * sample_size(routine);
  gcv_define(kernel->definitions, "ROWS %d", block_rows(routine));
  gcv_define(kernel->definitions, "MOST_ROWS %d", most_rows);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_define(kernel->definitions, "KEY gcv_s%d", routine->depth == GCV_F64 ? 64 : 32);
  (uses_network(routine) ? describe_network : describe_bits)(routine, kernel);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  if (uses_network(routine))
    launcher->launch(launcher, 0, 0, 0, NULL);
  else
    launcher->launch(launcher, 0, gcv_divide_up(routine->width, BLOCK_COLUMNS),
                     gcv_divide_up(routine->height, block_rows(routine)), NULL);
}

static const GcvRoutineKind kind = {
    .describe = describe,
    .launch = launch,
    .cpu_rows = {gcv_median_on_cpu, .interleaves = TRUE, .pulls = TRUE}};

void gcv_add_median(const GcvRoutine *placed, const GcvNode **outputs) {
  GcvRoutine routine = *placed;
  routine.kind = &kind;
  routine.n_kernels = 1;
  if (!uses_network(placed) || placed->n_inputs * window_bytes(placed) > MAX_JOINED_BYTES)
    routine.n_inputs = routine.n_outputs = 1;
  routine.cpu_thread_workspace_size = gcv_median_cpu_workspace_size(&routine);
  for (int c = 0; c < placed->n_inputs; c += routine.n_inputs) {
    routine.inputs[0] = placed->inputs[c];
    routine.border_values[0] = placed->border_values[c];
    gcv_add_filter(&routine, outputs + c);
  }
}
