/* The colour around a picture: a letterbox's bars, or a warp's constant border. */
#pragma once

#include "common/graph/build.h"

/* Reads border-value into stored units. On YUV video it is R,G,B from 0 to 255. Unset is black,
 * with this share of full alpha; a colour without alpha is opaque. `lacking` is NULL, or the
 * setting without which a colour has no use. */
gboolean gcv_build_surround(GcvBuild *build, double unset_alpha, const char *lacking,
                            double values[GCV_MAX_CHANNELS]);
/* For border-value on any input: refuses a number beyond 0 to 255. */
gboolean gcv_build_check_border_level(GcvBuild *build, double level);
