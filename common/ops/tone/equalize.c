#include "common/ops/tone/tile-stats.h"

typedef struct {
  gcv_u16 *entries;
  int bins;
} Table;

static void fill_table(Table table, const gcv_u32 *counters) {
  gcv_u32 darkest = 0, total = 0, rank = 0;
  for (int bin = 0; bin < table.bins; bin++) {
    darkest = darkest ? darkest : counters[bin];
    total += counters[bin];
  }
  const GcvEqualization equalization = gcv_equalization(darkest, total, table.bins);
  for (int bin = 0; bin < table.bins; bin++) {
    rank += counters[bin];
    table.entries[bin] = gcv_equalized(equalization, bin, rank);
  }
}

static void look_up(const GcvRowPiece *piece, void *data) {
  const Table table = *(const Table *)data;
  gcv_s32 *samples = piece->samples;
  for (int i = 0, length = piece->length; i < length; i++)
    samples[i] = table.entries[samples[i] & (table.bins - 1)];
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvTileStats *stats = routine->parameters;
  Table table = {gcv_tile_stats_table(stats, run->memory.workspace, 0), stats->bins};
  for (int c = 0; c < routine->n_inputs; c++) {
    const GcvCpuChannel channel = {routine, run, c};
    fill_table(table, gcv_tone_count_on_cpu(channel, 0));
    gcv_tone_map_on_cpu(channel, GCV_S32, look_up, &table);
  }
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_tile_stats_describe(routine, number, "equalize.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe);

const GcvRoutine *gcv_add_equalize(GcvChannels channels) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft_counting(&kind, channels, 0);
  return gcv_tile_stats_add(&draft, draft.stats.bins * sizeof(gcv_u16));
}
