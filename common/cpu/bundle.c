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
  const GcvPlace *lead_place = gcv_schedule_find(schedule, stage, lead);
  const int size = bundle->lanes * gcv_depths[lead->depth].size;
  if (lead_place && bundle->lanes > 1 &&
      (MAX(size, lead_place->step) > GCV_MAX_PICKED_PIXEL || lead_place->is_v210))
    return GCV_BY_JOINING;

  int uses_of_lead = 0;
  for (int lane = 0; bundle->lanes > 1 && lane < bundle->lanes; lane++) {
    const GcvNode *node = bundle->nodes[lane];
    if (!node)
      continue;
    const GcvPlace *place = gcv_schedule_find(schedule, stage, node);
    if (lead_place ? !place || place->slot != lead_place->slot : place || !is_same_work(lead, node))
      return GCV_BY_JOINING;
    uses_of_lead += node == lead;
  }
  if (lead_place)
    return GCV_BY_LOADING;
  /* A node in several lanes is better computed once. */
  return uses_of_lead > 1 && lead->n_inputs > 0 ? GCV_BY_JOINING : GCV_BY_ITS_LEAD;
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
