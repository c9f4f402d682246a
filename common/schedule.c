#include "common/schedule.h"

#include <string.h>

#include "common/scratch.h"

#define SCRATCH_ALIGNMENT 128

/* What computing a node would still take, given what earlier stages have stored. */
typedef enum {
  NEEDS_WINDOW = 1 << 0,
  NEEDS_DOUBLING = 1 << 1,
  NEEDS_OWN_WINDOW = 1 << 2, /* one of the stage being planned */
} Needs;

typedef struct {
  GcvSchedule *schedule;
  const GcvPlan *plan;
} Planner;

const GcvPlace *gcv_schedule_find(const GcvSchedule *schedule, int stage, const GcvNode *node) {
  return schedule->stored[node->id].from_stage <= stage ? &schedule->stored[node->id].place : NULL;
}

static gboolean is_stored(const GcvSchedule *schedule, const GcvNode *node) {
  return gcv_schedule_find(schedule, (int)schedule->stages->len, node) != NULL;
}

static void mark_stored(GcvSchedule *schedule, const GcvNode *node, GcvPlace place) {
  if (is_stored(schedule, node) || node->kind == GCV_NODE_CONSTANT)
    return;
  schedule->stored[node->id].place = place;
  schedule->stored[node->id].from_stage = (int)schedule->stages->len;
}

static GcvPlace place_of_channel(GcvSchedule *schedule, int frame, const GcvFormat *format,
                                 int channel) {
  const GcvSlot slot = {.frame = frame, .channel = gcv_format_first_interleaved(format, channel)};
  guint index = 0;
  for (; index < schedule->slots->len; index++) {
    const GcvSlot *known = &g_array_index(schedule->slots, GcvSlot, index);
    if (known->frame == slot.frame && known->channel == slot.channel)
      break;
  }
  if (index == schedule->slots->len)
    g_array_append_val(schedule->slots, slot);
  return (GcvPlace){(int)index, format->channels[channel].offset, format->channels[channel].step};
}

static GcvPlace place_in_scratch(GcvSchedule *schedule, const GcvNode *node) {
  const int size = gcv_depths[node->depth].size;
  const GcvSlot slot = {.frame = GCV_SCRATCH_FRAME,
                        .scratch_row_bytes = node->width * size,
                        .scratch_pitch = GST_ROUND_UP_N(node->width * size, SCRATCH_ALIGNMENT)};
  g_array_append_val(schedule->slots, slot);
  return (GcvPlace){(int)schedule->slots->len - 1, 0, size};
}

static const GcvNode *node_at(const GcvSchedule *schedule, int id) {
  return schedule->graph->nodes->pdata[id];
}

static int count_nodes(const GcvSchedule *schedule) {
  return (int)schedule->graph->nodes->len;
}

guint8 *gcv_schedule_mark_results(const GcvSchedule *schedule, const GcvStage *stage) {
  guint8 *marks = g_malloc0(count_nodes(schedule));
  for (int s = 0; s < stage->n_stores; s++)
    for (int c = 0; c < stage->stores[s].n_channels; c++)
      marks[stage->stores[s].nodes[c]->id] = TRUE;
  if (stage->routine && stage->n_stores == 0)
    marks[stage->routine->outputs[0]->id] = TRUE;
  for (int m = 0; m < stage->n_measures; m++) {
    const GcvMeasure *measure = &stage->measures[m];
    const GcvNode *nodes[] = {measure->samples, measure->subtracted, measure->where};
    for (gsize i = 0; i < G_N_ELEMENTS(nodes); i++)
      if (nodes[i])
        marks[nodes[i]->id] = TRUE;
  }
  return marks;
}

void gcv_schedule_mark_inputs(const GcvSchedule *schedule, int stage, guint8 *marks,
                              GcvNodeKind last_kind) {
  for (int id = count_nodes(schedule) - 1; id >= 0; id--) {
    const GcvNode *node = node_at(schedule, id);
    if (!marks[id] || gcv_schedule_find(schedule, stage, node) || node->kind > last_kind)
      continue;
    for (int i = 0; i < node->n_inputs; i++)
      marks[node->inputs[i]->id] = TRUE;
  }
}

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

/* Gives the stage the last window or routine that its results need at their own position, and its
 * kin. */
