#include "common/graph/fields.h"

#define FOR_EACH_FIELD(field)                                                                      \
  for (GcvField field = GCV_TOP_FIELD; field <= GCV_BOTTOM_FIELD; field++)

gboolean gcv_has_fields(const GcvGraph *graph, const GcvFormat *format) {
  return !graph->field && gcv_format_has_fields(format, graph->is_interlaced);
}

/* Nodes */

/* Drops rows, or repeats the last. The chroma of 4:2:0 can be a row short of its bottom field. */
static const GcvNode *fit_rows(const GcvNode *node, int height) {
  return gcv_node_remap(node, GCV_AXIS_SAME,
                        height == node->height ? GCV_AXIS_SAME : GCV_AXIS_CLAMP, node->width,
                        height);
}

static const GcvNode *map_rows(const GcvNode *node, GcvAxisMap y, int height) {
  return gcv_node_remap(node, GCV_AXIS_SAME, y, node->width, height);
}

static gboolean reads_own_row(const GcvNode *node) {
  return node->kind == GCV_NODE_REMAP ? node->remap.y == GCV_AXIS_SAME
                                      : node->kind < GCV_NODE_REMAP;
}

static const GcvNode *repeat_for_field(const GcvNode *node, GcvField field) {
  GcvNode copy = *node;
  for (int i = 0; i < node->n_inputs; i++)
    copy.inputs[i] = gcv_node_field(node->inputs[i], field);
  for (int edge = 1; node->kind == GCV_NODE_REGION && edge < 4; edge += 2)
    copy.values.s32[edge] = gcv_field_rows(node->values.s32[edge], field);
  if (node->kind == GCV_NODE_POSITION) {
    copy.values.s32[2] += field == GCV_BOTTOM_FIELD ? node->values.s32[1] : 0;
    copy.values.s32[1] *= 2;
  }
  GcvNode *added = gcv_graph_add(node->graph, node->kind, node->depth, node->width, 0);
  copy.id = added->id;
  copy.field = field;
  copy.height = gcv_field_rows(node->height, field);
  copy.fields[0] = copy.fields[1] = NULL;
  *added = copy;
  return added;
}

const GcvNode *gcv_node_field(const GcvNode *node, GcvField field) {
  if (node->height == 1)
    return node;
  GcvGraph *graph = node->graph;
  const GcvNode **known = &((GcvNode *)graph->nodes->pdata[node->id])->fields[field - 1];
  if (*known)
    return *known;
  const GcvField outer = graph->field;
  graph->field = field;
  *known = reads_own_row(node)
               ? repeat_for_field(node, field)
               : map_rows(node, field == GCV_TOP_FIELD ? GCV_AXIS_HALVE : GCV_AXIS_ODD,
                          gcv_field_rows(node->height, field));
  graph->field = outer;
  return *known;
}

/* A choice by the row's parity, which mostly goes unused: see gcv_node_field(). */
static const GcvNode *weave(const GcvNode *const given[2], int height) {
  GcvGraph *graph = given[0]->graph;
  const int top_rows = gcv_field_rows(height, GCV_TOP_FIELD);
  const GcvNode *fields[2], *spread[2];
  FOR_EACH_FIELD (field) {
    graph->field = field;
    fields[field - 1] = fit_rows(given[field - 1], MAX(gcv_field_rows(height, field), 1));
    spread[field - 1] = map_rows(fit_rows(given[field - 1], top_rows), GCV_AXIS_DOUBLE, height);
  }
  const GcvNode *first_row = gcv_node_region(spread[0], (GcvRect){0, 0, given[0]->width, 1});
  const GcvNode *is_top = map_rows(first_row, GCV_AXIS_PARITY, height);
  graph->field = GCV_WHOLE_FRAME;
  if (height == 1)
    return fields[0];

  const GcvDepth depth = given[0]->depth;
  gcv_node_step(GCV_STEP_CHOOSE, gcv_depth_widened(depth), depth, NULL, spread[0], spread[1],
                is_top);
  GcvNode *woven = graph->nodes->pdata[graph->nodes->len - 1];
  woven->is_weave = TRUE;
  woven->fields[0] = fields[0];
  woven->fields[1] = fields[1];
  return woven;
}

const GcvNode *gcv_node_by_fields(const GcvNode *node, GcvAxisMap y, int height, GcvNodeFunc func,
                                  gconstpointer data) {
  const GcvNode *results[2];
  FOR_EACH_FIELD (field) {
    node->graph->field = field;
    const int rows = MAX(gcv_field_rows(height, field), 1);
    const GcvNode *own = gcv_node_field(node, field);
    results[field - 1] =
        func(y == GCV_AXIS_DOUBLE ? fit_rows(own, (rows + 1) / 2) : own, rows, data);
  }
  return weave(results, height);
}

