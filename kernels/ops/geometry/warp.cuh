/* A warp. A block takes the box around its corners' sources into shared memory. That box is only a
 * guess: a run that needs any pixel outside it gathers its own. */

#include "box.cuh"
#include "together.cuh"
#include "warp-sources.cuh"

#define GCV_COLUMNS (GCV_BLOCK_X * GCV_RUN)
#define GCV_IS_CONSTANT (GCV_BORDER == GCV_BORDER_CONSTANT)
#define GCV_BOX_HAS_BORDER (GCV_IS_CONSTANT || GCV_BORDER == GCV_BORDER_REPLICATE)
/* Rounding keeps an affine map monotonic, so its corners bound it. */
#define GCV_BOX_IS_SURE (GCV_BOX_HAS_BORDER && GCV_MAP_KIND == GCV_MAP_AFFINE)

/* The samples that the lanes' taps span. Returns whether a box should hold them. */
GCV_INLINE bool gcv_span_corners(int first, int length, int *low, int *high) {
  *low = gcv_warp_min(first ^ 1U << 31) ^ 1U << 31;
  *high = gcv_warp_max(first ^ 1U << 31) ^ 1U << 31;
  const int bulge = GCV_READS_OPERAND ? 2 : GCV_MAP_KIND >= GCV_MAP_PINHOLE;
  *low -= bulge;
  *high += bulge + GCV_TAPS - 1;
  const int beyond = GCV_BORDER == GCV_BORDER_REPLICATE ? (int)GCV_WARP_REACH / 2 : 0;
  const bool is_near = *high >= -beyond && *low < length + beyond;
  if (!GCV_BOX_HAS_BORDER) {
    *low = max(*low, 0);
    *high = min(*high, length - 1);
  }
  return is_near && *high - *low < GCV_MAX_BOX_SIDE;
}

/* It has no rows if it misses the frame or does not fit. */
GCV_INLINE GcvFootprint gcv_guess_box(const GcvArguments *a, int top, int bottom) {
  const GcvSource corner =
      gcv_locate(a, blockIdx.x * GCV_COLUMNS + threadIdx.x % 2 * (GCV_COLUMNS - 1),
                 threadIdx.x & 2 ? bottom - 1 : top);
  int left, right, first, last;
  const bool is_good = gcv_span_corners(corner.x.first, a->routine.input_width, &left, &right) &
                       gcv_span_corners(corner.y.first, a->routine.input_height, &first, &last);
  GcvFootprint box = gcv_box_around(left, max(right, left), first, last - first + 1, false);
  if (GCV_PIXEL_SIZE == 1 && a->parameters.is_upright)
    box.pitch = gcv_warp_upright_pitch(box.runs * GCV_TILE_RUN);
  if (!is_good || box.rows * box.pitch > a->parameters.box_bytes)
    box.rows = 0;
  return box;
}

GCV_INLINE bool gcv_box_holds(const GcvArguments *a, const GcvFootprint *box, GcvWarpTaps x,
                              GcvWarpTaps y) {
  const int columns = GCV_BOX_HAS_BORDER
                          ? box->runs * GCV_TILE_RUN
                          : min(box->runs * GCV_TILE_RUN, a->routine.input_width - box->x);
  return ((gcv_u32)x.first - box->x < (gcv_u32)max(columns - GCV_TAPS + 1, 0)) &
         ((gcv_u32)y.first - box->y < (gcv_u32)max(box->rows - GCV_TAPS + 1, 0));
}

GCV_INLINE bool gcv_is_all_border(const GcvArguments *a, GcvWarpTaps x, GcvWarpTaps y) {
  return GCV_IS_CONSTANT && (gcv_warp_misses(GCV_TAPS, x.first, a->routine.input_width) |
                             gcv_warp_misses(GCV_TAPS, y.first, a->routine.input_height));
}

GCV_INLINE void gcv_interpolate(const GcvArguments *a, GcvWarpTaps x, GcvWarpTaps y,
                                const GcvPixel *pixels, int i, GcvExchange *exchange) {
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
      samples[k] = gcv_real_at(pixels[k].words, c * GCV_SAMPLE_SIZE);
    exchange->results[c][i] = GCV_FROM_REAL(GCV_OF_REAL(gcv_warp_weigh)(GCV_TAPS, x, y, samples));
    /* Real weights need not add up to exactly 1. */
    if (GCV_IS_REAL && gcv_is_all_border(a, x, y))
      exchange->results[c][i] = gcv_border_result(a, c);
#endif
  }
}

/* Sets the last result of the run. */
GCV_INLINE void gcv_interpolate_anywhere(const GcvArguments *a, GcvSource source,
                                         GcvExchange *exchange) {
  const int width = a->routine.input_width, height = a->routine.input_height;
  const GcvWarpTaps x = source.x, y = source.y;

  int columns[GCV_TAPS], rows[GCV_TAPS];
  GCV_EACH (k, GCV_TAPS) {
    columns[k] = gcv_warp_border_index(GCV_BORDER, x.first + k, width);
    rows[k] = gcv_warp_border_index(GCV_BORDER, y.first + k, height);
  }
  GcvPixel pixels[GCV_TAPS * GCV_TAPS];
  GCV_EACH (k, GCV_TAPS * GCV_TAPS) {
    const int column = columns[k % GCV_TAPS], row = rows[k / GCV_TAPS];
    pixels[k] = gcv_gather_pixel(a, max(column, 0), max(row, 0));
    if (GCV_IS_CONSTANT && (column | row) < 0)
      pixels[k] = gcv_border_pixel(a);
  }
  gcv_interpolate(a, x, y, pixels, GCV_RUN - 1, exchange);
}

