#include "common/ops/tone/tile-stats.h"

/* The histogram counts blocks in a byte. */
#define MAX_STATS_BLOCKS 255
#define WARPS 8
/* With fewer, adding up the blocks' counts costs more than sharing the work saves. */
#define RUNS_A_THREAD 4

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
  routine->n_kernels = 1 + (!routine->n_outputs || draft->is_one_pass ? GCV_PASS_STATS
                            : segments > 1                            ? GCV_PASS_TABLES
                                                                      : GCV_PASS_MAP);
  routine->parameters = stats;
  routine->parameters_size = sizeof *stats;
  return gcv_routine_add(routine);
}

static gboolean is_tiled(const GcvRoutine *routine) {
  return ((const GcvTileStats *)routine->parameters)->tiles_in_pixel[0] > 0;
}

static gboolean is_one_pass(const GcvRoutine *routine) {
  return routine->n_outputs && routine->n_kernels == 1;
}

int gcv_tile_stats_count_rows(const GcvRoutine *routine, int run) {
  if (is_one_pass(routine) && routine->n_inputs == 1)
    return 4;
  if (is_tiled(routine) && routine->n_inputs == 1)
    return 8;
  return run == 4 ? 4 : 2;
}

/* Two blocks of the smaller size fit a multiprocessor, so that the next frame's start early. */
static int count_stats_warps(const GcvRoutine *routine) {
  const int bins = ((const GcvTileStats *)routine->parameters)->bins;
  return bins <= GCV_FEW_BINS && routine->n_inputs <= 2
             ? is_tiled(routine) && routine->n_inputs == 1 ? 8 : 16
             : 32;
}

static void describe_stats(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  const int bins = ((const GcvTileStats *)routine->parameters)->bins;
  const int counters =
      bins <= GCV_FEW_BINS ? 32 * (GCV_FEW_BINS + 1) : GCV_ROUND_BINS + GCV_ROUND_BINS / 33 + 1;
  kernel->block[1] = count_stats_warps(routine);
  kernel->shared_bytes = bins ? GST_ROUND_UP_16(4 * counters) : 0;
  if (!is_one_pass(routine)) {
    kernel->run = 0;
    /* Bins in s32 mostly come from narrower samples. */
    if (routine->n_inputs == 1 && routine->inputs[0]->depth == GCV_S32)
      kernel->tile_run = 8;
  }
  gcv_define(kernel->definitions, "SHARED_BYTES %d", kernel->shared_bytes);
  gcv_define(kernel->definitions, "IS_TILED %d", is_tiled(routine));
}

static void describe_map(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  kernel->run = kernel->tile_run = MIN(kernel->run, kernel->tile_run);
  gcv_define(kernel->definitions, "ROWS %d", gcv_tile_stats_count_rows(routine, kernel->run));
}

void gcv_tile_stats_describe(const GcvRoutine *routine, int number, const char *file,
                             GcvRoutineKernel *kernel) {
  const int bins = ((const GcvTileStats *)routine->parameters)->bins;
  kernel->file = file;
  kernel->block[0] = 32;
  kernel->block[1] = WARPS;
  gcv_define(kernel->definitions, "HAS_FEW_BINS %d", bins <= GCV_FEW_BINS);
  gcv_define(kernel->definitions, "IS_ONE_PASS %d", is_one_pass(routine));
  if (routine->n_outputs)
    gcv_define(kernel->definitions, "BINS %d", bins);
  if (number == GCV_PASS_STATS)
    describe_stats(routine, kernel);
  if (number == GCV_PASS_MAP || is_one_pass(routine))
    describe_map(routine, kernel);
  if (number > GCV_PASS_MAP)
    kernel->run = kernel->tile_run = 0;
}

static int count_shares(const GcvRoutine *routine, const GcvLauncher *launcher) {
  const GcvTileStats *stats = routine->parameters;
  const GcvRoutineKernel *kernel = &launcher->kernels[GCV_PASS_STATS];
  const int runs = gcv_divide_up(stats->area.width, kernel->tile_run) * stats->area.height;
  const int blocks = MIN(launcher->n_multiprocessors / (stats->tiles_x * stats->tiles_y),
                         gcv_divide_up(runs, RUNS_A_THREAD * kernel->block[0] * kernel->block[1]));
  return CLAMP(blocks, 1, MAX_STATS_BLOCKS);
}

static void launch_map(const GcvRoutine *routine, GcvLauncher *launcher, int pass) {
  const GcvRoutineKernel *kernel = &launcher->kernels[pass];
  const int across = gcv_divide_up(routine->width, kernel->block[0] * kernel->run);
  const int down = gcv_divide_up(
      routine->height, kernel->block[1] * gcv_tile_stats_count_rows(routine, kernel->run));
  if (pass == GCV_PASS_MAP) {
    launcher->launch(launcher, pass, across, down, NULL);
    return;
  }
  GcvTileStats stats = *(const GcvTileStats *)routine->parameters;
  stats.n_shares = count_shares(routine, launcher);
  /* Blocks that wait for the tables would keep other streams' kernels out. */
  launcher->launch(launcher, pass, stats.n_shares + MIN(across * down, launcher->n_multiprocessors),
                   1, &stats);
}

void gcv_tile_stats_launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvTileStats *stats = routine->parameters;
  const int tiles = stats->tiles_x * stats->tiles_y;
  if (!is_one_pass(routine))
    launcher->launch(launcher, GCV_PASS_STATS, count_shares(routine, launcher), tiles, NULL);
  for (int pass = GCV_PASS_SEGMENTS; pass < routine->n_kernels; pass++)
    launcher->launch(launcher, pass, stats->bins / GCV_FEW_BINS / WARPS, tiles * routine->n_inputs,
                     NULL);
  if (routine->n_outputs)
    launch_map(routine, launcher, is_one_pass(routine) ? GCV_PASS_STATS : GCV_PASS_MAP);
}
