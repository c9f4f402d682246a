/* A meta that sums up how our elements have moved a picture, so that boxes can find their way from
 * one picture of a scene to another. */
#pragma once

#include "common/coordinates/movement.h"

/* A buffer, with the size in its caps. */
typedef struct {
  GstBuffer *buffer;
  int width, height;
} GcvPicture;

/* The buffer is the movement's output, and writable. */
void gcv_trail_extend(GstBuffer *buffer, const GcvMovement *movement, const GcvFormat *in,
                      const GcvFormat *out);

/* Takes x to x * scale[0] + offset[0], and y likewise. */
typedef struct {
  double scale[2], offset[2];
} GcvTransform;

static inline GcvTransform gcv_transform_of_projection(const GcvProjection *forward) {
  return (GcvTransform){{forward->m[0][0], forward->m[1][1]}, {forward->m[0][2], forward->m[1][2]}};
}

/* To a picture's boxes, from the last picture that was turned or warped, or else from the source.
 */
GcvTransform gcv_trail_get_scaling(const GcvPicture *picture);

/* From one picture's boxes to another's. Where they have different sources, turns and warps are
 * taken to have lined them up. FALSE if only one has been bent, in a way that no matrix undoes. */
gboolean gcv_trail_connect(const GcvPicture *from, const GcvPicture *to, gboolean share_source,
                           GcvProjection *forward);
