#include "common/ops/tone/tile-stats.h"
#include "common/rows/threads.h"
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

static gcv_u16 *table_of(const GcvRoutine *routine, const GcvCpuRun *run, int channel, int tile) {
  const GcvTileStats *stats = routine->parameters;
  return gcv_tile_stats_table(stats, run->memory.workspace,
                              channel * stats->tiles_x * stats->tiles_y + tile);
}

static void fill_tables(const GcvRoutine *routine, const GcvCpuRun *run, int first, int end,
                        gpointer unused) {
  const GcvTileStats *stats = routine->parameters;
  for (int tile = first; tile < end; tile++) {
    const gcv_u32 *counters = gcv_tone_count_tile_on_cpu(routine, run, tile);
    for (int c = 0; c < routine->n_inputs; c++, counters += stats->bins)
      fill_table(stats, counters, table_of(routine, run, c, tile));
  }
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvTileStats *stats = routine->parameters;
  gcv_split_rows(routine, run, stats->tiles_x * stats->tiles_y, 1, fill_tables, NULL);
}

/* Looking up has a loop of its own, so that the other two take vectors. */
GCV_VECTORIZED static void mix_tables(const GcvRoutine *routine, const GcvCpuRun *run,
                                      const GcvRowPiece *piece) {
  const GcvTileStats stats = *(const GcvTileStats *)routine->parameters;
  const GcvRowPiece at = *piece;
  const GcvBetweenTiles down = gcv_between_tiles(&stats, 1, at.y);
  gcv_s32 *samples = at.samples;
  const int length = piece->length;
  gcv_u32 indices[2][GCV_MAX_PIECE];
  gcv_u16 entries[4][GCV_MAX_PIECE];
  gcv_f32 shares[GCV_MAX_PIECE];
  const gcv_u16 *tables[2];
  for (int k = 0; k < 2; k++)
    tables[k] = table_of(routine, run, at.channel,
                         gcv_clamp(down.before + k, 0, stats.tiles_y - 1) * stats.tiles_x);
  for (int i = 0; i < length; i++) {
    const GcvBetweenTiles across = gcv_between_tiles(&stats, 0, at.x + i);
    shares[i] = across.share;
    for (int k = 0; k < 2; k++)
      indices[k][i] = gcv_clamp(across.before + k, 0, stats.tiles_x - 1) * stats.bins + samples[i];
  }
  for (int i = 0; i < length; i++)
    for (int k = 0; k < 4; k++)
      entries[k][i] = tables[k / 2][indices[k % 2][i]];
  for (int i = 0; i < length; i++) {
    const gcv_f32 corners[] = {entries[0][i], entries[1][i], entries[2][i], entries[3][i]};
    samples[i] = gcv_mix_corners(corners, shares[i], down.share);
  }
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  gcv_tone_map_on_cpu(routine, run, top, bottom, GCV_S32, mix_tables);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  /* A thread works out its columns' shares once for all its rows. */
  kernel->run = 4;
  gcv_tile_stats_describe(routine, number, "clahe.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe, make_rows);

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
