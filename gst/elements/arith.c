#include "gst/element.h"

typedef enum {
  CONVERT,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  ABSDIFF,
  MINIMUM,
  MAXIMUM,
  ADD_WEIGHTED,
  AND,
  OR,
  XOR,
  NOT,
  ABS,
  EXP,
  LOG,
  SQRT,
  POW,
  EQ,
  NE,
  LT,
  LE,
  GT,
  GE,
  MAGNITUDE,
  PHASE,
  TO_POLAR,
  TO_CARTESIAN,
} Op;

#define DEFAULT_WEIGHT 0.5

typedef struct {
  GcvSettings shared;
  int op;
  char *scalar;
  double scale, delta, weight;
  gboolean degrees;
} Settings;

static const GEnumValue ops[] = {
    {CONVERT, "a * scale + delta", "convert"},
    {ADD, "a + b", "add"},
    {SUBTRACT, "a - b", "subtract"},
    {MULTIPLY, "a * b * scale", "multiply"},
    {DIVIDE, "a * scale / b; for integers 0 where b is 0", "divide"},
    {ABSDIFF, "|a - b|", "absdiff"},
    {MINIMUM, "The lesser of a and b", "min"},
    {MAXIMUM, "The greater of a and b", "max"},
    {ADD_WEIGHTED, "a * weight + b * (1 - weight) + delta", "add-weighted"},
    {AND, "Bits set in both a and b", "and"},
    {OR, "Bits set in a or b", "or"},
    {XOR, "Bits that differ between a and b", "xor"},
    {NOT, "The bits of a, inverted", "not"},
    {ABS, "|a|", "abs"},
    {EXP, "e to the power of a", "exp"},
    {LOG, "The natural logarithm of a", "log"},
    {SQRT, "The square root of a", "sqrt"},
    {POW, "a to the power of b", "pow"},
    {EQ, "255 where a = b", "eq"},
    {NE, "255 where a and b differ", "ne"},
    {LT, "255 where a < b", "lt"},
    {LE, "255 where a <= b", "le"},
    {GT, "255 where a > b", "gt"},
    {GE, "255 where a >= b", "ge"},
    {MAGNITUDE, "The length of (a, b)", "magnitude"},
    {PHASE, "The angle of (a, b)", "phase"},
    {TO_POLAR, "Two channels: the length and the angle of (a, b)", "to-polar"},
    {TO_CARTESIAN, "Two channels: x and y for length a and angle b", "to-cartesian"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"op", "What to make of the frame a and the operand b", GCV_PROPERTY_ENUM, AT(op), CONVERT,
     .type_name = "GcvArithOp", .choices = ops, .changes_caps = TRUE},
    {"scalar", "A constant operand: one number, or one a channel", GCV_PROPERTY_STRING, AT(scalar)},
    {"scale", "For convert, multiply and divide", GCV_PROPERTY_DOUBLE, AT(scale), 1,
     GCV_ANY_NUMBER},
    {"delta", "For convert and add-weighted", GCV_PROPERTY_DOUBLE, AT(delta), 0, GCV_ANY_NUMBER},
    {"weight", "The frame's share in add-weighted", GCV_PROPERTY_DOUBLE, AT(weight), DEFAULT_WEIGHT,
     GCV_ANY_NUMBER},
    {"degrees", "Angles are in degrees, not radians", GCV_PROPERTY_BOOLEAN, AT(degrees)},
    {0}};

static const GcvStep steps[] = {
    [CONVERT] = GCV_STEP_SCALE,
    [ADD] = GCV_STEP_ADD,
    [SUBTRACT] = GCV_STEP_SUBTRACT,
    [MULTIPLY] = GCV_STEP_MULTIPLY,
    [DIVIDE] = GCV_STEP_DIVIDE,
    [ABSDIFF] = GCV_STEP_ABSDIFF,
    [MINIMUM] = GCV_STEP_MIN,
    [MAXIMUM] = GCV_STEP_MAX,
    [ADD_WEIGHTED] = GCV_STEP_WEIGH,
    [AND] = GCV_STEP_AND,
    [OR] = GCV_STEP_OR,
    [XOR] = GCV_STEP_XOR,
    [NOT] = GCV_STEP_NOT,
    [ABS] = GCV_STEP_ABSDIFF,
    [EXP] = GCV_STEP_EXP,
    [LOG] = GCV_STEP_LOG,
    [SQRT] = GCV_STEP_SQRT,
    [POW] = GCV_STEP_POW,
    [EQ] = GCV_STEP_EQUAL,
    [NE] = GCV_STEP_UNEQUAL,
    [LT] = GCV_STEP_LESS,
    [LE] = GCV_STEP_AT_MOST,
    [GT] = GCV_STEP_LESS,
    [GE] = GCV_STEP_AT_MOST,
    [MAGNITUDE] = GCV_STEP_MAGNITUDE,
    [PHASE] = GCV_STEP_PHASE,
};

