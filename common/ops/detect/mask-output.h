/* The formats of elements that make one black and white picture from all of a frame's colours. */
#pragma once

#include "common/graph/build.h"

/* An element's list_outputs: GRAY8, or else the input's type if that has 8 bits. */
void gcv_list_mask_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs);
/* Shows a u8 node as grey, in any of those types. */
void gcv_build_output_mask(GcvBuild *build, const GcvNode *mask);
