#include "common/ops/geometry/resize-private.h"

#include <float.h>

/* Area leaves out samples of which less than this is covered. */
#define SLIVER 1e-3
#define LANCZOS_TAPS 8

static gboolean shrinks_by_whole_factor(const GcvScaling *scaling) {
  const double step = 1 / scaling->growth;
  return fabs(step - rint(step)) < DBL_EPSILON && scaling->shift == 0 &&
         scaling->target_length * rint(step) == scaling->source_length;
}

GcvResizeFilter gcv_choose_filter(GcvInterpolation interpolation, const GcvScaling scalings[2]) {
  const GcvScaling *x = &scalings[0], *y = &scalings[1];
  const gboolean is_whole = shrinks_by_whole_factor(x) && shrinks_by_whole_factor(y);
  if (interpolation == GCV_INTERPOLATION_NEAREST || (is_whole && x->growth == 1 && y->growth == 1))
    return GCV_FILTER_NEAREST;
  if (interpolation == GCV_INTERPOLATION_NEAREST_EXACT)
    return GCV_FILTER_CENTRED_NEAREST;
  if (interpolation == GCV_INTERPOLATION_CUBIC)
    return GCV_FILTER_CUBIC;
  if (interpolation == GCV_INTERPOLATION_LANCZOS)
    return GCV_FILTER_LANCZOS;
  if (interpolation == GCV_INTERPOLATION_ANTIALIAS)
    return GCV_FILTER_TRIANGLE;
  if (is_whole && x->growth == 0.5 && y->growth == 0.5)
    return GCV_FILTER_BLOCKS;
  if (interpolation == GCV_INTERPOLATION_LINEAR)
    return GCV_FILTER_LINEAR;
  if (x->growth > 1 || y->growth > 1)
    return GCV_FILTER_GROWING_AREA;
  return is_whole ? GCV_FILTER_BLOCKS : GCV_FILTER_AREA;
}

/* The samples that a position covers: whole ones from `first` up to `end`, and part of one on
 * either side. */
typedef struct {
  int first, end;
  double before, after, length;
} Cell;

static Cell find_cell(const GcvScaling *scaling, int position) {
  const int last = scaling->source_length - 1;
  const double step = 1 / scaling->growth, unclipped = position * step + scaling->shift;
  const double left = CLAMP(unclipped, 0, last), right = unclipped + step;
  Cell cell = {.end = MIN((int)floor(right), last),
               .length = MIN(step + MIN(unclipped, 0), scaling->source_length - left)};
  cell.first = MIN((int)ceil(left), cell.end);
  cell.before = cell.first - left > SLIVER ? cell.first - left : 0;
  cell.after = right - cell.end > SLIVER ? MIN(MIN(right - cell.end, 1), cell.length) : 0;
  return cell;
}

/* It spans the samples from `first` up to `end`. */
typedef struct {
  int first, end;
  double peak, radius;
} Triangle;

static Triangle find_triangle(const GcvScaling *scaling, int position) {
  const int last = scaling->source_length - 1;
  const double step = 1 / scaling->growth, radius = MAX(step, 1);
  const double peak = CLAMP((position + 0.5) * step - 0.5 + scaling->shift, 0, last);
  return (Triangle){MAX((int)floor(peak - radius) + 1, 0), MIN((int)ceil(peak + radius), last + 1),
                    peak, radius};
}

static int count_taps_at(GcvResizeFilter filter, const GcvScaling *scaling, int position) {
  if (filter == GCV_FILTER_TRIANGLE) {
    const Triangle triangle = find_triangle(scaling, position);
    return triangle.end - triangle.first;
  }
  const Cell cell = find_cell(scaling, position);
  return (cell.before > 0) + cell.end - cell.first + (cell.after > 0);
}

