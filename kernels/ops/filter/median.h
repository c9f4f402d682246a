/* Medians order reals by their bits, so that NaN and -0 have a place, the same on every back end.
 * These turn the bits into integers in that order, and back. */
#pragma once

#include "portable.h"

GCV_INLINE gcv_s32 gcv_order_32(gcv_s32 bits) {
  return bits < 0 ? bits ^ 0x7fffffff : bits;
}

GCV_INLINE gcv_s64 gcv_order_64(gcv_s64 bits) {
  return bits < 0 ? bits ^ 0x7fffffffffffffffLL : bits;
}
