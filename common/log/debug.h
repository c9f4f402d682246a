/* The "cudavision" category of GST_DEBUG. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gcv_debug);
#define GST_CAT_DEFAULT gcv_debug

void gcv_debug_init(void);
