/* The real OpenCV, which defines the right results. */
#pragma once

#include "mat.h"

G_BEGIN_DECLS

/* code is a cv::ColorConversionCodes. */
Mat *opencv_cvt_color(const Mat *source, int code);

G_END_DECLS
