#include <string.h>

#include "common/ops/detect/detect.h"
#include "common/rows/rows.h"
#include "common/rows/vectorized.h"

/* The state holds all the models, and then the counts of modes. */
typedef struct {
  GcvBackground background;
  int width;
  bool is_first;
  const gcv_f32 *in[GCV_MAX_ROUTINE_INPUTS];
  gcv_f32 *models;
  guint8 *mode_counts;
} Row;

/* NOLINTBEGIN(*.NullDereference): there is an input for each channel */
/* The row's averages lie channel after channel. */
GCV_VECTORIZED static void take_averages(const Row *row, guint8 *restrict moved) {
  const GcvBackground background = row->background;
  const int width = row->width;
  memset(moved, 0, width);
  for (int c = 0; c < background.n_channels; c++) {
    gcv_f32 *restrict averages = row->models + c * width;
    const gcv_f32 *samples = row->in[c];
    if (row->is_first)
      memcpy(averages, samples, width * sizeof *samples);
    for (int x = 0; x < width; x++)
      moved[x] |= gcv_average_moves(&background, &averages[x], samples[x]);
  }
}

GCV_INLINE void take_mixtures_of(const Row *row, int n_channels, guint8 *restrict moved) {
  const GcvBackground background = row->background;
  for (int x = 0; x < row->width; x++) {
    gcv_f32 samples[GCV_MAX_CHANNELS] = {0};
    for (int c = 0; c < n_channels; c++)
      samples[c] = row->in[c][x];
    gcv_f32 *modes = row->models + x * gcv_model_length(GCV_MODEL_MIXTURE, n_channels);
    int n_modes = row->is_first ? 0 : row->mode_counts[x];
    moved[x] =
        gcv_mixture_moves(&background, modes, &n_modes, samples, n_channels) && !row->is_first;
    row->mode_counts[x] = n_modes;
  }
}
/* NOLINTEND(*.NullDereference) */

static void take_mixtures(const Row *row, guint8 *moved) {
  if (row->background.n_channels == 1)
    take_mixtures_of(row, 1, moved);
  else
    take_mixtures_of(row, MIN(row->background.n_channels, GCV_MAX_CHANNELS), moved);
}

/* Turns ones within the zone into white. */
GCV_VECTORIZED static void count_moved(const gcv_f32 *zone, int width, guint8 *restrict moved,
                                       GcvMotionCounts *counts) {
  int n_moved = 0, n_watched = 0;
  for (int x = 0; x < width; x++) {
    const int is_watched = !zone || zone[x] != 0, moves = moved[x] & is_watched;
    n_watched += is_watched;
    n_moved += moves;
    moved[x] = 255 * moves;
  }
  counts->n_moved += n_moved;
  counts->n_watched += n_watched;
}

void gcv_motion_start_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  *(GcvMotionCounts *)run->memory.result = (GcvMotionCounts){0};
}

void gcv_motion_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  Row row = {*(const GcvBackground *)routine->parameters, routine->width, run->memory.age == 0};
  const GcvBackground *background = &row.background;
  row.background.rate = gcv_learning_rate(background, run->memory.age);
  const gsize row_length = row.width * gcv_model_length(background->model, background->n_channels);
  gcv_f32 *models = run->memory.state;

  GcvMotionCounts counts = {0}, *total = run->memory.result;
  for (int y = top; y < bottom; y++) {
    guint8 *moved = gcv_output_row(run, 0, y);
    for (int i = 0; i < routine->n_inputs; i++)
      row.in[i] = gcv_input_row(run, i, y);
    row.models = models + row_length * y;
    if (background->model == GCV_MODEL_AVERAGE) {
      take_averages(&row, moved);
    } else {
      row.mode_counts = (guint8 *)(models + row_length * routine->height) + (gsize)row.width * y;
      take_mixtures(&row, moved);
    }
    count_moved(background->has_zone ? row.in[background->n_channels] : NULL, row.width, moved,
                &counts);
  }
  __atomic_fetch_add(&total->n_moved, counts.n_moved, __ATOMIC_RELAXED);
  __atomic_fetch_add(&total->n_watched, counts.n_watched, __ATOMIC_RELAXED);
}