typedef struct {
  GcvAxisMap x, y;
  int width;
} Remapping;

static const GcvNode *remap_field(const GcvNode *node, int height, gconstpointer data) {
  const Remapping *remapping = data;
  return gcv_node_remap(node, remapping->x, remapping->y, remapping->width, height);
}

const GcvNode *gcv_node_resample(const GcvNode *node, const GcvFormat *format, GcvAxisMap x,
                                 GcvAxisMap y, int width, int height) {
  if (y == GCV_AXIS_SAME || node->kind == GCV_NODE_CONSTANT || !gcv_has_fields(node->graph, format))
    return gcv_node_remap(node, x, y, width, height);
  return gcv_node_by_fields(node, y, height, remap_field, &(Remapping){x, y, width});
}

/* Images */

static GcvFormat *new_field_format(GcvGraph *graph, const GcvFormat *frame, GcvField field) {
  GcvFormat *format = gcv_graph_alloc(graph, sizeof *format);
  *format = *frame;
  format->interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  gcv_format_resize(format, frame->width, gcv_field_rows(frame->height, field));
  return format;
}

/* A field of a node for each channel, at the sizes of the field's own format. */
static void take_field(const GcvNode **nodes, const GcvFormat *format, GcvField field) {
  for (int c = 0; c < format->type->channels; c++)
    if (nodes[c])
      nodes[c] = fit_rows(gcv_node_field(nodes[c], field), format->channels[c].height);
}

static void weave_image(const GcvImage fields[2], GcvImage *out) {
  for (int c = 0; c < out->format->type->channels; c++)
    if (fields[0].channels[c])
      out->channels[c] = weave((const GcvNode *[]){fields[0].channels[c], fields[1].channels[c]},
                               out->format->channels[c].height);
}

void gcv_image_by_fields(const GcvImage *in, GcvImage *out, GcvImageFunc func, gconstpointer data) {
  GcvGraph *graph = in->channels[0]->graph;
  if (!gcv_has_fields(graph, in->format) || !gcv_has_fields(graph, out->format)) {
    func(in, out, data);
    return;
  }
  GcvImage results[2];
  FOR_EACH_FIELD (field) {
    graph->field = field;
    GcvFormat *from = new_field_format(graph, in->format, field);
    GcvFormat *to = new_field_format(graph, out->format, field);
    from->sited_field = to->sited_field = field;
    GcvImage own = *in;
    own.format = from;
    take_field(own.channels, from, field);
    results[field - 1] = (GcvImage){to};
    func(&own, &results[field - 1], data);
  }
  weave_image(results, out);
}

void gcv_image_swap_chroma_fields(GcvImage *image) {
  for (int c = 0; c < image->format->type->channels; c++) {
    const GcvNode *node = image->channels[c];
    if (image->format->channels[c].y_shift)
      image->channels[c] = weave((const GcvNode *[]){gcv_node_field(node, GCV_BOTTOM_FIELD),
                                                     gcv_node_field(node, GCV_TOP_FIELD)},
                                 node->height);
  }
}

gboolean gcv_image_unweave(const GcvImage *image, GcvImage fields[2]) {
  const GPtrArray *nodes = image->channels[0]->graph->nodes;
  g_autofree guint8 *is_woven = g_malloc0(nodes->len);
  for (guint id = 0; id < nodes->len; id++) {
    const GcvNode *node = nodes->pdata[id];
    is_woven[id] = node->is_weave;
    for (int i = 0; reads_own_row(node) && i < node->n_inputs; i++)
      is_woven[id] |= is_woven[node->inputs[i]->id];
  }
  const int n_channels = image->format->type->channels;
  gboolean has_weave = FALSE;
  for (int c = 0; c < n_channels; c++) {
    const GcvNode *node = image->channels[c];
    if (node && node->height == 1)
      return FALSE;
    has_weave |= node && is_woven[node->id];
  }
  if (!has_weave)
    return FALSE;
  FOR_EACH_FIELD (field) {
    fields[field - 1] = *image;
    for (int c = 0; c < n_channels; c++)
      if (image->channels[c])
        fields[field - 1].channels[c] = gcv_node_field(image->channels[c], field);
  }
  return TRUE;
}

/* Operations */

