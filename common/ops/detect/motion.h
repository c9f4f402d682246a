/* Background subtraction, as a routine. */
#pragma once

#include "common/graph/routine.h"
#include "kernels/ops/detect/background.h"

/* Its output is u8 that is 255 where a pixel in the zone moved, and its result GcvMotionCounts. The
 * zone may be NULL. A rate below 0 follows gcv_learning_rate(). */
const GcvRoutine *gcv_routine_motion(const GcvNode *const *channels, int n_channels,
                                     const GcvNode *zone, GcvModel model, double threshold,
                                     double rate);

/* For the routine's own parts. */

void gcv_motion_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
