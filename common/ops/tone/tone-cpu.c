#include "common/ops/tone/tile-stats.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/samples.h"
#include "common/rows/threads.h"

/* Neighbours are often equal, and would wait for each other if they shared a counter. */
#define COPIES 4
/* Rows of bands for counting, in those of others, since counters are added up after each. */
#define TALL 2

static void walk_area(const GcvRoutine *routine, const GcvCpuRun *run, GcvArea area, GcvDepth work,
                      GcvRowPieceFunc function, gboolean stores) {
  const GcvDepth from = routine->inputs[0]->depth, to = routine->depth;
  _Alignas(GCV_CACHE_LINE) double samples[GCV_MAX_PIECE];
  for (int y = area.y; y < area.y + area.height; y++) {
    for (int c = 0; c < routine->n_inputs; c++) {
      const guint8 *in = gcv_input_row(run, c, y);
      for (int x = area.x; x < area.x + area.width; x += GCV_MAX_PIECE) {
        const GcvRowPiece piece = {samples, c, x, y, MIN(GCV_MAX_PIECE, area.x + area.width - x)};
        gcv_samples_convert(samples, work, in + (gsize)x * gcv_depths[from].size, from,
                            piece.length);
        function(routine, run, &piece);
        if (stores)
          gcv_samples_convert((guint8 *)gcv_output_row(run, c, y) + (gsize)x * gcv_depths[to].size,
                              to, samples, work, piece.length);
      }
    }
  }
}

static const GcvTileStats *stats_of(const GcvRoutine *routine) {
  return routine->parameters;
}

static GcvArea band_of_tile(const GcvRoutine *routine, int top, int bottom) {
  const GcvArea tile = stats_of(routine)->area;
  return (GcvArea){tile.x, tile.y + top, tile.width, bottom - top};
}

typedef struct {
  GcvDepth work;
  GcvRowPieceFunc visit;
} Reading;

static void read_band(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                      gpointer data) {
  const Reading *reading = data;
  walk_area(routine, run, band_of_tile(routine, top, bottom), reading->work, reading->visit, FALSE);
}

void gcv_tone_read_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, GcvDepth work,
                          GcvRowPieceFunc visit) {
  const GcvArea tile = stats_of(routine)->area;
  gcv_split_rows(routine, run, tile.height, gcv_band_height(tile.width), read_band,
                 &(Reading){work, visit});
}

void gcv_tone_map_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                         GcvDepth work, GcvRowPieceFunc map) {
  walk_area(routine, run, (GcvArea){0, top, routine->width, bottom - top}, work, map, TRUE);
}

static gsize count_counters(const GcvRoutine *routine) {
  return (gsize)routine->n_inputs * stats_of(routine)->bins;
}

static void count_piece(const GcvRoutine *routine, const GcvCpuRun *run, const GcvRowPiece *piece) {
  const gcv_u32 n_bins = stats_of(routine)->bins;
  gcv_u32 *counters = (gcv_u32 *)run->thread_workspace + (gsize)piece->channel * n_bins;
  const gcv_u32 *bins = piece->samples, *end = bins + piece->length;
#pragma GCC unroll 4
  for (; bins < end; bins++)
    if (*bins < n_bins)
      counters[*bins]++;
}

static void count_bytes(const GcvRoutine *routine, const GcvCpuRun *run, GcvArea area) {
  /* The gap keeps equal bytes in different copies off one set of the cache. */
  gcv_u32 copies[GCV_MAX_CHANNELS][COPIES][GCV_BYTE_VALUES + 16];
  memset(copies, 0, routine->n_inputs * sizeof *copies);
  for (int y = area.y; y < area.y + area.height; y++) {
    for (int c = 0; c < routine->n_inputs; c++) {
      const guint8 *bytes = (const guint8 *)gcv_input_row(run, c, y) + area.x;
      const guint8 *end = bytes + area.width;
      for (; end - bytes >= COPIES; bytes += COPIES)
        for (int i = 0; i < COPIES; i++)
          copies[c][i][bytes[i]]++;
      for (; bytes < end; bytes++)
        copies[c][0][*bytes]++;
    }
  }
  gcv_u32 *counters = run->thread_workspace;
  for (int c = 0; c < routine->n_inputs; c++, counters += GCV_BYTE_VALUES)
    for (int i = 0; i < COPIES; i++)
      for (int bin = 0; bin < GCV_BYTE_VALUES; bin++)
        counters[bin] += copies[c][i][bin];
}

static void count_area(const GcvRoutine *routine, const GcvCpuRun *run, GcvArea area) {
  if (routine->inputs[0]->depth == GCV_U8 && stats_of(routine)->bins == GCV_BYTE_VALUES)
    count_bytes(routine, run, area);
  else
    walk_area(routine, run, area, GCV_S32, count_piece, FALSE);
}

static void count_band(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                       gpointer unused) {
  count_area(routine, run, band_of_tile(routine, top, bottom));
}

const gcv_u32 *gcv_tone_count_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvTileStats *stats = stats_of(routine);
  const gsize n_counters = count_counters(routine);
  /* Each thread's counters cost as much as counting that many samples. */
  GcvCpuRun fewer = *run;
  fewer.n_threads = MIN(run->n_threads, 1 + routine->width * routine->height / 4 / stats->bins);
  for (int thread = 0; thread < fewer.n_threads; thread++)
    memset(gcv_thread_workspace(run, thread), 0, n_counters * sizeof(gcv_u32));
  gcv_split_rows(routine, &fewer, stats->area.height, TALL * gcv_band_height(stats->area.width),
                 count_band, NULL);
  gcv_u32 *totals = gcv_thread_workspace(run, 0);
  for (int thread = 1; thread < fewer.n_threads; thread++) {
    const gcv_u32 *counters = gcv_thread_workspace(run, thread);
    for (gsize i = 0; i < n_counters; i++)
      totals[i] += counters[i];
  }
  return totals;
}

const gcv_u32 *gcv_tone_count_tile_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run,
                                          int tile) {
  memset(run->thread_workspace, 0, count_counters(routine) * sizeof(gcv_u32));
  GcvTileWalk walk = gcv_tile_walk(routine->parameters, tile);
  while (gcv_tile_walk_next(&walk, routine->width, routine->height))
    count_area(routine, run, walk.area);
  return run->thread_workspace;
}
