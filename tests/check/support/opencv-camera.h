/* OpenCV's demosaicing, and the picture from which blobFromImage() makes a tensor. */
#pragma once

#include "mat.h"

G_BEGIN_DECLS

/* order is GStreamer's name. Gives RGB, or grey. */
Mat *opencv_demosaic(const Mat *mosaic, const char *order, gboolean to_gray);

typedef struct {
  int x, y, width, height;
} Part;

/* Scales a part of the source into a part of a picture that is otherwise of one value a channel. */
Mat *opencv_fit(const Mat *source, Part from, Part to, int width, int height, const double *border);
/* To the bits of f16, as u16. */
Mat *opencv_half_bits(const Mat *reals);

G_END_DECLS
