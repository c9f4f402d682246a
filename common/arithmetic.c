#include "common/arithmetic.h"

#define LIST_STEP(ID, name, step, description) GCV_STEP_##step,
static const GcvStep steps[] = {GCV_OPS(LIST_STEP)};

/* The type in which OpenCV works, since it shows in the rounding. */
static GcvDepth choose_work(GcvOp op, GcvDepth in, GcvDepth out, gboolean has_scalar) {
  const GcvDepth own = gcv_depth_widened(in);
  switch (op) {
  case GCV_OP_ADD:
  case GCV_OP_SUBTRACT:
  case GCV_OP_ABSDIFF:
  case GCV_OP_ABS:
    return gcv_depth_is_real(out) ? gcv_depth_real_between(in, out) : own;
  case GCV_OP_MULTIPLY:
  case GCV_OP_DIVIDE:
    if (has_scalar && (in != GCV_F32 || out != GCV_F32))
      return GCV_F64;
    return op == GCV_OP_DIVIDE && in == GCV_S32 && out == GCV_S32 ? GCV_F32
                                                                  : gcv_depth_real_between(in, out);
  case GCV_OP_MINIMUM:
  case GCV_OP_MAXIMUM:
  case GCV_OP_AND:
  case GCV_OP_OR:
  case GCV_OP_XOR:
  case GCV_OP_NOT:
    return own;
  default:
    if (gcv_op_compares(op))
      return has_scalar ? gcv_depth_real_between(in, in) : own;
    return gcv_depth_real_between(in, out == GCV_S32 && op != GCV_OP_CONVERT ? GCV_F64 : out);
  }
}

static const GcvNode *scalar_node(GcvOp op, const GcvNode *a, GcvDepth work, double number) {
  if (op == GCV_OP_MINIMUM || op == GCV_OP_MAXIMUM || (op >= GCV_OP_AND && op <= GCV_OP_XOR))
    return gcv_node_constant(a, a->depth, number);
  /* Any fraction falls between two whole numbers, where rounding it to f32 might not. */
  if (gcv_op_compares(op) && !gcv_depth_is_real(a->depth) && number != floor(number))
    number = floor(number) + 0.5;
  /* Far enough to saturate any narrow type, and not so far as to wrap. */
  const double limit =
      a->depth < GCV_S32 && work == GCV_S32 ? G_MAXINT32 - G_MAXUINT16 - 1 : INFINITY;
  return gcv_node_constant(a, work, CLAMP(number, -limit, limit));
}

/* Returns FALSE for an operation that has none. */
static gboolean find_values(const GcvArithmetic *arithmetic, GcvOp op, GcvDepth work,
                            GcvValues *values) {
  if (op == GCV_OP_CONVERT || op == GCV_OP_MULTIPLY || op == GCV_OP_DIVIDE)
    *values = gcv_real_values(work, arithmetic->scale, arithmetic->delta, 0);
  else if (op == GCV_OP_ADD_WEIGHTED)
    *values = gcv_real_values(work, arithmetic->weight, 1 - arithmetic->weight, arithmetic->delta);
  else if (op == GCV_OP_PHASE)
    *values = gcv_real_values(work, arithmetic->degrees ? 180 / G_PI : 1, 0, 0);
  else if (op == GCV_OP_TO_CARTESIAN)
    *values = gcv_real_values(work, arithmetic->degrees ? G_PI / 180 : 1, 0, 0);
  else
    return FALSE;
  return TRUE;
}

const GcvNode *gcv_node_arithmetic(const GcvArithmetic *arithmetic, const GcvNode *a,
                                   GcvOperand operand, GcvDepth depth, gboolean second) {
  const GcvOp op =
      arithmetic->op == GCV_OP_TO_POLAR && second ? GCV_OP_PHASE : (GcvOp)arithmetic->op;
  const GcvDepth work = choose_work(op, a->depth, depth, operand.scalar != NULL);
  const GcvNode *b = operand.scalar ? scalar_node(op, a, work, *operand.scalar) : operand.node;
  GcvStep step = steps[op];
  if (op == GCV_OP_TO_CARTESIAN && second)
    step = GCV_STEP_POLAR_Y;
  else if (op == GCV_OP_DIVIDE && !gcv_depth_is_real(depth))
    step = GCV_STEP_DIVIDE_OR_ZERO;
  else if (op == GCV_OP_ABS)
    b = gcv_node_constant(a, work, 0);
  else if (op == GCV_OP_NOT && work == GCV_S32) {
    step = GCV_STEP_XOR;
    b = gcv_node_constant(a, work, gcv_depths[a->depth].min + gcv_depths[a->depth].max);
  }
  GcvValues values;
  const gboolean swaps = op == GCV_OP_GT || op == GCV_OP_GE;
  return gcv_node_step(step, work, depth,
                       find_values(arithmetic, op, work, &values) ? &values : NULL, swaps ? b : a,
                       swaps ? a : b, NULL);
}
