/* The steps between samples and the bits that hold them in memory. */
#pragma once

#include "step.h"

#define GCV_PACKING_STEPS(X)                                                                       \
  X(UNPACK_FIELD, unpack_field, INTEGER)                                                           \
  X(PACK_FIELDS, pack_fields, INTEGER)                                                             \
  X(ROUND_TO_FIELD, round_to_field, INTEGER)                                                       \
  X(SWAP_16, swap_16, INTEGER)                                                                     \
  X(SWAP_32, swap_32, INTEGER)

/* Values: a bit field's lowest bit, its largest number, and a gain. */
GCV_STEP(unpack_field, s32) {
  return (a >> v->s32[0] & v->s32[1]) * v->s32[2];
}

/* Values, for each of three fields: the low bits that it drops, and then its lowest bit. */
GCV_STEP(pack_fields, s32) {
  return (gcv_s32)((gcv_u32)a >> v->s32[0] << v->s32[1] | (gcv_u32)b >> v->s32[2] << v->s32[3] |
                   (gcv_u32)c >> v->s32[4] << v->s32[5]);
}

/* The nearest number that a bit field holds for a 16-bit sample. Values: that number for 65536, the
 * field's largest, and a gain. */
GCV_STEP(round_to_field, s32) {
  return GCV_MIN((a * v->s32[0] + 32768) >> 16, v->s32[1]) * v->s32[2];
}

GCV_STEP(swap_16, s32) {
  return a >> 8 | (a & 0xff) << 8;
}

GCV_STEP(swap_32, s32) {
  const gcv_u32 word = (gcv_u32)a;
  return (gcv_s32)(word >> 24 | (word >> 8 & 0xff00) | (word & 0xff00) << 8 | word << 24);
}