/* One copy of the code serves the whole run, whose results shift along. */
GCV_INLINE void gcv_gather_run(const GcvArguments *a, int x, int y, GcvExchange *exchange) {
  _Pragma("unroll 1") for (int i = 0; i < GCV_RUN; i++) {
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (k, GCV_RUN - 1)
        exchange->results[c][k] = exchange->results[c][k + 1];
    gcv_interpolate_anywhere(a, gcv_locate(a, x + i, y), exchange);
  }
}

/* Addresses wrap, and keep the bias that coordinates come with, so that each takes one instruction.
 */
GCV_INLINE void gcv_interpolate_in_box(const GcvArguments *a, const GcvFootprint *box,
                                       const GcvSource *sources, GcvExchange *exchange) {
  const gcv_u32 bias = GCV_LOADS_SOURCES ? 0 : GCV_WARP_BIAS_WORD;
  gcv_u32 starts[GCV_TAPS];
  GCV_EACH (k, GCV_TAPS) {
    starts[k] = (gcv_u32)__cvta_generic_to_shared(gcv_shared) + (k - box->y - bias) * box->pitch -
                (box->x + bias) * GCV_PIXEL_SIZE;
    /* Or the compiler takes the sum apart again. */
    asm("" : "+r"(starts[k]));
  }
  GCV_EACH (i, GCV_RUN) {
    const gcv_u32 offset =
        (sources[i].y.first + bias) * box->pitch + (sources[i].x.first + bias) * GCV_PIXEL_SIZE;
    GcvPixel pixels[GCV_TAPS * GCV_TAPS];
    GCV_EACH (k, GCV_TAPS * GCV_TAPS)
      pixels[k] =
          gcv_box_pixel((const gcv_u8 *)__cvta_shared_to_generic(offset + starts[k / GCV_TAPS]) +
                        k % GCV_TAPS * GCV_PIXEL_SIZE);
    gcv_interpolate(a, sources[i].x, sources[i].y, pixels, i, exchange);
  }
}

GCV_INLINE void gcv_warp_run(const GcvArguments *a, const GcvFootprint *box, int x, int y,
                             bool is_sure, GcvExchange *exchange) {
  GcvSource sources[GCV_RUN];
  gcv_locate_run(a, x, y, sources);
  bool is_in_box = !GCV_BOX_IS_SURE;
  GCV_EACH (i, GCV_RUN)
    is_in_box &= gcv_box_holds(a, box, sources[i].x, sources[i].y);
  if (is_sure || is_in_box) {
    gcv_interpolate_in_box(a, box, sources, exchange);
    return;
  }

  bool is_all_border = true;
  GCV_EACH (i, GCV_RUN) {
    is_all_border &= gcv_is_all_border(a, sources[i].x, sources[i].y);
    GCV_EACH (c, GCV_TILES)
      exchange->results[c][i] = gcv_border_result(a, c);
  }
  if (!is_all_border)
    gcv_gather_run(a, x, y, exchange);
}

GCV_INLINE void gcv_warp_rows(const GcvArguments *a, const GcvFootprint *box, int x, int top,
                              int bottom, bool is_sure) {
  _Pragma("unroll 1") for (int y = top + threadIdx.y; y < bottom; y += GCV_BLOCK_Y) {
    GcvExchange exchange;
    gcv_warp_run(a, box, x, y, is_sure, &exchange);
    __builtin_assume(y < a->launch.height);
    gcv_emit(a, x, y, &exchange);
  }
}

GCV_KERNEL {
  const int block_rows = arguments.parameters.block_rows, top = blockIdx.y * block_rows;
  const int bottom = min(top + block_rows, arguments.launch.height);
  const int x = blockIdx.x * GCV_COLUMNS + threadIdx.x * GCV_RUN;
  if (GCV_LOADS_SOURCES && x < arguments.launch.width)
    for (int y = top + threadIdx.y; y < bottom; y += GCV_BLOCK_Y)
      gcv_prefetch_sources(&arguments, x, y);
  GcvFootprint box;
  if (!GCV_LOADS_SOURCES) {
    box = gcv_guess_box(&arguments, top, bottom);
    gcv_prefetch_box(&arguments, box.x, box.y, box.runs * GCV_TILE_RUN, box.rows,
                     GCV_PIXEL_SIZE == 1 ? 1 : 4);
  }
  GCV_BEGIN(a);
  if (GCV_LOADS_SOURCES)
    box = gcv_guess_box(a, top, bottom);
  const int last_row = a->routine.input_height - 1;
  const bool is_inside = (box.x | box.y) >= 0 &&
                         box.x + box.runs * GCV_TILE_RUN <= a->routine.input_width &&
                         box.y + box.rows - 1 <= last_row;
  if (is_inside || !GCV_BOX_HAS_BORDER)
    gcv_load_box(a, &box, 0, last_row, GCV_NO_BORDER);
  else
    gcv_load_box(a, &box, 0, last_row, GCV_BORDER);

  if (x >= a->launch.width)
    return;
  if (GCV_BOX_IS_SURE && box.rows > 0)
    gcv_warp_rows(a, &box, x, top, bottom, true);
  else
    gcv_warp_rows(a, &box, x, top, bottom, false);
}
