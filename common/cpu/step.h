/* Runs a step along a row. */
#pragma once

#include "common/graph/graph.h"

typedef struct GcvCpuStep GcvCpuStep;

/* What one input's rows hold. */
typedef struct {
  GcvDepth depth;
  const void *constant; /* the sample that they repeat, or NULL */
} GcvStepInput;

GcvCpuStep *gcv_cpu_step_new(const GcvNode *node, const GcvStepInput *inputs);
void gcv_cpu_step_free(GcvCpuStep *step);
void gcv_cpu_step_run(const GcvCpuStep *step, const void *const *rows, void *out, int n);
