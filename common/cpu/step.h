/* Runs a step along a row. */
#pragma once

#include "common/graph.h"

/* The spare memory that gcv_cpu_step() needs. */
#define GCV_CPU_STEP_SPARE_SIZE(width) ((gsize)(width) * sizeof(double) * (GCV_MAX_NODE_INPUTS + 1))

void gcv_cpu_step(const GcvNode *node, const void *const *inputs, void *out, guint8 *spare);
