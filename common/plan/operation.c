#include "common/plan/operation.h"

#include "common/plan/packing.h"

static gboolean read_roi(GcvBuild *build) {
  const GcvNumberList *list = gcv_build_list(build, "roi", build->settings->roi);
  if (!list || list->rows == 0)
    return list != NULL;
  const double *n = list->numbers;
  gboolean is_valid = gcv_number_list_length(list) == 4 && n[2] >= 0 && n[3] >= 0;
  for (int i = 0; is_valid && i < 4; i++)
    is_valid = n[i] == floor(n[i]);
  if (!is_valid)
    return gcv_build_refuse(build, "roi takes x,y,width,height: four whole numbers, the last two "
                                   "not negative.");

  build->roi = gcv_format_clip(build->in.format, n);
  build->has_roi = TRUE;
  if (n[2] * n[3] > 0 && (build->roi.width == 0 || build->roi.height == 0))
    return gcv_build_refuse(build, "roi must hold at least one pixel of the %dx%d frame.",
                            build->in.format->width, build->in.format->height);
  return TRUE;
}

/* A chroma sample is inside if any of its pixels is. */
static GcvRect subsample_rect(GcvRect rect, const GcvChannel *channel) {
  if (rect.width == 0 || rect.height == 0)
    return (GcvRect){0};
  const int x = rect.x >> channel->x_shift, y = rect.y >> channel->y_shift;
  return (GcvRect){x, y, GST_VIDEO_SUB_SCALE(channel->x_shift, rect.x + rect.width) - x,
                   GST_VIDEO_SUB_SCALE(channel->y_shift, rect.y + rect.height) - y};
}

static void find_inside(GcvBuild *build, int c, int threshold) {
  const GcvFormat *in = build->in.format;
  const GcvNode *like = build->in.channels[c];
  if (build->has_roi)
    build->inside[c] = build->in_roi[c] =
        gcv_node_region(like, subsample_rect(build->roi, &in->channels[c]));
  if (build->mask)
    build->inside[c] = gcv_node_step(
        GCV_STEP_ABOVE_ELSE_ZERO, GCV_S32, GCV_U8, NULL, gcv_node_subsample(build->mask, in, c),
        gcv_node_constant(like, GCV_S32, threshold),
        build->has_roi ? build->in_roi[c] : gcv_node_constant(like, GCV_U8, 255));
}

/* Channels of one size share their nodes. */
static void find_insides(GcvBuild *build, int threshold) {
  const GcvType *type = build->in.format->type;
  for (int c = 0; c < type->channels; c++) {
    if (c == 0 || (c == 1 && type->is_yuv)) {
      find_inside(build, c, threshold);
    } else {
      const int alike = gcv_type_is_chroma(type, c) ? 1 : 0;
      build->inside[c] = build->inside[alike];
      build->in_roi[c] = build->in_roi[alike];
    }
  }
}

static gboolean confine(GcvBuild *build) {
  if (!build->inside[0] || build->is_confined)
    return TRUE;

  const GcvFormat *in = build->in.format, *out = build->out.format;
  const gboolean keeps_type =
      out->type == in->type || out->type == gcv_type_at_depth(in->type, in->type->depth);
  if (!keeps_type || in->width != out->width || in->height != out->height)
    return gcv_build_refuse(build,
                            "%s needs an operation that keeps the frame's size and type, "
                            "but this one turns %dx%d of %s into %dx%d of %s.",
                            build->has_roi ? "roi" : "A mask", in->width, in->height,
                            gcv_type_name(in->type), out->width, out->height,
                            gcv_type_name(out->type));

  for (int c = 0; c < out->type->channels; c++) {
    const GcvNode *before = build->in.channels[c], *after = build->out.channels[c];
    g_assert(after);
    if (after != before)
      build->out.channels[c] = gcv_node_step(GCV_STEP_CHOOSE, gcv_depth_widened(after->depth),
                                             after->depth, NULL, after, before, build->inside[c]);
  }
  return TRUE;
}

static void convert_output(const GcvOperation *operation, GcvBuild *build) {
  GcvBuild conversion = {.graph = build->graph,
                         .settings = operation->convert_settings,
                         .in = build->out,
                         .out.format = &operation->out};
  if (gcv_build_by_fields(&conversion, operation->convert))
    gcv_image_round(&conversion.out, &conversion.in);
  build->out = conversion.out;
  build->error = conversion.error;
}

