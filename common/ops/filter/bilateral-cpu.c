#include "common/ops/filter/blur.h"

#include "common/rows/rows.h"
#include "common/rows/vectorized.h"

/* The pixels of a row that take each tap together. */
#define STRETCH 256

/* filter_TYPE() makes `n` outputs from x, y. With a table, the samples are bytes. */
#define DEFINE_FILTER(type, absolute)                                                              \
  GCV_INLINE void filter_##type(const GcvRoutine *routine, const GcvCpuRun *run, int n_channels,   \
                                bool has_table, int x, int y, int n) {                             \
    typedef gcv_##type Real;                                                                       \
    const GcvBilateral *filter = routine->parameters;                                              \
    const float *table = routine->table;                                                           \
    const Real sharpness = filter->sharpness_##type;                                               \
    const int reach_x = routine->extent.anchor_x, reach_y = routine->extent.anchor_y;              \
    const Real *centres[GCV_MAX_CHANNELS], *rows[GCV_MAX_CHANNELS];                                \
    _Alignas(GCV_CACHE_LINE) Real sums[GCV_MAX_CHANNELS][STRETCH], totals[STRETCH];                \
    for (int c = 0; c < n_channels; c++)                                                           \
      centres[c] = (Real *)gcv_ring_row(routine, run, c, y + reach_y) + x + reach_x;               \
    for (int i = 0; i < STRETCH; i++) {                                                            \
      totals[i] = 1;                                                                               \
      for (int c = 0; c < n_channels; c++)                                                         \
        sums[c][i] = 0;                                                                            \
    }                                                                                              \
                                                                                                   \
    for (int dy = -reach_y; dy <= reach_y; dy++) {                                                 \
      for (int c = 0; c < n_channels; c++)                                                         \
        rows[c] = (Real *)gcv_ring_row(routine, run, c, y + reach_y + dy) + x + reach_x;           \
      for (gssize dx = -reach_x; dx <= reach_x; dx++) {                                            \
        if (!gcv_is_neighbour((int)dx, dy, reach_x, reach_y))                                      \
          continue;                                                                                \
        const Real space_weight = gcv_space_weight_##type(filter, (int)dx, dy);                    \
        for (gssize i = 0; i < n; i++) {                                                           \
          Real differences[GCV_MAX_CHANNELS], distance = 0;                                        \
          for (int c = 0; c < n_channels; c++) {                                                   \
            differences[c] = rows[c][i + dx] - centres[c][i];                                      \
            distance = c ? distance + absolute(differences[c]) : absolute(differences[c]);         \
          }                                                                                        \
          const Real weight =                                                                      \
              (has_table ? table[(int)distance] : gcv_color_weight_##type(sharpness, distance)) *  \
              space_weight;                                                                        \
          totals[i] += weight;                                                                     \
          for (int c = 0; c < n_channels; c++)                                                     \
            sums[c][i] = gcv_add_difference_##type(sums[c][i], differences[c], weight, has_table); \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
                                                                                                   \
    for (int c = 0; c < n_channels; c++) {                                                         \
      Real *restrict results = (Real *)gcv_output_row(run, c, y) + x;                              \
      for (int i = 0; i < n; i++)                                                                  \
        results[i] = gcv_bilateral_result_##type(centres[c][i], sums[c][i], totals[i]);            \
    }                                                                                              \
  }

DEFINE_FILTER(f32, fabsf)
DEFINE_FILTER(f64, fabs)

GCV_INLINE void filter_channels(const GcvRoutine *routine, const GcvCpuRun *run, int n_channels,
                                int x, int y) {
  const int n = MIN(STRETCH, routine->width - x);
  if (routine->table)
    filter_f32(routine, run, n_channels, true, x, y, n);
  else if (routine->depth == GCV_F32)
    filter_f32(routine, run, n_channels, false, x, y, n);
  else
    filter_f64(routine, run, n_channels, false, x, y, n);
}

GCV_VECTORIZED static void filter_stretch(const GcvRoutine *routine, const GcvCpuRun *run, int x,
                                          int y) {
  GCV_WITH_COUNT(routine->n_inputs, filter_channels(routine, run, COUNT, x, y));
}

void gcv_bilateral_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  for (int y = top; y < bottom; y++) {
    gcv_ring_advance(routine, run, y, 1);
    for (int x = 0; x < routine->width; x += STRETCH)
      filter_stretch(routine, run, x, y);
  }
}
