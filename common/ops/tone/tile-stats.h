/* What the routines of tone.h share. Their parameters are a GcvTileStats. */
#pragma once

#include "common/ops/tone/tone.h"
#include "kernels/ops/tone/tone.h"

/* The last arguments are those of a GcvCpuRows. */
#define GCV_STATS_KIND(cpu, kernels, ...)                                                          \
  {                                                                                                \
    "tone.h", "GcvTileStats", cpu, kernels, gcv_tile_stats_launch, {__VA_ARGS__},                  \
        .is_pointwise = TRUE                                                                       \
  }

typedef struct {
  GcvRoutine routine;
  GcvTileStats stats;
  gboolean is_one_pass; /* on a GPU, the kernel that counts also maps */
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

/* The CPU's passes over all channels, in pieces that are converted to a working type. */

/* Few enough to stay in the nearest cache. */
#define GCV_MAX_PIECE 1024

typedef struct {
  void *samples;
  int channel, x, y, length;
} GcvRowPiece;

typedef void (*GcvRowPieceFunc)(const GcvRoutine *routine, const GcvCpuRun *run,
                                const GcvRowPiece *piece);

/* Of the only tile, on all threads. */
void gcv_tone_read_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, GcvDepth work,
                          GcvRowPieceFunc visit);
/* What the function leaves in a piece goes to the output. */
void gcv_tone_map_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                         GcvDepth work, GcvRowPieceFunc map);

/* These return each channel's counters in turn, which last until the thread's next call. */

/* Of the only tile, on all threads. */
const gcv_u32 *gcv_tone_count_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
const gcv_u32 *gcv_tone_count_tile_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run,
                                          int tile);
