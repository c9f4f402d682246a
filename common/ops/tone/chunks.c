#include "common/ops/tone/chunks.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/samples.h"

/* Few enough to stay in the nearest cache. */
#define CHUNK 1024

static void *sample_at(const GcvPlane *plane, GcvDepth depth, int x, int y) {
  return (guint8 *)gcv_plane_row(plane, y) + (gssize)x * gcv_depths[depth].size;
}

static void walk_area(GcvCpuChannel channel, GcvArea area, GcvDepth work, GcvChunkFunc function,
                      void *data, const GcvPlane *out) {
  const GcvDepth from = channel.routine->inputs[0]->depth, to = channel.routine->depth;
  const GcvPlane *in = &channel.run->in[channel.channel];
  _Alignas(GCV_CACHE_LINE) double samples[CHUNK];
  for (int y = area.y; y < area.y + area.height; y++) {
    for (int x = area.x; x < area.x + area.width; x += CHUNK) {
      const GcvChunk chunk = {samples, x, y, MIN(CHUNK, area.x + area.width - x)};
      gcv_samples_convert(samples, work, sample_at(in, from, x, y), from, chunk.length);
      function(&chunk, data);
      if (out)
        gcv_samples_convert(sample_at(out, to, x, y), to, samples, work, chunk.length);
    }
  }
}

void gcv_chunks_survey(GcvCpuChannel channel, int tile, GcvDepth work, GcvChunkFunc visit,
                       void *data) {
  GcvTileWalk walk = gcv_tile_walk(channel.routine->parameters, tile);
  while (gcv_tile_walk_next(&walk, channel.routine->width, channel.routine->height))
    walk_area(channel, walk.area, work, visit, data, NULL);
}

void gcv_chunks_map(GcvCpuChannel channel, GcvDepth work, GcvChunkFunc map, void *data) {
  walk_area(channel, (GcvArea){0, 0, channel.routine->width, channel.routine->height}, work, map,
            data, &channel.run->out[channel.channel]);
}

typedef struct {
  gcv_u32 *counters;
  gcv_u32 bins;
} Counting;

static void count_chunk(const GcvChunk *chunk, void *data) {
  const Counting counting = *(const Counting *)data;
  const gcv_u32 *bins = chunk->samples, *end = bins + chunk->length;
#pragma GCC unroll 4
  for (; bins < end; bins++)
    if (*bins < counting.bins)
      counting.counters[*bins]++;
}

const gcv_u32 *gcv_chunks_count(GcvCpuChannel channel, int tile) {
  const GcvSurvey *survey = channel.routine->parameters;
  Counting counting = {gcv_survey_counters(survey, channel.run->memory.workspace, 0), survey->bins};
  memset(counting.counters, 0, counting.bins * sizeof *counting.counters);
  gcv_chunks_survey(channel, tile, GCV_S32, count_chunk, &counting);
  return counting.counters;
}
