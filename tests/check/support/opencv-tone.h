/* OpenCV's ranges, blending, histograms and what follows from them. Names are the elements' nicks.
 * A mask may be NULL. */
#pragma once

#include "mat.h"

G_BEGIN_DECLS

/* Of one channel. */
Mat *opencv_in_range(const Mat *source, double lower, double upper);
/* The weights are f32. Depths that OpenCV refuses follow its formula in f64, less its padding. */
Mat *opencv_blend(const Mat *first, const Mat *second, const Mat *first_weights,
                  const Mat *second_weights);
/* One row. Depths that OpenCV refuses go through f32. */
Mat *opencv_histogram(const Mat *source, const Mat *mask, int bins, double low, double high);
double opencv_otsu_level(const Mat *source, const Mat *mask);
Mat *opencv_adaptive_threshold(const Mat *source, const char *method, const char *type, int ksize,
                               double offset, double max_value);
/* These two measure inside the mask, and leave the rest as it is. */
Mat *opencv_equalize(const Mat *source, const Mat *mask);
Mat *opencv_normalize(const Mat *source, const Mat *mask, Depth depth);
Mat *opencv_clahe(const Mat *source, double clip_limit, int tiles_x, int tiles_y);

G_END_DECLS
