/* The routine that runs a table of taps, across and then down. */
#pragma once

#include "common/ops/geometry/pixels.h"
#include "kernels/ops/geometry/resize-table.h"

/* Of a block. A table of few taps has whole blocks across, so that kernels need no clamps. */
#define GCV_RESIZE_COLUMNS (32 * GCV_GEOMETRY_RUN)

extern const GcvRoutineKind gcv_resize_routine;

void gcv_resize_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
gsize gcv_resize_cpu_workspace_size(const GcvRoutine *routine);
/* Completes the routine and its parameters with how the GPU shares the work out. */
void gcv_resize_plan_kernels(GcvRoutine *routine, GcvResizeTable *table);
