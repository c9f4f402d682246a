/* The rules that window operations share: sizes, anchors, borders and chroma. */
#pragma once

#include "common/graph/build.h"

/* A value of the border setting that leaves the choice to the element. It places as reflect-101. */
#define GCV_BORDER_AUTO (-1)

/* ksize-y, or the width if that is 0. */
int gcv_build_window_height(const GcvBuild *build, int width);
gboolean gcv_build_check_odd(GcvBuild *build, int width, int height);

/* Sets the extent and border value of a window that covers width by height pixels, and so fewer
 * samples of subsampled chroma. `outside` is the border value unless the user gives one; 0 stands
 * for black. */
gboolean gcv_build_place_window(GcvBuild *build, int channel, int width, int height, double outside,
                                GcvWindow *window);
/* The same for a kernel of taps, which for subsampled chroma are gathered into fewer. */
gboolean gcv_build_place_kernel(GcvBuild *build, int channel, const GcvNumberList *kernel,
                                double outside, GcvWindow *window);
/* The same for a routine that filters `count` channels of one size: sets its inputs, outputs,
 * extent and border. */
gboolean gcv_build_place_routine(GcvBuild *build, int first, int count, int width, int height,
                                 GcvRoutine *routine);
/* Adds such a routine, and copies its outputs. */
void gcv_add_filter(const GcvRoutine *description, const GcvNode **outputs);
/* Takes a window's size from a kernel, which ksize and ksize-y must not contradict. */
gboolean gcv_build_check_kernel(GcvBuild *build, const GcvNumberList *kernel, int limit,
                                int default_ksize);

/* The real total in which to take one depth to another. */
GcvTotal gcv_real_total(GcvDepth from, GcvDepth to);

/* The colour around a picture: a letterbox's bars, or a warp's constant border. */

/* Reads border-value into stored units. On YUV video it is R,G,B from 0 to 255. Unset is black,
 * with this share of full alpha; a colour without alpha is opaque. `lacking` is NULL, or the
 * setting without which a colour has no use. */
gboolean gcv_build_surround(GcvBuild *build, double unset_alpha, const char *lacking,
                            double values[GCV_MAX_CHANNELS]);
/* For border-value on any input: refuses a number beyond 0 to 255. */
gboolean gcv_build_check_border_level(GcvBuild *build, double level);
