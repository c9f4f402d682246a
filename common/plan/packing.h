/* Between samples as operations see them, at the top of their depth, and as they lie in memory. */
#pragma once

#include "common/graph/build.h"

GcvImage gcv_image_of_frame(GcvGraph *graph, int frame, const GcvFormat *format);
/* To the bits of its type. It follows every operation, so that fusing changes no result. */
void gcv_image_round(GcvImage *image, const GcvImage *before);
/* Turns a rounded image into what is stored. Channels that share a word leave it in the first, and
 * the others become NULL. */
void gcv_image_prepare_to_store(GcvImage *image);
