#include "common/graph/levels.h"
#include "common/image/light.h"
#include "common/ops/color/color.h"
#include "common/ops/formula/formula.h"

static gboolean names_any(const GcvFormula *formula, GcvVariable first, int count) {
  const guint64 bits = ((G_GUINT64_CONSTANT(1) << count) - 1) << first;
  return (formula->variables & (bits | bits << GCV_VARIABLE_OPERAND)) != 0;
}

/* The outputs are in the terms of the channels that it names, or else of the input. */
static GcvSpace space_of_outputs(const GcvFormula *formula, const GcvType *in) {
  if (formula->n_outputs < 3)
    return formula->n_outputs == 1 ? GCV_SPACE_GRAY : GCV_SPACE_NONE;
  const gboolean is_rgb = gcv_color_model(in) == GCV_SPACE_RGB;
  if (names_any(formula, GCV_VARIABLE_RGB, 3) ||
      (in->channels < 3 && !names_any(formula, GCV_VARIABLE_YUV, 3)) ||
      (is_rgb && !names_any(formula, GCV_VARIABLE_YUV, 3) &&
       !names_any(formula, GCV_VARIABLE_NUMBERED, 4)))
    return formula->n_outputs == 3 ? GCV_SPACE_RGB : GCV_SPACE_RGBA;
  if (in->is_yuv)
    return GCV_SPACE_NONE;
  return names_any(formula, GCV_VARIABLE_YUV, 3) ? GCV_SPACE_YUV : in->space;
}

void gcv_formula_list_outputs(const GcvFormula *formula, const GcvType *in, int depth,
                              gboolean has_roi, GcvTypeList *outputs) {
  const GcvDepth wanted = depth == GCV_DEPTH_SAME ? in->depth : (GcvDepth)depth;
  const GcvSpace space = space_of_outputs(formula, in);
  const int count = formula->n_outputs;
  const gboolean is_like_input =
      in->is_yuv ? count > 2 && (space == GCV_SPACE_NONE || has_roi)
                 : space == in->space || (gcv_color_model(in) == GCV_SPACE_RGB &&
                                          (space == GCV_SPACE_RGB || space == GCV_SPACE_RGBA));
  if (is_like_input && wanted == in->depth && in->channels - in->has_padding == count)
    gcv_type_list_add(outputs, in);
  const GcvType *matrix = gcv_type_of_matrix(wanted, count, space);
  gcv_type_list_add(outputs, matrix ? matrix : gcv_type_of_matrix(wanted, count, GCV_SPACE_NONE));
}

static gboolean refuse_variable(GcvBuild *build, GcvVariable variable, const char *cause) {
  return gcv_build_refuse(build, "expr names %s, but %s.", gcv_variable_name(variable), cause);
}

/* A frame, with its colours in each space that has been asked for. */
typedef struct {
  const GcvImage *image;
  GcvImage converted[2];
} Source;

static const GcvFormat *format_like(GcvBuild *build, const GcvFormat *from, int channels,
                                    GcvSpace space) {
  GcvFormat *format = gcv_graph_alloc(build->graph, sizeof *format);
  gcv_format_init(format, gcv_type_of_matrix(gcv_levels_of(from, 0).depth, channels, space), TRUE,
                  from->width, from->height);
  gcv_format_take_light(format, from);
  return format;
}

static const GcvNode *convert(GcvBuild *build, Source *source, GcvSpace space, int channel) {
  GcvImage *colors = &source->converted[space == GCV_SPACE_YUV];
  if (!colors->format) {
    colors->format = format_like(build, source->image->format, 3, space);
    if (gcv_color_is_convertible(colors->format->type))
      gcv_color_convert(source->image, colors, GCV_CHROMA_NEAREST);
  }
  return colors->channels[channel];
}

/* NULL if the frame has none such. */
static const GcvNode *find_channel(GcvBuild *build, Source *source, GcvVariable variable) {
  const GcvImage *image = source->image;
  const GcvType *type = image->format->type;
  int channel = variable < GCV_VARIABLE_YUV ? (int)variable : (int)variable - GCV_VARIABLE_YUV;
  if (variable >= GCV_VARIABLE_NUMBERED) {
    if ((int)variable - GCV_VARIABLE_NUMBERED >= type->channels)
      return NULL;
    channel = type->listed[variable - GCV_VARIABLE_NUMBERED];
  } else if (variable == GCV_VARIABLE_ALPHA) {
    if (!type->has_alpha && !(type->channels == 4 && type->space == GCV_SPACE_NONE))
      return gcv_node_constant(image->channels[0], GCV_F32, gcv_depths[type->depth].full_scale);
  } else if (variable < GCV_VARIABLE_YUV || !type->is_yuv) {
    if (variable == GCV_VARIABLE_YUV && type->channels == 1)
      return image->channels[0];
    return gcv_color_is_convertible(type)
               ? convert(build, source, variable < GCV_VARIABLE_YUV ? GCV_SPACE_RGB : GCV_SPACE_YUV,
                         channel)
               : NULL;
  }
  return gcv_node_upsample(image->channels[channel], image->format, channel);
}