static void choose_windows(const GcvSchedule *schedule, GcvStage *stage) {
  g_autofree guint8 *direct = gcv_schedule_mark_results(schedule, stage);
  gcv_schedule_mark_inputs(schedule, (int)schedule->stages->len, direct, GCV_NODE_STEP);
  stage->n_windows = stage->n_tiles = 0;
  stage->routine = NULL;
  for (int id = count_nodes(schedule) - 1; id >= 0 && !stage->routine; id--) {
    const GcvNode *node = node_at(schedule, id);
    if (!direct[id] || is_stored(schedule, node) || node->width != stage->width)
      continue;
    if (node->kind == GCV_NODE_WINDOW)
      add_window(stage, node);
    else if (node->kind == GCV_NODE_ROUTINE && stage->n_windows == 0)
      take_routine(stage, node->routine);
  }
}

static guint8 *find_needs(const GcvSchedule *schedule, const GcvStage *stage) {
  guint8 *needs = g_malloc0(count_nodes(schedule));
  for (int w = 0; w < stage->n_windows; w++)
    needs[stage->windows[w]->id] = NEEDS_OWN_WINDOW;
  for (int id = 0; id < count_nodes(schedule); id++) {
    const GcvNode *node = node_at(schedule, id);
    if (is_stored(schedule, node))
      continue;
    if (node->kind >= GCV_NODE_ROUTINE)
      needs[id] |= NEEDS_WINDOW;
    if (node->kind == GCV_NODE_REMAP && node->remap.x == GCV_AXIS_DOUBLE)
      needs[id] |= NEEDS_DOUBLING;
    const guint8 inherited = node->kind == GCV_NODE_STEP ? 0xff : ~NEEDS_OWN_WINDOW;
    for (int i = 0; i < node->n_inputs; i++)
      needs[id] |= needs[node->inputs[i]->id] & inherited;
  }
  return needs;
}

/* Whether a window, routine or remap must find an input with these needs in memory. */
static gboolean needs_input_stored(const GcvNode *node, guint8 input) {
  /* Doubling reads pairs of pixels, which mirroring an odd width would split. */
  const gboolean splits_pairs = node->kind == GCV_NODE_REMAP && node->remap.x == GCV_AXIS_MIRROR &&
                                node->width % 2 && (input & NEEDS_DOUBLING);
  return (input & NEEDS_WINDOW) || splits_pairs;
}

/* The nodes that earlier stages must store. The cuts are as late as can be, so that steps run
 * once, after the window before them. */
static GPtrArray *find_cuts(const GcvSchedule *schedule, const GcvStage *stage) {
  g_autofree guint8 *needs = find_needs(schedule, stage);
  g_autofree guint8 *reached = gcv_schedule_mark_results(schedule, stage);
  g_autofree guint8 *is_cut = g_malloc0(count_nodes(schedule));
  GPtrArray *cuts = g_ptr_array_new();
  for (int id = count_nodes(schedule) - 1; id >= 0; id--) {
    const GcvNode *node = node_at(schedule, id);
    if (!reached[id] || is_stored(schedule, node))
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
      is_cut[input] |= node->kind >= GCV_NODE_REMAP && needs_input_stored(node, needs[input]);
    }
  }
  return cuts;
}

static void mark_owners(const GcvSchedule *schedule, const GcvStage *stage, gboolean *covers) {
  g_autofree guint8 *used = gcv_schedule_mark_results(schedule, stage);
  gcv_schedule_mark_inputs(schedule, stage->index, used, GCV_NODE_WINDOW);
  for (int id = 0; id < count_nodes(schedule); id++)
    if (used[id] && !gcv_schedule_find(schedule, stage->index, node_at(schedule, id)))
      covers[node_at(schedule, id)->owner] = TRUE;
}

static char *describe_owners(const Planner *planner, const GcvStage *stage,
                             const GcvStage *before) {
  const int last = planner->plan->n_operations - 1;
  gboolean covers[GCV_MAX_OPERATIONS] = {0};
  mark_owners(planner->schedule, stage, covers);
  if (before && before->joins_next)
    mark_owners(planner->schedule, before, covers);

  GString *text = g_string_new(NULL);
  for (int i = 0; i <= last; i++)
    if (covers[i] || (i == last && (stage->n_measures || text->len == 0)))
      g_string_append_printf(text, "%s%s", text->len ? " + " : "",
                             planner->plan->operations[i]->name);
  return g_string_free(last < 0 ? g_string_append(text, "copy") : text, FALSE);
}

static void append_stage(const Planner *planner, const GcvStage *draft) {
  GcvSchedule *schedule = planner->schedule;
  GcvStage *stage = g_memdup2(draft, sizeof *draft);
  stage->index = (int)schedule->stages->len;
  g_ptr_array_add(schedule->stages, stage);
  for (int s = 0; s < stage->n_stores; s++)
    for (int c = 0; c < stage->stores[s].n_channels; c++)
      mark_stored(schedule, stage->stores[s].nodes[c], stage->stores[s].places[c]);
}

