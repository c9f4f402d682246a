/* Scaling, with the results of OpenCV's resize(). */
#pragma once

#include "common/coordinates/placement.h"
#include "common/graph/build.h"
#include "kernels/shared/interpolation.h"

/* For a property of the type "GcvResizeInterpolation". */
extern const GEnumValue gcv_resize_interpolations[];

typedef struct {
  GcvPlacement placement;
  GcvInterpolation interpolation;
  double padding[GCV_MAX_CHANNELS]; /* in stored units */
} GcvResize;

/* Scales channels of the frame's full size and of one depth. Steps before and after it share its
 * kernel, so they see the padding too. */
void gcv_resize_nodes(const GcvResize *resize, int n_channels, const GcvNode *const *in,
                      const GcvNode **out);
/* Scales every channel of the input into the output, which has the input's type. */
void gcv_resize_image(const GcvResize *resize, const GcvImage *in, GcvImage *out);
