/* Takes a window's input into shared memory, a plane for each channel. The steps before the window
 * run here, once a pixel, and so does the border, which no other code then needs to know of. */
#pragma once

#include "emit.cuh"
#include "input.cuh"

typedef struct {
  int x, y; /* where it starts in the input */
  int columns, rows;
  int pitch;     /* in samples */
  int next_band; /* how many rows further down the next load will be, or 0 */
  int input_width, input_height;
  int margin; /* on either side; at least the window's reach to the farther one */
} GcvTile;

GCV_INLINE GCV_TILE_SAMPLE *gcv_tile_at(const GcvTile *tile, int channel, int column, int row) {
  return (GCV_TILE_SAMPLE *)gcv_shared + (row * tile->pitch + channel * tile->columns + column);
}

/* The tile of the block's columns. Each row holds one channel after another. */
GCV_INLINE GcvTile gcv_tile_of_block(const GcvArguments *a, int width, int margin, int pitch) {
  const GcvTile tile = {(int)blockIdx.x * width - margin,
                        0,
                        width + 2 * margin,
                        0,
                        pitch,
                        0,
                        a->launch.width,
                        a->launch.height,
                        margin};
  return tile;
}

/* The margin holds the mirror image of every column that a window reaches past the edge. */
GCV_INLINE void gcv_fill_sides(const GcvArguments *a, const GcvTile *tile, int left, int right) {
  const gcv_u32 count = left + right, across = min(count, (gcv_u32)GCV_THREADS);
  const int first_row = GCV_THREAD / across, row_step = GCV_THREADS / across;
  for (int i = GCV_THREAD % across; i < count && first_row < row_step; i += across) {
    const int x = i - left + (i < left ? 0 : tile->input_width);
    const int from = gcv_border_index(a->border_rule[0], x, tile->input_width);
    for (int row = first_row; row < tile->rows; row += row_step) {
      GCV_TILE_SAMPLE samples[GCV_TILES];
      GCV_EACH (c, GCV_TILES)
        samples[c] =
            from < 0 ? gcv_border_sample(a, c) : *gcv_tile_at(tile, c, from - tile->x, row);
      GCV_EACH (c, GCV_TILES)
        *gcv_tile_at(tile, c, x - tile->x, row) = samples[c];
    }
  }
}

/* A thread keeps to one column of runs, so that little but the row changes from load to load. */
GCV_INLINE void gcv_load_column(const GcvArguments *a, const GcvTile *tile, int column, int row,
                                int row_step, bool is_inside) {
  for (; row < tile->rows; row += GCV_TILE_LOADS * row_step) {
    GcvFetchedTile fetched[GCV_TILE_LOADS];
    int ys[GCV_TILE_LOADS];
    GCV_EACH (k, GCV_TILE_LOADS)
      ys[k] = tile->y + min(row + k * row_step, tile->rows - 1);
    if (!is_inside) {
      GCV_EACH (k, GCV_TILE_LOADS)
        ys[k] = max(gcv_border_index(a->border_rule[0], ys[k], tile->input_height), 0);
    }
    GCV_EACH (k, GCV_TILE_LOADS)
      gcv_fetch_tile(a, tile->x + column, ys[k], &fetched[k]);
    if (tile->next_band) {
      GCV_EACH (k, GCV_TILE_LOADS)
        gcv_prefetch_tile(a, tile->x + column,
                          min(ys[k] + tile->next_band, tile->input_height - 1));
    }
    GCV_EACH (k, GCV_TILE_LOADS) {
      gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
      gcv_finish_tile(a, tile->x + column, ys[k], &fetched[k], words);
      GCV_EACH (c, GCV_TILES)
        if (k == 0 || row + k * row_step < tile->rows)
          gcv_write_run(gcv_tile_at(tile, c, column, row + k * row_step), GCV_TILE_RUN_BYTES,
                        words[c]);
    }
  }
}

/* Waits for the frames, with the first rows that the tile will hold on their way. */
GCV_INLINE void gcv_await_tile(const GcvArguments *a, const GcvTile *tile, int top, int rows) {
  const int end = min(top + rows, tile->input_height);
#pragma unroll 1
  for (int y = max(top, 0) + GCV_THREAD / 32; GCV_STARTS_EARLY && y < end; y += GCV_WARPS) {
#pragma unroll 1
    for (int column = GCV_THREAD % 32 * GCV_TILE_RUN; column < tile->columns;
         column += 32 * GCV_TILE_RUN)
      gcv_prefetch_tile(a, tile->x + column, y);
  }
  gcv_await_frames();
}

/* Fills tile->rows rows, which must be at least one, and ends with a barrier. */
GCV_INLINE void gcv_load_tile(const GcvArguments *a, const GcvTile *tile) {
  const int height = tile->input_height;
  const bool is_constant = a->border_rule[0] == GCV_BORDER_CONSTANT;
  const bool is_inside = tile->y >= 0 && tile->y + tile->rows <= height;

  const gcv_u32 runs = tile->columns / GCV_TILE_RUN, across = min(runs, (gcv_u32)GCV_THREADS);
  const int row = GCV_THREAD / across, row_step = GCV_THREADS / across;
  for (gcv_u32 run = GCV_THREAD % across; run < runs && row < row_step; run += across)
    gcv_load_column(a, tile, run * GCV_TILE_RUN, row, row_step, is_inside);
  __syncthreads();

  const int left = max(-tile->x, 0);
  const int right = min(max(tile->x + tile->columns - tile->input_width, 0), tile->margin);
  const int reach = max(a->launch.anchor_x, a->launch.window_width - 1 - a->launch.anchor_x);
  if (min(left, reach) + min(right, reach) > 0) {
    gcv_fill_sides(a, tile, min(left, reach), min(right, reach));
    __syncthreads();
  }

  if (is_constant && !is_inside) {
    for (int row = GCV_THREAD / 32; row < tile->rows; row += GCV_THREADS / 32) {
      if ((gcv_u32)(tile->y + row) < (gcv_u32)height)
        continue;
      for (int column = GCV_THREAD % 32; column < tile->columns; column += 32) {
        GCV_EACH (c, GCV_TILES)
          *gcv_tile_at(tile, c, column, row) = gcv_border_sample(a, c);
      }
    }
    __syncthreads();
  }
}
