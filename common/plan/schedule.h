/* A plan cut into stages. A stage is one pass over the pixels, and on the GPU one kernel: loads,
 * steps, windows of one shape, steps, then stores and measures. A routine may take the windows'
 * place, with kernels of its own. */
#pragma once

#include "common/plan/plan.h"

#define GCV_MAX_STAGE_WINDOWS 8
#define GCV_OUTPUT_FRAME GCV_MAX_FRAMES
#define GCV_SCRATCH_FRAME (-1)

/* Rows in memory: those of a frame's channel, or of a result between stages. */
typedef struct {
  int frame; /* in the plan, or GCV_OUTPUT_FRAME or GCV_SCRATCH_FRAME */
  int channel;
  GcvField field;
  gsize scratch_offset;
  int scratch_pitch, scratch_row_bytes;
} GcvSlot;

/* Where a node's samples are. */
typedef struct {
  int slot;
  int offset, step;
  gboolean is_v210; /* see kernels/shared/v210.h */
} GcvPlace;

/* Channels that share a plane. */
typedef struct {
  int n_channels;
  const GcvNode *nodes[GCV_MAX_CHANNELS];
  GcvPlace places[GCV_MAX_CHANNELS];
} GcvStore;

typedef struct {
  int channel;
  const GcvNode *samples, *subtracted, *where;
} GcvMeasure;

typedef struct {
  int index;
  char *covers; /* the elements whose work it does, after that of a stage that joins it */
  int width, height;
  gboolean joins_next; /* on the GPU it shares a kernel with the next, and stores nothing */
  /* On the GPU, luma's kernel also makes the chroma that comes from the same pixels. */
  gboolean carries_next, is_carried;

  int n_windows, n_tiles;
  const GcvNode *windows[GCV_MAX_STAGE_WINDOWS]; /* or the routine's outputs */
  int window_tiles[GCV_MAX_STAGE_WINDOWS];
  const GcvNode *tiles[GCV_MAX_ROUTINE_INPUTS]; /* their inputs */
  double border_values[GCV_MAX_ROUTINE_INPUTS];

  const GcvRoutine *routine;
  gsize workspace_offset; /* in the scratch memory of a GPU */
  gsize state_offset, result_offset;

  int n_stores, n_measures;
  GcvStore stores[GCV_MAX_CHANNELS];
  GcvMeasure measures[GCV_MAX_CHANNELS];
} GcvStage;

/* What a run of a plan is for. */
typedef enum { GCV_GOAL_STORE = 1 << 0, GCV_GOAL_MEASURE = 1 << 1 } GcvGoals;

typedef struct {
  /* What it was made for. */
  int n_operations;
  GcvOperation *operations[GCV_MAX_OPERATIONS];
  GcvFormat input;
  GcvScan scan;
  GcvGoals goals;

  gpointer program; /* a back end's form of it, or NULL */

  GcvGraph *graph;
  GArray *slots;     /* GcvSlot */
  GPtrArray *stages; /* GcvStage, in order */
  gsize scratch_size;
  gsize workspace_size; /* which a GPU keeps after the scratch memory */
  gsize cache_size;     /* and after that, if its double precision is slow */
  gsize state_size, results_size;
  const GcvStage *reporters[GCV_MAX_CHANNELS]; /* the stage of each of the reduction's routines */
  int accumulator_wants;
  struct {
    GcvPlace place;
    int from_stage; /* the first stage that can load it */
  } * stored;       /* by node */
} GcvSchedule;

GcvSchedule *gcv_schedule_new(const GcvPlan *plan, GcvGoals goals);
void gcv_schedule_free(GcvSchedule *schedule);
gboolean gcv_schedule_serves(const GcvSchedule *schedule, const GcvPlan *plan, GcvGoals goals);

/* Where a stage loads a node from, or NULL if it computes it. */
const GcvPlace *gcv_schedule_find(const GcvSchedule *schedule, int stage, const GcvNode *node);

/* Extends marks, one for each node, to the inputs of those that a stage computes. It goes only
 * through kinds of node up to `last_kind`. */
void gcv_schedule_mark_inputs(const GcvSchedule *schedule, int stage, guint8 *marks,
                              GcvNodeKind last_kind);
/* Marks what a stage stores and measures. Free with g_free(). */
guint8 *gcv_schedule_mark_results(const GcvSchedule *schedule, const GcvStage *stage);

static inline int gcv_schedule_count_nodes(const GcvSchedule *schedule) {
  return (int)schedule->graph->nodes->len;
}

static inline const GcvNode *gcv_schedule_node(const GcvSchedule *schedule, int id) {
  return schedule->graph->nodes->pdata[id];
}

/* By any of the stages so far. */
static inline gboolean gcv_schedule_has_stored(const GcvSchedule *schedule, const GcvNode *node) {
  return gcv_schedule_find(schedule, (int)schedule->stages->len, node) != NULL;
}

static inline const GcvExtent *gcv_stage_extent(const GcvStage *stage) {
  return stage->routine ? &stage->routine->extent : &stage->windows[0]->window->shape.extent;
}

/* Its runs are whole groups of six pixels, so it has neither windows nor measures. */
static inline gboolean gcv_stage_stores_v210(const GcvStage *stage) {
  return stage->n_stores && stage->stores[0].places[0].is_v210;
}

static inline int gcv_stage_count_kernels(const GcvStage *stage) {
  return stage->routine ? stage->routine->n_kernels : !stage->joins_next && !stage->is_carried;
}
