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

/* Where some steps make a byte of one byte and a table is quicker, returns that for g_free(), and
 * sets the bundle that indexes it. Otherwise NULL. */
guint8 *gcv_cpu_tabulate(GcvBundle bundle, const GcvSchedule *schedule, int stage,
                         GcvBundle *source);

/* Runs the dot steps of a colour conversion on whole pixels of bytes: those that make one channel
 * of interleaved ones, or interleaved ones of luma and subsampled chroma. */

typedef struct GcvCpuMixer GcvCpuMixer;

typedef struct {
  GcvBundle first, second; /* the pixels and no lanes, or luma and chroma */
  GcvAxisMap second_rows;
} GcvMixerInputs;

/* For g_free(). NULL if the bundle is something else, or the processor lacks the means. */
GcvCpuMixer *gcv_cpu_mixer_new(const GcvBundle *bundle, const GcvSchedule *schedule, int stage,
                               GcvMixerInputs *inputs);
void gcv_cpu_mixer_run(const GcvCpuMixer *self, const guint8 *first, const guint8 *second,
                       guint8 *out, int width);

/* Turns the columns of its input into rows. */

typedef struct GcvCpuTranspose GcvCpuTranspose;

/* Columns turned at a time: whole cache lines of the input, whatever the size of a pixel. */
#define GCV_TURNED_COLUMNS 64

/* For an input of width by height pixels of `size` bytes. Returns NULL if memory has run out. */
GcvCpuTranspose *gcv_cpu_transpose_new(int width, int height, int size, const GcvPlane *input);
void gcv_cpu_transpose_free(GcvCpuTranspose *transpose);
/* The row lasts until the next call. It continues if the last call was for the row above. */
const void *gcv_cpu_transpose_row(GcvCpuTranspose *transpose, int y, gboolean continues);

/* Slides a window down its input, row by row. */

typedef struct GcvCpuWindow GcvCpuWindow;

/* The narrowest depth that holds every result of a window node. */
GcvDepth gcv_cpu_window_least_depth(const GcvNode *node);
/* Its rows have that depth or the nodes' own. Returns NULL if memory has run out. */
GcvCpuWindow *gcv_cpu_window_new(const GcvBundle *bundle, GcvDepth depth, GcvRowSource source);
void gcv_cpu_window_free(GcvCpuWindow *window);
/* It continues if the last call was for the row above. */
void gcv_cpu_window_row(GcvCpuWindow *window, int y, gboolean continues, void *out);
