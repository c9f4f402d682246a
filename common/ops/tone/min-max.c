#include "common/ops/tone/tile-stats.h"
#include "common/rows/threads.h"
#include "common/rows/vectorized.h"

/* Extremes that are kept apart let the compiler use vectors in spite of NaN. */
#define LANES 16

typedef struct {
  double least[LANES], greatest[LANES];
} Extremes;

static GcvDepth work_of(const GcvRoutine *routine) {
  return gcv_depth_real_between(routine->inputs[0]->depth, routine->depth);
}

GCV_INLINE void extend_lanes(Extremes *restrict extremes, const double *restrict samples, int n) {
#pragma GCC unroll 1
  for (int i = 0; i < n; i++) {
    extremes->least[i] = GCV_MIN(extremes->least[i], samples[i]);
    extremes->greatest[i] = GCV_MAX(extremes->greatest[i], samples[i]);
  }
}

GCV_VECTORIZED static void extend(const GcvRoutine *routine, const GcvCpuRun *run,
                                  const GcvRowPiece *piece) {
  for (int i = 0; i < piece->length; i += LANES)
    extend_lanes(run->thread_workspace, (const double *)piece->samples + i,
                 MIN(piece->length - i, LANES));
}

#define DEFINE_SCALE(work)                                                                         \
  GCV_VECTORIZED static void scale_##work(const GcvRoutine *routine, const GcvCpuRun *run,         \
                                          const GcvRowPiece *piece) {                              \
    const GcvValues values = *(const GcvValues *)run->memory.workspace;                            \
    gcv_##work *samples = piece->samples;                                                          \
    for (int i = 0; i < piece->length; i++)                                                        \
      samples[i] = gcv_scale_##work(&values, samples[i], 0, 0);                                    \
  }
DEFINE_SCALE(f32)
DEFINE_SCALE(f64)

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  for (int thread = 0; thread < run->n_threads; thread++) {
    Extremes *extremes = gcv_thread_workspace(run, thread);
    for (int i = 0; i < LANES; i++) {
      extremes->least[i] = INFINITY;
      extremes->greatest[i] = -INFINITY;
    }
  }
  gcv_tone_read_on_cpu(routine, run, GCV_F64, extend);
  double least = INFINITY, greatest = -INFINITY, stretch[2];
  for (int thread = 0; thread < run->n_threads; thread++) {
    const Extremes *extremes = gcv_thread_workspace(run, thread);
    for (int i = 0; i < LANES; i++) {
      least = MIN(least, extremes->least[i]);
      greatest = MAX(greatest, extremes->greatest[i]);
    }
  }

  gcv_stretch(least, greatest, gcv_depths[routine->depth].full_scale, routine->depth == GCV_F32,
              stretch);
  *(GcvValues *)run->memory.workspace =
      gcv_real_values(work_of(routine), stretch[0], stretch[1], 0);
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const GcvDepth work = work_of(routine);
  gcv_tone_map_on_cpu(routine, run, top, bottom, work, work == GCV_F32 ? scale_f32 : scale_f64);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvDepth in = routine->inputs[0]->depth, out = routine->depth;
  const char *work = gcv_depths[work_of(routine)].name;
  gcv_tile_stats_describe(routine, number, "min-max.cuh", kernel);
  gcv_define(kernel->definitions, "WIDE gcv_%s", gcv_depths[gcv_depth_widened(in)].name);
  gcv_define(kernel->definitions, "HIGHEST (GCV_WIDE)%s",
             gcv_depth_is_real(in) ? "GCV_INFINITY" : "0x7fffffff");
  gcv_define(kernel->definitions, "TOP %d", (int)gcv_depths[out].full_scale);
  gcv_define(kernel->definitions, "GIVES_F32 %d", out == GCV_F32);
  gcv_define(kernel->definitions, "WORK %s", work);
  gcv_define(kernel->definitions, "WIDEN gcv_%s_from_%s", work,
             gcv_depths[gcv_depth_widened(in)].name);
  gcv_define(kernel->definitions, "STRETCHING %s",
             work_of(routine) == GCV_F64 ? "GCV_IN_DOUBLES" : "GCV_INLINE");
  gcv_define(kernel->definitions, "SATURATE gcv_%s_from_%s", gcv_depths[out].name, work);
}

static const GcvRoutineKind kind = GCV_STATS_KIND(run_on_cpu, describe, make_rows, .pulls = TRUE);

const GcvRoutine *gcv_add_min_max(GcvChannels channels, GcvDepth depth) {
  GcvTileStatsDraft draft = gcv_tile_stats_draft(
      &kind, channels, gcv_depth_real_between(channels.nodes[0]->depth, depth), NAN);
  draft.routine.depth = depth;
  draft.routine.cpu_thread_workspace_size = sizeof(Extremes);
  return gcv_tile_stats_add(&draft, sizeof(GcvStretch));
}
