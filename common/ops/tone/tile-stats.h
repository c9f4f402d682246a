/* What the routines of tone.h share. Their parameters are a GcvTileStats. */
#pragma once

#include "common/ops/tone/tone.h"
#include "kernels/ops/tone/tone.h"

#define GCV_STATS_KIND(cpu, kernels)                                                               \
  { "tone.h", "GcvTileStats", cpu, kernels, gcv_tile_stats_launch, .is_pointwise = TRUE }

typedef struct {
  GcvRoutine routine;
  GcvTileStats stats;
} GcvTileStatsDraft;

/* One tile, and an output for each channel. Where a mask decides what is inside, samples outside
 * become `outside` in the depth `masked`. */
GcvTileStatsDraft gcv_tile_stats_draft(const GcvRoutineKind *kind, GcvChannels channels,
                                       GcvDepth masked, double outside);
/* The same with a counter for each value of the channels' depth, or for each of `bins`. */
GcvTileStatsDraft gcv_tile_stats_draft_counting(const GcvRoutineKind *kind, GcvChannels channels,
                                                int bins);
/* Lays out the workspace, with tables of this size for each tile and channel. */
const GcvRoutine *gcv_tile_stats_add(GcvTileStatsDraft *draft, gsize table_size);

/* That a thread maps. */
int gcv_tile_stats_count_rows(const GcvRoutine *routine, int run);
void gcv_tile_stats_describe(const GcvRoutine *routine, int number, const char *file,
                             GcvRoutineKernel *kernel);
void gcv_tile_stats_launch(const GcvRoutine *routine, GcvLauncher *launcher);

/* The CPU's passes over a channel, in pieces that are converted to a working type. */

typedef struct {
  void *samples;
  int x, y, length;
} GcvRowPiece;

typedef void (*GcvRowPieceFunc)(const GcvRowPiece *piece, void *data);

typedef struct {
  const GcvRoutine *routine;
  const GcvCpuRun *run;
  int channel;
} GcvCpuChannel;

void gcv_tone_read_on_cpu(GcvCpuChannel channel, int tile, GcvDepth work, GcvRowPieceFunc visit,
                          void *data);
/* Over the whole frame. What the function leaves in a piece goes to the output. */
void gcv_tone_map_on_cpu(GcvCpuChannel channel, GcvDepth work, GcvRowPieceFunc map, void *data);
/* Returns the counters, which last until the next call. */
const gcv_u32 *gcv_tone_count_on_cpu(GcvCpuChannel channel, int tile);
