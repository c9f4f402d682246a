#include "common/ops/tone/tile-stats.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/samples.h"

/* Few enough to stay in the nearest cache. */
#define PIECE 1024

static void *sample_at(const GcvPlane *plane, GcvDepth depth, int x, int y) {
  return (guint8 *)gcv_plane_row(plane, y) + (gssize)x * gcv_depths[depth].size;
}

static void walk_area(GcvCpuChannel channel, GcvArea area, GcvDepth work, GcvRowPieceFunc function,
                      void *data, const GcvPlane *out) {
  const GcvDepth from = channel.routine->inputs[0]->depth, to = channel.routine->depth;
  const GcvPlane *in = &channel.run->in[channel.channel];
  _Alignas(GCV_CACHE_LINE) double samples[PIECE];
  for (int y = area.y; y < area.y + area.height; y++) {
    for (int x = area.x; x < area.x + area.width; x += PIECE) {
      const GcvRowPiece piece = {samples, x, y, MIN(PIECE, area.x + area.width - x)};
      gcv_samples_convert(samples, work, sample_at(in, from, x, y), from, piece.length);
      function(&piece, data);
      if (out)
        gcv_samples_convert(sample_at(out, to, x, y), to, samples, work, piece.length);
    }
  }
}

void gcv_tone_read_on_cpu(GcvCpuChannel channel, int tile, GcvDepth work, GcvRowPieceFunc visit,
                          void *data) {
  GcvTileWalk walk = gcv_tile_walk(channel.routine->parameters, tile);
  while (gcv_tile_walk_next(&walk, channel.routine->width, channel.routine->height))
    walk_area(channel, walk.area, work, visit, data, NULL);
}

void gcv_tone_map_on_cpu(GcvCpuChannel channel, GcvDepth work, GcvRowPieceFunc map, void *data) {
  walk_area(channel, (GcvArea){0, 0, channel.routine->width, channel.routine->height}, work, map,
            data, &channel.run->out[channel.channel]);
}

typedef struct {
  gcv_u32 *counters;
  gcv_u32 bins;
} Counting;

static void count_piece(const GcvRowPiece *piece, void *data) {
  const Counting counting = *(const Counting *)data;
  const gcv_u32 *bins = piece->samples, *end = bins + piece->length;
#pragma GCC unroll 4
  for (; bins < end; bins++)
    if (*bins < counting.bins)
      counting.counters[*bins]++;
}

const gcv_u32 *gcv_tone_count_on_cpu(GcvCpuChannel channel, int tile) {
  const GcvTileStats *stats = channel.routine->parameters;
  Counting counting = {gcv_tile_stats_counters(stats, channel.run->memory.workspace, 0),
                       stats->bins};
  memset(counting.counters, 0, counting.bins * sizeof *counting.counters);
  gcv_tone_read_on_cpu(channel, tile, GCV_S32, count_piece, &counting);
  return counting.counters;
}
