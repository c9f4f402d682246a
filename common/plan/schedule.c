#include "common/plan/schedule.h"

#include <string.h>

#include "common/graph/fields.h"
#include "common/plan/packing.h"
#include "common/plan/schedule-private.h"

#define SCRATCH_ALIGNMENT 128

typedef struct {
  GcvSchedule *schedule;
  const GcvPlan *plan;
} Planner;

const GcvPlace *gcv_schedule_find(const GcvSchedule *schedule, int stage, const GcvNode *node) {
  return schedule->stored[node->id].from_stage <= stage ? &schedule->stored[node->id].place : NULL;
}

static void mark_stored(GcvSchedule *schedule, const GcvNode *node, GcvPlace place) {
  if (gcv_schedule_has_stored(schedule, node) || node->kind == GCV_NODE_CONSTANT)
    return;
  schedule->stored[node->id].place = place;
  schedule->stored[node->id].from_stage = (int)schedule->stages->len;
}

static GcvPlace place_of_channel(GcvSchedule *schedule, int frame, const GcvFormat *format,
                                 int channel, GcvField field) {
  const GcvSlot slot = {frame, gcv_format_first_interleaved(format, channel), field};
  guint index = 0;
  for (; index < schedule->slots->len; index++) {
    const GcvSlot *known = &g_array_index(schedule->slots, GcvSlot, index);
    if (known->frame == slot.frame && known->channel == slot.channel && known->field == field)
      break;
  }
  if (index == schedule->slots->len)
    g_array_append_val(schedule->slots, slot);
  return (GcvPlace){(int)index, format->channels[channel].offset, format->channels[channel].step,
                    format->type->packing == GCV_PACKING_V210};
}

static GcvPlace place_in_scratch(GcvSchedule *schedule, const GcvNode *node) {
  const int size = gcv_depths[node->depth].size;
  const GcvSlot slot = {.frame = GCV_SCRATCH_FRAME,
                        .scratch_row_bytes = node->width * size,
                        .scratch_pitch = GST_ROUND_UP_N(node->width * size, SCRATCH_ALIGNMENT)};
  g_array_append_val(schedule->slots, slot);
  return (GcvPlace){(int)schedule->slots->len - 1, 0, size};
}

guint8 *gcv_schedule_mark_results(const GcvSchedule *schedule, const GcvStage *stage) {
  guint8 *marks = g_malloc0(gcv_schedule_count_nodes(schedule));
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
  for (int id = gcv_schedule_count_nodes(schedule) - 1; id >= 0; id--) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    if (!marks[id] || gcv_schedule_find(schedule, stage, node) || node->kind > last_kind)
      continue;
    for (int i = 0; i < node->n_inputs; i++)
      marks[node->inputs[i]->id] = TRUE;
  }
}

static void mark_owners(const GcvSchedule *schedule, const GcvStage *stage, gboolean *covers) {
  g_autofree guint8 *used = gcv_schedule_mark_results(schedule, stage);
  gcv_schedule_mark_inputs(schedule, stage->index, used, GCV_NODE_WINDOW);
  for (int id = 0; id < gcv_schedule_count_nodes(schedule); id++)
    if (used[id] && !gcv_schedule_find(schedule, stage->index, gcv_schedule_node(schedule, id)))
      covers[gcv_schedule_node(schedule, id)->owner] = TRUE;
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
    gcv_stage_choose_windows(planner->schedule, draft);
    g_autoptr(GPtrArray) cuts = gcv_stage_find_cuts(planner->schedule, draft);
    if (cuts->len == 0)
      return;
    store_in_scratch(planner, cuts);
  }
}

