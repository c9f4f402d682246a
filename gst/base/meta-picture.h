/* A picture that a meta lays over a part of the frame: a segmentation mask or an overlay. */
#pragma once

#include "common/coordinates/movement.h"

/* Its samples once the frame has moved, and with it their place from `from` to `to`. They are the
 * same buffer where the new place says it all. Samples of 0 fill what the picture does not cover.
 */
GstBuffer *gcv_meta_picture_move(GstBuffer *samples, const GcvMovement *movement,
                                 const double from[4], GcvRect to);
