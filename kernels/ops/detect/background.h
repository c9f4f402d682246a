/* Models of one pixel's background. Each takes a sample, learns from it, and says whether it moved.
 */
#pragma once

#include "portable.h"

typedef enum { GCV_MODEL_AVERAGE, GCV_MODEL_MIXTURE } GcvModel;

typedef struct {
  int model; /* GcvModel */
  int n_channels;
  int has_zone; /* as one more input, which is 0 outside */
  gcv_f32 rate; /* below 0 for one that falls with the model's age */
  gcv_f32 threshold;
  gcv_f32 rounder;       /* adding it drops the fraction that the samples cannot have */
  gcv_f32 variance_unit; /* the square of one 255th of full scale */
} GcvBackground;

/* The result, and a GPU's workspace. */
typedef struct {
  gcv_u64 n_moved, n_watched;
} GcvMotionCounts;

/* A GPU's thread takes this many pixels, and a warp's models lie together, field by field. */
#define GCV_MOTION_RUN 4

/* A mixture is up to five modes, heaviest first. Each is a weight, a variance and a mean. */
#define GCV_MAX_MODES 5
enum { GCV_WEIGHT, GCV_VARIANCE, GCV_MEAN };

/* The floats in one pixel's model. */
GCV_INLINE int gcv_model_length(int model, int n_channels) {
  return model == GCV_MODEL_AVERAGE ? n_channels : GCV_MAX_MODES * (GCV_MEAN + n_channels);
}

/* MOG2's own schedule, for a history of 500 frames. It also starts every mixture. */
GCV_INLINE gcv_f32 gcv_learning_rate(const GcvBackground *background, gcv_s64 age) {
  const bool is_scheduled =
      background->rate < 0 || (background->model == GCV_MODEL_MIXTURE && age == 0);
  return is_scheduled ? (gcv_f32)(1. / (gcv_f64)GCV_MIN(2 * (age + 1), 500)) : background->rate;
}

/* accumulateWeighted. */
GCV_INLINE bool gcv_average_moves(const GcvBackground *background, gcv_f32 *average,
                                  gcv_f32 sample) {
  const gcv_f32 rounded = *average + background->rounder - background->rounder;
  *average = fmaf(*average, 1 - background->rate, sample * background->rate);
  return fabsf(sample - rounded) > background->threshold;
}

/* Moves a mode ahead of those that are no heavier. Every index is a constant once the loops are
 * unrolled, here and below, so that a GPU keeps the modes in registers. */
GCV_INLINE void gcv_raise_mode(gcv_f32 *modes, int length, int mode) {
  GCV_UNROLL
  for (int i = GCV_MAX_MODES - 1; i > 0; i--) {
    gcv_f32 *own = modes + i * length, *ahead = own - length;
    if (i > mode)
      continue;
    if (own[GCV_WEIGHT] < ahead[GCV_WEIGHT])
      return;
    GCV_UNROLL
    for (int field = 0; field < length; field++) {
      const gcv_f32 displaced = ahead[field];
      ahead[field] = own[field];
      own[field] = displaced;
    }
  }
}

GCV_INLINE gcv_f32 gcv_squared_distance(const gcv_f32 *mode, const gcv_f32 *samples,
                                        int n_channels) {
  gcv_f32 sum = (mode[GCV_MEAN] - samples[0]) * (mode[GCV_MEAN] - samples[0]);
  GCV_UNROLL
  for (int c = 1; c < n_channels; c++)
    sum += (mode[GCV_MEAN + c] - samples[c]) * (mode[GCV_MEAN + c] - samples[c]);
  return sum;
}

/* MOG2's defaults. Variances are for 8-bit samples. */
#define GCV_BACKGROUND_SHARE 0.9F
#define GCV_FITTING_DISTANCE 9
#define GCV_FIRST_VARIANCE 15
#define GCV_MIN_VARIANCE 4
#define GCV_MAX_VARIANCE 75
#define GCV_PRUNED_SHARE 0.05F

