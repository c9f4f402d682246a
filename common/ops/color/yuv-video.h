/* YUV video formats, with the matrix, range and chroma sites of their caps. */
#pragma once

#include "common/graph/build.h"
#include "common/graph/levels.h"
#include "common/ops/color/chroma.h"

/* Gives full-range RGB at a depth. */
GcvColor gcv_yuv_to_rgb(const GcvImage *in, GcvDepth depth, GcvChromaFilter filter);
/* Takes full-range RGB at any depth. */
void gcv_yuv_from_rgb(GcvColor rgb, GcvImage *out, GcvChromaFilter filter);
void gcv_yuv_from_yuv(const GcvImage *in, GcvImage *out, GcvChromaFilter filter);
