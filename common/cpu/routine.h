/* Gathers a routine's inputs into whole planes, and runs it. */
#pragma once

#include "common/cpu/cursor.h"

typedef struct GcvCpuRoutine GcvCpuRoutine;

/* Gives the cursors the planes of its outputs. */
GcvCpuRoutine *gcv_cpu_routine_new(const GcvStage *stage, GcvCursors *cursors);
void gcv_cpu_routine_free(GcvCpuRoutine *self);
void gcv_cpu_routine_run(GcvCpuRoutine *self, const GcvBinding *binding);
