#include "common/graph/graph.h"

#include "common/graph/fields.h"

GcvGraph *gcv_graph_new(void) {
  GcvGraph *graph = g_new0(GcvGraph, 1);
  graph->nodes = g_ptr_array_new_with_free_func(g_free);
  graph->allocations = g_ptr_array_new_with_free_func(g_free);
  return graph;
}

void gcv_graph_free(GcvGraph *graph) {
  g_ptr_array_unref(graph->nodes);
  g_ptr_array_unref(graph->allocations);
  g_free(graph);
}

void *gcv_graph_alloc(GcvGraph *graph, gsize size) {
  void *memory = g_malloc0(size);
  g_ptr_array_add(graph->allocations, memory);
  return memory;
}

GcvNode *gcv_graph_add(GcvGraph *graph, GcvNodeKind kind, GcvDepth depth, int width, int height) {
  GcvNode *node = g_new0(GcvNode, 1);
  node->graph = graph;
  node->id = (int)graph->nodes->len;
  node->owner = graph->owner;
  node->field = graph->field;
  node->kind = kind;
  node->depth = depth;
  node->width = width;
  node->height = height;
  g_ptr_array_add(graph->nodes, node);
  return node;
}

static GcvNode *add_like(const GcvNode *like, GcvNodeKind kind, GcvDepth depth) {
  return gcv_graph_add(like->graph, kind, depth, like->width, like->height);
}

const GcvNode *gcv_node_input(GcvGraph *graph, int frame, const GcvFormat *format, int channel) {
  GcvNode *node = gcv_graph_add(graph, GCV_NODE_INPUT, gcv_type_stored_depth(format->type),
                                format->channels[channel].width, format->channels[channel].height);
  node->input.frame = frame;
  node->input.channel = channel;
  node->input.format = format;
  return node;
}

const GcvNode *gcv_node_constant(const GcvNode *like, GcvDepth depth, double number) {
  GcvNode *node = add_like(like, GCV_NODE_CONSTANT, depth);
  gcv_depth_store(depth, number, &node->values);
  return node;
}

const GcvNode *gcv_node_literal(const GcvNode *like, float number) {
  GcvNode *node = add_like(like, GCV_NODE_CONSTANT, GCV_F32);
  node->values.f32[0] = number;
  node->is_literal = TRUE;
  return node;
}

const GcvNode *gcv_node_position(const GcvNode *like, gboolean is_row) {
  GcvNode *node = add_like(like, GCV_NODE_POSITION, GCV_S32);
  node->values.s32[is_row] = 1;
  return node;
}

const GcvNode *gcv_node_moment(const GcvNode *like, GcvMoment moment) {
  GcvNode *node = add_like(like, GCV_NODE_MOMENT, GCV_F32);
  node->moment = moment;
  return node;
}

const GcvNode *gcv_node_region(const GcvNode *like, GcvRect rect) {
  GcvNode *node = add_like(like, GCV_NODE_REGION, GCV_U8);
  node->values = (GcvValues){.s32 = {rect.x, rect.y, rect.x + rect.width, rect.y + rect.height}};
  return node;
}

static GcvNode *add_step(GcvStep step, GcvDepth work, GcvDepth depth, const GcvValues *values,
                         const GcvNode *const inputs[GCV_MAX_STEP_INPUTS]) {
  GcvNode *node = add_like(inputs[0], GCV_NODE_STEP, depth);
  node->step.id = step;
  node->step.work = work;
  node->step.has_values = values != NULL;
  if (values)
    node->values = *values;
  for (; node->n_inputs < GCV_MAX_STEP_INPUTS && inputs[node->n_inputs]; node->n_inputs++) {
    const GcvNode *input = inputs[node->n_inputs];
    g_assert(input->width == node->width && input->height == node->height);
    node->inputs[node->n_inputs] = input;
  }
  return node;
}

const GcvNode *gcv_node_step(GcvStep step, GcvDepth work, GcvDepth depth, const GcvValues *values,
                             const GcvNode *a, const GcvNode *b, const GcvNode *c) {
  return add_step(step, work, depth, values, (const GcvNode *[]){a, b, c});
}

const GcvNode *gcv_node_table_step(GcvStep step, GcvDepth work, GcvDepth depth, const void *table,
                                   gsize table_size, const GcvNode *a, const GcvNode *b,
                                   const GcvNode *c) {
  GcvNode *node =
      add_step(step, work, depth, &(GcvValues){.table = table}, (const GcvNode *[]){a, b, c});
  node->step.table_size = table_size;
  return node;
}

GcvValues gcv_real_values(GcvDepth work, double first, double second, double third) {
  if (work == GCV_F64)
    return (GcvValues){.f64 = {first, second, third}};
  return (GcvValues){.f32 = {(float)first, (float)second, (float)third}};
}

const GcvNode *gcv_node_cast(const GcvNode *node, GcvDepth depth) {
  if (node->depth == depth)
    return node;
  return gcv_node_step(GCV_STEP_COPY, gcv_depth_widened(node->depth), depth, NULL, node, NULL,
                       NULL);
}

const GcvNode *gcv_node_scale(const GcvNode *node, GcvDepth work, GcvDepth depth, double scale,
                              double delta) {
  const GcvValues values = gcv_real_values(work, scale, delta, 0);
  return gcv_node_step(GCV_STEP_SCALE, work, depth, &values, node, NULL, NULL);
}

const GcvNode *gcv_node_remap(const GcvNode *node, GcvAxisMap x, GcvAxisMap y, int width,
                              int height) {
  if (x == GCV_AXIS_SAME && y == GCV_AXIS_SAME)
    return node;
  GcvNode *remapped = gcv_graph_add(node->graph, GCV_NODE_REMAP, node->depth, width, height);
  remapped->remap.x = x;
  remapped->remap.y = y;
  remapped->inputs[remapped->n_inputs++] = node;
  return remapped;
}

const GcvNode *gcv_node_upsample(const GcvNode *node, const GcvFormat *format, int channel) {
  const GcvChannel *layout = &format->channels[channel];
  for (int x = layout->x_shift, y = layout->y_shift; x > 0 || y > 0; x--, y--)
    node = gcv_node_resample(node, format, x > 0 ? GCV_AXIS_DOUBLE : GCV_AXIS_SAME,
                             y > 0 ? GCV_AXIS_DOUBLE : GCV_AXIS_SAME,
                             GST_VIDEO_SUB_SCALE(MAX(x - 1, 0), format->width),
                             GST_VIDEO_SUB_SCALE(MAX(y - 1, 0), format->height));
  return node;
}

const GcvNode *gcv_node_subsample(const GcvNode *node, const GcvFormat *format, int channel) {
  const GcvChannel *layout = &format->channels[channel];
  for (int x = layout->x_shift, y = layout->y_shift; x > 0 || y > 0; x--, y--)
    node = gcv_node_resample(node, format, x > 0 ? GCV_AXIS_HALVE : GCV_AXIS_SAME,
                             y > 0 ? GCV_AXIS_HALVE : GCV_AXIS_SAME,
                             GST_VIDEO_SUB_SCALE(x > 0, node->width),
                             GST_VIDEO_SUB_SCALE(y > 0, node->height));
  return node;
}
