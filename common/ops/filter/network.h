/* Minima and maxima that find the medians of two neighbouring windows, which share the work. */
#pragma once

#include <glib.h>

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
