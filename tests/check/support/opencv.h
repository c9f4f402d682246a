/* The real OpenCV, which defines the right results. */
#pragma once

#include "mat.h"
#include "window.h"

G_BEGIN_DECLS

/* code is a cv::ColorConversionCodes. */
Mat *opencv_cvt_color(const Mat *source, int code);

/* A constant of OpenCV's, and the value of ours that means the same. */
typedef struct {
  const char *element, *property, *name;
  int number;
} OpencvConstant;

/* Ends with zeros. */
extern const OpencvConstant opencv_constants[];

/* On one channel. */
Mat *opencv_median(const Mat *source, const Window *window);
/* On all channels together. A window of size 0 follows from sigma. */
Mat *opencv_bilateral(const Mat *source, const Window *window, double sigma_x, double sigma_y,
                      double sigma_color);

/* order is GStreamer's name. Gives RGB, or grey. */
Mat *opencv_demosaic(const Mat *mosaic, const char *order, gboolean to_gray);

typedef struct {
  int x, y, width, height;
} Part;

/* Scales a part of the source into a part of a picture that is otherwise of one value a channel. */
Mat *opencv_fit(const Mat *source, Part from, Part to, int width, int height, const double *border);
/* To the bits of f16, as u16. */
Mat *opencv_half_bits(const Mat *reals);

/* name is that of a cv::ColorConversionCodes without COLOR_, in either case. */
gboolean opencv_has_conversion(const char *name);
Mat *opencv_convert(const Mat *source, const char *name);

/* The name of each cv::ColormapTypes that cudalut offers, and then NULL. */
const char *opencv_colormap_name(int index);
/* Takes grey or BGR, and gives BGR. */
Mat *opencv_apply_colormap(const Mat *source, int index);

G_END_DECLS
