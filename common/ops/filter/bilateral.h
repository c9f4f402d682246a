/* A mean whose weights fall with distance and with the difference in colour. */
#pragma once

#include "common/graph/routine.h"
#include "kernels/ops/filter/bilateral.h"

/* `placed` has the inputs, their border, and a centred extent of odd sizes. The difference in
 * colour is the sum of those of all the inputs. */
void gcv_add_bilateral(const GcvRoutine *placed, const double sigmas[2], double sigma_color,
                       const GcvNode **outputs);

gsize gcv_bilateral_cpu_workspace_size(const GcvRoutine *routine);
void gcv_bilateral_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
