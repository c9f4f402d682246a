/* The bilateral filter, from a tile of reals. A small window is unrolled, and a large one passes
 * through shared memory in bands. Bytes look their colour weights up in a table. */
#include "tile.cuh"

typedef GCV_RESULT GcvReal;
#define GCV_TYPED(name) GCV_PASTE(name##_, GCV_WORK)

typedef struct {
  GcvReal centres[GCV_TILES][GCV_RUN], sums[GCV_TILES][GCV_RUN], weights[GCV_RUN];
} GcvSums;

__shared__ gcv_f32 gcv_color_weights[GCV_HAS_TABLE ? 256 * GCV_TILES : 1];
/* Of a large window, by distance down, and across from the margin. */
#define GCV_TAP_COLUMNS (2 * GCV_BILATERAL_WEIGHTS)
__shared__ __align__(16) GcvReal gcv_tap_weights[GCV_BILATERAL_WEIGHTS][GCV_TAP_COLUMNS];

GCV_INLINE GcvReal gcv_weigh_color(const GcvArguments *a, GcvReal distance) {
#if GCV_HAS_TABLE
  /* A whole number times this denormal has the bits of its entry's offset. */
  return *(const gcv_f32 *)((const gcv_u8 *)gcv_color_weights +
                            __float_as_int(distance * __int_as_float(sizeof(gcv_f32))));
#else
  return GCV_TYPED(gcv_color_weight)(a->parameters.GCV_TYPED(sharpness), distance);
#endif
}

GCV_INLINE void gcv_read_reals(const GcvTile *tile, int channel, int column, int row,
                               GcvReal *reals) {
  gcv_u32 words[GCV_SAMPLE_SIZE];
  gcv_read_run(gcv_tile_at(tile, channel, column, row), 4 * GCV_SAMPLE_SIZE, words);
  GCV_EACH (i, 4)
    reals[i] = GCV_TILE_GET(words, i * GCV_SAMPLE_SIZE);
}

GCV_INLINE GcvReal gcv_weigh_tap(const GcvArguments *a, int x, int y) {
  return gcv_is_neighbour(x, y, GCV_REACH_X, GCV_REACH_Y)
             ? GCV_TYPED(gcv_space_weight)(&a->parameters, x, y)
             : 0;
}

/* The four taps from x, y of the window. `row` is theirs in the tile. */
GCV_INLINE void gcv_take_taps(const GcvArguments *a, const GcvTile *tile, int row, int x, int y,
                              GcvSums *sums) {
  GcvReal weights[4];
  GCV_EACH (k, 4)
    weights[k] =
        GCV_IS_SMALL ? gcv_weigh_tap(a, x + k, y) : gcv_tap_weights[abs(y)][tile->margin + x + k];
  if (!GCV_IS_SMALL && weights[0] + weights[1] + weights[2] + weights[3] == 0)
    return;
  const int column = tile->margin + threadIdx.x * GCV_RUN + x;
  GcvReal samples[GCV_TILES][8];
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (half, 2)
      gcv_read_reals(tile, c, column + 4 * half, row, samples[c] + 4 * half);
  GCV_EACH (k, 4) {
    if (GCV_IS_SMALL ? !gcv_is_neighbour(x + k, y, GCV_REACH_X, GCV_REACH_Y) : weights[k] == 0)
      continue;
    GCV_EACH (i, GCV_RUN) {
      GcvReal differences[GCV_TILES], distance = 0;
      GCV_EACH (c, GCV_TILES) {
        differences[c] = samples[c][i + k] - sums->centres[c][i];
        distance = c ? distance + fabs(differences[c]) : fabs(differences[c]);
      }
      const GcvReal weight = gcv_weigh_color(a, distance) * weights[k];
      sums->weights[i] += weight;
      GCV_EACH (c, GCV_TILES)
        sums->sums[c][i] =
            GCV_TYPED(gcv_add_difference)(sums->sums[c][i], differences[c], weight, GCV_HAS_TABLE);
    }
  }
}

