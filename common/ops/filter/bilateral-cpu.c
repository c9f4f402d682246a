#include "common/ops/filter/blur.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/vectorized.h"

/* The pixels of a row that take each tap together. */
#define STRETCH 256

/* filter_TYPE() makes `n` outputs from x, y. */
#define DEFINE_FILTER(type, absolute)                                                              \
  GCV_VECTORIZED static void filter_##type(const GcvRoutine *routine, const GcvPlane *padded,      \
                                           const GcvPlane *out, int x, int y, int n) {             \
    typedef gcv_##type Real;                                                                       \
    const GcvBilateral *filter = routine->parameters;                                              \
    const float *table = routine->table;                                                           \
    const Real sharpness = filter->sharpness_##type;                                               \
    const int reach_x = routine->extent.anchor_x, reach_y = routine->extent.anchor_y;              \
    const Real *centres[GCV_MAX_CHANNELS];                                                         \
    Real sums[GCV_MAX_CHANNELS][STRETCH], differences[GCV_MAX_CHANNELS][STRETCH];                  \
    Real totals[STRETCH], weights[STRETCH];                                                        \
    for (int i = 0; i < n; i++)                                                                    \
      totals[i] = 1;                                                                               \
    for (int c = 0; c < routine->n_inputs; c++) {                                                  \
      centres[c] = (Real *)gcv_plane_row(&padded[c], y + reach_y) + x + reach_x;                   \
      memset(sums[c], 0, sizeof sums[c]);                                                          \
    }                                                                                              \
                                                                                                   \
    for (int tap = 0; tap < routine->extent.width * routine->extent.height; tap++) {               \
      const int dx = tap % routine->extent.width - reach_x;                                        \
      const int dy = tap / routine->extent.width - reach_y;                                        \
      if (!gcv_is_neighbour(dx, dy, reach_x, reach_y))                                             \
        continue;                                                                                  \
      const Real space_weight = gcv_space_weight_##type(filter, dx, dy);                           \
      memset(weights, 0, sizeof weights);                                                          \
      for (int c = 0; c < routine->n_inputs; c++) {                                                \
        const Real *samples = centres[c] + dy * (padded->pitch / (gssize)sizeof(Real)) + dx;       \
        for (int i = 0; i < n; i++) {                                                              \
          differences[c][i] = samples[i] - centres[c][i];                                          \
          weights[i] += absolute(differences[c][i]);                                               \
        }                                                                                          \
      }                                                                                            \
      for (int i = 0; table && i < n; i++)                                                         \
        weights[i] = table[(int)weights[i]] * space_weight;                                        \
      for (int i = 0; !table && i < n; i++)                                                        \
        weights[i] = gcv_color_weight_##type(sharpness, weights[i]) * space_weight;                \
      for (int i = 0; i < n; i++)                                                                  \
        totals[i] += weights[i];                                                                   \
      for (int c = 0; c < routine->n_inputs; c++)                                                  \
        for (int i = 0; i < n; i++)                                                                \
          sums[c][i] =                                                                             \
              gcv_add_difference_##type(sums[c][i], differences[c][i], weights[i], false);         \
    }                                                                                              \
                                                                                                   \
    for (int c = 0; c < routine->n_inputs; c++) {                                                  \
      Real *results = (Real *)gcv_plane_row(&out[c], y) + x;                                       \
      for (int i = 0; i < n; i++)                                                                  \
        results[i] = gcv_bilateral_result_##type(centres[c][i], sums[c][i], totals[i]);            \
    }                                                                                              \
  }

DEFINE_FILTER(f32, fabsf)
DEFINE_FILTER(f64, fabs)

gsize gcv_bilateral_cpu_workspace_size(const GcvRoutine *routine) {
  return routine->n_inputs * gcv_padded_size(routine);
}

void gcv_bilateral_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  GcvPlane padded[GCV_MAX_CHANNELS];
  for (int c = 0; c < routine->n_inputs; c++)
    padded[c] = gcv_pad_input(routine, run, c,
                              (guint8 *)run->memory.workspace + c * gcv_padded_size(routine));
  for (int y = 0; y < routine->height; y++)
    for (int x = 0; x < routine->width; x += STRETCH)
      (routine->depth == GCV_F32 ? filter_f32 : filter_f64)(routine, padded, run->out, x, y,
                                                            MIN(STRETCH, routine->width - x));
}
