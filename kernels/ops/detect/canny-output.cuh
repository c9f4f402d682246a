/* Canny's last kernel: settles a tile's undecided stretches, and turns its bits into pixels. */
#include "emit.cuh"
#include "label-bits.cuh"
#include "union-find.h"

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ gcv_u32 edges[GCV_THREADS];
  const GcvVerdicts *verdicts = GCV_WORKSPACE(GcvVerdicts, verdicts_at) + gcv_tile_number();
  const gcv_u32 n_undecided = verdicts->n_undecided;
  /* Loaded before it is known to be needed, to wait once and not twice. */
  const GcvUndecided first = verdicts->undecided[GCV_THREAD];
  edges[GCV_THREAD] = verdicts->edges[GCV_THREAD];
  __syncthreads();

  GCV_EACH_OF_BLOCK (i, n_undecided) {
    const GcvUndecided undecided = i < GCV_THREADS ? first : verdicts->undecided[i];
    const GcvStretch stretch = {undecided.start, (gcv_u32)undecided.start + undecided.length};
    if (gcv_find_root(GCV_WORKSPACE(gcv_u32, labels.parents_at), GCV_FIRST_LABEL,
                      gcv_canny_label(gcv_tile_number(), undecided.note)) == GCV_STRONG_LABEL)
      gcv_set_bits(edges, stretch);
  }
  __syncthreads();

  GCV_EACH (pass, 32 / GCV_RUN) {
    const gcv_u32 pixel = (pass * GCV_THREADS + GCV_THREAD) * GCV_RUN;
    const gcv_u32 bits = edges[pixel / 32] >> pixel % 32;
    GcvExchange exchange;
    /* The first product spreads four bits over four bytes. */
    GCV_EACH (i, GCV_RUN)
      exchange.results[0][i] = ((bits >> i / 4 * 4 & 15) * 0x204081 & 0x1010101) * 255;
    const int2 place = gcv_place_in_frame(pixel);
    if (pixel % GCV_ROW_BITS < GCV_LABEL_WIDTH)
      gcv_emit(a, place.x, place.y, &exchange);
  }
}
