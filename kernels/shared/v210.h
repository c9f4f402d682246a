/* v210 is a stream of 10-bit samples in the order U, Y, V, Y, three in each 32-bit word. Offsets
 * and steps count as if each sample took two bytes. */
#pragma once

#include "portable.h"

#define GCV_V210_BITS 10

/* A group, after which the pattern repeats. Rows hold whole groups. */
#define GCV_V210_PIXELS 6
#define GCV_V210_SAMPLES 12
#define GCV_V210_BYTES 16

/* The shortest run of whole groups that keeps subsampled runs whole too. */
#define GCV_V210_RUN 12

GCV_INLINE gcv_u32 gcv_v210_word(gcv_u32 first, gcv_u32 second, gcv_u32 third) {
  return (first & 0x3ff) | (second & 0x3ff) << GCV_V210_BITS | (third & 0x3ff) << 2 * GCV_V210_BITS;
}