static void store_in_scratch(const Planner *planner, GPtrArray *nodes);

/* Adds the stages that must come first, and settles the draft's windows. */
static void prepare_stage(const Planner *planner, GcvStage *draft) {
  for (;;) {
    choose_windows(planner->schedule, draft);
    g_autoptr(GPtrArray) cuts = find_cuts(planner->schedule, draft);
    if (cuts->len == 0)
      return;
    store_in_scratch(planner, cuts);
  }
}

static void store_in_scratch(const Planner *planner, GPtrArray *nodes) {
  GcvSchedule *schedule = planner->schedule;
  for (guint first = 0; first < nodes->len; first++) {
    const GcvNode *lead = nodes->pdata[first];
    if (is_stored(schedule, lead))
      continue;
    GcvStage draft = {.width = lead->width, .height = lead->height};
    for (guint i = first; i < nodes->len && draft.n_stores < GCV_MAX_CHANNELS; i++) {
      const GcvNode *node = nodes->pdata[i];
      if (node->width == draft.width && node->height == draft.height && !is_stored(schedule, node))
        draft.stores[draft.n_stores++] = (GcvStore){1, {node}};
    }
    prepare_stage(planner, &draft);

    /* The stages before may have stored some of them on their way. */
    const int n_drafted = draft.n_stores;
    draft.n_stores = 0;
    for (int s = 0; s < n_drafted; s++) {
      const GcvNode *node = draft.stores[s].nodes[0];
      if (!is_stored(schedule, node))
        draft.stores[draft.n_stores++] = (GcvStore){1, {node}, {place_in_scratch(schedule, node)}};
    }
    if (draft.n_stores)
      append_stage(planner, &draft);
  }
}

static void add_measures(GcvStage *draft, const GcvBuild *build, gboolean *is_measured) {
  const GcvReduction *reduction = &build->reduction;
  for (int c = 0; c < GCV_MAX_CHANNELS; c++) {
    const GcvNode *node = reduction->samples[c];
    if (!node || is_measured[c] || node->width != draft->width || node->height != draft->height)
      continue;
    is_measured[c] = TRUE;
    draft->measures[draft->n_measures++] =
        (GcvMeasure){c, node, reduction->subtracted[c], build->inside[c]};
  }
}

static GcvStore store_of_plane(GcvSchedule *schedule, const GcvImage *out, int plane) {
  GcvStore store = {0};
  for (int c = 0; c < out->format->type->channels; c++) {
    if (out->format->channels[c].plane != plane)
      continue;
    g_assert(out->channels[c]->depth == out->format->type->depth);
    store.nodes[store.n_channels] = out->channels[c];
    store.places[store.n_channels++] = place_of_channel(schedule, GCV_OUTPUT_FRAME, out->format, c);
  }
  return store;
}

static void store_output(const Planner *planner, const GcvBuild *build, gboolean *is_measured) {
  const GcvImage *out = &build->out;
  for (int plane = 0; plane < out->format->n_planes;) {
    GcvStage draft = {0};
    for (; plane < out->format->n_planes; plane++) {
      const GcvStore store = store_of_plane(planner->schedule, out, plane);
      const GcvNode *lead = store.nodes[0];
      g_assert(lead);
      if (draft.n_stores && (lead->width != draft.width || lead->height != draft.height))
        break;
      draft.width = lead->width;
      draft.height = lead->height;
      draft.stores[draft.n_stores++] = store;
    }
    prepare_stage(planner, &draft);
    if (draft.n_windows == 0)
      add_measures(&draft, build, is_measured);
    append_stage(planner, &draft);
  }
}

/* Measuring takes a walk of its own kind, so it reads what a stage with windows has stored. */
static void measure_rest(const Planner *planner, const GcvBuild *build, gboolean *is_measured) {
  for (int c = 0; c < GCV_MAX_CHANNELS; c++) {
    const GcvNode *node = build->reduction.samples[c];
    if (!node || is_measured[c])
      continue;
    GcvStage draft = {.width = node->width, .height = node->height};
    add_measures(&draft, build, is_measured);
    append_stage(planner, &draft);
  }
}

static const GcvStage *find_stage_of(const GcvSchedule *schedule, const GcvRoutine *routine) {
  for (guint i = 0; i < schedule->stages->len; i++)
    if (((const GcvStage *)schedule->stages->pdata[i])->routine == routine)
      return schedule->stages->pdata[i];
  return NULL;
}

