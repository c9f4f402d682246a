#include "common/ops/arithmetic/arithmetic.h"

enum {
  B = GCV_READS_OPERAND,
  SCALE = GCV_READS_SCALE,
  DELTA = GCV_READS_DELTA,
  WEIGHT = GCV_READS_WEIGHT,
  DEGREES = GCV_READS_DEGREES,
};

#define ROW(number, name, description, step, reads, work)                                          \
  {number, description, name}, GCV_STEP_##step, reads, GCV_WORK_##work

/* The comparisons are numbered as cv::CmpTypes. */
const GcvOp gcv_ops[] = {
    {ROW(GCV_DEFAULT_OP, "convert", "a * scale + delta", SCALE, SCALE | DELTA, CONVERSION)},
    {ROW(7, "add", "a + b", ADD, B, SUM)},
    {ROW(8, "subtract", "a - b", SUBTRACT, B, SUM)},
    {ROW(9, "multiply", "a * b * scale", MULTIPLY, B | SCALE, PRODUCT)},
    {ROW(10, "divide", "a * scale / b; for integers 0 where b is 0", DIVIDE, B | SCALE, PRODUCT)},
    {ROW(11, "absdiff", "|a - b|", ABSDIFF, B, SUM), .gives_gray = TRUE},
    {ROW(12, "min", "The lesser of a and b", MIN, B, OWN)},
    {ROW(13, "max", "The greater of a and b", MAX, B, OWN)},
    {ROW(14, "add-weighted", "a * weight + b * (1 - weight) + delta", WEIGH, B | WEIGHT | DELTA,
         REAL)},
    {ROW(15, "and", "Bits set in both a and b", AND, B, OWN)},
    {ROW(16, "or", "Bits set in a or b", OR, B, OWN)},
    {ROW(17, "xor", "Bits that differ between a and b", XOR, B, OWN)},
    {ROW(18, "not", "The bits of a, inverted", NOT, 0, OWN)},
    {ROW(19, "abs", "|a|", ABSDIFF, 0, SUM)},
    {ROW(20, "exp", "e to the power of a", EXP, 0, REAL)},
    {ROW(21, "log", "The natural logarithm of a", LOG, 0, REAL)},
    {ROW(22, "sqrt", "The square root of a", SQRT, 0, REAL)},
    {ROW(23, "pow", "a to the power of b", POW, B, REAL)},
    {ROW(0, "eq", "255 where a = b", EQUAL, B, COMPARISON), .gives_gray = TRUE},
    {ROW(5, "ne", "255 where a and b differ", UNEQUAL, B, COMPARISON), .gives_gray = TRUE},
    {ROW(3, "lt", "255 where a < b", LESS, B, COMPARISON), .gives_gray = TRUE},
    {ROW(4, "le", "255 where a <= b", AT_MOST, B, COMPARISON), .gives_gray = TRUE},
    {ROW(1, "gt", "255 where a > b", LESS, B, COMPARISON), .gives_gray = TRUE,
     .swaps_inputs = TRUE},
    {ROW(2, "ge", "255 where a >= b", AT_MOST, B, COMPARISON), .gives_gray = TRUE,
     .swaps_inputs = TRUE},
    {ROW(24, "magnitude", "The length of (a, b)", MAGNITUDE, B, REAL), .gives_gray = TRUE},
    {ROW(25, "phase", "The angle of (a, b)", PHASE, B | DEGREES, REAL), .gives_gray = TRUE},
    {ROW(26, "to-polar", "Two channels: the length and the angle of (a, b)", MAGNITUDE, B | DEGREES,
         REAL),
     .gives_pair = TRUE, .second_step = GCV_STEP_PHASE},
    {ROW(27, "to-cartesian", "Two channels: x and y for length a and angle b", POLAR_X, B | DEGREES,
         REAL),
     .gives_pair = TRUE, .second_step = GCV_STEP_POLAR_Y},
    {{0}}};

const GcvOp *gcv_op_of(int number) {
  const GcvOp *op = gcv_ops;
  while (op->choice.value != number)
    op++;
  return op;
}

