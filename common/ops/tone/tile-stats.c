#include "common/ops/tone/tile-stats.h"

#define STATS_THREADS (GCV_MAX_CHANNELS * GCV_FEW_BINS)
/* The histogram counts blocks in a byte. */
#define MAX_STATS_BLOCKS 255
#define WARPS 8

GcvTileStatsDraft gcv_tile_stats_draft(const GcvRoutineKind *kind, GcvChannels channels,
                                       GcvDepth masked, double outside) {
  const GcvNode *first = channels.nodes[0], *inside = channels.inside;
  GcvTileStatsDraft draft = {
      {.kind = kind,
       .n_inputs = channels.count,
       .n_outputs = channels.count,
       .depth = first->depth},
      {{0, 0, first->width, first->height}, 1, 1, .clip_limit = G_MAXUINT32}};
  /* A rectangle is all that needs reading, unless it is empty. */
  if (inside && inside->kind == GCV_NODE_REGION) {
    const gcv_s32 *edges = inside->values.s32;
    draft.stats.area = (GcvArea){edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]};
    if (draft.stats.area.width == 0)
      draft.stats.area = (GcvArea){.width = 1};
    inside = NULL;
  }
  for (int c = 0; c < channels.count; c++)
    draft.routine.inputs[c] =
        inside ? gcv_node_step(GCV_STEP_CHOOSE, masked, masked, NULL, channels.nodes[c],
                               gcv_node_constant(first, masked, outside), inside)
               : channels.nodes[c];
  return draft;
}

GcvTileStatsDraft gcv_tile_stats_draft_counting(const GcvRoutineKind *kind, GcvChannels channels,
                                                int bins) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft(kind, channels, GCV_S32, -1);
  draft.stats.bins = bins ? bins : (int)gcv_depths[draft.routine.depth].max + 1;
  return draft;
}

const GcvRoutine *gcv_tile_stats_add(GcvTileStatsDraft *draft, gsize table_size) {
  GcvTileStats *stats = &draft->stats;
  GcvRoutine *routine = &draft->routine;
  const gsize tables = (gsize)stats->tiles_x * stats->tiles_y * routine->n_inputs;
  const gsize counters_size = stats->bins * sizeof(gcv_u32), segments = stats->bins / GCV_FEW_BINS;
  stats->counters_offset = (int)(tables * table_size);
  stats->segments_offset = (int)(stats->counters_offset + tables * counters_size);
  stats->finished_offset = (int)(stats->segments_offset + tables * segments * sizeof(GcvSegment));
  routine->gpu_workspace_size = stats->finished_offset + tables * sizeof(gcv_u32);
  routine->cpu_workspace_size = stats->counters_offset;
  routine->cpu_thread_workspace_size += routine->n_inputs * counters_size;
  routine->n_kernels = 1 + (!routine->n_outputs ? GCV_PASS_STATS
                            : segments > 1      ? GCV_PASS_TABLES
                                                : GCV_PASS_MAP);
  routine->parameters = stats;
  routine->parameters_size = sizeof *stats;
  return gcv_routine_add(routine);
}

static gboolean is_tiled(const GcvRoutine *routine) {
  return ((const GcvTileStats *)routine->parameters)->tiles_in_pixel[0] > 0;
}

int gcv_tile_stats_count_rows(const GcvRoutine *routine, int run) {
  if (is_tiled(routine) && routine->n_inputs == 1)
    return 8;
  return run == 4 ? 4 : 2;
}

static void describe_stats(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  const int bins = ((const GcvTileStats *)routine->parameters)->bins;
  const int counters =
      bins <= GCV_FEW_BINS ? 32 * (GCV_FEW_BINS + 1) : GCV_ROUND_BINS + GCV_ROUND_BINS / 33 + 1;
  kernel->run = 0;
  kernel->block[0] = STATS_THREADS;
  kernel->shared_bytes = bins ? GST_ROUND_UP_16(4 * counters) : 0;
  /* Bins in s32 mostly come from narrower samples. */
  if (routine->n_inputs == 1 && routine->inputs[0]->depth == GCV_S32)
    kernel->tile_run = 8;
  gcv_define(kernel->definitions, "SHARED_BYTES %d", kernel->shared_bytes);
  gcv_define(kernel->definitions, "IS_TILED %d", is_tiled(routine));
}

static void describe_map(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  kernel->run = kernel->tile_run = MIN(kernel->run, kernel->tile_run);
  kernel->block[0] = 32;
  kernel->block[1] = WARPS;
  gcv_define(kernel->definitions, "ROWS %d", gcv_tile_stats_count_rows(routine, kernel->run));
}

void gcv_tile_stats_describe(const GcvRoutine *routine, int number, const char *file,
                             GcvRoutineKernel *kernel) {
  const int bins = ((const GcvTileStats *)routine->parameters)->bins;
  kernel->file = file;
  kernel->block[0] = 32 * WARPS;
  kernel->block[1] = 1;
  gcv_define(kernel->definitions, "HAS_FEW_BINS %d", bins <= GCV_FEW_BINS);
  if (routine->n_outputs)
    gcv_define(kernel->definitions, "BINS %d", bins);
  if (number == GCV_PASS_STATS)
    describe_stats(routine, kernel);
  else if (number == GCV_PASS_MAP)
    describe_map(routine, kernel);
  else
    kernel->run = kernel->tile_run = 0;
}

void gcv_tile_stats_launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvTileStats *stats = routine->parameters;
  const int tiles = stats->tiles_x * stats->tiles_y;
  const int runs = gcv_divide_up(stats->area.width, launcher->kernels[GCV_PASS_STATS].tile_run) *
                   stats->area.height;
  const int blocks = MIN(launcher->n_multiprocessors / tiles, gcv_divide_up(runs, STATS_THREADS));
  launcher->launch(launcher, GCV_PASS_STATS, CLAMP(blocks, 1, MAX_STATS_BLOCKS), tiles, NULL);
  for (int pass = GCV_PASS_SEGMENTS; pass < routine->n_kernels; pass++)
    launcher->launch(launcher, pass, stats->bins / GCV_FEW_BINS / WARPS, tiles * routine->n_inputs,
                     NULL);
  if (routine->n_outputs) {
    const int run = launcher->kernels[GCV_PASS_MAP].run;
    launcher->launch(
        launcher, GCV_PASS_MAP, gcv_divide_up(routine->width, 32 * run),
        gcv_divide_up(routine->height, WARPS * gcv_tile_stats_count_rows(routine, run)), NULL);
  }
}
