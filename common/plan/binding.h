/* Where a schedule's slots and routines find their memory in one run. */
#pragma once

#include "common/plan/schedule.h"

/* At the addresses of whichever processor does the work. */
typedef struct {
  const GcvFrame *frames[GCV_MAX_FRAMES + 1];
  GcvPlanes planes[GCV_MAX_FRAMES + 1];
  guint8 *scratch, *state, *routine_results;
  const GcvPlan *plan;
  gint64 age;
  int item; /* of a batch, on the CPU */
} GcvBinding;

/* Whether the output is the input's own buffer. */
static inline gboolean gcv_plan_is_in_place(const GcvPlan *plan, const GcvFrame *output) {
  return output && output->buffer == plan->frames[0].buffer;
}

GcvPlane gcv_schedule_bind(const GcvSchedule *schedule, const GcvBinding *binding, int slot);
/* Points the results at the results of the reduction's routines. */
void gcv_schedule_find_routine_results(const GcvSchedule *schedule, const guint8 *routine_results,
                                       GcvResults *results);
void gcv_schedule_bind_lookups(const GcvSchedule *schedule, const GcvStage *stage,
                               const GcvBinding *binding, GcvLookup *lookups);

/* Of a routine's element, or NULL. */
static inline GBytes *gcv_binding_frame_data(const GcvBinding *binding, const GcvRoutine *routine) {
  return binding->plan->frame_data[routine->outputs[0]->owner];
}

static inline float gcv_binding_moment(const GcvBinding *binding, const GcvNode *node) {
  return binding->plan->moments[node->owner][node->moment];
}

/* Fills all but the table, the frame data, the atlas and the workspace. */
void gcv_schedule_bind_routine(const GcvStage *stage, const GcvBinding *binding,
                               GcvRoutineMemory *memory);