GCV_INLINE void gcv_pull_mode(const GcvBackground *background, gcv_f32 *mode,
                              const gcv_f32 *samples, int n_channels, gcv_f32 distance) {
  mode[GCV_WEIGHT] += background->rate;
  const gcv_f32 share = background->rate / mode[GCV_WEIGHT];
  GCV_UNROLL
  for (int c = 0; c < n_channels; c++)
    mode[GCV_MEAN + c] -= share * (mode[GCV_MEAN + c] - samples[c]);
  const gcv_f32 variance = mode[GCV_VARIANCE] + share * (distance - mode[GCV_VARIANCE]);
  const gcv_f32 raised = GCV_MAX(variance, GCV_MIN_VARIANCE * background->variance_unit);
  mode[GCV_VARIANCE] = GCV_MIN(raised, GCV_MAX_VARIANCE * background->variance_unit);
}

/* The last of n_modes becomes a new one. */
GCV_INLINE void gcv_start_mode(const GcvBackground *background, gcv_f32 *modes, int n_modes,
                               const gcv_f32 *samples, int n_channels) {
  const int length = GCV_MEAN + n_channels;
  GCV_UNROLL
  for (int m = 0; m < GCV_MAX_MODES; m++) {
    gcv_f32 *mode = modes + m * length;
    const bool is_new = m == n_modes - 1;
    if (m >= n_modes)
      continue;
    mode[GCV_WEIGHT] = !is_new ? mode[GCV_WEIGHT] * (1 - background->rate)
                       : m > 0 ? background->rate
                               : 1;
    mode[GCV_VARIANCE] =
        is_new ? GCV_FIRST_VARIANCE * background->variance_unit : mode[GCV_VARIANCE];
    GCV_UNROLL
    for (int c = 0; c < n_channels; c++)
      mode[GCV_MEAN + c] = is_new ? samples[c] : mode[GCV_MEAN + c];
  }
  gcv_raise_mode(modes, length, n_modes - 1);
}

/* BackgroundSubtractorMOG2, without shadows. */
GCV_INLINE bool gcv_mixture_moves(const GcvBackground *background, gcv_f32 *modes, int *n_modes,
                                  const gcv_f32 *samples, int n_channels) {
  const int length = GCV_MEAN + n_channels;
  const gcv_f32 least_weight = background->rate * GCV_PRUNED_SHARE;
  bool is_background = false, has_fitted = false;
  gcv_f32 total = 0;
  GCV_UNROLL
  for (int m = 0; m < GCV_MAX_MODES; m++) {
    if (m >= *n_modes)
      break;
    gcv_f32 *mode = modes + m * length;
    const gcv_f32 distance = gcv_squared_distance(mode, samples, n_channels);
    is_background |= !has_fitted && total < GCV_BACKGROUND_SHARE &&
                     distance < background->threshold * mode[GCV_VARIANCE];
    mode[GCV_WEIGHT] = (1 - background->rate) * mode[GCV_WEIGHT] - least_weight;
    if (!has_fitted && distance < GCV_FITTING_DISTANCE * mode[GCV_VARIANCE]) {
      has_fitted = true;
      gcv_pull_mode(background, mode, samples, n_channels, distance);
      total += mode[GCV_WEIGHT];
      gcv_raise_mode(modes, length, m);
    } else if (mode[GCV_WEIGHT] < least_weight) {
      mode[GCV_WEIGHT] = 0;
      --*n_modes;
    } else {
      total += mode[GCV_WEIGHT];
    }
  }

  const gcv_f32 scale = total > 0x1p-23F ? 1 / total : 0;
  GCV_UNROLL
  for (int m = 0; m < GCV_MAX_MODES; m++)
    if (m < *n_modes)
      modes[m * length + GCV_WEIGHT] *= scale;
  if (!has_fitted && background->rate > 0) {
    *n_modes = GCV_MIN(*n_modes + 1, GCV_MAX_MODES);
    gcv_start_mode(background, modes, *n_modes, samples, n_channels);
  }
  return !is_background;
}
