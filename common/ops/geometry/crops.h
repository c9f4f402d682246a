/* Many parts of a frame, each scaled as gcv_resize_nodes() would, into the items of a batch. */
#pragma once

#include "common/ops/geometry/resize.h"

/* Of the placement it reads only whether it may pad. Only steps may follow. */
void gcv_crop_nodes(const GcvResize *resize, const GcvFormat *output, const GcvNode *const *in,
                    const GcvNode **out);

typedef struct {
  GcvPlacement placement;
  int index; /* the caller's */
} GcvCropRequest;

/* The frame data, for nodes of this depth. */
GBytes *gcv_crops_lay_out(GcvBatch batch, const GcvCropRequest *requests,
                          GcvInterpolation interpolation, GcvDepth depth);
/* With only the source and the target of its placement. */
GcvCropRequest gcv_crops_get(GBytes *frame_data, int item);
