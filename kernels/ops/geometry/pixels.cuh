/* A routine's input as whole pixels, with the channels side by side. The generator writes
 * gcv_fetch_pixel() and gcv_finish_pixel(), which run the steps before the routine. */
#pragma once

#include "emit.cuh"
#include "input.cuh"

#define GCV_PIXEL_WORDS GCV_WORDS(GCV_PIXEL_SIZE)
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

#define GCV_IS_UNSIGNED ((GCV_TILE_SAMPLE)(-1) > 0)
#define GCV_IS_REAL ((GCV_TILE_SAMPLE)0.5 != 0)

GCV_INLINE GcvReal gcv_real_of(const GcvPixel *pixel, int channel) {
  return GCV_IS_UNSIGNED
             ? gcv_get_as_float(pixel->words, channel * GCV_SAMPLE_SIZE, GCV_SAMPLE_SIZE)
             : (GcvReal)gcv_sample_of(pixel, channel);
}

/* total + a channel of two 8-bit pixels, times the two halves of the weights. */
GCV_INLINE gcv_u32 gcv_weigh_pair(const GcvPixel *first, const GcvPixel *second, int channel,
                                  gcv_u32 weights, gcv_u32 total) {
  const gcv_u32 pairs =
      __byte_perm(first->words[0], second->words[0], channel < 2 ? 0x5140 : 0x7362);
  return gcv_dot_halves(weights, pairs, channel % 2, total);
}
