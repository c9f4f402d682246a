#include <string.h>

#include "common/ops/tone/tile-stats.h"

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const gsize size = routine->result_size / routine->n_inputs;
  for (int c = 0; c < routine->n_inputs; c++)
    memcpy((guint8 *)run->memory.result + c * size,
           gcv_tone_count_on_cpu((GcvCpuChannel){routine, run, c}, 0), size);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_tile_stats_describe(routine, number, "histogram.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe);

const GcvRoutine *gcv_add_histogram(GcvChannels channels, int bins) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft_counting(&kind, channels, bins);
  draft.routine.n_outputs = 0;
  draft.routine.result_size = sizeof(gcv_u32) * bins * channels.count;
  draft.routine.awaited_size = draft.routine.result_size;
  return gcv_tile_stats_add(&draft, 0);
}
