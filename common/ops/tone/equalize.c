#include "common/ops/tone/tile-stats.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"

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

static Table table_of(const GcvRoutine *routine, const GcvCpuRun *run, int channel) {
  const GcvTileStats *stats = routine->parameters;
  return (Table){gcv_tile_stats_table(stats, run->memory.workspace, channel), stats->bins};
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const gcv_u32 *counters = gcv_tone_count_on_cpu(routine, run);
  for (int c = 0; c < routine->n_inputs; c++) {
    const Table table = table_of(routine, run, c);
    fill_table(table, counters + (gsize)c * table.bins);
  }
}

static void look_up(const GcvRoutine *routine, const GcvCpuRun *run, const GcvRowPiece *piece) {
  const Table table = table_of(routine, run, piece->channel);
  gcv_s32 *samples = piece->samples;
  for (int i = 0, length = piece->length; i < length; i++)
    samples[i] = table.entries[samples[i] & (table.bins - 1)];
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  if (routine->inputs[0]->depth != GCV_U8) {
    gcv_tone_map_on_cpu(routine, run, top, bottom, GCV_S32, look_up);
    return;
  }
  guint8 tables[GCV_MAX_CHANNELS][GCV_BYTE_VALUES];
  gcv_samples_convert(tables, GCV_U8, table_of(routine, run, 0).entries, GCV_U16,
                      routine->n_inputs * GCV_BYTE_VALUES);
  for (int y = top; y < bottom; y++)
    for (int c = 0; c < routine->n_inputs; c++)
      gcv_bytes_look_up(gcv_output_row(run, c, y), gcv_input_row(run, c, y), tables[c],
                        routine->width);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_tile_stats_describe(routine, number, "equalize.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe, make_rows, .pulls = TRUE);

const GcvRoutine *gcv_add_equalize(GcvChannels channels) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft_counting(&kind, channels, 0);
  draft.is_one_pass = draft.stats.bins == GCV_FEW_BINS;
  return gcv_tile_stats_add(&draft, draft.stats.bins * sizeof(gcv_u16));
}
