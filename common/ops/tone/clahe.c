#include "common/ops/tone/tile-stats.h"
#include "common/rows/vectorized.h"

static void fill_table(const GcvTileStats *stats, const gcv_u32 *counters, gcv_u16 *table) {
  gcv_u32 kept = 0, rank = 0;
  for (int bin = 0; bin < stats->bins; bin++)
    kept += MIN(counters[bin], stats->clip_limit);
  const GcvClaheCurve curve = gcv_clahe_curve(stats, kept, stats->bins);
  for (int bin = 0; bin < stats->bins; bin++) {
    rank += MIN(counters[bin], stats->clip_limit);
    table[bin] = gcv_clahe_entry(curve, bin, rank);
  }
}

GCV_VECTORIZED static void mix_tables(const GcvRowPiece *piece, void *data) {
  const GcvCpuChannel *channel = data;
  const GcvTileStats stats = *(const GcvTileStats *)channel->routine->parameters;
  const gcv_u16 *tables = gcv_tile_stats_table(&stats, channel->run->memory.workspace, 0);
  const GcvRowPiece at = *piece;
  gcv_s32 *samples = at.samples;
  for (int i = 0; i < at.length; i++)
    samples[i] = gcv_clahe_sample(&stats, tables, stats.bins, samples[i], at.x + i, at.y);
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvTileStats *stats = routine->parameters;
  for (int c = 0; c < routine->n_inputs; c++) {
    GcvCpuChannel channel = {routine, run, c};
    for (int tile = 0; tile < stats->tiles_x * stats->tiles_y; tile++)
      fill_table(stats, gcv_tone_count_on_cpu(channel, tile),
                 gcv_tile_stats_table(stats, run->memory.workspace, tile));
    gcv_tone_map_on_cpu(channel, GCV_S32, mix_tables, &channel);
  }
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  /* A thread works out its columns' shares once for all its rows. */
  kernel->run = 4;
  gcv_tile_stats_describe(routine, number, "clahe.cuh", kernel);
  const GcvArea tile = ((const GcvTileStats *)routine->parameters)->area;
  gcv_define(kernel->definitions, "HAS_LARGE_TILES %d",
             number == GCV_PASS_MAP && routine->depth == GCV_U8 &&
                 tile.width >= kernel->block[0] * kernel->run &&
                 tile.height >= kernel->block[1] * gcv_tile_stats_count_rows(routine, kernel->run));
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe);

const GcvRoutine *gcv_add_clahe(GcvChannels channels, double clip_limit, int tiles_x, int tiles_y) {
  channels.inside = NULL;
  GcvTileStatsDraft draft = gcv_tile_stats_draft_counting(&kind, channels, 0);
  GcvTileStats *stats = &draft.stats;
  GcvArea *tile = &stats->area;
  /* If either side does not divide, OpenCV pads both. */
  const gboolean pads = tile->width % tiles_x || tile->height % tiles_y;
  tile->width = tile->width / tiles_x + pads;
  tile->height = tile->height / tiles_y + pads;
  stats->tiles_x = tiles_x;
  stats->tiles_y = tiles_y;
  stats->tiles_in_pixel[0] = 1 / (float)tile->width;
  stats->tiles_in_pixel[1] = 1 / (float)tile->height;

  const double area = tile->width * tile->height, limit = clip_limit * area / stats->bins;
  stats->clip_limit = (gcv_u32)(clip_limit > 0 ? CLAMP(limit, 1, area) : area);
  return gcv_tile_stats_add(&draft, stats->bins * sizeof(gcv_u16));
}
