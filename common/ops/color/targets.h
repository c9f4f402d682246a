/* Which types to offer for converted colours, and in what order. */
#pragma once

#include "common/image/pixel-type.h"

/* The input's type, then all that it converts to, those that lose the least first. */
void gcv_color_list_all(const GcvType *in, GcvTypeList *outputs);
/* One space, at the depth nearest to the input's first. */
void gcv_color_list_space(const GcvType *in, GcvSpace space, GcvTypeList *outputs);
