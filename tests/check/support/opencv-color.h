/* OpenCV's colour conversions and colour maps, by name. */
#pragma once

#include "mat.h"

G_BEGIN_DECLS

/* name is that of a cv::ColorConversionCodes without COLOR_, in either case. */
gboolean opencv_has_conversion(const char *name);
Mat *opencv_convert(const Mat *source, const char *name);

/* The name of each cv::ColormapTypes that cudalut offers, and then NULL. */
const char *opencv_colormap_name(int index);
/* Takes grey or BGR, and gives BGR. */
Mat *opencv_apply_colormap(const Mat *source, int index);

G_END_DECLS
