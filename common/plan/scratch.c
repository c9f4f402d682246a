#include "common/plan/schedule-private.h"

/* What a warp's share of shared memory holds of each pixel. */
#define MAX_JOINED_PIXEL 4
/* A joined window is worked out again for the rows that strips share. At 7 that measures slower. */
#define MAX_JOINED_WINDOW 5

typedef struct {
  gsize offset, size;
  int last_stage;
} Block;

static GcvStage *stage_at(const GcvSchedule *schedule, int index) {
  return schedule->stages->pdata[index];
}

static GcvSlot *slot_at(const GcvSchedule *schedule, int index) {
  return &g_array_index(schedule->slots, GcvSlot, index);
}

/* For each slot, the last stage that writes or reads it. */
static int *find_last_uses(const GcvSchedule *schedule) {
  const GPtrArray *nodes = schedule->graph->nodes;
  int *last_uses = g_new0(int, schedule->slots->len);
  for (int index = 0; index < (int)schedule->stages->len; index++) {
    g_autofree guint8 *used = gcv_schedule_mark_results(schedule, stage_at(schedule, index));
    gcv_schedule_mark_inputs(schedule, index, used, GCV_NODE_WINDOW);
    for (guint id = 0; id < nodes->len; id++) {
      const GcvPlace *place = gcv_schedule_find(schedule, index + 1, nodes->pdata[id]);
      if (used[id] && place)
        last_uses[place->slot] = index;
    }
  }
  return last_uses;
}

static gboolean is_light(const GcvStage *stage) {
  const GcvWindowShape *shape =
      stage->n_windows && !stage->routine ? &stage->windows[0]->window->shape : NULL;
  return shape && shape->form != GCV_WINDOW_TRANSPOSE && gcv_window_is_small(shape) &&
         MAX(shape->extent.width, shape->extent.height) <= MAX_JOINED_WINDOW;
}

static gboolean stores_node(const GcvStage *stage, const GcvNode *node) {
  for (int s = 0; s < stage->n_stores; s++)
    if (stage->stores[s].nodes[0] == node)
      return TRUE;
  return FALSE;
}

/* Whether the next stage's windows read just what this one stores, and nothing else reads that. */
static gboolean can_join(const GcvSchedule *schedule, const GcvStage *stage, const GcvStage *next,
                         const int *last_uses) {
  if (!is_light(stage) || !is_light(next) ||
      next->n_tiles * gcv_depths[next->tiles[0]->depth].size > MAX_JOINED_PIXEL)
    return FALSE;
  g_autofree guint8 *read_after = gcv_schedule_mark_results(schedule, next);
  gcv_schedule_mark_inputs(schedule, next->index, read_after, GCV_NODE_REMAP);
  gboolean joins = TRUE;
  for (int t = 0; t < next->n_tiles; t++)
    joins &= stores_node(stage, next->tiles[t]);
  for (int s = 0; s < stage->n_stores; s++) {
    const int slot = stage->stores[s].places[0].slot;
    joins &= slot_at(schedule, slot)->frame == GCV_SCRATCH_FRAME &&
             last_uses[slot] == next->index && !read_after[stage->stores[s].nodes[0]->id];
  }
  return joins;
}

static gboolean only_maps_to_output(const GcvSchedule *schedule, const GcvStage *stage) {
  return stage->n_windows == 0 && stage->n_measures == 0 && stage->n_stores > 0 &&
         !gcv_stage_stores_v210(stage) &&
         slot_at(schedule, stage->stores[0].places[0].slot)->frame == GCV_OUTPUT_FRAME;
}

