/* Slides a window down its input, row by row. */
#pragma once

#include "common/cpu/bundle.h"
#include "common/rows/rows.h"

typedef struct GcvCpuWindow GcvCpuWindow;

/* The narrowest depth that holds every result of a window node. */
GcvDepth gcv_cpu_window_least_depth(const GcvNode *node);
/* Its rows have that depth or the nodes' own. Returns NULL if memory has run out. */
GcvCpuWindow *gcv_cpu_window_new(const GcvBundle *bundle, GcvDepth depth, GcvRowSource source);
void gcv_cpu_window_free(GcvCpuWindow *window);
/* Call for each row of a frame, from the top. */
void gcv_cpu_window_row(GcvCpuWindow *window, int y, void *out);