GCV_INLINE void gcv_take_window_row(const GcvArguments *a, const GcvTile *tile, int row, int y,
                                    GcvSums *sums) {
#pragma unroll(GCV_IS_SMALL ? 3 : 1)
  for (int x = -tile->margin; x <= GCV_REACH_X; x += 4)
    gcv_take_taps(a, tile, row, x, y, sums);
}

GCV_INLINE GcvSums gcv_start_sums(void) {
  GcvSums sums = {};
  GCV_EACH (i, GCV_RUN)
    sums.weights[i] = 1;
  return sums;
}

GCV_INLINE void gcv_emit_sums(const GcvArguments *a, int x, int y, const GcvSums *sums) {
  GcvExchange exchange;
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      exchange.results[c][i] =
          GCV_TYPED(gcv_bilateral_result)(sums->centres[c][i], sums->sums[c][i], sums->weights[i]);
  gcv_emit(a, x, y, &exchange);
}

GCV_KERNEL {
  GCV_BEGIN(a);
  for (int i = GCV_THREAD; GCV_HAS_TABLE && i < 256 * GCV_TILES; i += GCV_THREADS)
    gcv_color_weights[i] = ((const gcv_f32 *)a->routine.table)[i];
  const int margin = (GCV_REACH_X + 3) / 4 * 4, columns = GCV_BLOCK_X * GCV_RUN;
  /* The last taps of a row read a run past the margin, and drop it. */
  GcvTile tile = gcv_tile_of_block(a, columns, margin, GCV_TILES * (columns + 2 * margin));
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN, top = blockIdx.y * GCV_ROWS;
  const int all_rows = GCV_ROWS + 2 * GCV_REACH_Y;

#if GCV_IS_SMALL
  tile.y = top - GCV_REACH_Y;
  tile.rows = all_rows;
  gcv_load_tile(a, &tile);
#pragma unroll 1
  for (int row = threadIdx.y; row < GCV_ROWS; row += GCV_BLOCK_Y) {
    GcvSums sums = gcv_start_sums();
    GCV_EACH (c, GCV_TILES)
      gcv_read_reals(&tile, c, x - tile.x, row + GCV_REACH_Y, sums.centres[c]);
    GCV_EACH (k, 2 * GCV_REACH_Y + 1)
      gcv_take_window_row(a, &tile, row + k, k - GCV_REACH_Y, &sums);
    gcv_emit_sums(a, x, top + row, &sums);
  }
#else
  for (int i = GCV_THREAD; i < GCV_TAP_COLUMNS * (GCV_REACH_Y + 1); i += GCV_THREADS)
    gcv_tap_weights[i / GCV_TAP_COLUMNS][i % GCV_TAP_COLUMNS] =
        gcv_weigh_tap(a, i % GCV_TAP_COLUMNS - margin, i / GCV_TAP_COLUMNS);
  const int y = min(top + (int)threadIdx.y, a->launch.height - 1);
  GcvFetchedTile fetched;
  gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
  gcv_fetch_tile(a, x, y, &fetched);
  gcv_finish_tile(a, x, y, &fetched, words);
  GcvSums sums = gcv_start_sums();
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      sums.centres[c][i] = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);

  const int band_rows = GCV_BAND_BYTES / (tile.pitch * GCV_SAMPLE_SIZE);
  for (int band = 0; band < all_rows; band += band_rows) {
    tile.y = top - GCV_REACH_Y + band;
    tile.rows = min(band_rows, all_rows - band);
    __syncthreads();
    gcv_load_tile(a, &tile);
#pragma unroll 1
    for (int k = 0; k <= 2 * GCV_REACH_Y; k++) {
      const int row = threadIdx.y + k - band;
      if (row >= 0 && row < tile.rows)
        gcv_take_window_row(a, &tile, row, k - GCV_REACH_Y, &sums);
    }
  }
  gcv_emit_sums(a, x, top + threadIdx.y, &sums);
#endif
}
