/* The real OpenCV, which defines the right results. */
#pragma once

#include "mat.h"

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

G_END_DECLS