static const GcvNode *read_channel(GcvBuild *build, Source sources[2], GcvVariable variable) {
  const gboolean is_operand = variable >= GCV_VARIABLE_OPERAND;
  Source *source = &sources[is_operand];
  build->used_operand |= is_operand;
  if (!source->image->format) {
    refuse_variable(build, variable,
                    "there is no operand. Put cudapair right before the element, "
                    "or set operand=previous");
    return NULL;
  }
  const GcvNode *node = find_channel(build, source, variable % GCV_VARIABLE_OPERAND);
  if (node)
    return node;
  const GcvType *type = source->image->format->type;
  g_autofree char *cause =
      g_strdup_printf("%s has only c0 to c%d", gcv_type_name(type), type->channels - 1);
  refuse_variable(build, variable, cause);
  return NULL;
}

static const GcvNode *read_variable(GcvBuild *build, Source sources[2], GcvVariable variable,
                                    const double *parameters) {
  const GcvNode *like = build->in.channels[0];
  if (variable < GCV_VARIABLE_MASK)
    return read_channel(build, sources, variable);
  if (variable == GCV_VARIABLE_MASK) {
    /* The formula says what the mask does. */
    memcpy(build->inside, build->in_roi, sizeof build->inside);
    if (!build->mask)
      refuse_variable(build, variable, "there is none. Link a stream to cudapair's mask");
    return build->mask;
  }
  if (variable == GCV_VARIABLE_X || variable == GCV_VARIABLE_Y)
    return gcv_node_position(like, variable == GCV_VARIABLE_Y);
  if (variable == GCV_VARIABLE_TIME || variable == GCV_VARIABLE_FRAME)
    return gcv_node_moment(like,
                           variable == GCV_VARIABLE_TIME ? GCV_MOMENT_TIME : GCV_MOMENT_FRAME);
  const double numbers[] = {like->width, like->height};
  return gcv_node_constant(like, GCV_F32,
                           variable < GCV_VARIABLE_PARAMETER
                               ? numbers[variable - GCV_VARIABLE_WIDTH]
                               : parameters[variable - GCV_VARIABLE_PARAMETER]);
}

static const GcvNode *apply(const GcvTerm *term, const GcvNode *const *nodes) {
  const GcvNode *inputs[GCV_MAX_STEP_INPUTS] = {NULL};
  for (int i = 0; i < term->n_inputs; i++)
    inputs[i] = nodes[term->inputs[i]];
  const GcvStep step = term->id;
  const gboolean is_bitwise = step == GCV_STEP_AND || step == GCV_STEP_OR || step == GCV_STEP_XOR ||
                              step == GCV_STEP_SHIFT_LEFT || step == GCV_STEP_SHIFT_RIGHT;
  return gcv_node_step(step, is_bitwise ? GCV_S32 : GCV_F32, GCV_F32, NULL, inputs[0], inputs[1],
                       inputs[2]);
}

gboolean gcv_build_formula(GcvBuild *build, const GcvFormula *formula, const double *parameters) {
  Source sources[2] = {{&build->in}, {&build->operand}};
  g_autofree const GcvNode **nodes = g_new(const GcvNode *, formula->n_terms);
  for (int i = 0; i < formula->n_terms; i++) {
    const GcvTerm *term = &formula->terms[i];
    if (term->kind == GCV_TERM_STEP)
      nodes[i] = apply(term, nodes);
    else if (term->kind == GCV_TERM_NUMBER)
      nodes[i] = gcv_node_literal(build->in.channels[0], term->number);
    else if (!(nodes[i] = read_variable(build, sources, term->id, parameters)))
      return FALSE;
    else
      nodes[i] = gcv_node_cast(nodes[i], GCV_F32); /* once, and not at each use */
  }

  const GcvSpace space = space_of_outputs(formula, build->in.format->type);
  const gboolean converts = build->out.format->type->is_yuv && space != GCV_SPACE_NONE;
  GcvImage colors = {converts ? format_like(build, build->out.format, formula->n_outputs, space)
                              : NULL};
  GcvImage *given = converts ? &colors : &build->out;
  const GcvFormat *out = given->format;
  const gboolean is_by_number =
      !names_any(formula, GCV_VARIABLE_RGB, 3) && !names_any(formula, GCV_VARIABLE_YUV, 3) &&
      names_any(formula, GCV_VARIABLE_NUMBERED, 4) && !out->type->has_padding;
  for (int i = 0; i < formula->n_outputs; i++) {
    const int channel = is_by_number ? out->type->listed[i] : i;
    given->channels[channel] = gcv_node_subsample(
        gcv_node_cast(nodes[formula->outputs[i]], out->type->depth), out, channel);
  }
  if (converts)
    gcv_color_convert(&colors, &build->out, GCV_CHROMA_LINEAR);
  else if (out->type->has_padding)
    build->out.channels[3] = build->in.channels[3];
  return TRUE;
}