static gboolean is_unary(Op op) {
  return op == CONVERT || (op >= NOT && op <= SQRT);
}

static gboolean is_comparison(Op op) {
  return op >= EQ && op <= GE;
}

static GcvScope scope_of(Op op) {
  return op == ABSDIFF || op >= EQ ? GCV_SCOPE_MEASURE : GCV_SCOPE_LUMA;
}

/* The type in which OpenCV works, since it shows in the rounding. */
static GcvDepth choose_work(Op op, GcvDepth in, GcvDepth out, gboolean has_scalar) {
  const GcvDepth own = gcv_depth_widened(in);
  switch (op) {
  case ADD:
  case SUBTRACT:
  case ABSDIFF:
  case ABS:
    return gcv_depth_is_real(out) ? gcv_depth_real_between(in, out) : own;
  case MULTIPLY:
  case DIVIDE:
    if (has_scalar && (in != GCV_F32 || out != GCV_F32))
      return GCV_F64;
    return op == DIVIDE && in == GCV_S32 && out == GCV_S32 ? GCV_F32
                                                           : gcv_depth_real_between(in, out);
  case MINIMUM:
  case MAXIMUM:
  case AND:
  case OR:
  case XOR:
  case NOT:
    return own;
  default:
    if (is_comparison(op))
      return has_scalar ? gcv_depth_real_between(in, in) : own;
    return gcv_depth_real_between(in, out == GCV_S32 && op != CONVERT ? GCV_F64 : out);
  }
}

static const GcvNode *scalar_node(Op op, const GcvNode *a, GcvDepth work, double number) {
  if (op == MINIMUM || op == MAXIMUM || (op >= AND && op <= XOR))
    return gcv_node_constant(a, a->depth, number);
  /* Any fraction falls between two whole numbers, where rounding it to f32 might not. */
  if (is_comparison(op) && !gcv_depth_is_real(a->depth) && number != floor(number))
    number = floor(number) + 0.5;
  /* Far enough to saturate any narrow type, and not so far as to wrap. */
  const double limit =
      a->depth < GCV_S32 && work == GCV_S32 ? G_MAXINT32 - G_MAXUINT16 - 1 : INFINITY;
  return gcv_node_constant(a, work, CLAMP(number, -limit, limit));
}

static const GcvNode *apply(const Settings *settings, Op op, GcvDepth work, GcvDepth depth,
                            const GcvNode *a, const GcvNode *b) {
  GcvStep step = steps[op];
  GcvValues values = gcv_real_values(work, settings->scale, settings->delta, 0);
  if (op == ADD_WEIGHTED)
    values = gcv_real_values(work, settings->weight, 1 - settings->weight, settings->delta);
  else if (op == PHASE)
    values = gcv_real_values(work, settings->degrees ? 180 / G_PI : 1, 0, 0);
  else if (op == DIVIDE && !gcv_depth_is_real(depth))
    step = GCV_STEP_DIVIDE_OR_ZERO;
  else if (op == ABS)
    b = gcv_node_constant(a, work, 0);
  else if (op == NOT && work == GCV_S32) {
    step = GCV_STEP_XOR;
    b = gcv_node_constant(a, work, gcv_depths[a->depth].min + gcv_depths[a->depth].max);
  }
  const gboolean has_values =
      op == CONVERT || op == MULTIPLY || op == DIVIDE || op == ADD_WEIGHTED || op == PHASE;
  const gboolean swaps = op == GT || op == GE;
  return gcv_node_step(step, work, depth, has_values ? &values : NULL, swaps ? b : a, swaps ? a : b,
                       NULL);
}

