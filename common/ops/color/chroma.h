/* Moves chroma between the subsamplings of YUV video. */
#pragma once

#include "common/graph/graph.h"

typedef enum { GCV_CHROMA_NEAREST, GCV_CHROMA_LINEAR } GcvChromaFilter;

/* The node is u8 or u16. In place of a format, NULL means chroma at every pixel. */
const GcvNode *gcv_chroma_resample(const GcvNode *node, const GcvFormat *from, const GcvFormat *to,
                                   GcvChromaFilter filter);
