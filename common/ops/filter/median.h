/* The median of a window, in each channel alone. */
#pragma once

#include "common/graph/routine.h"

#define GCV_MAX_MEDIAN 31

/* `placed` has the inputs, their border, and a centred extent of odd sizes. */
void gcv_add_median(const GcvRoutine *placed, const GcvNode **outputs);

gsize gcv_median_cpu_workspace_size(const GcvRoutine *routine);
void gcv_median_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
