#include <string.h>

#include "common/ops/tone/tile-stats.h"

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  memcpy(run->memory.result, gcv_tone_count_on_cpu(routine, run), routine->result_size);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_tile_stats_describe(routine, number, "histogram.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe, .pulls = TRUE);

const GcvRoutine *gcv_add_histogram(GcvChannels channels, int bins) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft_counting(&kind, channels, bins);
  draft.routine.n_outputs = 0;
  draft.routine.result_size = sizeof(gcv_u32) * bins * channels.count;
  draft.routine.awaited_size = draft.routine.result_size;
  return gcv_tile_stats_add(&draft, 0);
}