/* Whether the next stage is subsampled chroma that needs samples which this one has at hand. */
static gboolean can_carry(const GcvSchedule *schedule, const GcvStage *stage,
                          const GcvStage *next) {
  if (!only_maps_to_output(schedule, stage) || !only_maps_to_output(schedule, next) ||
      next->width == stage->width || next->width != (stage->width + 1) / 2 ||
      (next->height != stage->height && next->height != (stage->height + 1) / 2))
    return FALSE;
  g_autofree guint8 *for_luma = gcv_schedule_mark_results(schedule, stage);
  g_autofree guint8 *for_chroma = gcv_schedule_mark_results(schedule, next);
  gcv_schedule_mark_inputs(schedule, stage->index, for_luma, GCV_NODE_REMAP);
  gcv_schedule_mark_inputs(schedule, stage->index, for_chroma, GCV_NODE_REMAP);
  for (int id = 0; id < gcv_schedule_count_nodes(schedule); id++) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    if (for_luma[id] && for_chroma[id] && node->width == stage->width &&
        node->kind != GCV_NODE_CONSTANT)
      return TRUE;
  }
  return FALSE;
}

/* A result takes the memory of an earlier one that nothing reads any more. */
static void place_results(GcvSchedule *schedule, const int *last_uses) {
  g_autofree Block *blocks = g_new0(Block, schedule->slots->len);
  int n_blocks = 0;
  for (int index = 0; index < (int)schedule->stages->len; index++) {
    const GcvStage *stage = stage_at(schedule, index);
    for (int s = 0; s < stage->n_stores; s++) {
      const int slot_index = stage->stores[s].places[0].slot;
      GcvSlot *slot = slot_at(schedule, slot_index);
      if (slot->frame != GCV_SCRATCH_FRAME)
        continue;
      const gsize size = (gsize)slot->scratch_pitch * stage->height;
      int b = 0;
      while (b < n_blocks && (blocks[b].size < size || blocks[b].last_stage >= index))
        b++;
      if (b == n_blocks) {
        blocks[n_blocks++] = (Block){schedule->scratch_size, size};
        schedule->scratch_size += size;
      }
      /* A joined stage is still reading while the next one writes. */
      const int last_use = last_uses[slot_index];
      blocks[b].last_stage = last_use + stage_at(schedule, last_use)->joins_next;
      slot->scratch_offset = blocks[b].offset;
    }
  }
}

static gsize take_room(gsize *total, gsize size) {
  const gsize offset = *total;
  *total += GST_ROUND_UP_128(size);
  return offset;
}

/* In the order of the graph, so that all schedules of an operation find it in the same place. */
static void place_state(GcvSchedule *schedule, GcvStage *stage) {
  schedule->state_size = 0;
  for (int id = 0; id < gcv_schedule_count_nodes(schedule); id++) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    if (node->kind != GCV_NODE_ROUTINE || gcv_routine_output_index(node) > 0)
      continue;
    const gsize offset = take_room(&schedule->state_size, node->routine->state_size);
    if (node->routine == stage->routine)
      stage->state_offset = offset;
  }
}

/* These last from frame to frame, so routines share none of them. */
static void place_routine_memory(GcvSchedule *schedule, GcvStage *stage) {
  const GcvRoutine *routine = stage->routine;
  stage->workspace_offset =
      schedule->scratch_size + take_room(&schedule->workspace_size, routine->gpu_workspace_size);
  if (routine->state_size)
    place_state(schedule, stage);
  stage->result_offset = take_room(&schedule->results_size, routine->result_size);
}

void gcv_schedule_lay_out_scratch(GcvSchedule *schedule) {
  g_autofree int *last_uses = find_last_uses(schedule);
  for (int index = 0; index + 1 < (int)schedule->stages->len; index++) {
    GcvStage *stage = stage_at(schedule, index);
    GcvStage *next = stage_at(schedule, index + 1);
    stage->joins_next = can_join(schedule, stage, next, last_uses);
    stage->carries_next = next->is_carried = can_carry(schedule, stage, next);
    index += stage->joins_next || stage->carries_next;
  }
  place_results(schedule, last_uses);
  for (int index = 0; index < (int)schedule->stages->len; index++)
    if (stage_at(schedule, index)->routine)
      place_routine_memory(schedule, stage_at(schedule, index));
  for (int index = 0; index < (int)schedule->stages->len; index++) {
    GcvStage *stage = stage_at(schedule, index);
    if (stage->routine && stage->routine->gpu_cache_size)
      stage->workspace_offset = schedule->scratch_size + schedule->workspace_size +
                                take_room(&schedule->cache_size, stage->routine->gpu_cache_size);
  }
}
