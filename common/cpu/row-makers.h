/* The ways in which a cursor makes its rows. */
#pragma once

#include "common/cpu/bundle.h"
#include "common/graph/graph.h"
#include "common/rows/rows.h"

/* Runs a step along a row. */

typedef struct GcvCpuStep GcvCpuStep;

/* What one input's rows hold. */
typedef struct {
  GcvDepth depth;
  const void *constant; /* the sample that they repeat, or NULL */
} GcvStepInput;

typedef void (*GcvDeepLoop)(const GcvValues *values, const void *a, const void *b, const void *c,
                            void *out, int n);
/* A loop that needs no rows in the working type, or NULL. */
GcvDeepLoop gcv_find_deep_loop(const GcvNode *node, const GcvStepInput *inputs);

GcvCpuStep *gcv_cpu_step_new(const GcvNode *node, const GcvStepInput *inputs);
void gcv_cpu_step_free(GcvCpuStep *step);
void gcv_cpu_step_run(const GcvCpuStep *step, const void *const *rows, void *out, int n);

/* Turns the columns of its input into rows. */

typedef struct GcvCpuTranspose GcvCpuTranspose;

/* For an input of width by height pixels of `size` bytes. Returns NULL if memory has run out. */
GcvCpuTranspose *gcv_cpu_transpose_new(int width, int height, int size, GcvRowSource source);
void gcv_cpu_transpose_free(GcvCpuTranspose *transpose);
/* Call for each row of a frame, from the top. The row lasts until the next call. */
const void *gcv_cpu_transpose_row(GcvCpuTranspose *transpose, int y);

/* Slides a window down its input, row by row. */

typedef struct GcvCpuWindow GcvCpuWindow;

/* The narrowest depth that holds every result of a window node. */
GcvDepth gcv_cpu_window_least_depth(const GcvNode *node);
/* Its rows have that depth or the nodes' own. Returns NULL if memory has run out. */
GcvCpuWindow *gcv_cpu_window_new(const GcvBundle *bundle, GcvDepth depth, GcvRowSource source);
void gcv_cpu_window_free(GcvCpuWindow *window);
/* Call for each row of a frame, from the top. */
void gcv_cpu_window_row(GcvCpuWindow *window, int y, void *out);
