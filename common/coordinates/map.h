/* The algebra of a warp's map, which leads from the output to the input. */
#pragma once

#include "common/graph/build.h"
#include "kernels/shared/warp-map.h"

static inline GcvProjection gcv_projection_shift(double x, double y) {
  return (GcvProjection){{{1, 0, x}, {0, 1, y}, {0, 0, 1}}};
}

/* The second applies first. */
GcvProjection gcv_projection_product(GcvProjection second, GcvProjection first);
/* FALSE if it has no inverse. */
gboolean gcv_projection_invert(GcvProjection *projection);

/* The same map between the samples of a subsampled channel. */
GcvMap gcv_map_for_channel(GcvMap map, const GcvSiting in[2], const GcvSiting out[2]);
/* The pixel of the output that a map with a lens takes from this one of the input. */
GcvPoint gcv_map_find_through_lens(const GcvMap *map, GcvPoint wanted);
