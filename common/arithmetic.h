/* OpenCV's per-element arithmetic as steps, in the types that give its rounding. */
#pragma once

#include "common/graph.h"

/* X(ID, name, step, description) */
#define GCV_OPS(X)                                                                                 \
  X(CONVERT, "convert", SCALE, "a * scale + delta")                                                \
  X(ADD, "add", ADD, "a + b")                                                                      \
  X(SUBTRACT, "subtract", SUBTRACT, "a - b")                                                       \
  X(MULTIPLY, "multiply", MULTIPLY, "a * b * scale")                                               \
  X(DIVIDE, "divide", DIVIDE, "a * scale / b; for integers 0 where b is 0")                        \
  X(ABSDIFF, "absdiff", ABSDIFF, "|a - b|")                                                        \
  X(MINIMUM, "min", MIN, "The lesser of a and b")                                                  \
  X(MAXIMUM, "max", MAX, "The greater of a and b")                                                 \
  X(ADD_WEIGHTED, "add-weighted", WEIGH, "a * weight + b * (1 - weight) + delta")                  \
  X(AND, "and", AND, "Bits set in both a and b")                                                   \
  X(OR, "or", OR, "Bits set in a or b")                                                            \
  X(XOR, "xor", XOR, "Bits that differ between a and b")                                           \
  X(NOT, "not", NOT, "The bits of a, inverted")                                                    \
  X(ABS, "abs", ABSDIFF, "|a|")                                                                    \
  X(EXP, "exp", EXP, "e to the power of a")                                                        \
  X(LOG, "log", LOG, "The natural logarithm of a")                                                 \
  X(SQRT, "sqrt", SQRT, "The square root of a")                                                    \
  X(POW, "pow", POW, "a to the power of b")                                                        \
  X(EQ, "eq", EQUAL, "255 where a = b")                                                            \
  X(NE, "ne", UNEQUAL, "255 where a and b differ")                                                 \
  X(LT, "lt", LESS, "255 where a < b")                                                             \
  X(LE, "le", AT_MOST, "255 where a <= b")                                                         \
  X(GT, "gt", LESS, "255 where a > b")                                                             \
  X(GE, "ge", AT_MOST, "255 where a >= b")                                                         \
  X(MAGNITUDE, "magnitude", MAGNITUDE, "The length of (a, b)")                                     \
  X(PHASE, "phase", PHASE, "The angle of (a, b)")                                                  \
  X(TO_POLAR, "to-polar", MAGNITUDE, "Two channels: the length and the angle of (a, b)")           \
  X(TO_CARTESIAN, "to-cartesian", POLAR_X, "Two channels: x and y for length a and angle b")

typedef enum {
#define GCV_ENUMERATE(ID, name, step, description) GCV_OP_##ID,
  GCV_OPS(GCV_ENUMERATE)
#undef GCV_ENUMERATE
} GcvOp;

typedef struct {
  int op; /* GcvOp */
  double scale, delta, weight;
  gboolean degrees;
} GcvArithmetic;

/* The second input: a node, else a scalar. A unary operation has neither. */
typedef struct {
  const GcvNode *node;
  const double *scalar;
} GcvOperand;

static inline gboolean gcv_op_is_unary(GcvOp op) {
  return op == GCV_OP_CONVERT || (op >= GCV_OP_NOT && op <= GCV_OP_SQRT);
}

static inline gboolean gcv_op_compares(GcvOp op) {
  return op >= GCV_OP_EQ && op <= GCV_OP_GE;
}

/* `second` picks the angle of to-polar and the y of to-cartesian. */
const GcvNode *gcv_node_arithmetic(const GcvArithmetic *arithmetic, const GcvNode *a,
                                   GcvOperand operand, GcvDepth depth, gboolean second);
