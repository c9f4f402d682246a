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

GCV_INLINE GcvReal gcv_real_at(const gcv_u32 *words, int at) {
  return GCV_IS_UNSIGNED ? gcv_get_as_float(words, at, GCV_SAMPLE_SIZE)
                         : (GcvReal)GCV_TILE_GET(words, at);
}

/* total + a channel of two 8-bit pixels, times the two halves of the weights. */
GCV_INLINE gcv_u32 gcv_weigh_pair(const GcvPixel *first, const GcvPixel *second, int channel,
                                  gcv_u32 weights, gcv_u32 total) {
  const gcv_u32 pairs =
      __byte_perm(first->words[0], second->words[0], channel < 2 ? 0x5140 : 0x7362);
  return gcv_dot_halves(weights, pairs, channel % 2, total);
}

/* A span is up to four neighbouring pixels, GCV_SPAN_STEP bytes apart. Where small ones come
 * straight from memory, they share their loads. */
#if defined(GCV_PLAIN_INPUT) && GCV_PLAIN_STEP <= 4
#define GCV_SPAN 4
#define GCV_SPAN_STEP GCV_PLAIN_STEP
typedef struct {
  gcv_u32 words[GCV_PLAIN_STEP + 1];
} GcvSpan;

/* Of `count` pixels from x, y. Those from `end` on, which lies beyond x, are anything. */
GCV_INLINE GcvSpan gcv_fetch_span(const GcvArguments *a, int x, int y, int count, int end) {
  const gcv_u32 start = x * GCV_PLAIN_STEP & ~3U;
  const gcv_u32 *from = (const gcv_u32 *)gcv_plane_at(&a->GCV_PLAIN_INPUT, start, y);
  const int bytes = end * GCV_PLAIN_STEP - start;
  GcvSpan span = {};
  GCV_EACH (w, GCV_WORDS(count * GCV_PLAIN_STEP + (GCV_PLAIN_STEP < 4 ? 3 : 0)))
    if (w == 0 || 4 * w < bytes)
      span.words[w] = from[w];
  return span;
}

/* Moves the first pixel to the start. */
GCV_INLINE GcvSpan gcv_settle_span(GcvSpan span, int x) {
  GCV_EACH (w, GCV_PLAIN_STEP % 4)
    span.words[w] = __funnelshift_r(span.words[w], span.words[w + 1], 8 * GCV_PLAIN_STEP * x);
  return span;
}
#else
#define GCV_SPAN 1
#define GCV_SPAN_STEP 0
typedef GcvPixel GcvSpan;

GCV_INLINE GcvSpan gcv_fetch_span(const GcvArguments *a, int x, int y, int count, int end) {
  return gcv_gather_pixel(a, x, y);
}

GCV_INLINE GcvSpan gcv_settle_span(GcvSpan span, int x) {
  return span;
}
#endif

/* Brings a pixel on its way, if it comes straight from memory. This may run before GCV_BEGIN(). */
GCV_INLINE void gcv_prefetch_pixel(const GcvArguments *a, int x, int y) {
#ifdef GCV_PLAIN_INPUT
  gcv_prefetch_line(gcv_plane_at(&a->GCV_PLAIN_INPUT, x * GCV_PLAIN_STEP, y));
#endif
}

/* The same for a pixel a thread, at so many places in each of the first rows of a box. */
GCV_INLINE void gcv_prefetch_box(const GcvArguments *a, int x, int y, int columns, int rows,
                                 gcv_u32 places) {
  const int row = GCV_THREAD / places;
  const int column = (2 * (GCV_THREAD % places) + 1) * columns / (2 * places);
  if (GCV_STARTS_EARLY && row < rows)
    gcv_prefetch_pixel(a, gcv_clamp(x + column, 0, a->routine.input_width - 1),
                       gcv_clamp(y + row, 0, a->routine.input_height - 1));
}
