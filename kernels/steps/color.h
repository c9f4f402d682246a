/* The steps of colour conversion. */
#pragma once

#include "color-cie.h"
#include "color-hue.h"

#define GCV_COLOR_STEPS(X)                                                                         \
  X(CLAMPED_DOT, clamped_dot, SINGLE)                                                              \
  X(UNPACK_FIELD, unpack_field, INTEGER)                                                           \
  X(PACK_FIELDS, pack_fields, INTEGER)                                                             \
  GCV_HUE_STEPS(X)                                                                                 \
  GCV_CIE_STEPS(X)

/* Values: three weights, an offset, the lowest and the highest result. */
GCV_STEP(clamped_dot, f32) {
  const gcv_f32 sum = fmaf(a, v->f32[0], fmaf(b, v->f32[1], fmaf(c, v->f32[2], v->f32[3])));
  const gcv_f32 raised = GCV_MAX(sum, v->f32[4]);
  return GCV_MIN(raised, v->f32[5]);
}

/* A bit field as the top bits of a byte. Values: its lowest bit, and the bits it lacks of 8. */
GCV_STEP(unpack_field, s32) {
  return (a >> v->s32[0] << v->s32[1]) & 255;
}

/* Values: those of unpack_field, for each of the three fields. */
GCV_STEP(pack_fields, s32) {
  return a >> v->s32[1] << v->s32[0] | b >> v->s32[3] << v->s32[2] | c >> v->s32[5] << v->s32[4];
}
