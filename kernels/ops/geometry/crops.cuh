/* Many resizes of one frame. A block's x is a square of the output, and its y the crop. Where the
 * square has few sources, the block converts each once. Otherwise each thread gathers its own. */

#include "pixels.cuh"

#define GCV_HAS_BYTES (GCV_IS_UNSIGNED && GCV_SAMPLE_SIZE == 1)
#define GCV_MOST_STAGED (3072 / GCV_PIXEL_WORDS)

typedef struct {
  int left, top, width, height;
  GcvPixel *pixels; /* in shared memory */
} GcvSources;

typedef struct {
  int samples[2];
  GcvResizeEntry weights[2];
  bool is_picture;
} GcvTwoTaps;

GCV_INLINE GcvTwoTaps gcv_find_two_taps(const GcvArguments *a, const GcvCrop *crop, bool is_across,
                                        int position) {
  const GcvResizeAxis axis = is_across ? crop->table.x : crop->table.y;
  const int inside = gcv_clamp(position, axis.first_target, axis.last_target);
  GcvTwoTaps taps;
  int first;
  if (crop->entries_offset) {
    const GcvResizeEntry *entries = gcv_crop_entries(a->routine.frame_data, crop) + inside;
    first = entries[axis.offset].s32;
    GCV_EACH (k, 2)
      taps.weights[k] = entries[gcv_resize_weights(&axis, min(k, axis.taps - 1))];
  } else {
    gcv_f32 fraction, weights[2];
    first = gcv_resize_locate(crop->steps[!is_across], 0, inside - axis.first_target, &fraction);
    gcv_resize_weigh_two(is_across, first, axis.last_source - axis.first_source, fraction, weights);
    first += axis.first_source;
    GCV_EACH (k, 2)
      taps.weights[k].s32 =
          GCV_HAS_BYTES ? gcv_resize_fixed_weight(weights[k], is_across ? 0 : GCV_RESIZE_DOWN_SHIFT)
                        : __float_as_int(weights[k]);
  }
  GCV_EACH (k, 2)
    taps.samples[k] = gcv_resize_clamp(&axis, first + k);
  taps.is_picture = inside == position;
  return taps;
}

GCV_INLINE GcvReal gcv_add_tap(int method, int tap, GcvReal total, GcvReal sample,
                               GcvResizeEntry weight) {
  return GCV_OF_REAL(gcv_resize_add)(method, tap, total, sample, weight.f32);
}

GCV_INLINE void gcv_stage_sources(const GcvArguments *a, const GcvSources *sources) {
  const float inverse = 1.F / sources->width;
  _Pragma("unroll 2") for (int i = GCV_THREAD; i < sources->width * sources->height;
                           i += GCV_THREADS) {
    const int row = (int)((i + 0.5F) * inverse);
    sources->pixels[i] =
        gcv_gather_pixel(a, sources->left + i - row * sources->width, sources->top + row);
  }
}

GCV_INLINE void gcv_mix_four(const GcvArguments *a, const GcvSources *staged, const GcvTwoTaps *x,
                             const GcvTwoTaps *y, GCV_RESULT *results) {
  GcvPixel pixels[2][2];
  GCV_EACH (k, 4) {
    const int column = x->samples[k % 2], row = y->samples[k / 2];
    pixels[k / 2][k % 2] =
        staged ? staged->pixels[(row - staged->top) * staged->width + column - staged->left]
               : gcv_gather_pixel(a, column, row);
  }
  GCV_EACH (c, GCV_TILES) {
    gcv_s32 rows[2];
    GcvReal total = 0;
    GCV_EACH (r, 2) {
      GcvReal row = 0;
      GCV_EACH (k, 2)
        row = gcv_add_tap(GCV_RESIZE_REALS, k, row,
                          gcv_real_at(pixels[r][k].words, c * GCV_SAMPLE_SIZE), x->weights[k]);
      total = gcv_add_tap(GCV_RESIZE_REALS, r, total, row, y->weights[r]);
      rows[r] = gcv_resize_bytes_across(
          2, gcv_weigh_pair(&pixels[r][0], &pixels[r][1], c,
                            x->weights[0].s32 + (x->weights[1].s32 << 16), 0));
    }
    const gcv_s32 weights[] = {y->weights[0].s32, y->weights[1].s32};
    results[c] = GCV_HAS_BYTES ? (GCV_RESULT)(gcv_resize_bytes_down(2, rows, weights) >> 24)
                               : (GCV_RESULT)GCV_FROM_REAL(total);
  }
}

