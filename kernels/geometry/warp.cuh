/* A warp. A block takes the box around its corners' sources into shared memory. That box is only a
 * guess: a run that needs any pixel outside it gathers its own, and applies the border. */

#include "pixels.cuh"

#define GCV_COLUMNS (GCV_BLOCK_X * GCV_RUN)

GCV_INLINE GcvPoint gcv_source_of(const GcvArguments *a, gcv_f64 x, gcv_f64 y) {
  const GcvPoint point = {x, y};
  return gcv_map_point(&a->parameters.map, GCV_MAP_KIND, point, GCV_WARP_BIAS);
}

GCV_INLINE int gcv_box_row(const GcvArguments *a, const GcvBox *box, int row) {
  return box->y + row;
}

/* The samples that the taps of four neighbouring lanes span. A lens bends a block's edges. */
GCV_INLINE void gcv_span_corners(gcv_f64 coordinate, int length, int *low, int *high) {
  const int margin = GCV_MAP_KIND >= GCV_MAP_PINHOLE;
  *low = *high = gcv_warp_far_taps(GCV_TAPS, coordinate).first;
  GCV_EACH (k, 2) {
    *low = min(*low, __shfl_xor_sync(~0U, *low, 1 << k));
    *high = max(*high, __shfl_xor_sync(~0U, *high, 1 << k));
  }
  *low = max(*low - margin, 0);
  *high = min(*high + margin + GCV_TAPS - 1, length - 1);
}

/* It has no rows if it misses the frame or does not fit. */
GCV_INLINE GcvBox gcv_guess_box(const GcvArguments *a, int top, int bottom) {
  const int left = blockIdx.x * GCV_COLUMNS;
  const GcvPoint corner = gcv_source_of(a, left + threadIdx.x % 2 * (GCV_COLUMNS - 1),
                                        threadIdx.x & 2 ? bottom - 1 : top);
  int low_x, high_x, low_y, high_y;
  gcv_span_corners(corner.x, a->routine.input_width, &low_x, &high_x);
  gcv_span_corners(corner.y, a->routine.input_height, &low_y, &high_y);
  GcvBox box = gcv_box_around(low_x, max(high_x, low_x), low_y, high_y - low_y + 1, false);
  if (high_x < low_x || box.rows < 0 || (gcv_u32)box.rows * box.pitch > a->parameters.box_bytes)
    box.rows = 0;
  return box;
}

GCV_INLINE void gcv_interpolate(GcvWarpTaps x, GcvWarpTaps y, const GcvPixel *pixels, int i,
                                GcvExchange *exchange) {
  GCV_EACH (c, GCV_TILES) {
#if GCV_TAPS == 1
    exchange->results[c][i] = gcv_sample_of(pixels, c);
#elif GCV_WEIGHS_BYTES
    gcv_u32 weights[2];
    gcv_warp_byte_weights(x, y, weights);
    exchange->results[c][i] =
        gcv_weigh_pair(&pixels[2], &pixels[3], c, weights[1],
                       gcv_weigh_pair(&pixels[0], &pixels[1], c, weights[0], GCV_WARP_HALF));
#else
    GcvReal samples[GCV_TAPS * GCV_TAPS];
    GCV_EACH (k, GCV_TAPS * GCV_TAPS)
      samples[k] = gcv_real_of(&pixels[k], c);
    exchange->results[c][i] = GCV_FROM_REAL(GCV_OF_REAL(gcv_warp_weigh)(GCV_TAPS, x, y, samples));
#endif
  }
}

