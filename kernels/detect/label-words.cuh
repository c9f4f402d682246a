/* A block's tile as words of bits, and their segments. */
#pragma once

#define GCV_WORDS_ACROSS (GCV_LABEL_TILE_WIDTH / 32)
/* The spare one spreads the threads over the banks. */
#define GCV_NODES_OF_WORD (GCV_MAX_SEGMENTS + 1)

__shared__ gcv_u32 gcv_tile_words[GCV_LABEL_TILE_WORDS];

GCV_INLINE gcv_u32 gcv_tile_number(void) {
  return blockIdx.y * gridDim.x + blockIdx.x;
}

/* Where in the frame the tile's nth pixel is. */
GCV_INLINE int2 gcv_place_in_frame(gcv_u32 pixel) {
  return make_int2(blockIdx.x * GCV_LABEL_TILE_WIDTH + pixel % GCV_LABEL_TILE_WIDTH,
                   blockIdx.y * GCV_LABEL_TILE_HEIGHT + pixel / GCV_LABEL_TILE_WIDTH);
}

GCV_INLINE gcv_u32 gcv_segment_starts(gcv_u32 word) {
  return word & ~(word << 1);
}

GCV_INLINE gcv_u32 gcv_first_segment(gcv_u32 word) {
  return word & ~(word + (word & -word));
}

/* Loops over a word's segments, which are the thread's nodes from the first on. */
#define GCV_EACH_SEGMENT(segment, node, word)                                                      \
  for (gcv_u32 rest = (word), node = GCV_THREAD * GCV_NODES_OF_WORD, segment;                      \
       (segment = gcv_first_segment(rest)); rest ^= segment, node++)
