/* OpenCV's per-element arithmetic as steps, in the types that give its rounding. */
#pragma once

#include "common/graph/build.h"

/* The type in which OpenCV works, since it shows in the rounding. */
typedef enum {
  GCV_WORK_REAL,       /* a real type that holds the input and the output */
  GCV_WORK_CONVERSION, /* the same, but f32 serves for an output of s32 */
  GCV_WORK_SUM,        /* the input's own, unless the output is real */
  GCV_WORK_PRODUCT,    /* real, and f64 with a scalar */
  GCV_WORK_OWN,        /* the input's own, to which a scalar is saturated first */
  GCV_WORK_COMPARISON, /* whichever is exact; the output is u8 */
} GcvWorkRule;

/* What an operation reads besides the frame. */
typedef enum {
  GCV_READS_OPERAND = 1 << 0,
  GCV_READS_SCALE = 1 << 1,
  GCV_READS_DELTA = 1 << 2,
  GCV_READS_WEIGHT = 1 << 3,
  GCV_READS_DEGREES = 1 << 4,
} GcvOpReads;

typedef struct {
  GEnumValue choice; /* of the property */
  GcvStep step;
  int reads; /* GcvOpReads */
  GcvWorkRule work;
  gboolean gives_gray; /* from YUV, where it would keep the chroma */
  gboolean swaps_inputs;
  gboolean gives_pair; /* two channels, from two channels or from one and the operand */
  GcvStep second_step; /* of a pair */
} GcvOp;

#define GCV_DEFAULT_OP 6

/* Ends with zeros. */
extern const GcvOp gcv_ops[];
/* By its value as a property. */
const GcvOp *gcv_op_of(int number);

typedef struct {
  double scale, delta, weight;
  gboolean degrees;
} GcvArithmetic;

/* The second input: a node, else a scalar. A unary operation has neither. */
typedef struct {
  const GcvNode *node;
  const double *scalar;
} GcvOperand;

/* `second` picks the second channel of a pair. */
const GcvNode *gcv_node_arithmetic(const GcvOp *op, const GcvArithmetic *arithmetic,
                                   const GcvNode *a, GcvOperand operand, GcvDepth depth,
                                   gboolean second);
