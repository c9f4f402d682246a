/* Dense optical flow, as a routine. */
#pragma once

#include "common/graph/routine.h"
#include "kernels/ops/flow/flow.h"

#define GCV_FLOW_MAX_LEVELS 8

/* As for calcOpticalFlowFarneback(). */
typedef struct {
  double scale, poly_sigma;
  int levels, window, iterations, poly;
  gboolean is_gaussian, is_backward;
} GcvFarneback;

/* Of an f32 picture from 0 to 255. Its two f32 outputs are the motion across and down. */
const GcvRoutine *gcv_routine_flow(const GcvNode *picture, const GcvFarneback *settings);

/* For the routine's own parts. Its parameters start with the GcvFlow that kernels see. */
typedef struct {
  GcvFlow flow;
  int n_levels, iterations;
  GcvFlowLevel levels[GCV_FLOW_MAX_LEVELS + 1]; /* coarsest first */
} GcvFlowPlan;

void gcv_flow_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
