/* cudapair: attaches an operand and a mask to each frame, for the next element. */
#pragma once

#include <gst/gst.h>

GType gcv_pair_get_type(void);
