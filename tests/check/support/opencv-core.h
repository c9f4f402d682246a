/* OpenCV's per-pixel operations and reductions, on one channel. Names are the elements' nicks. */
#pragma once

#include "mat.h"

G_BEGIN_DECLS

typedef struct {
  const char *op;
  const Mat *operand; /* NULL to use the scalar */
  double scalar, scale, delta, weight;
  gboolean degrees;
} OpencvArithmetic;

/* Also knows polar-x and polar-y, the halves of to-cartesian. */
Mat *opencv_arithmetic(const Mat *source, const OpencvArithmetic *arithmetic, Depth depth);
Mat *opencv_threshold(const Mat *source, const char *type, double threshold, double max_value);
Mat *opencv_lut(const Mat *source, const Mat *table);
Mat *opencv_flip(const Mat *source, const char *direction);

typedef struct {
  double count, sum, abs_sum, sqr_sum, mean, stddev, count_nonzero;
  double min, max, min_x, min_y, max_x, max_y;
  double norm_inf, norm_l1, norm_l2;
} OpencvStatistics;

/* subtracted may be NULL. */
OpencvStatistics opencv_statistics(const Mat *source, const Mat *subtracted, const Mat *mask);

G_END_DECLS