int gcv_count_taps(GcvResizeFilter filter, const GcvScaling *scaling) {
  switch (filter) {
  case GCV_FILTER_NEAREST:
  case GCV_FILTER_CENTRED_NEAREST:
    return 1;
  case GCV_FILTER_LINEAR:
  case GCV_FILTER_GROWING_AREA:
    return 2;
  case GCV_FILTER_CUBIC:
    return 4;
  case GCV_FILTER_LANCZOS:
    return LANCZOS_TAPS;
  case GCV_FILTER_BLOCKS:
    return scaling->source_length / scaling->target_length;
  default:
    break;
  }
  int most = 1;
  for (int position = 0; position < scaling->target_length; position++)
    most = MAX(most, count_taps_at(filter, scaling, position));
  return most;
}

static int find_triangle_taps(Triangle triangle, float *weights) {
  double total = 0;
  for (int i = triangle.first; i < triangle.end; i++)
    total += triangle.radius - fabs(i - triangle.peak);
  for (int i = triangle.first; i < triangle.end; i++)
    *weights++ = (float)((triangle.radius - fabs(i - triangle.peak)) / total);
  return triangle.first;
}

/* sinc(d) sinc(d / 4) at each tap's distance. The first sine differs only in its sign from tap to
 * tap, so normalising takes its place. */
static void find_lanczos_weights(float fraction, float *weights) {
  const float from_first = fraction + 3, nearest = rintf(from_first);
  if (fabsf(from_first - nearest) < 1e-6F) {
    weights[(int)nearest] = 1;
    return;
  }
  float total = 0;
  for (int k = 0; k < LANCZOS_TAPS; k++) {
    const double angle = ((double)from_first - k) * G_PI_4;
    weights[k] = (float)((k % 2 ? 1 : -1) * sin(angle) / (angle * angle));
    total += weights[k];
  }
  for (int k = 0; k < LANCZOS_TAPS; k++)
    weights[k] *= 1 / total;
}

/* OpenCV steps with 16 fractional bits, and from a source of odd length starts a little early. */
static int find_centred_nearest(const GcvScaling *scaling, int position) {
  const gint64 from = scaling->source_length, to = scaling->target_length;
  const gint64 step = ((from << 16) + to / 2) / to;
  return (int)MIN((position * step + step / 2 - from % 2) >> 16, from - 1);
}

static int find_area_taps(Cell cell, float *weights) {
  if (cell.before > 0)
    *weights++ = (float)(cell.before / cell.length);
  for (int i = cell.first; i < cell.end; i++)
    *weights++ = (float)(1 / cell.length);
  if (cell.after > 0)
    *weights = (float)(cell.after / cell.length);
  return cell.first - (cell.before > 0);
}

int gcv_find_taps(GcvResizeFilter filter, const GcvScaling *scaling, gboolean is_across,
                  int position, float *weights) {
  const double step = 1 / scaling->growth;
  const int last = scaling->source_length - 1;
  if (filter == GCV_FILTER_AREA)
    return find_area_taps(find_cell(scaling, position), weights);
  if (filter == GCV_FILTER_TRIANGLE)
    return find_triangle_taps(find_triangle(scaling, position), weights);
  if (filter == GCV_FILTER_CENTRED_NEAREST)
    return find_centred_nearest(scaling, position);
  if (filter == GCV_FILTER_NEAREST)
    return MIN((int)floor(position * step), last);
  if (filter == GCV_FILTER_BLOCKS) {
    const int count = gcv_count_taps(filter, scaling);
    for (int k = 0; k < count; k++)
      weights[k] = 1;
    return position * count;
  }

  float fraction = 0;
  int first = gcv_resize_locate(step, scaling->shift, position, &fraction);
  if (filter == GCV_FILTER_GROWING_AREA) {
    first = (int)floor(position * step + scaling->shift);
    fraction = (float)(position + 1 - (first + 1 - scaling->shift) * scaling->growth);
    fraction = fraction <= 0 ? 0 : fraction - floorf(fraction);
  }
  if (filter == GCV_FILTER_CUBIC) {
    gcv_weights_f32(4, fraction, weights);
    return first - 1;
  }
  if (filter == GCV_FILTER_LANCZOS) {
    find_lanczos_weights(fraction, weights);
    return first - 3;
  }
  gcv_resize_weigh_two(is_across, first, last, fraction, weights);
  return first;
}
