/* Functions of one f32 channel, as steps that give the same bits on both back ends. */
#pragma once

#include "common/graph/mix.h"

typedef double (*GcvCurveFunc)(double x, const void *data);

/* The polynomial that equals a function at both ends of a range, and nearly so in between. Its
 * terms, at most six, run from the constant up. */
void gcv_fit_polynomial(GcvCurveFunc function, const void *data, double low, double high,
                        int n_terms, float *terms);

/* These change each channel that is not NULL. */

/* A step that reads nothing else. */
GcvColor gcv_color_map(GcvColor color, GcvStep step, const GcvValues *values);
/* Of samples from +0 to 1, within 0.02% for exponents from -0.2 to 1. Any power of 0 is 0. */
GcvColor gcv_color_power(GcvColor color, double exponent);
/* Any function from 0 to 1, by interpolating in a table. */
GcvColor gcv_color_curve(GcvColor color, GcvCurveFunc function, const void *data);

/* The size in bytes of the table for GCV_STEP_CURVE. */
static inline gsize gcv_curve_table_size(int n_samples) {
  return (n_samples + 2) * sizeof(float);
}

/* Completes such a table, whose samples are in place. */
static inline void gcv_curve_table_finish(float *table, int n_samples) {
  table[0] = (float)(n_samples - 1);
  table[n_samples + 1] = table[n_samples];
}
