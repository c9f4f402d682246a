#include "common/ops/tone/tile-stats.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"

static void add_bin(GcvSums *sums, const gcv_u32 *counters, int bin) {
  sums->count += counters[bin];
  sums->sum += (gcv_u64)counters[bin] * bin;
}

static int find_level(const gcv_u32 *counters, int bins) {
  GcvSums all = {0}, below = {0};
  for (int bin = 0; bin < bins; bin++)
    add_bin(&all, counters, bin);
  double best = 0;
  int level = 0;
  for (int bin = 0; bin < bins; bin++) {
    add_bin(&below, counters, bin);
    const double score = gcv_otsu_score(below, all);
    level = score > best ? bin : level;
    best = MAX(best, score);
  }
  return level;
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvTileStats *stats = routine->parameters;
  const gcv_u32 *counters = gcv_tone_count_on_cpu(routine, run);
  for (int c = 0; c < routine->n_inputs; c++, counters += stats->bins)
    gcv_depth_store(routine->depth, find_level(counters, stats->bins),
                    gcv_tile_stats_table(stats, run->memory.workspace, c));
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  for (int y = top; y < bottom; y++)
    for (int c = 0; c < routine->n_inputs; c++)
      gcv_samples_fill(gcv_output_row(run, c, y),
                       gcv_tile_stats_table(routine->parameters, run->memory.workspace, c),
                       gcv_depths[routine->depth].size, routine->width);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_tile_stats_describe(routine, number, "otsu.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe, make_rows, .pulls = TRUE);

const GcvRoutine *gcv_add_otsu(GcvChannels channels) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft_counting(&kind, channels, 0);
  return gcv_tile_stats_add(&draft, draft.stats.bins * sizeof(gcv_u16));
}
