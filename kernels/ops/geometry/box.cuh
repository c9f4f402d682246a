/* A box of a routine's input in shared memory. The steps before the routine run once a pixel, in
 * the generator's gcv_fetch_pixels() and gcv_finish_pixels(). */
#pragma once

#include "pixels.cuh"

#define GCV_BOX_RUN_WORDS (GCV_TILE_RUN * GCV_PIXEL_SIZE / 4)
/* So that the size of a box cannot overflow. */
#define GCV_MAX_BOX_SIDE 2048
/* In place of a border, for a box that lies in the frame. */
#define GCV_NO_BORDER (-1)

typedef struct {
  int x, y; /* where it starts in the input */
  int runs, rows;
  int pitch; /* in bytes */
  bool has_gaps;
} GcvFootprint;

/* Rounded up by more than its error. It divides numbers below 50000. */
GCV_INLINE gcv_u32 gcv_inverse_of(int divisor) {
  return __fdividef(0x1.0001p31F, divisor);
}

GCV_INLINE int gcv_divide_by_inverse(int number, gcv_u32 inverse) {
  return __umulhi(2 * number, inverse);
}

/* Gaps keep lanes that read far apart in one row out of each other's banks. */
GCV_INLINE int gcv_box_column(const GcvFootprint *box, int column) {
  const gcv_u32 between_gaps = GCV_PIXEL_SIZE < 4 ? 128 / GCV_PIXEL_SIZE : 32;
  return column * GCV_PIXEL_SIZE + (box->has_gaps ? column / between_gaps * 4 : 0);
}

/* An odd pitch in words does the same for lanes in different rows. */
GCV_INLINE GcvFootprint gcv_box_around(int left, int right, int top, int rows, bool has_gaps) {
  GcvFootprint box = {left & -GCV_TILE_RUN, top, 0, rows, 0, has_gaps};
  box.runs = (gcv_u32)(right - box.x) / GCV_TILE_RUN + 1;
  box.pitch = gcv_box_column(&box, box.runs * GCV_TILE_RUN) | 4;
  return box;
}

GCV_INLINE gcv_u8 *gcv_box_row(const GcvFootprint *box, int row) {
  return (gcv_u8 *)gcv_shared + row * box->pitch;
}

GCV_INLINE GcvPixel gcv_box_pixel(const gcv_u8 *at) {
  GcvPixel pixel;
  GCV_EACH (w, GCV_PIXEL_WORDS)
    gcv_read_chunk(at + 4 * w, min(GCV_PIXEL_SIZE, 4), &pixel.words[w]);
  return pixel;
}

/* Overwrites what a run has outside the frame. The border is constant, or replicates. */
GCV_INLINE void gcv_patch_run(const GcvArguments *a, int border, int x, int y, gcv_u32 *words) {
  const int width = a->routine.input_width, row = gcv_clamp(y, 0, a->routine.input_height - 1);
  const bool is_constant = border == GCV_BORDER_CONSTANT;
  const int good_bytes = x < 0 || (is_constant && row != y) ? 0 : (width - x) * GCV_PIXEL_SIZE;
  if (good_bytes >= 4 * GCV_BOX_RUN_WORDS)
    return;
  GcvPixel outside =
      is_constant ? gcv_border_pixel(a) : gcv_gather_pixel(a, x < 0 ? 0 : width - 1, row);
  if (GCV_PIXEL_SIZE < 4)
    outside.words[0] = __byte_perm(outside.words[0], 0, GCV_PIXEL_SIZE == 1 ? 0 : 0x1010);
  GCV_EACH (w, GCV_BOX_RUN_WORDS) {
    const int good = good_bytes - 4 * w;
    const gcv_u32 kept = GCV_PIXEL_SIZE < 4 ? gcv_low_bytes(good) : good > 0 ? ~0U : 0;
    words[w] = (words[w] & kept) | (outside.words[w % GCV_PIXEL_WORDS] & ~kept);
  }
}

/* Rows beyond the first and the last repeat those. A warp takes eight runs of four rows at a time,
 * and spare lanes repeat the last. Ends with a barrier. */
GCV_INLINE void gcv_load_box(const GcvArguments *a, const GcvFootprint *box, int first_row,
                             int last_row, int border) {
  const int step = GCV_THREADS / 4, count = ((box->rows + 3) >> 2) * box->runs;
  const int last_run = (a->routine.input_width - 1) & -GCV_TILE_RUN;
  const gcv_u32 inverse = gcv_inverse_of(box->runs), thread = GCV_THREAD;
  for (int first = thread / 32 * 8 + thread % 8; first < count; first += GCV_BOX_LOADS * step) {
    GcvFetchedPixels fetched[GCV_BOX_LOADS];
    int columns[GCV_BOX_LOADS], rows[GCV_BOX_LOADS], xs[GCV_BOX_LOADS], ys[GCV_BOX_LOADS];
    GCV_EACH (k, GCV_BOX_LOADS) {
      const int index = min(first + k * step, count - 1),
                band = gcv_divide_by_inverse(index, inverse);
      columns[k] = (index - band * box->runs) * GCV_TILE_RUN;
      rows[k] = min(band * 4 + (int)(thread / 8 % 4), box->rows - 1);
      xs[k] = border == GCV_NO_BORDER ? box->x + columns[k]
                                      : max(min(box->x + columns[k], last_run), 0);
      ys[k] = max(min(box->y + rows[k], last_row), first_row);
      gcv_fetch_pixels(a, xs[k], ys[k], &fetched[k]);
    }
    GCV_EACH (k, GCV_BOX_LOADS) {
      gcv_u32 words[GCV_BOX_RUN_WORDS];
      gcv_finish_pixels(a, xs[k], ys[k], &fetched[k], words);
      if (border != GCV_NO_BORDER)
        gcv_patch_run(a, border, box->x + columns[k], box->y + rows[k], words);
      gcv_u32 *to = (gcv_u32 *)(gcv_box_row(box, rows[k]) + gcv_box_column(box, columns[k]));
      GCV_EACH (w, GCV_BOX_RUN_WORDS)
        to[w] = words[w];
    }
  }
  __syncthreads();
}
