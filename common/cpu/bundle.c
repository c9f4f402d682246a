#include "common/cpu/bundle.h"

#include <string.h>

#include "common/graph/window.h"
#include "common/rows/samples.h"

const GcvNode *gcv_bundle_lead(const GcvBundle *bundle) {
  int lane = 0;
  while (lane < bundle->lanes - 1 && !bundle->nodes[lane])
    lane++;
  g_assert(bundle->nodes[lane]);
  return bundle->nodes[lane];
}

gboolean gcv_bundle_equal(const GcvBundle *a, const GcvBundle *b) {
  return a->lanes == b->lanes && memcmp(a->nodes, b->nodes, sizeof a->nodes) == 0;
}

GcvBundle gcv_bundle_inputs(const GcvBundle *bundle, int index) {
  GcvBundle inputs = {bundle->lanes};
  for (int lane = 0; lane < bundle->lanes; lane++)
    inputs.nodes[lane] = bundle->nodes[lane] ? bundle->nodes[lane]->inputs[index] : NULL;
  return inputs;
}

GcvBundle gcv_bundle_select(const GcvBundle *bundle, int lane, gboolean only) {
  GcvBundle selection = {bundle->lanes};
  for (int i = 0; i < bundle->lanes; i++)
    selection.nodes[i] = (i == lane) == only ? bundle->nodes[i] : NULL;
  return selection;
}

int gcv_bundle_find_lane(const GcvBundle *bundle, const GcvNode *node) {
  int lane = bundle->lanes - 1;
  while (lane >= 0 && bundle->nodes[lane] != node)
    lane--;
  return lane;
}

GcvBundle gcv_bundle_as_they_lie(const GcvNode *const *nodes, int count,
                                 const GcvSchedule *schedule, int stage) {
  const int size = gcv_depths[nodes[0]->depth].size;
  GcvBundle in_order = {count}, as_they_lie = {0};
  GcvPlace first = {0}, place;
  gboolean lie_together = gcv_find_place(schedule, stage, nodes[0], &first) && !first.is_v210 &&
                          first.step <= GCV_MAX_CHANNELS * size;
  for (int i = 0; i < count; i++) {
    in_order.nodes[i] = nodes[i];
    lie_together = lie_together && gcv_find_place(schedule, stage, nodes[i], &place) &&
                   place.slot == first.slot && place.step == first.step;
    if (lie_together)
      as_they_lie.nodes[place.offset / size] = nodes[i];
  }
  as_they_lie.lanes = first.step / size;
  for (int i = 0; lie_together && i < count; i++)
    lie_together = gcv_bundle_find_lane(&as_they_lie, nodes[i]) >= 0;
  return lie_together ? as_they_lie : in_order;
}

static int stored_offset(const GcvNode *node, const GcvSchedule *schedule, int stage) {
  const GcvPlace *place = gcv_schedule_find(schedule, stage, node);
  return place ? place->offset : 0;
}

int gcv_routine_lane(const GcvRoutine *routine, int channel, const GcvSchedule *schedule,
                     int stage) {
  const int own = stored_offset(routine->inputs[channel], schedule, stage);
  int lane = 0;
  for (int i = 0; i < routine->n_inputs; i++) {
    const int other = stored_offset(routine->inputs[i], schedule, stage);
    lane += other < own || (other == own && i < channel);
  }
  return lane;
}

gboolean gcv_find_place(const GcvSchedule *schedule, int stage, const GcvNode *node,
                        GcvPlace *place) {
  const GcvPlace *stored = gcv_schedule_find(schedule, stage, node);
  if (stored || node->kind != GCV_NODE_ROUTINE) {
    *place = stored ? *stored : (GcvPlace){0};
    return stored != NULL;
  }
  const GcvRoutine *routine = node->routine;
  const int size = gcv_depths[node->depth].size, index = gcv_routine_output_index(node);
  *place = routine->kind->cpu_rows.interleaves
               ? (GcvPlace){-1, gcv_routine_lane(routine, index, schedule, stage) * size,
                            routine->n_outputs * size}
               : (GcvPlace){-1 - index, 0, size};
  return TRUE;
}

