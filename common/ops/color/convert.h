/* Converts colours from any type to any other. */
#pragma once

#include "common/graph/build.h"
#include "common/ops/color/chroma.h"

/* Grey, RGB, or the first of the two spaces that differ only in their range of hue.
 * GCV_SPACE_NONE for YUV video and for plain data. */
GcvSpace gcv_color_model(const GcvType *type);
/* Whether a type holds colours, at a depth at which they can be converted. */
gboolean gcv_color_is_convertible(const GcvType *type);

/* Fills the channels of out. The types are convertible or equal. Channels that need no change are
 * the input's own nodes. */
void gcv_color_convert(const GcvImage *in, GcvImage *out, GcvChromaFilter filter);
/* Grey or luma as it is stored, or else the grey of the colours, at their depth. */
const GcvNode *gcv_color_to_gray(const GcvImage *in);
/* Fills the fourth channel of out, if it has one. Alpha is kept, and all else is opaque. */
void gcv_color_fill_alpha(const GcvImage *in, GcvImage *out);
