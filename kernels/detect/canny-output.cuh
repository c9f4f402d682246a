/* Canny's last kernel: settles a tile's undecided pieces, and turns its bits into pixels. */
#include "emit.cuh"
#include "label-words.cuh"
#include "union-find.h"

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ bool is_edge[GCV_MAX_OPEN_PIECES];
  const gcv_u32 word = gcv_tile_number() * GCV_LABEL_TILE_WORDS + GCV_THREAD;
  const uint2 verdict = GCV_WORKSPACE(uint2, verdicts_at)[word];
  const gcv_u32 label = GCV_FIRST_WEAK_LABEL + gcv_tile_number() * GCV_MAX_OPEN_PIECES + GCV_THREAD;
  if (GCV_THREAD < GCV_MAX_OPEN_PIECES)
    is_edge[GCV_THREAD] =
        gcv_find_root(GCV_WORKSPACE(gcv_u32, labels.parents_at), label) == GCV_STRONG_LABEL;
  __syncthreads();

  const gcv_u8 *pieces = GCV_WORKSPACE(gcv_u8, pieces_at) + word * GCV_MAX_SEGMENTS;
  gcv_u32 edges = verdict.x;
  GCV_EACH_SEGMENT(segment, node, verdict.y)
  edges |= is_edge[*pieces++] ? segment : 0;
  gcv_tile_words[GCV_THREAD] = edges;
  __syncthreads();

  GCV_EACH (pass, 32 / GCV_RUN) {
    const gcv_u32 pixel = (pass * GCV_THREADS + GCV_THREAD) * GCV_RUN;
    const gcv_u32 bits = gcv_tile_words[pixel / 32] >> pixel % 32;
    GcvExchange exchange;
    /* The first product spreads four bits over four bytes. */
    GCV_EACH (i, GCV_RUN)
      exchange.results[0][i] = ((bits >> i / 4 * 4 & 15) * 0x204081 & 0x1010101) * 255;
    const int2 place = gcv_place_in_frame(pixel);
    gcv_emit(a, place.x, place.y, &exchange);
  }
}
