#include "common/image/depth.h"

#include <string.h>

#include "kernels/shared/saturate.h"

const GcvDepthInfo gcv_depths[GCV_N_DEPTHS] = {
    {"u8", 1, 0, G_MAXUINT8, G_MAXUINT8},
    {"s8", 1, G_MININT8, G_MAXINT8, G_MAXINT8},
    {"u16", 2, 0, G_MAXUINT16, G_MAXUINT16},
    {"s16", 2, G_MININT16, G_MAXINT16, G_MAXINT16},
    {"s32", 4, G_MININT32, G_MAXINT32, G_MAXINT32},
    {"f32", 4, -INFINITY, INFINITY, 1},
    {"f64", 8, -INFINITY, INFINITY, 1},
};

void gcv_depth_store(GcvDepth depth, double number, void *sample) {
  switch (depth) {
#define STORE(ID, name)                                                                            \
  case GCV_##ID:                                                                                   \
    memcpy(sample, &(gcv_##name){gcv_##name##_from_f64(number)}, sizeof(gcv_##name));              \
    break;
    GCV_DEPTHS(STORE)
  default:
    g_assert_not_reached();
  }
}
