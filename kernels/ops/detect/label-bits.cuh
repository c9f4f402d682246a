/* A block's tile as bits. A pixel's number counts along the rows of bits. */
#pragma once

#include "together.cuh"

#define GCV_LABEL_HEIGHT (GCV_THREADS / GCV_ROW_WORDS)

/* Set bits of one row, with none on either side. */
typedef struct {
  gcv_u32 start, end;
} GcvStretch;

#define GCV_EACH_WORD(word, stretch)                                                               \
  for (gcv_u32 word = (stretch).start / 32; 32 * word < (stretch).end; word++)

GCV_INLINE gcv_u32 gcv_bits_in_word(GcvStretch stretch, gcv_u32 word) {
  return ~0U << max((int)(stretch.start - 32 * word), 0) &
         ~0U >> max((int)(32 * word + 32 - stretch.end), 0);
}

GCV_INLINE void gcv_set_bits(gcv_u32 *words, GcvStretch stretch) {
  GCV_EACH_WORD (word, stretch)
    atomicOr(&words[word], gcv_bits_in_word(stretch, word));
}

GCV_INLINE gcv_u32 gcv_tile_number(void) {
  return blockIdx.y * gridDim.x + blockIdx.x;
}

GCV_INLINE int2 gcv_place_in_frame(gcv_u32 pixel) {
  return make_int2(blockIdx.x * GCV_LABEL_WIDTH + pixel % GCV_ROW_BITS,
                   blockIdx.y * GCV_LABEL_HEIGHT + pixel / GCV_ROW_BITS);
}