/* Sets the last result of the run. */
GCV_INLINE void gcv_interpolate_anywhere(const GcvArguments *a, GcvPoint source,
                                         GcvExchange *exchange) {
  const int width = a->routine.input_width, height = a->routine.input_height;
  const bool is_constant = GCV_BORDER == GCV_BORDER_CONSTANT;
  const GcvWarpTaps x = gcv_warp_far_taps(GCV_TAPS, source.x),
                    y = gcv_warp_far_taps(GCV_TAPS, source.y);
  if (is_constant &&
      (gcv_warp_misses(GCV_TAPS, x.first, width) || gcv_warp_misses(GCV_TAPS, y.first, height))) {
    GCV_EACH (c, GCV_TILES)
      exchange->results[c][GCV_RUN - 1] = gcv_border_result(a, c);
    return;
  }

  int columns[GCV_TAPS], rows[GCV_TAPS];
  GCV_EACH (k, GCV_TAPS) {
    columns[k] = gcv_warp_border_index(GCV_BORDER, x.first + k, width);
    rows[k] = gcv_warp_border_index(GCV_BORDER, y.first + k, height);
  }
  GcvPixel pixels[GCV_TAPS * GCV_TAPS];
  GCV_EACH (k, GCV_TAPS * GCV_TAPS) {
    const int column = columns[k % GCV_TAPS], row = rows[k / GCV_TAPS];
    pixels[k] = gcv_gather_pixel(a, max(column, 0), max(row, 0));
    if (is_constant && (column | row) < 0)
      pixels[k] = gcv_border_pixel(a);
  }
  gcv_interpolate(x, y, pixels, GCV_RUN - 1, exchange);
}

/* One copy of the code serves the whole run, whose results shift along. */
GCV_INLINE void gcv_gather_run(const GcvArguments *a, int x, int y, GcvExchange *exchange) {
  _Pragma("unroll 1") for (int i = 0; i < GCV_RUN; i++) {
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (k, GCV_RUN - 1)
        exchange->results[c][k] = exchange->results[c][k + 1];
    gcv_interpolate_anywhere(a, gcv_source_of(a, x + i, y), exchange);
  }
}

GCV_KERNEL {
  const int block_rows = arguments.parameters.block_rows, top = blockIdx.y * block_rows;
  const int bottom = min(top + block_rows, arguments.launch.height);
  const GcvBox box = gcv_guess_box(&arguments, top, bottom);
  GCV_BEGIN(a);
  gcv_load_box(a, &box);

  /* How many first taps, along each axis, have all of the others in the box. */
  const gcv_u32 columns =
      max(min(box.runs * GCV_TILE_RUN, a->routine.input_width - box.x) - GCV_TAPS + 1, 0);
  const gcv_u32 rows = max(box.rows - GCV_TAPS + 1, 0);
  const int x = blockIdx.x * GCV_COLUMNS + threadIdx.x * GCV_RUN;
  if (x >= a->launch.width)
    return;
  _Pragma("unroll 1") for (int y = top + threadIdx.y; y < bottom; y += GCV_BLOCK_Y) {
    GcvWarpTaps across[GCV_RUN], down[GCV_RUN];
    bool is_in_box = true;
    GCV_EACH (i, GCV_RUN) {
      const GcvPoint source = gcv_source_of(a, x + i, y);
      across[i] = gcv_warp_taps(GCV_TAPS, source.x);
      down[i] = gcv_warp_taps(GCV_TAPS, source.y);
      is_in_box &=
          ((gcv_u32)across[i].first - box.x < columns) & ((gcv_u32)down[i].first - box.y < rows);
    }

    GcvExchange exchange = {};
    if (is_in_box) {
      GCV_EACH (i, GCV_RUN) {
        const int first =
            (down[i].first - box.y) * box.pitch + gcv_box_column(&box, across[i].first - box.x);
        GcvPixel pixels[GCV_TAPS * GCV_TAPS];
        GCV_EACH (k, GCV_TAPS * GCV_TAPS)
          pixels[k] =
              gcv_box_pixel(first + k / GCV_TAPS * box.pitch + k % GCV_TAPS * GCV_PIXEL_SIZE);
        gcv_interpolate(across[i], down[i], pixels, i, &exchange);
      }
    } else {
      gcv_gather_run(a, x, y, &exchange);
    }
    gcv_emit(a, x, y, &exchange);
  }
}