static void store_in_scratch(const Planner *planner, GPtrArray *nodes) {
  GcvSchedule *schedule = planner->schedule;
  for (guint first = 0; first < nodes->len; first++) {
    const GcvNode *lead = nodes->pdata[first];
    if (gcv_schedule_has_stored(schedule, lead))
      continue;
    GcvStage draft = {.width = lead->width, .height = lead->height};
    for (guint i = first; i < nodes->len && draft.n_stores < GCV_MAX_CHANNELS; i++) {
      const GcvNode *node = nodes->pdata[i];
      if (node->width == draft.width && node->height == draft.height &&
          !gcv_schedule_has_stored(schedule, node))
        draft.stores[draft.n_stores++] = (GcvStore){1, {node}};
    }
    prepare_stage(planner, &draft);

    /* The stages before may have stored some of them on their way. */
    const int n_drafted = draft.n_stores;
    draft.n_stores = 0;
    for (int s = 0; s < n_drafted; s++) {
      const GcvNode *node = draft.stores[s].nodes[0];
      if (!gcv_schedule_has_stored(schedule, node))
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

static GcvStore store_of_plane(GcvSchedule *schedule, const GcvImage *out, GcvField field,
                               int plane) {
  GcvStore store = {0};
  for (int c = 0; c < out->format->type->channels; c++) {
    if (out->format->channels[c].plane != plane || !out->channels[c])
      continue;
    g_assert(out->channels[c]->depth == gcv_type_stored_depth(out->format->type));
    store.nodes[store.n_channels] = out->channels[c];
    store.places[store.n_channels++] =
        place_of_channel(schedule, GCV_OUTPUT_FRAME, out->format, c, field);
  }
  return store;
}

static const GcvRoutine *routine_of(const GcvSchedule *schedule, GcvStage draft) {
  gcv_stage_choose_windows(schedule, &draft);
  return draft.routine;
}

/* A stage has one size, and would have to copy what a second routine makes. */
static gboolean can_share(const GcvSchedule *schedule, const GcvStage *draft,
                          const GcvStage *other) {
  if (draft->width != other->width || draft->height != other->height)
    return FALSE;
  const GcvRoutine *first = routine_of(schedule, *draft), *second = routine_of(schedule, *other);
  return !first || !second || first == second;
}

static void store_output(const Planner *planner, const GcvBuild *build, const GcvImage *out,
                         GcvField field, gboolean *is_measured) {
  gboolean is_stored[GST_VIDEO_MAX_PLANES] = {0};
  for (int first = 0; first < out->format->n_planes; first++) {
    if (is_stored[first])
      continue;
    GcvStage draft = {0};
    for (int plane = first; plane < out->format->n_planes; plane++) {
      const GcvStore store = store_of_plane(planner->schedule, out, field, plane);
      const GcvNode *lead = store.nodes[0];
      g_assert(lead);
      const GcvStage alone = {
          .width = lead->width, .height = lead->height, .n_stores = 1, .stores = {store}};
      if (plane == first)
        draft = alone;
      else if (!is_stored[plane] && can_share(planner->schedule, &draft, &alone))
        draft.stores[draft.n_stores++] = store;
      else
        continue;
      is_stored[plane] = TRUE;
    }
    prepare_stage(planner, &draft);
    if (draft.n_windows == 0 && !gcv_stage_stores_v210(&draft))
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

static GcvBuild build_graph(GcvGraph *graph, const GcvPlan *plan, const GcvFormat *input) {
  GcvBuild build = {.out = gcv_image_of_frame(graph, 0, input)};
  graph->is_interlaced = gcv_frame_scan(&plan->frames[0]) != GCV_SCAN_PROGRESSIVE;
  if (gcv_frame_scan(&plan->frames[0]) == GCV_SCAN_CROSSED)
    gcv_image_swap_chroma_fields(&build.out);
  int next_frame = 1;
  for (; graph->owner < plan->n_operations; graph->owner++) {
    const GcvImage in = build.out;
    build = gcv_operation_build(plan->operations[graph->owner], &in, &next_frame);
    g_assert_no_error(build.error);
  }
  graph->owner = MAX(plan->n_operations - 1, 0);
  gcv_image_prepare_to_store(&build.out);
  return build;
}

static void free_stage(gpointer stage) {
  g_free(((GcvStage *)stage)->covers);
  g_free(stage);
}

GcvSchedule *gcv_schedule_new(const GcvPlan *plan, GcvGoals goals) {
  GcvSchedule *schedule = g_new0(GcvSchedule, 1);
  for (; schedule->n_operations < plan->n_operations; schedule->n_operations++)
    schedule->operations[schedule->n_operations] =
        gcv_operation_ref(plan->operations[schedule->n_operations]);
  schedule->input = *plan->frames[0].format;
  schedule->scan = gcv_frame_scan(&plan->frames[0]);
  schedule->goals = goals;
  schedule->graph = gcv_graph_new();
  schedule->slots = g_array_new(FALSE, FALSE, sizeof(GcvSlot));
  schedule->stages = g_ptr_array_new_with_free_func(free_stage);

  GcvBuild build = build_graph(schedule->graph, plan, &schedule->input);
  if (!(goals & GCV_GOAL_MEASURE))
    build.reduction = (GcvReduction){0};
  schedule->accumulator_wants = build.reduction.wants;
  /* Measures read whole frames. */
  GcvImage fields[2];
  const gboolean stores_fields =
      (goals & GCV_GOAL_STORE) && !build.reduction.wants && gcv_image_unweave(&build.out, fields);

  schedule->stored = g_malloc0_n(gcv_schedule_count_nodes(schedule), sizeof *schedule->stored);
  for (int id = 0; id < gcv_schedule_count_nodes(schedule); id++) {
    const GcvNode *node = gcv_schedule_node(schedule, id);
    schedule->stored[id].from_stage = G_MAXINT;
    if (node->kind == GCV_NODE_INPUT)
      mark_stored(schedule, node,
                  place_of_channel(schedule, node->input.frame, node->input.format,
                                   node->input.channel, node->field));
  }

  const Planner planner = {schedule, plan};
  gboolean is_measured[GCV_MAX_CHANNELS] = {0};
  for (int i = 0; stores_fields && i < 2; i++)
    store_output(&planner, &build, &fields[i], GCV_TOP_FIELD + i, is_measured);
  if ((goals & GCV_GOAL_STORE) && !stores_fields)
    store_output(&planner, &build, &build.out, GCV_WHOLE_FRAME, is_measured);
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
  while (schedule->n_operations > 0)
    gcv_operation_unref(schedule->operations[--schedule->n_operations]);
  g_free(schedule);
}

gboolean gcv_schedule_serves(const GcvSchedule *schedule, const GcvPlan *plan, GcvGoals goals) {
  return schedule->goals == goals && schedule->scan == gcv_frame_scan(&plan->frames[0]) &&
         schedule->n_operations == plan->n_operations &&
         memcmp(schedule->operations, plan->operations, plan->n_operations * sizeof(gpointer)) ==
             0 &&
         (plan->n_operations > 0 || gcv_format_equal(&schedule->input, plan->frames[0].format));
}
