/* The operations still to run on one frame, and the frames that they read. */
#pragma once

#include "common/image/frame.h"
#include "common/plan/operation.h"

#define GCV_MAX_OPERATIONS 24
#define GCV_MAX_FRAMES 9

typedef struct {
  int n_operations, n_frames;
  int weight;
  GcvOperation *operations[GCV_MAX_OPERATIONS];
  GBytes *frame_data[GCV_MAX_OPERATIONS];           /* for each operation's routines, or NULL */
  float moments[GCV_MAX_OPERATIONS][GCV_N_MOMENTS]; /* as each operation's element counts */
  GcvFrame frames[GCV_MAX_FRAMES]; /* the input, then each operation's operand and mask */
} GcvPlan;

/* A plan holds references to its buffers and operations. */
void gcv_plan_init(GcvPlan *plan, const GcvFrame *input);
void gcv_plan_clear(GcvPlan *plan);
/* operand and mask are read only if the operation has them. Takes the frame data. Its moments start
 * at 0. */
void gcv_plan_append(GcvPlan *plan, GcvOperation *operation, const GcvFrame *operand,
                     const GcvFrame *mask, GBytes *frame_data);
/* Whether any operation can still be appended. */
gboolean gcv_plan_has_room(const GcvPlan *plan);
const GcvFormat *gcv_plan_output_format(const GcvPlan *plan);
