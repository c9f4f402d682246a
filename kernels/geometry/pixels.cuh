/* A routine's input as whole pixels, with the channels side by side: one at a time from anywhere,
 * or a box of them through shared memory. The steps before the routine run here. The generator
 * writes gcv_fetch_pixel() and gcv_finish_pixel(), and the same for a run of pixels. */
#pragma once

#include "emit.cuh"
#include "input.cuh"

#define GCV_PIXEL_WORDS GCV_WORDS(GCV_PIXEL_SIZE)
#define GCV_PIXEL_RUN_WORDS (GCV_TILE_RUN * GCV_PIXEL_SIZE / 4)
#define GCV_OF_REAL(name) GCV_PASTE(name##_, GCV_REAL)

typedef GCV_PASTE(gcv_, GCV_REAL) GcvReal;

typedef struct {
  gcv_u32 words[GCV_PIXEL_WORDS];
} GcvPixel;

GCV_INLINE GcvPixel gcv_gather_pixel(const GcvArguments *a, int x, int y) {
  GcvFetchedPixel fetched;
  GcvPixel pixel;
  gcv_fetch_pixel(a, x, y, &fetched);
  gcv_finish_pixel(a, x, y, &fetched, pixel.words);
  return pixel;
}

GCV_INLINE GcvPixel gcv_border_pixel(const GcvArguments *a) {
  GcvPiece pieces[4 * GCV_PIXEL_WORDS] = {};
  GCV_EACH (c, GCV_TILES)
    GCV_TILE_PUT(pieces, c, gcv_border_sample(a, c));
  GcvPixel pixel;
  gcv_pack(pieces, GCV_SAMPLE_SIZE, 4 * GCV_PIXEL_WORDS, pixel.words);
  return pixel;
}

/* The host repeats a byte through its word, so it is wherever an 8-bit result lies. */
GCV_INLINE GCV_RESULT gcv_border_result(const GcvArguments *a, int channel) {
  return GCV_RESULT_BYTE(0) ? (GCV_RESULT)a->border_samples[channel][0]
                            : (GCV_RESULT)gcv_border_sample(a, channel);
}

GCV_INLINE GCV_RESULT gcv_sample_of(const GcvPixel *pixel, int channel) {
  return GCV_TILE_GET(pixel->words, channel * GCV_SAMPLE_SIZE);
}

GCV_INLINE GcvReal gcv_real_of(const GcvPixel *pixel, int channel) {
  const bool is_unsigned = (GCV_TILE_SAMPLE)-1 > 0;
  return is_unsigned ? gcv_get_as_float(pixel->words, channel * GCV_SAMPLE_SIZE, GCV_SAMPLE_SIZE)
                     : (GcvReal)gcv_sample_of(pixel, channel);
}

/* total + a channel of two 8-bit pixels, times the two halves of the weights. */
GCV_INLINE gcv_u32 gcv_weigh_pair(const GcvPixel *first, const GcvPixel *second, int channel,
                                  gcv_u32 weights, gcv_u32 total) {
  const gcv_u32 pairs =
      __byte_perm(first->words[0], second->words[0], channel < 2 ? 0x5140 : 0x7362);
  return channel % 2 ? __dp2a_hi(weights, pairs, total) : __dp2a_lo(weights, pairs, total);
}

typedef struct {
  int x, y; /* where it starts in the input */
  int runs, rows;
  int pitch; /* in bytes */
  bool has_gaps;
} GcvBox;

/* Gaps keep lanes that read far apart in one row out of each other's banks. */
GCV_INLINE int gcv_box_column(const GcvBox *box, int column) {
  const gcv_u32 between_gaps = GCV_PIXEL_SIZE < 4 ? 128 / GCV_PIXEL_SIZE : 32;
  return column * GCV_PIXEL_SIZE + (box->has_gaps ? column / between_gaps * 4 : 0);
}

/* An odd pitch in words does the same for lanes in different rows. */
GCV_INLINE GcvBox gcv_box_around(int left, int right, int top, int rows, bool has_gaps) {
  GcvBox box = {left & -GCV_TILE_RUN, top, 0, rows, 0, has_gaps};
  box.runs = (gcv_u32)(right - box.x) / GCV_TILE_RUN + 1;
  box.pitch = gcv_box_column(&box, box.runs * GCV_TILE_RUN) | 4;
  return box;
}

GCV_INLINE GcvPixel gcv_box_pixel(int offset) {
  GcvPixel pixel;
  GCV_EACH (w, GCV_PIXEL_WORDS)
    gcv_read_chunk((const gcv_u8 *)gcv_shared + offset + 4 * w, min(GCV_PIXEL_SIZE, 4),
                   &pixel.words[w]);
  return pixel;
}

/* The kernel's file defines which row of the input a row of its box holds. */
GCV_INLINE int gcv_box_row(const GcvArguments *a, const GcvBox *box, int row);

/* A warp takes eight runs of four rows at a time, and spare lanes repeat the last. Ends with a
 * barrier. */
GCV_INLINE void gcv_load_box(const GcvArguments *a, const GcvBox *box) {
  const int step = GCV_THREADS / 4, count = ((box->rows + 3) >> 2) * box->runs;
  const gcv_u32 inverse = (1U << 20) / box->runs + 1;
  const gcv_u32 thread = GCV_THREAD;
  for (int first = thread / 32 * 8 + thread % 8; first < count; first += GCV_BOX_LOADS * step) {
    GcvFetchedPixels fetched[GCV_BOX_LOADS];
    int columns[GCV_BOX_LOADS], rows[GCV_BOX_LOADS], ys[GCV_BOX_LOADS];
    GCV_EACH (k, GCV_BOX_LOADS) {
      const int index = min(first + k * step, count - 1), band = index * inverse >> 20;
      columns[k] = (index - band * box->runs) * GCV_TILE_RUN;
      rows[k] = min(band * 4 + (int)(thread / 8 % 4), box->rows - 1);
      ys[k] = gcv_box_row(a, box, rows[k]);
    }
    GCV_EACH (k, GCV_BOX_LOADS)
      gcv_fetch_pixels(a, box->x + columns[k], ys[k], &fetched[k]);
    GCV_EACH (k, GCV_BOX_LOADS) {
      gcv_u32 words[GCV_PIXEL_RUN_WORDS];
      gcv_finish_pixels(a, box->x + columns[k], ys[k], &fetched[k], words);
      gcv_u32 *to = (gcv_u32 *)((gcv_u8 *)gcv_shared + rows[k] * box->pitch +
                                gcv_box_column(box, columns[k]));
      GCV_EACH (w, GCV_PIXEL_RUN_WORDS)
        to[w] = words[w];
    }
  }
  __syncthreads();
}
