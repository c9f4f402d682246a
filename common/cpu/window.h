/* Slides a window down its input, row by row. */
#pragma once

#include "common/window.h"

typedef struct GcvCpuWindow GcvCpuWindow;
typedef const void *(*GcvRowFunc)(gpointer source, int y);

/* Returns NULL if memory has run out. */
GcvCpuWindow *gcv_cpu_window_new(const GcvNode *node, GcvRowFunc read_row, gpointer source);
void gcv_cpu_window_free(GcvCpuWindow *window);
/* Call for each row of a frame, from the top. */
void gcv_cpu_window_row(GcvCpuWindow *window, int y, void *out);
