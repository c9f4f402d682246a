#include "common/log/debug.h"

GST_DEBUG_CATEGORY(gcv_debug);

void gcv_debug_init(void) {
  GST_DEBUG_CATEGORY_INIT(gcv_debug, "cudavision", 0, "cudavision's kernels and transfers");
}
