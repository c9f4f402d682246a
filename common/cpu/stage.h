/* Runs a stage row by row: stores its results and measures them. */
#pragma once

#include "common/plan/binding.h"

typedef struct GcvCpuStage GcvCpuStage;

/* Returns NULL if memory has run out. */
GcvCpuStage *gcv_cpu_stage_new(const GcvSchedule *schedule, const GcvStage *stage);
void gcv_cpu_stage_free(GcvCpuStage *stage);
void gcv_cpu_stage_run(GcvCpuStage *stage, const GcvBinding *binding, GcvTally *tallies);