/* By any method, and any number of taps. */
GCV_INLINE void gcv_mix_many(const GcvArguments *a, const GcvCrop *crop, int x, int y,
                             GCV_RESULT *results) {
  const GcvResizeTable table = crop->table;
  const GcvResizeEntry *entries = gcv_crop_entries(a->routine.frame_data, crop);
  const int left = entries[x].s32, top = entries[table.y.offset + y].s32;
  gcv_s32 wholes[GCV_TILES] = {};
  GcvReal totals[GCV_TILES] = {};
  GcvPixel pixel = {};
  _Pragma("unroll 1") for (int r = 0; r < table.y.taps; r++) {
    const GcvResizeEntry down = entries[gcv_resize_weights(&table.y, r) + y];
    GcvReal rows[GCV_TILES] = {};
    _Pragma("unroll 1") for (int k = 0; k < table.x.taps; k++) {
      const GcvResizeEntry across = entries[gcv_resize_weights(&table.x, k) + x];
      pixel = gcv_gather_pixel(a, gcv_resize_clamp(&table.x, left + k),
                               gcv_resize_clamp(&table.y, top + r));
      GCV_EACH (c, GCV_TILES) {
        wholes[c] += (gcv_u32)gcv_sample_of(&pixel, c) * across.s32 * down.s32;
        rows[c] = gcv_add_tap(table.method, k, rows[c],
                              gcv_real_at(pixel.words, c * GCV_SAMPLE_SIZE), across);
      }
    }
    GCV_EACH (c, GCV_TILES)
      totals[c] = gcv_add_tap(table.method, r, totals[c], rows[c], down);
  }
  GCV_EACH (c, GCV_TILES)
    results[c] = table.method == GCV_RESIZE_COPY ? gcv_sample_of(&pixel, c)
                 : GCV_HAS_BYTES && table.method == GCV_RESIZE_BYTES
                     ? (GCV_RESULT)gcv_resize_byte_of(GCV_RESIZE_HALF + wholes[c])
                     : (GCV_RESULT)GCV_FROM_REAL(
                           GCV_OF_REAL(gcv_resize_finish)(&table, table.method, totals[c]));
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvCrop *crop = gcv_crop_at(a->routine.frame_data, blockIdx.y);
  const gcv_u32 across = (gcv_u32)(a->launch.width - 1) / GCV_CROP_TILE + 1;
  const int corner[] = {(int)(blockIdx.x % across * GCV_CROP_TILE),
                        (int)(blockIdx.x / across * GCV_CROP_TILE)};
  __shared__ GcvTwoTaps taps[2][GCV_CROP_TILE];
  const bool is_across = GCV_THREAD < GCV_CROP_TILE;
  if (GCV_THREAD < 2 * GCV_CROP_TILE)
    taps[!is_across][GCV_THREAD % GCV_CROP_TILE] = gcv_find_two_taps(
        a, crop, is_across, (is_across ? corner[0] : corner[1]) + GCV_THREAD % GCV_CROP_TILE);
  const bool has_two_taps = crop->table.x.taps == 2 && crop->table.method != GCV_RESIZE_MEAN;
  __syncthreads();

  __shared__ GcvPixel pixels[GCV_MOST_STAGED];
  const int left = taps[0][0].samples[0], top = taps[1][0].samples[0];
  const GcvSources sources = {left, top, taps[0][GCV_CROP_TILE - 1].samples[1] + 1 - left,
                              taps[1][GCV_CROP_TILE - 1].samples[1] + 1 - top, pixels};
  const bool is_staged = has_two_taps && sources.width * sources.height <= GCV_MOST_STAGED;
  if (is_staged) {
    gcv_stage_sources(a, &sources);
    __syncthreads();
  }

  const int x = corner[0] + threadIdx.x * GCV_RUN, y = corner[1] + threadIdx.y;
  if (x >= a->launch.width || y >= a->launch.height)
    return;
  const GcvTwoTaps *columns = &taps[0][threadIdx.x * GCV_RUN], row = taps[1][threadIdx.y];
  GCV_RESULT results[GCV_RUN][GCV_TILES] = {};
  if (is_staged) {
    GCV_EACH (i, GCV_RUN)
      gcv_mix_four(a, &sources, &columns[i], &row, results[i]);
  } else if (has_two_taps) {
    GCV_EACH (i, GCV_RUN)
      gcv_mix_four(a, 0, &columns[i], &row, results[i]);
  } else if (row.is_picture) {
    _Pragma("unroll 1") for (int i = 0; i < GCV_RUN; i++) {
      GCV_EACH (k, (GCV_RUN - 1) * GCV_TILES)
        results[k / GCV_TILES][k % GCV_TILES] = results[k / GCV_TILES + 1][k % GCV_TILES];
      gcv_mix_many(a, crop, x + i, y, results[GCV_RUN - 1]);
    }
  }

  GcvExchange exchange;
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      exchange.results[c][i] = !GCV_HAS_PADDING || (row.is_picture && columns[i].is_picture)
                                   ? results[i][c]
                                   : gcv_border_result(a, c);
  /* The steps after it load nothing. */
  GcvFetched nothing;
  gcv_finish(a, x, y + blockIdx.y * a->parameters.item_rows, &nothing, &exchange);
}