GcvBuild gcv_operation_build(const GcvOperation *operation, const GcvImage *in, int *next_frame) {
  g_assert(in->channels[0]);
  GcvBuild build = {.graph = in->channels[0]->graph,
                    .settings = operation->settings,
                    .in = *in,
                    .out.format = operation->natural.type ? &operation->natural : &operation->out};
  build.in.format = &operation->in;
  if (operation->operand.type)
    build.operand = gcv_image_of_frame(build.graph, (*next_frame)++, &operation->operand);
  if (operation->mask.type)
    build.mask = gcv_node_input(build.graph, (*next_frame)++, &operation->mask, 0);

  if ((!operation->takes_any_operand_size &&
       !gcv_build_check_side(&build, "operand", &operation->operand)) ||
      !gcv_build_check_side(&build, "mask", &operation->mask) || !read_roi(&build))
    return build;
  find_insides(&build, operation->mask_threshold);
  if (!gcv_build_by_fields(&build, operation->build) ||
      !gcv_build_owed_alpha(&build, operation->build))
    return build;
  if (operation->operand.type && !build.used_operand)
    gcv_build_refuse(&build, "With these settings there is no use for an operand frame. Put "
                             "cudapair right before the element that takes it.");
  else if (confine(&build) && !build.is_neutral)
    gcv_image_round(&build.out, &build.in);
  if (operation->natural.type && !build.error)
    convert_output(operation, &build);
  return build;
}

static int weigh(const GcvGraph *graph) {
  int weight = 0;
  for (guint i = 0; i < graph->nodes->len; i++) {
    const GcvNode *node = graph->nodes->pdata[i];
    if (node->kind == GCV_NODE_STEP)
      weight += node->step.has_values;
    else
      weight += node->kind < GCV_NODE_ROUTINE && !node->is_literal &&
                !(node->kind == GCV_NODE_INPUT && node->input.frame == 0);
  }
  return weight;
}

static void clear_operation(gpointer data) {
  GcvOperation *operation = data;
  g_free(operation->name);
  g_clear_error(&operation->error_on_fields);
  operation->release_settings(operation->settings);
}

void gcv_operation_unref(GcvOperation *operation) {
  g_atomic_rc_box_release_full(operation, clear_operation);
}

void gcv_operation_retire(GcvOperation *operation) {
  g_atomic_int_set(&operation->is_retired, TRUE);
  gcv_operation_unref(operation);
}

/* A mixed stream may never bring the interlaced frame that an operation would refuse. */
static GcvBuild build_alone(GcvOperation *operation, GcvGraph *graph, gboolean is_interlaced) {
  g_ptr_array_set_size(graph->nodes, 0);
  graph->is_interlaced = is_interlaced;
  const GcvImage in = gcv_image_of_frame(graph, 0, &operation->in);
  int next_frame = 1;
  const GcvBuild build = gcv_operation_build(operation, &in, &next_frame);
  if (!build.error || !is_interlaced)
    return build;
  operation->error_on_fields = build.error;
  return build_alone(operation, graph, FALSE);
}

GcvOperation *gcv_operation_new(const GcvOperation *description, GError **error) {
  GcvOperation *operation = g_atomic_rc_box_new(GcvOperation);
  *operation = *description;
  operation->is_retired = FALSE;
  operation->error_on_fields = NULL;
  g_autoptr(GcvGraph) graph = gcv_graph_new();
  const GcvBuild build =
      build_alone(operation, graph, operation->in.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED);
  if (build.error) {
    g_propagate_error(error, build.error);
    gcv_operation_unref(operation);
    return NULL;
  }
  operation->is_neutral =
      build.is_neutral && operation->in.type == operation->out.type && !operation->natural.type;
  operation->weight = weigh(graph);
  operation->may_lag &= !build.hides && !(build.inside[0] && !build.reduction.routines[0]);
  operation->is_costly = operation->can_measure =
      build.reduction.wants || build.reduction.routines[0];
  for (guint i = 0; i < graph->nodes->len; i++) {
    const GcvNode *node = graph->nodes->pdata[i];
    operation->is_costly |= node->kind == GCV_NODE_ROUTINE || node->kind == GCV_NODE_WINDOW;
    operation->has_state |= node->kind == GCV_NODE_ROUTINE && node->routine->state_size > 0;
  }
  operation->always_measures = build.reduction.routines[0] && !build.is_neutral;
  return operation;
}
