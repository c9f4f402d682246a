#include "common/ops/color/curves.h"

#include <float.h>

/* Powers of anything darker are 0. */
#define VISIBLE_OCTAVES 40
#define MAX_TERMS 6
#define CURVE_SAMPLES 4097

/* Newton's interpolation, at Chebyshev's nodes stretched to the ends. */
void gcv_fit_polynomial(GcvCurveFunc function, const void *data, double low, double high,
                        int n_terms, float *terms) {
  double x[MAX_TERMS] = {0}, k[MAX_TERMS] = {0};
  for (int i = 0; i < n_terms; i++) {
    const double node = cos((i + 0.5) * G_PI / n_terms) / cos(0.5 * G_PI / n_terms);
    x[i] = low + (high - low) * (1 - node) / 2;
    k[i] = function(x[i], data);
  }
  for (int order = 1; order < n_terms; order++)
    for (int i = n_terms - 1; i >= order; i--)
      k[i] = (k[i] - k[i - 1]) / (x[i] - x[i - order]);
  for (int order = n_terms - 2; order >= 0; order--)
    for (int i = order; i < n_terms - 1; i++)
      k[i] -= x[order] * k[i + 1];
  for (int i = 0; i < n_terms; i++)
    terms[i] = (float)k[i];
}

GcvColor gcv_color_map(GcvColor color, GcvStep step, const GcvValues *values) {
  for (int i = 0; i < 3 && color.channels[i]; i++)
    color.channels[i] =
        gcv_node_step(step, GCV_F32, GCV_F32, values, color.channels[i], NULL, NULL);
  return color;
}

static GcvColor map_by_table(GcvColor color, GcvStep step, const float *table, gsize size) {
  for (int i = 0; i < 3 && color.channels[i]; i++)
    color.channels[i] =
        gcv_node_table_step(step, GCV_F32, GCV_F32, table, size, color.channels[i], NULL, NULL);
  return color;
}

GcvColor gcv_color_power(GcvColor color, double exponent) {
  const int per_octave = 1 << GCV_OCTAVE_PIECE_BITS, bias = FLT_MAX_EXP - 1;
  const int last = bias * per_octave;
  const gsize size = (last + 1) * sizeof(float[2]);
  float(*lines)[2] = gcv_graph_alloc(color.channels[0]->graph, size);
  for (int piece = last - VISIBLE_OCTAVES * per_octave; piece <= last; piece++) {
    const double width = ldexp(1. / per_octave, piece / per_octave - bias);
    const double from = width * (per_octave + piece % per_octave), start = pow(from, exponent);
    const double slope = (pow(from + width, exponent) - start) / width;
    lines[piece][0] = (float)slope;
    lines[piece][1] = (float)(start - slope * from);
  }
  return map_by_table(color, GCV_STEP_OCTAVE_LINES, lines[0], size);
}

GcvColor gcv_color_curve(GcvColor color, GcvCurveFunc function, const void *data) {
  const gsize size = gcv_curve_table_size(CURVE_SAMPLES);
  float *table = gcv_graph_alloc(color.channels[0]->graph, size);
  for (int i = 0; i < CURVE_SAMPLES; i++)
    table[1 + i] = (float)function(i / (CURVE_SAMPLES - 1.), data);
  gcv_curve_table_finish(table, CURVE_SAMPLES);
  return map_by_table(color, GCV_STEP_CURVE, table, size);
}
