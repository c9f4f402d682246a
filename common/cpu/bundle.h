/* Nodes whose rows are made together, interleaved. Where a frame's channels all get the same
 * treatment, its rows are then worked on as they lie in memory. */
#pragma once

#include "common/plan/schedule.h"

typedef struct {
  int lanes;
  const GcvNode *nodes[GCV_MAX_CHANNELS]; /* NULL where a lane may hold anything */
} GcvBundle;

/* How a bundle's rows come about. */
typedef enum {
  GCV_BY_LOADING,  /* from one plane in memory */
  GCV_BY_ITS_LEAD, /* the lanes differ only in their inputs, so one's work serves all */
  GCV_BY_MERGING,  /* one lane, such as copied alpha, goes over the others */
  GCV_BY_JOINING,  /* each lane on its own */
} GcvMaking;

static inline GcvBundle gcv_bundle_of(const GcvNode *node) {
  return (GcvBundle){1, {node}};
}

/* The first node that is not NULL. */
const GcvNode *gcv_bundle_lead(const GcvBundle *bundle);
gboolean gcv_bundle_equal(const GcvBundle *a, const GcvBundle *b);
/* Of each lane's input with that index. */
GcvBundle gcv_bundle_inputs(const GcvBundle *bundle, int index);
/* With only one lane left, or with all but that one. */
GcvBundle gcv_bundle_select(const GcvBundle *bundle, int lane, gboolean only);

/* The last lane that holds it, or -1. */
int gcv_bundle_find_lane(const GcvBundle *bundle, const GcvNode *node);
/* The pixels in which some nodes of one depth lie in memory, or else those nodes in order. */
GcvBundle gcv_bundle_as_they_lie(const GcvNode *const *nodes, int count,
                                 const GcvSchedule *schedule, int stage);

/* Where a stage has a node in memory. The planes that its routine makes are the slots below 0. */
gboolean gcv_find_place(const GcvSchedule *schedule, int stage, const GcvNode *node,
                        GcvPlace *place);
/* A routine that interleaves has its channels in the order in which its inputs lie. */
int gcv_routine_lane(const GcvRoutine *routine, int channel, const GcvSchedule *schedule,
                     int stage);

gboolean gcv_bundle_follows_lead(const GcvBundle *bundle, const GcvSchedule *schedule, int stage);
/* Sets odd_lane when it chooses merging. */
GcvMaking gcv_bundle_choose_making(const GcvBundle *bundle, const GcvSchedule *schedule, int stage,
                                   int *odd_lane);
