/* The algebra of a warp's map, which leads from the output to the input. */
#pragma once

#include "common/geometry/pixels.h"
#include "kernels/geometry/warp-map.h"

/* The second applies first. */
GcvProjection gcv_projection_product(GcvProjection second, GcvProjection first);
/* FALSE if it has no inverse. */
gboolean gcv_projection_invert(GcvProjection *projection);

/* The same map between the samples of a subsampled channel. */
GcvMap gcv_map_for_channel(GcvMap map, const GcvSiting in[2], const GcvSiting out[2]);
/* Where a box of the input shows in the output, rounded outwards. */
GcvRect gcv_map_move_box(const GcvMap *map, GcvRect box);
