/* The CPU's passes over a channel, in chunks that are converted to a working type. */
#pragma once

#include "common/ops/tone/survey.h"

typedef struct {
  void *samples;
  int x, y, length;
} GcvChunk;

typedef void (*GcvChunkFunc)(const GcvChunk *chunk, void *data);

typedef struct {
  const GcvRoutine *routine;
  const GcvCpuRun *run;
  int channel;
} GcvCpuChannel;

void gcv_chunks_survey(GcvCpuChannel channel, int tile, GcvDepth work, GcvChunkFunc visit,
                       void *data);
/* Over the whole frame. What the function leaves in a chunk goes to the output. */
void gcv_chunks_map(GcvCpuChannel channel, GcvDepth work, GcvChunkFunc map, void *data);
/* Returns the counters, which last until the next call. */
const gcv_u32 *gcv_chunks_count(GcvCpuChannel channel, int tile);