static GcvDepth choose_work(const GcvOp *op, GcvDepth in, GcvDepth out, gboolean has_scalar) {
  const GcvDepth own = gcv_depth_widened(in), real = gcv_depth_real_between(in, out);
  switch (op->work) {
  case GCV_WORK_CONVERSION:
    return real;
  case GCV_WORK_SUM:
    return gcv_depth_is_real(out) ? real : own;
  case GCV_WORK_PRODUCT:
    if (has_scalar && (in != GCV_F32 || out != GCV_F32))
      return GCV_F64;
    return op->step == GCV_STEP_DIVIDE && in == GCV_S32 && out == GCV_S32 ? GCV_F32 : real;
  case GCV_WORK_OWN:
    return own;
  case GCV_WORK_COMPARISON:
    return has_scalar ? gcv_depth_real_between(in, in) : own;
  default:
    return out == GCV_S32 ? GCV_F64 : real;
  }
}

static const GcvNode *scalar_node(const GcvOp *op, const GcvNode *a, GcvDepth work, double number) {
  if (op->work == GCV_WORK_OWN)
    return gcv_node_constant(a, a->depth, number);
  /* Any fraction falls between two whole numbers, where rounding it to f32 might not. */
  if (op->work == GCV_WORK_COMPARISON && !gcv_depth_is_real(a->depth) && number != floor(number))
    number = floor(number) + 0.5;
  /* Far enough to saturate any narrow type, and not so far as to wrap. */
  const double limit =
      a->depth < GCV_S32 && work == GCV_S32 ? G_MAXINT32 - G_MAXUINT16 - 1 : INFINITY;
  return gcv_node_constant(a, work, CLAMP(number, -limit, limit));
}

/* Returns FALSE for a step that has none. */
static gboolean find_values(const GcvArithmetic *arithmetic, GcvStep step, GcvDepth work,
                            GcvValues *values) {
  if (step == GCV_STEP_SCALE || step == GCV_STEP_MULTIPLY || step == GCV_STEP_DIVIDE)
    *values = gcv_real_values(work, arithmetic->scale, arithmetic->delta, 0);
  else if (step == GCV_STEP_WEIGH)
    *values = gcv_real_values(work, arithmetic->weight, 1 - arithmetic->weight, arithmetic->delta);
  else if (step == GCV_STEP_PHASE)
    *values = gcv_real_values(work, arithmetic->degrees ? 180 / G_PI : 1, 0, 0);
  else if (step == GCV_STEP_POLAR_X || step == GCV_STEP_POLAR_Y)
    *values = gcv_real_values(work, arithmetic->degrees ? G_PI / 180 : 1, 0, 0);
  else
    return FALSE;
  return TRUE;
}

const GcvNode *gcv_node_arithmetic(const GcvOp *op, const GcvArithmetic *arithmetic,
                                   const GcvNode *a, GcvOperand operand, GcvDepth depth,
                                   gboolean second) {
  const GcvDepth work = choose_work(op, a->depth, depth, operand.scalar != NULL);
  const GcvNode *b = operand.scalar ? scalar_node(op, a, work, *operand.scalar) : operand.node;
  GcvStep step = second ? op->second_step : op->step;
  GcvValues values;
  const gboolean has_values = find_values(arithmetic, step, work, &values);
  if (step == GCV_STEP_DIVIDE && !gcv_depth_is_real(depth))
    step = GCV_STEP_DIVIDE_OR_ZERO;
  else if (step == GCV_STEP_ABSDIFF && !b)
    b = gcv_node_constant(a, work, 0);
  else if (step == GCV_STEP_NOT && work == GCV_S32) {
    step = GCV_STEP_XOR;
    b = gcv_node_constant(a, work, gcv_depths[a->depth].min + gcv_depths[a->depth].max);
  }
  return gcv_node_step(step, work, depth, has_values ? &values : NULL, op->swaps_inputs ? b : a,
                       op->swaps_inputs ? a : b, NULL);
}
