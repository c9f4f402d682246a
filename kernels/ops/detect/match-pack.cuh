/* Blocks with a y of 0 lay the template out. The others put the part that is searched in planes. */
#include "input.cuh"
#include "together.cuh"

/* Each word of a row comes four times, moved on by 0 to 3 bytes, for places between words. */
GCV_INLINE void gcv_pack_template(const GcvArguments *a) {
  const GcvMatch *match = &a->parameters;
  const gcv_u32 count = match->template_words * match->template_height;
  GcvMatchSums *sums = &GCV_MATCH_AT(GcvMatchTotals, totals_at)->of_template;
  GCV_EACH (c, GCV_TILES) {
    for (gcv_u32 first = blockIdx.x * GCV_THREADS; first < count;
         first += gridDim.x * GCV_THREADS) {
      const gcv_u32 i = first + GCV_THREAD;
      const int x = i % match->template_words * 4, y = i / match->template_words;
      gcv_u32 words[2] = {0, 0};
      GCV_EACH (k, 8)
        if (i < count && x + k - 4 >= 0 && x + k - 4 < match->template_width)
          words[k / 4] |= *(const gcv_u8 *)gcv_lookup_sample(&a->lookups[c], x + k - 4, y)
                          << k % 4 * 8;
      if (i < count)
        GCV_MATCH_AT(uint4, template_at)
      [c * count + i] = make_uint4(words[1], __funnelshift_l(words[0], words[1], 8),
                                   __funnelshift_l(words[0], words[1], 16),
                                   __funnelshift_l(words[0], words[1], 24));
      const gcv_u32 sum = gcv_warp_sum(gcv_dot_bytes(words[1], 0x1010101, 0));
      const gcv_u32 squares = gcv_warp_sum(gcv_dot_bytes(words[1], words[1], 0));
      if (GCV_THREAD % 32 == 0) {
        atomicAdd(&sums->sums[c], sum);
        atomicAdd((gcv_u64 *)&sums->squares, squares);
      }
    }
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvMatch *match = &a->parameters;
  if (blockIdx.y == 0) {
    gcv_pack_template(a);
    return;
  }
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_TILE_RUN;
  const int y = (blockIdx.y - 1) * GCV_BLOCK_Y + threadIdx.y;
  if (x >= match->skew + match->width || y >= match->height)
    return;
  GcvFetchedTile fetched;
  gcv_u32 words[GCV_TILES][GCV_TILE_RUN / 4];
  gcv_fetch_tile(a, match->left - match->skew + x, match->top + y, &fetched);
  gcv_finish_tile(a, match->left - match->skew + x, match->top + y, &fetched, words);
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (w, GCV_TILE_RUN / 4)
      ((gcv_u32 *)(GCV_MATCH_BYTES(c, y) + x))[w] = words[c][w];
}
