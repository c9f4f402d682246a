/* A YUV pixel as one s32 that sorts by luma, so that minima and maxima carry its chroma along. */
#pragma once

#include "common/graph/build.h"

/* At the size of the channel `grid`. */
const GcvNode *gcv_node_ranks(const GcvImage *in, int grid);
/* Of Y, U and V, which are saturated first. */
double gcv_rank_of_color(const double color[3], GcvDepth depth);
/* Fills U and V. */
void gcv_chroma_from_ranks(const GcvNode *ranks, int grid, GcvImage *out);
