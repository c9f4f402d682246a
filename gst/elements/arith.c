#include "common/ops/arithmetic/arithmetic.h"
#include "common/ops/color/color.h"
#include "gst/base/settings.h"

#define DEFAULT_WEIGHT 0.5

typedef struct {
  GcvSettings shared;
  int op;
  GcvArithmetic arithmetic;
  char *scalar;
} Settings;

static GType op_get_type(void) {
  g_autoptr(GArray) choices = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
  for (const GcvOp *op = gcv_ops; op->choice.value_nick; op++)
    g_array_append_val(choices, op->choice);
  return gcv_choices_register_enum("GcvArithOp", (GEnumValue *)choices->data);
}

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"op", "What to make of the frame a and the operand b", GCV_PROPERTY_ENUM, AT(op),
     GCV_DEFAULT_OP, .get_type = op_get_type, .changes_caps = TRUE},
    {"scalar", "A constant operand: one number, or one a channel", GCV_PROPERTY_STRING, AT(scalar)},
    {"scale", "For convert, multiply and divide", GCV_PROPERTY_DOUBLE, AT(arithmetic.scale), 1,
     GCV_ANY_NUMBER},
    {"delta", "For convert and add-weighted", GCV_PROPERTY_DOUBLE, AT(arithmetic.delta), 0,
     GCV_ANY_NUMBER},
    {"weight", "The frame's share in add-weighted", GCV_PROPERTY_DOUBLE, AT(arithmetic.weight),
     DEFAULT_WEIGHT, GCV_ANY_NUMBER},
    {"degrees", "Angles are in degrees, not radians", GCV_PROPERTY_BOOLEAN, AT(arithmetic.degrees)},
    {0}};

static GcvScope scope_of(const GcvOp *op) {
  return op->gives_gray ? GCV_SCOPE_TO_GRAY : GCV_SCOPE_LUMA;
}

static gboolean check_settings(GcvBuild *build, const GcvOp *op, const GcvArithmetic *settings,
                               int n_scalars) {
  const char *name = op->choice.value_nick;
  const char *unused = NULL;
  if (settings->scale != 1 && !(op->reads & GCV_READS_SCALE))
    unused = "scale, which is for convert, multiply and divide";
  else if (settings->delta != 0 && !(op->reads & GCV_READS_DELTA))
    unused = "delta, which is for convert and add-weighted";
  else if (settings->weight != DEFAULT_WEIGHT && !(op->reads & GCV_READS_WEIGHT))
    unused = "weight, which is for add-weighted";
  else if (settings->degrees && !(op->reads & GCV_READS_DEGREES))
    unused = "degrees, which is for phase, to-polar and to-cartesian";
  else if (n_scalars && !(op->reads & GCV_READS_OPERAND))
    unused = "scalar: it takes no operand";
  else if (n_scalars && build->operand.format)
    unused = "both scalar and an operand frame";
  else if (op->work == GCV_WORK_COMPARISON && build->settings->depth > GCV_U8)
    unused = "depth: comparisons give u8";
  if (unused)
    return gcv_build_refuse(build, "op=%s has no use for %s.", name, unused);

  const gboolean has_pairs = op->gives_pair && build->in.format->type->channels == 2;
  if (has_pairs && n_scalars)
    return gcv_build_refuse(build, "op=%s on two channels has no use for scalar.", name);
  if ((op->reads & GCV_READS_OPERAND) && !has_pairs && !n_scalars && !build->operand.format)
    return gcv_build_refuse(build,
                            "op=%s needs a second input. Set scalar or operand=previous, or "
                            "put cudapair with an operand right before this element.",
                            name);
  return TRUE;
}

static gboolean find_operands(GcvBuild *build, const GcvNumberList *scalars, int n_channels,
                              GcvOperand *operands) {
  int entries[GCV_MAX_CHANNELS];
  if (scalars->rows ? !gcv_build_match_channels(build, "scalar", gcv_number_list_length(scalars),
                                                n_channels, entries)
                    : !gcv_build_take_operand(build, n_channels))
    return FALSE;
  for (int c = 0; c < n_channels; c++)
    operands[c] = (GcvOperand){build->operand.channels[c],
                               scalars->rows ? &scalars->numbers[entries[c]] : NULL};
  return TRUE;
}

static gboolean build_coordinates(GcvBuild *build, const GcvOp *op, const GcvArithmetic *arithmetic,
                                  const GcvNumberList *scalars) {
  GcvOperand operand = {build->in.channels[1]};
  if (build->in.format->type->channels != 2 && !find_operands(build, scalars, 1, &operand))
    return FALSE;
  for (int c = 0; c < 2; c++)
    build->out.channels[c] = gcv_node_arithmetic(op, arithmetic, build->in.channels[0], operand,
                                                 build->out.format->type->depth, c);
  return TRUE;
}

static gboolean build_arith(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvOp *op = gcv_op_of(settings->op);
  const GcvArithmetic *arithmetic = &settings->arithmetic;
  const GcvNumberList *scalars = gcv_build_list(build, "scalar", settings->scalar);
  if (!scalars || !check_settings(build, op, arithmetic, gcv_number_list_length(scalars)))
    return FALSE;
  if (op->gives_pair)
    return build_coordinates(build, op, arithmetic, scalars);

  const int channels = gcv_build_scope(build, scope_of(op));
  GcvOperand operands[GCV_MAX_CHANNELS] = {{0}};
  if ((op->reads & GCV_READS_OPERAND) && !find_operands(build, scalars, channels, operands))
    return FALSE;
  if (op->work == GCV_WORK_COMPARISON && operands[0].scalar &&
      !gcv_build_check_level(build, "scalar", 0, *operands[0].scalar))
    return FALSE;
  for (int c = 0; c < channels; c++)
    build->out.channels[c] = gcv_node_arithmetic(op, arithmetic, build->in.channels[c], operands[c],
                                                 build->out.format->type->depth, FALSE);
  build->is_neutral =
      op->step == GCV_STEP_SCALE && arithmetic->scale == 1 && arithmetic->delta == 0;
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  const GcvOp *op = gcv_op_of(((const Settings *)settings)->op);
  const int depth = op->work == GCV_WORK_COMPARISON ? GCV_U8 : settings->depth;
  if (!op->gives_pair)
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
    .takes = GCV_MOSAICS,
    .gives = GCV_MOSAICS,
};
