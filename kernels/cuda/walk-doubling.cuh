/* Large windows whose taps are all 1: boxes, and morphology of any shape.
 *
 * Doubling folds each sample of the tile with its neighbour at distance 1, then 2, 4 and so on, so
 * that it stands for a stretch twice as long each time. A row of the window is then a few such
 * stretches, whatever its length. The host lists what to pick up between doublings. */
#include "large.cuh"

#define GCV_VECTORS_AT_ONCE 4

GCV_INLINE void gcv_fold_vector(gcv_u32 *words, const gcv_u32 *others) {
#if GCV_PAIRS
  GCV_EACH (k, 4) {
    gcv_u32 pairs[2];
    GCV_EACH (i, 2)
      pairs[i] = gcv_fold(gcv_pair_of_bytes(words[k], i), gcv_pair_of_bytes(others[k], i), 1);
    words[k] = __byte_perm(pairs[0], pairs[1], 0x6240 + GCV_COMPARES_HALVES * 0x1111);
  }
#else
  GcvPiece pieces[4];
  GCV_EACH (i, 16 / GCV_SAMPLE_SIZE)
    GCV_TILE_PUT(pieces, i,
                 GCV_NUMBER_OF(gcv_fold(gcv_lane_at(words, i), gcv_lane_at(others, i), 1)));
  gcv_pack(pieces, GCV_SAMPLE_SIZE, 16, words);
#endif
}

/* `near` is the distance in bytes if that is under 16, else 0. In place: a round reads only at and
 * above what it will write, and all of that before a barrier. */
GCV_INLINE void gcv_double_by(int n_vectors, int near, int far_vectors) {
  const int end = n_vectors - (near ? 0 : far_vectors);
  for (int round = 0; round < end; round += GCV_THREADS * GCV_VECTORS_AT_ONCE) {
    gcv_u32 words[GCV_VECTORS_AT_ONCE][8];
    GCV_EACH (k, GCV_VECTORS_AT_ONCE) {
      const int vector = round + k * GCV_THREADS + GCV_THREAD;
      if (vector >= end)
        continue;
      gcv_read_run(gcv_shared + vector, 16, words[k]);
      gcv_read_run(gcv_shared + vector + (near ? 1 : far_vectors), 16, words[k] + 4);
      gcv_u32 others[4];
      GCV_EACH (w, 4)
        others[w] = near % 4 ? __funnelshift_r(words[k][w], words[k][w + 1], 8 * near)
                             : words[k][w + (near ? near / 4 : 4)];
      gcv_fold_vector(words[k], others);
    }
    __syncthreads();
    GCV_EACH (k, GCV_VECTORS_AT_ONCE)
      if (round + k * GCV_THREADS + GCV_THREAD < end)
        gcv_write_run(gcv_shared + round + k * GCV_THREADS + GCV_THREAD, 16, words[k]);
  }
  __syncthreads();
}

GCV_INLINE void gcv_double(const GcvTile *tile, int distance) {
  const int n_vectors = tile->rows * tile->pitch * GCV_SAMPLE_SIZE / 16;
  const int bytes = distance * GCV_SAMPLE_SIZE * (GCV_IS_COLUMN ? tile->pitch : 1);
  if (GCV_IS_COLUMN || bytes >= 16)
    gcv_double_by(n_vectors, 0, bytes / 16);
  GCV_EACH (power, GCV_IS_COLUMN ? 0 : 4)
    if (1 << power >= GCV_SAMPLE_SIZE && bytes == 1 << power)
      gcv_double_by(n_vectors, 1 << power, 0);
}

GCV_INLINE void gcv_pick_up(const GcvTile *tile, int offset, GcvTotals *totals) {
  GCV_EACH (r, GCV_ROWS) {
    GCV_EACH (w, GCV_WINDOWS) {
      const int column = threadIdx.x * GCV_RUN, row = threadIdx.y * GCV_ROWS + r;
      const GCV_TILE_SAMPLE *from = gcv_tile_at(tile, gcv_tile_of_window(w), column, row);
      GcvTotal *lanes = totals->lanes[r][w];
#if GCV_PAIRS
      const gcv_u32 *words = (const gcv_u32 *)from + offset / 4;
      GCV_EACH (k, GCV_RUN / 4) {
        const gcv_u32 word =
            GCV_IS_COLUMN ? words[k] : __funnelshift_r(words[k], words[k + 1], 8 * offset);
        GCV_EACH (i, 2)
          lanes[2 * k + i] = gcv_fold(lanes[2 * k + i], gcv_pair_of_bytes(word, i), 1);
      }
#else
      GCV_EACH (i, GCV_RUN)
        lanes[i] = gcv_fold(lanes[i], GCV_TOTAL_OF(from[offset + i]), 1);
#endif
    }
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvLaunch *launch = &a->launch;
  GcvTile tile = gcv_tile_of_block(a, GCV_BLOCK_X * GCV_RUN, launch->margin, launch->pitch);
  const int band_height = launch->band_rows - (GCV_BLOCK_ROWS - 1);
  const int *commands = (const int *)launch->table;
  GcvTotals totals;
  gcv_start_totals(&totals);

  for (int band = 0; band < launch->window_height; band += band_height) {
    tile.y = blockIdx.y * GCV_BLOCK_ROWS - launch->anchor_y + band;
    tile.rows = min(band_height, launch->window_height - band) + GCV_BLOCK_ROWS - 1;
    if (band > 0)
      __syncthreads();
    gcv_load_tile(a, &tile);

    int distance = 1;
    for (int command; (command = *commands++) != GCV_COMMAND_END;) {
      if (command == GCV_COMMAND_DOUBLE) {
        gcv_double(&tile, distance);
        distance *= 2;
      } else {
        gcv_pick_up(&tile, command, &totals);
      }
    }
  }
  gcv_emit_totals(a, &totals);
}
