/* What the parts of resizing share. */
#pragma once

#include <glib.h>

#include "common/ops/geometry/pixels.h"
#include "common/ops/geometry/resize.h"
#include "kernels/ops/geometry/resize-table.h"
#include "kernels/shared/interpolation.h"

/* The routine that runs a table of taps, across and then down. */

/* Of a block. A table has whole blocks across, so that kernels need no clamps. */
#define GCV_RESIZE_COLUMNS (32 * GCV_GEOMETRY_RUN)

extern const GcvRoutineKind gcv_resize_routine;

void gcv_resize_size_cpu_workspaces(GcvRoutine *routine);
void gcv_resize_prepare_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
void gcv_resize_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);
/* Completes the routine and its parameters with how the GPU shares the work out. */
void gcv_resize_plan_kernels(GcvRoutine *routine, GcvResizeTable *table);

/* A quicker way across on some processors. It gives pixels, s32 totals or f32 ones, by method. */

typedef struct GcvResizeShuffles GcvResizeShuffles;

/* Bytes that it may write past the results. */
#define GCV_SHUFFLE_OVERRUN 32

gsize gcv_resize_shuffles_size(const GcvRoutine *routine);
/* In room of that size. NULL if they do not serve. */
const GcvResizeShuffles *gcv_resize_shuffles_init(const GcvRoutine *routine, void *room);
void gcv_resize_shuffles_run(const GcvResizeShuffles *self, const guint8 *source, void *out);

/* Which samples make each position of a scaled axis, and with what weights. OpenCV's roundings
 * along the way decide the last bit, so they are all kept. */

/* In samples, from the start of the source and of the target. */
typedef struct {
  int source_length, target_length;
  double growth; /* target over source */
  double shift;  /* where in the source the target starts; 0 but for sited chroma */
} GcvScaling;

typedef enum {
  GCV_FILTER_NEAREST,
  GCV_FILTER_CENTRED_NEAREST,
  GCV_FILTER_LINEAR,
  GCV_FILTER_CUBIC,
  GCV_FILTER_LANCZOS,
  GCV_FILTER_TRIANGLE,     /* linear, and as much wider as the picture shrinks */
  GCV_FILTER_BLOCKS,       /* area by whole factors: every weight is 1 */
  GCV_FILTER_AREA,         /* area where both axes shrink */
  GCV_FILTER_GROWING_AREA, /* area otherwise: blocks, blended where they meet */
} GcvResizeFilter;

GcvResizeFilter gcv_choose_filter(GcvInterpolation interpolation, const GcvScaling scalings[2]);
/* The most that any position has. */
int gcv_count_taps(GcvResizeFilter filter, const GcvScaling *scaling);
/* Returns the first sample, and leaves spare weights alone. Taps may lie outside the source. */
int gcv_find_taps(GcvResizeFilter filter, const GcvScaling *scaling, gboolean is_across,
                  int position, float *weights);

/* A table, and what its entries follow from. */
typedef struct {
  GcvResizeTable table;
  GcvResizeFilter filter;
  GcvScaling scalings[2];
} GcvResizeLayout;

GcvResizeLayout gcv_resize_lay_out(const GcvResize *resize, const GcvSiting in[2],
                                   const GcvSiting out[2], GcvDepth depth, gboolean has_pairs);
/* The entries start as zeros. */
void gcv_resize_fill(const GcvResizeLayout *layout, GcvResizeEntry *entries);

static inline int gcv_resize_count_entries(const GcvResizeTable *table) {
  return GST_ROUND_UP_4(gcv_resize_weights(&table->y, table->y.taps));
}
