#include "common/plan/schedule-private.h"

#include <string.h>

/* What computing a node would still take, given what earlier stages have stored. */
typedef enum {
  NEEDS_WINDOW = 1 << 0,
  NEEDS_DOUBLING = 1 << 1,
  NEEDS_OWN_WINDOW = 1 << 2, /* one of the stage being planned */
  NEEDS_QUADRUPLING = 1 << 3,
} Needs;

static gboolean add_window(GcvStage *stage, const GcvNode *node) {
  const GcvNode *lead = stage->n_windows ? stage->windows[0] : node;
  if (stage->n_windows == GCV_MAX_STAGE_WINDOWS || lead->depth != node->depth ||
      lead->inputs[0]->depth != node->inputs[0]->depth ||
      memcmp(&lead->window->shape, &node->window->shape, sizeof node->window->shape) != 0)
    return FALSE;
  const GcvWindowShape *shape = &node->window->shape;
  if (lead != node && !gcv_window_is_small(shape) &&
      (gcv_window_is_huge(shape, node->inputs[0]->depth) ||
       !gcv_window_has_same_taps(lead->window, node->window)))
    return FALSE;
  /* More 64-bit totals than this do not fit in registers. */
  if (shape->total == GCV_TOTAL_U64 && shape->extent.height > 5 && stage->n_windows == 2)
    return FALSE;
  int tile = 0;
  while (tile < stage->n_tiles && (stage->tiles[tile] != node->inputs[0] ||
                                   stage->border_values[tile] != node->window->border_value))
    tile++;
  if (tile == GCV_MAX_CHANNELS)
    return FALSE;
  stage->n_tiles += tile == stage->n_tiles;
  stage->tiles[tile] = node->inputs[0];
  stage->border_values[tile] = node->window->border_value;
  stage->window_tiles[stage->n_windows] = tile;
  stage->windows[stage->n_windows++] = node;
  return TRUE;
}

static void take_routine(GcvStage *stage, const GcvRoutine *routine) {
  stage->routine = routine;
  stage->n_windows = MAX(routine->n_outputs, 1);
  stage->n_tiles = routine->n_inputs;
  memcpy(stage->windows, routine->outputs, sizeof routine->outputs);
  memcpy(stage->tiles, routine->inputs, sizeof routine->inputs);
  memcpy(stage->border_values, routine->border_values, sizeof routine->border_values);
}

void gcv_stage_choose_windows(const GcvSchedule *schedule, GcvStage *stage) {
  g_autofree guint8 *direct = gcv_schedule_mark_results(schedule, stage);
  gcv_schedule_mark_inputs(schedule, (int)schedule->stages->len, direct, GCV_NODE_STEP);
  stage->n_windows = stage->n_tiles = 0;
  stage->routine = NULL;
  if (gcv_stage_stores_v210(stage))
    return;
  for (int id = gcv_schedule_count_nodes(schedule) - 1; id >= 0 && !stage->routine; id--) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    if (!direct[id] || gcv_schedule_has_stored(schedule, node) || node->width != stage->width)
      continue;
    if (node->kind == GCV_NODE_WINDOW)
      add_window(stage, node);
    else if (node->kind == GCV_NODE_ROUTINE && stage->n_windows == 0)
      take_routine(stage, node->routine);
  }
}

static guint8 *find_needs(const GcvSchedule *schedule, const GcvStage *stage) {
  guint8 *needs = g_malloc0(gcv_schedule_count_nodes(schedule));
  for (int w = 0; w < stage->n_windows; w++)
    needs[stage->windows[w]->id] = NEEDS_OWN_WINDOW;
  for (int id = 0; id < gcv_schedule_count_nodes(schedule); id++) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    if (gcv_schedule_has_stored(schedule, node))
      continue;
    if (node->kind >= GCV_NODE_ROUTINE)
      needs[id] |= NEEDS_WINDOW;
    if (node->kind == GCV_NODE_REMAP && node->remap.x == GCV_AXIS_DOUBLE)
      needs[id] |=
          NEEDS_DOUBLING | (needs[node->inputs[0]->id] & NEEDS_DOUBLING ? NEEDS_QUADRUPLING : 0);
    const guint8 inherited = node->kind == GCV_NODE_STEP ? 0xff : ~NEEDS_OWN_WINDOW;
    for (int i = 0; i < node->n_inputs; i++)
      needs[id] |= needs[node->inputs[i]->id] & inherited;
  }
  return needs;
}

/* Whether a window, routine or remap must find an input with these needs in memory. */
static gboolean needs_input_stored(const GcvNode *node, guint8 input) {
  /* Doubling reads pairs of pixels, which mirroring an odd width would split. */
  const int group = input & NEEDS_QUADRUPLING ? 4 : input & NEEDS_DOUBLING ? 2 : 1;
  const gboolean splits_pairs =
      node->kind == GCV_NODE_REMAP && node->remap.x == GCV_AXIS_MIRROR && node->width % group;
  return (input & NEEDS_WINDOW) || splits_pairs;
}

GPtrArray *gcv_stage_find_cuts(const GcvSchedule *schedule, const GcvStage *stage) {
  g_autofree guint8 *needs = find_needs(schedule, stage);
  g_autofree guint8 *reached = gcv_schedule_mark_results(schedule, stage);
  g_autofree guint8 *is_cut = g_malloc0(gcv_schedule_count_nodes(schedule));
  GPtrArray *cuts = g_ptr_array_new();
  for (int id = gcv_schedule_count_nodes(schedule) - 1; id >= 0; id--) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    if (!reached[id] || gcv_schedule_has_stored(schedule, node))
      continue;
    const gboolean is_foreign = (needs[id] & NEEDS_WINDOW) && !(needs[id] & NEEDS_OWN_WINDOW);
    /* With no window in the way, steps after a remap stay in this stage. */
    const gboolean can_descend =
        node->kind == GCV_NODE_REMAP ||
        (node->kind == GCV_NODE_STEP && node->width == stage->width && stage->n_windows == 0);
    if (is_cut[id] || (is_foreign && !can_descend)) {
      g_ptr_array_insert(cuts, 0, (gpointer)node);
      continue;
    }
    for (int i = 0; i < node->n_inputs; i++) {
      const int input = node->inputs[i]->id;
      reached[input] = TRUE;
      const gboolean is_lookup = node->kind == GCV_NODE_ROUTINE && i >= node->routine->n_inputs;
      is_cut[input] |=
          is_lookup || (node->kind >= GCV_NODE_REMAP && needs_input_stored(node, needs[input]));
    }
  }
  return cuts;
}
