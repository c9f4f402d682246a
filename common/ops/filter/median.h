/* The median of a window, in each channel alone. */
#pragma once

#include <glib.h>

#include "common/graph/routine.h"

#define GCV_MAX_MEDIAN 31

/* `placed` has the inputs, their border, and a centred extent of odd sizes. */
void gcv_add_median(const GcvRoutine *placed, const GcvNode **outputs);

gsize gcv_median_cpu_workspace_size(const GcvRoutine *routine);
void gcv_median_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);

/* Minima and maxima that find the medians of two neighbouring windows, which share the work. */

typedef struct {
  int to, first, second; /* slots */
  gboolean is_max;
} GcvComparison;

/* The first slots are the inputs, line after line, and are never written. */
typedef struct {
  int n_inputs, n_slots;
  int medians[2]; /* slots: of all lines but the last, and of all but the first */
  int n_comparisons;
  GcvComparison comparisons[];
} GcvNetwork;

/* For windows of `lines` lines of `length` samples, both odd. Free with g_free(). */
GcvNetwork *gcv_network_new(int lines, int length);

static inline int gcv_network_most_slots(int lines, int length) {
  return 2 * (lines + 1) * length + 4;
}