typedef enum { MIXES_ROWS = 1 << 0, MIRRORS_ROWS = 1 << 1, TRANSPOSES = 1 << 2 } RowEffects;

static RowEffects effects_of(const GcvNode *node) {
  if (node->field || reads_own_row(node))
    return 0;
  if (node->kind == GCV_NODE_REMAP)
    return MIXES_ROWS | (node->remap.y == GCV_AXIS_MIRROR ? MIRRORS_ROWS : 0);
  if (node->kind == GCV_NODE_ROUTINE)
    return node->routine->kind->is_pointwise ? 0 : MIXES_ROWS;
  const GcvWindowShape *shape = &node->window->shape;
  if (shape->form == GCV_WINDOW_TRANSPOSE)
    return MIXES_ROWS | TRANSPOSES;
  return shape->extent.height > 1 ? MIXES_ROWS : 0;
}

static void remove_nodes(GcvGraph *graph, guint n_kept) {
  for (guint id = 0; id < n_kept; id++) {
    GcvNode *node = graph->nodes->pdata[id];
    for (int i = 0; i < 2; i++)
      if (node->fields[i] && node->fields[i]->id >= (int)n_kept)
        node->fields[i] = NULL;
  }
  g_ptr_array_set_size(graph->nodes, (int)n_kept);
}

/* The build of one field of the output, from one of the input. */
static GcvBuild narrow_to_field(const GcvBuild *whole, GcvField from, GcvField to) {
  GcvBuild build = *whole;
  build.in.format = new_field_format(build.graph, whole->in.format, from);
  build.out.format = new_field_format(build.graph, whole->out.format, to);
  take_field(build.in.channels, build.in.format, from);
  take_field(build.inside, build.in.format, from);
  take_field(build.in_roi, build.in.format, from);
  if (build.operand.format && build.operand.format->height == whole->in.format->height) {
    build.operand.format = new_field_format(build.graph, whole->operand.format, from);
    take_field(build.operand.channels, build.operand.format, from);
  }
  build.mask = build.mask ? gcv_node_field(build.mask, from) : NULL;
  build.roi.y = gcv_field_rows(whole->roi.y, from);
  build.roi.height = gcv_field_rows(whole->roi.y + whole->roi.height, from) - build.roi.y;
  return build;
}

static gboolean build_each_field(GcvBuild *build, GcvBuildFunc build_operation, gboolean swaps) {
  GcvImage results[2];
  GcvBuild own;
  FOR_EACH_FIELD (field) {
    build->graph->field = field;
    own = narrow_to_field(build, swaps ? GCV_TOP_FIELD + GCV_BOTTOM_FIELD - field : field, field);
    const gboolean ok = build_operation(&own);
    build->graph->field = GCV_WHOLE_FRAME;
    if (!ok) {
      build->error = own.error;
      return FALSE;
    }
    results[field - 1] = own.out;
  }
  /* What the operation says of itself holds for the frame. */
  own.in = build->in;
  own.operand = build->operand;
  own.out = build->out;
  own.mask = build->mask;
  own.roi = build->roi;
  memcpy(own.inside, build->inside, sizeof own.inside);
  memcpy(own.in_roi, build->in_roi, sizeof own.in_roi);
  *build = own;
  weave_image(results, &build->out);
  return TRUE;
}

/* The operation is first built on the whole frame, which shows whether its rows meet. */
gboolean gcv_build_by_fields(GcvBuild *build, GcvBuildFunc build_operation) {
  GcvGraph *graph = build->graph;
  if (!gcv_has_fields(graph, build->in.format) || !gcv_has_fields(graph, build->out.format))
    return build_operation(build);

  const GcvBuild before = *build;
  const guint n_before = graph->nodes->len;
  if (!build_operation(build))
    return FALSE;
  RowEffects effects = 0;
  for (guint id = n_before; id < graph->nodes->len; id++)
    effects |= effects_of(graph->nodes->pdata[id]);
  if (!effects || build->is_neutral || build->reduction.wants || build->reduction.routines[0])
    return TRUE;

  if (effects & TRANSPOSES)
    return gcv_build_refuse(build, "Turning interlaced video on its side would mix its fields. Put "
                                   "cudadeinterlace before this element.");
  const gboolean swaps = (effects & MIRRORS_ROWS) && build->in.format->height % 2 == 0;
  if (swaps && build->inside[0])
    return gcv_build_refuse(build, "Turning part of an interlaced frame upside down would mix its "
                                   "fields. Put cudadeinterlace before this element.");
  *build = before;
  remove_nodes(graph, n_before);
  return build_each_field(build, build_operation, swaps);
}