static gboolean is_same_step(const GcvNode *a, const GcvNode *b) {
  if (a->step.id != b->step.id || a->step.work != b->step.work ||
      a->step.table_size != b->step.table_size)
    return FALSE;
  return a->step.table_size ? memcmp(a->values.table, b->values.table, a->step.table_size) == 0
                            : memcmp(a->values.s32, b->values.s32, sizeof a->values.s32) == 0;
}

static gboolean is_same_window(const GcvWindow *a, const GcvWindow *b) {
  return memcmp(&a->shape, &b->shape, sizeof a->shape) == 0 && a->multiplier == b->multiplier &&
         a->offset == b->offset && gcv_window_has_same_taps(a, b);
}

static gboolean is_same_work(const GcvNode *a, const GcvNode *b) {
  if (a->kind != b->kind || a->n_inputs != b->n_inputs)
    return FALSE;
  for (int i = 0; i < a->n_inputs; i++)
    if (a->inputs[i]->depth != b->inputs[i]->depth || a->inputs[i]->width != b->inputs[i]->width ||
        a->inputs[i]->height != b->inputs[i]->height)
      return FALSE;
  switch (a->kind) {
  case GCV_NODE_STEP:
    return is_same_step(a, b);
  case GCV_NODE_WINDOW:
    return is_same_window(a->window, b->window);
  case GCV_NODE_REMAP:
    return a->remap.x == b->remap.x && a->remap.y == b->remap.y &&
           (a->remap.x == GCV_AXIS_SAME || a->remap.x == GCV_AXIS_MIRROR);
  default:
    return a->kind == GCV_NODE_CONSTANT;
  }
}

static GcvMaking choose_for_all(const GcvBundle *bundle, const GcvSchedule *schedule, int stage) {
  const GcvNode *lead = gcv_bundle_lead(bundle);
  GcvPlace lead_place, place;
  const gboolean loads = gcv_find_place(schedule, stage, lead, &lead_place);
  const int size = bundle->lanes * gcv_depths[lead->depth].size;
  if (loads && bundle->lanes > 1 &&
      (MAX(size, lead_place.step) > GCV_MAX_PICKED_PIXEL || lead_place.is_v210))
    return GCV_BY_JOINING;

  int uses_of_lead = 0;
  for (int lane = 0; bundle->lanes > 1 && lane < bundle->lanes; lane++) {
    const GcvNode *node = bundle->nodes[lane];
    if (!node)
      continue;
    if (gcv_find_place(schedule, stage, node, &place) != loads ||
        (loads ? place.slot != lead_place.slot : !is_same_work(lead, node)))
      return GCV_BY_JOINING;
    uses_of_lead += node == lead;
  }
  if (loads)
    return GCV_BY_LOADING;
  /* A node in several lanes is better computed once. */
  return uses_of_lead > 1 && lead->n_inputs > 0 ? GCV_BY_JOINING : GCV_BY_ITS_LEAD;
}

gboolean gcv_bundle_follows_lead(const GcvBundle *bundle, const GcvSchedule *schedule, int stage) {
  return choose_for_all(bundle, schedule, stage) == GCV_BY_ITS_LEAD;
}

GcvMaking gcv_bundle_choose_making(const GcvBundle *bundle, const GcvSchedule *schedule, int stage,
                                   int *odd_lane) {
  const GcvMaking making = choose_for_all(bundle, schedule, stage);
  if (making != GCV_BY_JOINING || bundle->lanes != GCV_MAX_CHANNELS)
    return making;
  for (int lane = 0; lane < bundle->lanes; lane++)
    if (!bundle->nodes[lane])
      return making;
  for (*odd_lane = 0; *odd_lane < bundle->lanes; ++*odd_lane) {
    const GcvNode *odd = bundle->nodes[*odd_lane];
    const GcvBundle rest = gcv_bundle_select(bundle, *odd_lane, FALSE);
    if ((odd->kind == GCV_NODE_CONSTANT || odd->kind == GCV_NODE_INPUT) &&
        choose_for_all(&rest, schedule, stage) != GCV_BY_JOINING)
      return GCV_BY_MERGING;
  }
  return GCV_BY_JOINING;
}