/* A routine that has run for the output has left its result already. */
static void run_reporters(const Planner *planner, const GcvReduction *reduction) {
  for (int i = 0; i < GCV_MAX_CHANNELS && reduction->routines[i]; i++) {
    const GcvRoutine *routine = reduction->routines[i];
    if (!find_stage_of(planner->schedule, routine)) {
      GcvStage draft = {.width = routine->width, .height = routine->height, .routine = routine};
      prepare_stage(planner, &draft);
      append_stage(planner, &draft);
    }
    planner->schedule->reporters[i] = find_stage_of(planner->schedule, routine);
  }
}

static GcvBuild build_graph(GcvGraph *graph, const GcvPlan *plan) {
  GcvBuild build = {.out = gcv_image_of_frame(graph, 0, plan->frames[0].format)};
  int next_frame = 1;
  for (; graph->owner < plan->n_operations; graph->owner++) {
    const GcvImage in = build.out;
    build = gcv_operation_build(plan->operations[graph->owner], &in, &next_frame);
    g_assert_no_error(build.error);
  }
  return build;
}

static void free_stage(gpointer stage) {
  g_free(((GcvStage *)stage)->covers);
  g_free(stage);
}

GcvSchedule *gcv_schedule_new(const GcvPlan *plan, GcvGoals goals) {
  GcvSchedule *schedule = g_new0(GcvSchedule, 1);
  schedule->graph = gcv_graph_new();
  schedule->slots = g_array_new(FALSE, FALSE, sizeof(GcvSlot));
  schedule->stages = g_ptr_array_new_with_free_func(free_stage);

  GcvBuild build = build_graph(schedule->graph, plan);
  if (!(goals & GCV_GOAL_MEASURE))
    build.reduction = (GcvReduction){0};
  schedule->tally_wants = build.reduction.wants;

  schedule->stored = g_malloc0_n(count_nodes(schedule), sizeof *schedule->stored);
  for (int id = 0; id < count_nodes(schedule); id++) {
    const GcvNode *node = node_at(schedule, id);
    schedule->stored[id].from_stage = G_MAXINT;
    if (node->kind == GCV_NODE_INPUT)
      mark_stored(
          schedule, node,
          place_of_channel(schedule, node->input.frame, node->input.format, node->input.channel));
  }

  const Planner planner = {schedule, plan};
  gboolean is_measured[GCV_MAX_CHANNELS] = {0};
  if (goals & GCV_GOAL_STORE)
    store_output(&planner, &build, is_measured);
  measure_rest(&planner, &build, is_measured);
  run_reporters(&planner, &build.reduction);
  gcv_schedule_lay_out_scratch(schedule);
  for (guint i = 0; i < schedule->stages->len; i++) {
    GcvStage *stage = schedule->stages->pdata[i];
    stage->covers = describe_owners(&planner, stage, i > 0 ? schedule->stages->pdata[i - 1] : NULL);
  }
  return schedule;
}

void gcv_schedule_free(GcvSchedule *schedule) {
  gcv_graph_free(schedule->graph);
  g_array_unref(schedule->slots);
  g_ptr_array_unref(schedule->stages);
  g_free(schedule->stored);
  g_free(schedule);
}

GcvPlane gcv_schedule_bind(const GcvSchedule *schedule, const GcvBinding *binding, int slot_index) {
  const GcvSlot *slot = &g_array_index(schedule->slots, GcvSlot, slot_index);
  if (slot->frame == GCV_SCRATCH_FRAME)
    return (GcvPlane){binding->scratch + slot->scratch_offset, slot->scratch_pitch,
                      slot->scratch_row_bytes};
  return gcv_frame_channel(binding->frames[slot->frame], &binding->planes[slot->frame],
                           slot->channel);
}

void gcv_schedule_bind_routine(const GcvStage *stage, const GcvBinding *binding,
                               GcvRoutineMemory *memory) {
  const GcvRoutine *routine = stage->routine;
  memory->input_width = routine->inputs[0]->width;
  memory->input_height = routine->inputs[0]->height;
  memory->state = routine->state_size ? binding->state + stage->state_offset : NULL;
  memory->result = routine->result_size ? binding->results + stage->result_offset : NULL;
  memory->age = binding->age;
}

void gcv_schedule_find_results(const GcvSchedule *schedule, const guint8 *results,
                               GcvFindings *findings) {
  for (int i = 0; i < GCV_MAX_CHANNELS; i++)
    findings->results[i] =
        schedule->reporters[i] ? results + schedule->reporters[i]->result_offset : NULL;
}
