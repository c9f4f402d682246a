/* What elements do with colour. */
#pragma once

#include "common/graph/build.h"
#include "common/graph/mix.h"
#include "common/image/pixel-type.h"

/* Moves chroma between the subsamplings of YUV video. */

typedef enum { GCV_CHROMA_NEAREST, GCV_CHROMA_LINEAR } GcvChromaFilter;

/* The node is u8 or u16. In place of a format, NULL means chroma at every pixel. */
const GcvNode *gcv_chroma_resample(const GcvNode *node, const GcvFormat *from, const GcvFormat *to,
                                   GcvChromaFilter filter);
/* Interpolates the samples that lie x to the right and y below: whole quarters, from -1 to 1. */
const GcvNode *gcv_chroma_shift(const GcvNode *node, double x, double y);

/* Converts colours from any type to any other. */

/* Grey, RGB, or the first of the two spaces that differ only in their range of hue.
 * GCV_SPACE_NONE for YUV video and for plain data. */
GcvSpace gcv_color_model(const GcvType *type);
/* Whether a type holds colours, at a depth at which they can be converted. */
gboolean gcv_color_is_convertible(const GcvType *type);

/* Fills the channels of out. The types are convertible or equal. Channels that need no change are
 * the input's own nodes. Where the formats differ in their light, that is converted too. */
void gcv_color_convert(const GcvImage *in, GcvImage *out, GcvChromaFilter filter);
/* Any convertible image as f32 R'G'B' from 0 to 1, in its own light. */
GcvColor gcv_color_to_real_rgb(const GcvImage *in);
/* The reverse, from colours that are in the light of out. Alpha comes from `in`. */
void gcv_color_from_real_rgb(GcvColor rgb, const GcvImage *in, GcvImage *out,
                             GcvChromaFilter filter);
/* Grey or luma as it is stored, or else the grey of the colours, at their depth. */
const GcvNode *gcv_color_to_gray(const GcvImage *in);
/* Fills the fourth channel of out, if it has one. Alpha is kept, and all else is opaque. */
void gcv_color_fill_alpha(const GcvImage *in, GcvImage *out);

/* Which types to offer for converted colours, and in what order. */

/* The input's type, then all that it converts to, those that lose the least first. */
void gcv_color_list_all(const GcvType *in, GcvTypeList *outputs);
/* One space, at the depth nearest to the input's first. */
void gcv_color_list_space(const GcvType *in, GcvSpace space, GcvTypeList *outputs);

/* Catches levels that were meant for samples of another depth, and could only give a blank mask. */

/* For a level with which a channel of the input is compared. */
gboolean gcv_build_check_level(GcvBuild *build, const char *property, int channel, double level);
/* For the ends of a range of colours, one for each of n_channels; infinite where unset. */
gboolean gcv_build_check_color_range(GcvBuild *build, const double *lower, const double *upper,
                                     int n_channels);

/* A YUV pixel as one s32 that sorts by luma, so that minima and maxima carry its chroma along. */

/* One, or two where a pixel does not fit. */
int gcv_count_rankings(const GcvType *type);
/* At the size of the channel `grid`. */
const GcvNode *gcv_node_ranks(const GcvImage *in, int grid, int ranking);
/* Of Y, U and V, which are saturated first. */
double gcv_rank_of_color(const double color[3], const GcvType *type, int ranking);
/* Fills U and V, from each ranking. */
void gcv_chroma_from_ranks(const GcvNode *const *ranks, int grid, GcvImage *out);
