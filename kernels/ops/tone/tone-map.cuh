/* The pass after the statistics: each sample becomes what gcv_map() makes of it. */
#if !GCV_IS_ONE_PASS
#include "input.cuh"
#endif
#include "team.cuh"

/* By all threads, while the first loads are on their way. */
GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper);
GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y);

/* The includer may have a slower way for some settings, which share the kernel with the others. */
#ifdef GCV_MAPS_SLOWLY
GCV_INLINE GCV_RESULT gcv_map_slowly(const GcvArguments *a, const GcvMapper *mapper, int channel,
                                     GCV_TILE_SAMPLE sample, int x, int y);
#else
#define GCV_MAPS_SLOWLY(a) false
#define gcv_map_slowly gcv_map
#endif

GCV_INLINE void gcv_map_run(const GcvArguments *a, const GcvMapper *mapper, bool is_slow, int x,
                            int y, const GcvFetchedTile *input, const GcvFetched *others) {
  gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
  gcv_finish_tile(a, x, y, input, words);
  GcvExchange exchange;
  GCV_EACH (c, GCV_TILES) {
    GCV_EACH (i, GCV_RUN) {
      const GCV_TILE_SAMPLE sample = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
      exchange.results[c][i] = is_slow ? gcv_map_slowly(a, mapper, c, sample, x + i, y)
                                       : gcv_map(a, mapper, c, sample, x + i, y);
    }
  }
  gcv_finish(a, x, y, others, &exchange);
}

GCV_INLINE void gcv_map_block(const GcvArguments *a, int block_x, int block_y, bool is_first) {
  const int x = (block_x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int top = (block_y * GCV_BLOCK_Y + threadIdx.y) * GCV_ROWS;
  GcvFetchedTile inputs[GCV_ROWS];
  GcvFetched others[GCV_ROWS];
  GCV_EACH (row, GCV_ROWS) {
    gcv_fetch_tile(a, x, min(top + row, a->launch.height - 1), &inputs[row]);
    gcv_fetch(a, x, min(top + row, a->launch.height - 1), &others[row]);
  }
  GcvMapper mapper;
  if (is_first)
    gcv_prepare_map(a, &mapper);
  /* Any sooner, the next frame's blocks would only be in the way. */
  if (GCV_IS_ONE_PASS)
    gcv_let_next_start();
  if (x >= a->launch.width)
    return;

  if (GCV_MAPS_SLOWLY(a)) {
#pragma unroll 1
    for (int y = top; y < min(top + GCV_ROWS, a->launch.height); y++) {
      gcv_map_run(a, &mapper, true, x, y, &inputs[0], &others[0]);
      GCV_EACH (row, GCV_ROWS - 1) {
        inputs[row] = inputs[row + 1];
        others[row] = others[row + 1];
      }
    }
    return;
  }
  GCV_EACH (row, GCV_ROWS) {
    if (top + row >= a->launch.height)
      return;
    gcv_map_run(a, &mapper, false, x, top + row, &inputs[row], &others[row]);
  }
}

GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
#if GCV_IS_ONE_PASS
  /* Blocks start in order, so those that wait for the tables never keep out one that counts. */
  if (blockIdx.x < GCV_SHARES) {
    gcv_count_and_make_tables(a);
    return;
  }
  const gcv_u32 first = blockIdx.x - GCV_SHARES;
  const gcv_u32 across = (gcv_u32)(a->launch.width - 1) / (GCV_BLOCK_X * GCV_RUN) + 1;
  const gcv_u32 down = (gcv_u32)(a->launch.height - 1) / (GCV_BLOCK_Y * GCV_ROWS) + 1;
  gcv_await_previous();
#pragma unroll 1
  for (gcv_u32 block = first; block < across * down; block += gridDim.x - GCV_SHARES)
    gcv_map_block(a, block % across, block / across, block == first);
#else
  gcv_await_frames();
  gcv_map_block(a, blockIdx.x, blockIdx.y, true);
#endif
}
