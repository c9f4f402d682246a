/* OpenCV's geometry. Names are the elements' nicks, and matrices of numbers are f64. */
#pragma once

#include "operation.h"

G_BEGIN_DECLS

/* Scales a part of the source into a part of the result, and leaves the rest of that alone. */
void opencv_resize(const Mat *source, Rect from, Mat *result, Rect to, const char *interpolation);

/* A map has two f64 channels: the x and the y in the source of each pixel. */
Mat *opencv_matrix_map(const Mat *matrix, gboolean is_inverse, int width, int height);
Mat *opencv_lens_map(const Mat *camera, const Mat *distortion, const Mat *new_camera,
                     const Mat *rotation, gboolean is_fisheye, int width, int height);
/* warpAffine or warpPerspective, which before OpenCV 5 round coordinates to 1/32. */
Mat *opencv_warp(const Mat *source, const Mat *matrix, const char *interpolation, int border,
                 double border_value);
Mat *opencv_rotation_matrix(double x, double y, double angle, double scale);
/* With a map of f32. It rounds coordinates likewise. */
Mat *opencv_remap(const Mat *source, const Mat *map, const char *interpolation, int border);
/* Where borderInterpolate() sends an index, for a Border. */
int opencv_border_index(int index, int length, int border);

G_END_DECLS