static gboolean check_settings(GcvBuild *build, const Settings *settings, int n_scalars) {
  const Op op = settings->op;
  const char *name = ops[op].value_nick;
  const char *unused = NULL;
  if (settings->scale != 1 && op != CONVERT && op != MULTIPLY && op != DIVIDE)
    unused = "scale, which is for convert, multiply and divide";
  else if (settings->delta != 0 && op != CONVERT && op != ADD_WEIGHTED)
    unused = "delta, which is for convert and add-weighted";
  else if (settings->weight != DEFAULT_WEIGHT && op != ADD_WEIGHTED)
    unused = "weight, which is for add-weighted";
  else if (settings->degrees && op < PHASE)
    unused = "degrees, which is for phase, to-polar and to-cartesian";
  else if (n_scalars && is_unary(op))
    unused = "scalar: it takes no operand";
  else if (n_scalars && build->operand.format)
    unused = "both scalar and an operand frame";
  else if (is_comparison(op) && settings->shared.depth > GCV_U8)
    unused = "depth: comparisons give u8";
  if (unused)
    return gcv_build_refuse(build, "op=%s has no use for %s.", name, unused);

  const gboolean has_pairs = op >= TO_POLAR && build->in.format->type->channels == 2;
  if (has_pairs && n_scalars)
    return gcv_build_refuse(build, "op=%s on two channels has no use for scalar.", name);
  if (!is_unary(op) && !has_pairs && !n_scalars && !build->operand.format)
    return gcv_build_refuse(build,
                            "op=%s needs a second input. Set scalar or operand=previous, or "
                            "put cudapair with an operand right before this element.",
                            name);
  return TRUE;
}

/* The second input of the first n_channels channels; none for a unary operation. */
static gboolean find_operands(GcvBuild *build, const GcvNumberList *scalars, int n_channels,
                              GcvDepth work, const GcvNode **operands) {
  const Op op = ((const Settings *)build->settings)->op;
  int entries[GCV_MAX_CHANNELS];
  if (is_unary(op))
    return TRUE;
  if (scalars->rows ? !gcv_build_match_channels(build, "scalar", gcv_number_list_length(scalars),
                                                n_channels, entries)
                    : !gcv_build_take_operand(build, n_channels))
    return FALSE;
  for (int c = 0; c < n_channels; c++)
    operands[c] = scalars->rows
                      ? scalar_node(op, build->in.channels[c], work, scalars->numbers[entries[c]])
                      : build->operand.channels[c];
  return TRUE;
}

static gboolean build_coordinates(GcvBuild *build, const GcvNumberList *scalars, GcvDepth work) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvDepth depth = build->out.format->type->depth;
  const GcvNode *a = build->in.channels[0], *b = build->in.channels[1];
  if (build->in.format->type->channels != 2 && !find_operands(build, scalars, 1, work, &b))
    return FALSE;

  const GcvNode **out = build->out.channels;
  if (settings->op == TO_POLAR) {
    out[0] = apply(settings, MAGNITUDE, work, depth, a, b);
    out[1] = apply(settings, PHASE, work, depth, a, b);
  } else {
    const GcvValues unit = gcv_real_values(work, settings->degrees ? G_PI / 180 : 1, 0, 0);
    out[0] = gcv_node_step(GCV_STEP_POLAR_X, work, depth, &unit, a, b, NULL);
    out[1] = gcv_node_step(GCV_STEP_POLAR_Y, work, depth, &unit, a, b, NULL);
  }
  return TRUE;
}

static gboolean build_arith(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvNumberList *scalars = gcv_build_list(build, "scalar", settings->scalar);
  if (!scalars || !check_settings(build, settings, gcv_number_list_length(scalars)))
    return FALSE;
  const Op op = settings->op;
  const GcvDepth depth = build->out.format->type->depth;
  const GcvDepth work = choose_work(op, build->in.format->type->depth, depth, scalars->rows > 0);
  if (op >= TO_POLAR)
    return build_coordinates(build, scalars, work);

  const int channels = gcv_build_scope(build, scope_of(op));
  const GcvNode *operands[GCV_MAX_CHANNELS] = {NULL};
  if (!find_operands(build, scalars, channels, work, operands))
    return FALSE;
  for (int c = 0; c < channels; c++)
    build->out.channels[c] = apply(settings, op, work, depth, build->in.channels[c], operands[c]);
  build->is_neutral = op == CONVERT && settings->scale == 1 && settings->delta == 0;
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  const Op op = ((const Settings *)settings)->op;
  const int depth = is_comparison(op) ? GCV_U8 : settings->depth;
  if (op < TO_POLAR)
    gcv_scope_list_outputs(scope_of(op), in, depth, outputs);
  else if (in->is_yuv || in->channels <= 2)
    gcv_type_list_add(outputs,
                      gcv_type_of_matrix(depth == GCV_DEPTH_SAME ? in->depth : (GcvDepth)depth, 2,
                                         GCV_SPACE_NONE));
}

const GcvElement gcv_arith_element = {
    .name = "cudaarith",
    .type_name = "GcvArith",
    .title = "Arithmetic",
    .description = "Does arithmetic on each sample, with a scalar or a second frame",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_DEPTH | GCV_HAS_ALPHA | GCV_HAS_OPERAND,
    .properties = properties,
    .build = build_arith,
    .list_outputs = list_outputs,
    .keeps_mosaics = TRUE,
};
