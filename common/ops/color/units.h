/* Catches levels that were meant for samples of another depth, and could only give a blank mask. */
#pragma once

#include "common/graph/build.h"

/* For a level with which a channel of the input is compared. */
gboolean gcv_build_check_level(GcvBuild *build, const char *property, int channel, double level);
/* For the ends of a range of colours, one for each of n_channels; infinite where unset. */
gboolean gcv_build_check_color_range(GcvBuild *build, const double *lower, const double *upper,
                                     int n_channels);
