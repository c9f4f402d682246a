#include <string.h>

#include "common/ops/geometry/warp.h"
#include "common/rows/avx2.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"
#include "common/rows/vectorized.h"

/* Pixels are mapped this many at a time. Going down a band keeps a turned input in the cache. */
#define STRETCH 64
#define MAX_TAPS 4

/* Where some pixels of one row come from. */
typedef struct {
  _Alignas(GCV_CACHE_LINE) int firsts[2][STRETCH]; /* across, and down */
  gcv_u32 fractions[2][STRETCH];
} Stretch;

typedef struct {
  GcvPlane plane;
  int width, height, border;
  double constant[GCV_MAX_CHANNELS]; /* a pixel */
} Source;

GCV_INLINE void set_taps(Stretch *stretch, int axis, int i, GcvWarpTaps taps) {
  stretch->firsts[axis][i] = taps.first;
  stretch->fractions[axis][i] = taps.fraction;
}

GCV_INLINE GcvWarpTaps taps_at(const Stretch *stretch, int axis, int i) {
  return (GcvWarpTaps){stretch->firsts[axis][i], stretch->fractions[axis][i]};
}

/* An affine map stays within reach. */
GCV_INLINE void map_as(const GcvWarp *warp, int kind, int x, int y, Stretch *restrict stretch) {
  const GcvMap map = warp->map;
  const int taps = warp->taps;
  for (int i = 0; i < STRETCH; i++) {
    const GcvPoint source = gcv_map_point(&map, kind, (GcvPoint){x + i, y}, GCV_WARP_BIAS);
    const gboolean is_near = kind == GCV_MAP_AFFINE;
    set_taps(stretch, 0, i,
             is_near ? gcv_warp_taps(taps, source.x) : gcv_warp_far_taps(taps, source.x));
    set_taps(stretch, 1, i,
             is_near ? gcv_warp_taps(taps, source.y) : gcv_warp_far_taps(taps, source.y));
  }
}

GCV_VECTORIZED static void map_stretch(const GcvWarp *warp, int x, int y, Stretch *stretch) {
  if (warp->map.kind == GCV_MAP_AFFINE)
    map_as(warp, GCV_MAP_AFFINE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_PERSPECTIVE)
    map_as(warp, GCV_MAP_PERSPECTIVE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_PINHOLE)
    map_as(warp, GCV_MAP_PINHOLE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_FULL_PINHOLE)
    map_as(warp, GCV_MAP_FULL_PINHOLE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_FISHEYE)
    map_as(warp, GCV_MAP_FISHEYE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_RECTIFIED_PINHOLE)
    map_as(warp, GCV_MAP_RECTIFIED_PINHOLE, x, y, stretch);
  else
    map_as(warp, GCV_MAP_RECTIFIED_FISHEYE, x, y, stretch);
}

GCV_VECTORIZED static void read_stretch(const GcvWarp *warp, const GcvLookup *map, int x, int y,
                                        Stretch *restrict stretch) {
  const gboolean is_subsampled = gcv_warp_is_subsampled(warp);
  GcvMapEntry entries[STRETCH];
  for (int i = 0; i < STRETCH; i++)
    entries[i] = is_subsampled ? gcv_warp_sited_entry(warp, map, x + i, y)
                               : gcv_warp_map_entry(warp, map, x + i, y);
  for (int i = 0; i < STRETCH; i++) {
    set_taps(stretch, 0, i, gcv_warp_single_taps(warp->taps, entries[i].x));
    set_taps(stretch, 1, i, gcv_warp_single_taps(warp->taps, entries[i].y));
  }
}

GCV_INLINE gboolean misses(const Source *source, int taps, const Stretch *stretch, int i) {
  return gcv_warp_misses(taps, stretch->firsts[0][i], source->width) |
         gcv_warp_misses(taps, stretch->firsts[1][i], source->height);
}

/* Copies the taps of one pixel, wherever they lie. Their rows go `pitch` apart. */
GCV_INLINE void gather_anywhere(const Source *source, int taps, gssize size, const Stretch *stretch,
                                int i, guint8 *to, gssize pitch) {
  int xs[MAX_TAPS];
  for (int k = 0; k < taps; k++)
    xs[k] = gcv_warp_border_index(source->border, stretch->firsts[0][i] + k, source->width);
  for (int j = 0; j < taps; j++) {
    const int y = gcv_warp_border_index(source->border, stretch->firsts[1][i] + j, source->height);
    const guint8 *row = gcv_plane_row(&source->plane, MAX(y, 0));
    for (int k = 0; k < taps; k++)
      memcpy(to + j * pitch + k * size,
             (xs[k] | y) < 0 ? (const guint8 *)source->constant : row + xs[k] * size, size);
  }
}

GCV_INLINE gssize offset_of(const GcvPlane *plane, gssize size, const Stretch *stretch, int i) {
  return (gssize)stretch->firsts[1][i] * plane->pitch + stretch->firsts[0][i] * size;
}

GCV_INLINE void gather_inside(const GcvPlane *plane, int taps, gssize size, gssize span,
                              const Stretch *stretch, int i, guint8 *to) {
  const guint8 *from = plane->data + offset_of(plane, size, stretch, i);
  for (gssize j = 0; j < taps; j++)
    memcpy(to + (j * STRETCH + i) * span, from + j * plane->pitch, span);
}

GCV_INLINE gboolean is_below(const gcv_u32 limits[2], const Stretch *stretch, int i) {
  return ((gcv_u32)stretch->firsts[0][i] < limits[0]) &
         ((gcv_u32)stretch->firsts[1][i] < limits[1]);
}

/* Copies each row of each pixel's taps at once, as `span` bytes, which may be more than they take.
 * The stretch's first rows come first, then its second rows. */
GCV_INLINE void gather(const Source *source, int taps, gssize size, gssize span,
                       const Stretch *stretch, guint8 *restrict to) {
  const GcvPlane plane = source->plane;
  const int columns = source->width - (int)((span - 1) / size), rows = source->height - taps + 1;
  const gcv_u32 limits[] = {MAX(columns, 0), MAX(rows, 0)};
  int n_inside = 0;
  for (int i = 0; i < STRETCH; i++)
    n_inside += is_below(limits, stretch, i);
#pragma GCC unroll 4
  for (int i = 0; n_inside == STRETCH && i < STRETCH; i++)
    gather_inside(&plane, taps, size, span, stretch, i, to);
  for (int i = 0; n_inside < STRETCH && i < STRETCH; i++) {
    if (is_below(limits, stretch, i))
      gather_inside(&plane, taps, size, span, stretch, i, to);
    else
      gather_anywhere(source, taps, size, stretch, i, to + i * span, STRETCH * span);
  }
}

/* Bytes stay in the words that they were read in, and a pixel's results go into one. */

GCV_INLINE gcv_u32 byte_of(const gcv_u32 *words, int index) {
  return GUINT32_FROM_LE(words[index / 4]) >> index % 4 * 8 & 0xff;
}

GCV_INLINE gcv_u32 weigh_linearly(GcvWarpTaps x, GcvWarpTaps y, const gcv_s32 *samples) {
  gcv_u32 weights[2], total = GCV_WARP_HALF;
  gcv_warp_byte_weights(x, y, weights);
#pragma GCC unroll 4
  for (int k = 0; k < 4; k++)
    total += samples[k] * (weights[k / 2] >> k % 2 * 16 & 0xffff);
  return total >> 16;
}

GCV_INLINE gcv_u32 weigh_cubically(GcvWarpTaps x, GcvWarpTaps y, const gcv_s32 *samples) {
  gcv_f32 reals[MAX_TAPS * MAX_TAPS];
#pragma GCC unroll 16
  for (int k = 0; k < MAX_TAPS * MAX_TAPS; k++)
    reals[k] = (gcv_f32)samples[k];
  return gcv_u8_from_f32(gcv_warp_weigh_f32(MAX_TAPS, x, y, reals));
}

/* Writes up to a vector past the pixels. */
GCV_INLINE void squeeze(const gcv_u32 *words, gssize lanes, guint8 *restrict out) {
  const GcvVector positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const GcvVector picks = (positions / (guint8)lanes * 4 + positions % (guint8)lanes) % 16;
  for (gssize i = 0; i < STRETCH; i += 4) {
    GcvVector bytes;
    memcpy(&bytes, words + i, sizeof bytes);
    bytes = gcv_pick(bytes, picks);
    memcpy(out + i * lanes, &bytes, sizeof bytes);
  }
}

GCV_INLINE void sample_bytes_as(const Source *source, int taps, int lanes, const Stretch *stretch,
                                guint8 *restrict out) {
  const gssize n_words = taps * lanes <= 4 ? 1 : taps * lanes <= 8 ? 2 : 4;
  _Alignas(GCV_CACHE_LINE) gcv_u32 words[MAX_TAPS * STRETCH * 4], results[STRETCH];
  gather(source, taps, lanes, 4 * n_words, stretch, (guint8 *)words);
  for (int i = 0; taps > 1 && i < STRETCH; i++) {
    gcv_u32 pixel = 0;
#pragma GCC unroll 4
    for (int c = 0; c < lanes; c++) {
      gcv_s32 samples[MAX_TAPS * MAX_TAPS];
#pragma GCC unroll 16
      for (int k = 0; k < taps * taps; k++)
        samples[k] =
            (gcv_s32)byte_of(words + (k / taps * STRETCH + i) * n_words, k % taps * lanes + c);
      const GcvWarpTaps x = taps_at(stretch, 0, i), y = taps_at(stretch, 1, i);
      pixel |= (taps == 2 ? weigh_linearly(x, y, samples) : weigh_cubically(x, y, samples))
               << 8 * c;
    }
    results[i] = GUINT32_TO_LE(pixel);
  }
  squeeze(taps > 1 ? results : words, lanes, out);
}

GCV_VECTORIZED static void sample_bytes(const Source *source, int taps, int lanes,
                                        const Stretch *stretch, guint8 *out) {
  if (taps == 1)
    GCV_WITH_COUNT(lanes, sample_bytes_as(source, 1, COUNT, stretch, out));
  else if (taps == 2)
    GCV_WITH_COUNT(lanes, sample_bytes_as(source, 2, COUNT, stretch, out));
  else
    GCV_WITH_COUNT(lanes, sample_bytes_as(source, 4, COUNT, stretch, out));
}

/* A row of samples for each tap, of any depth. */
typedef union {
  gcv_f32 f32[STRETCH];
  gcv_f64 f64[STRETCH];
} Samples;

#define DEFINE_WEIGH(type)                                                                         \
  GCV_INLINE void weigh_##type(const Stretch *stretch, int taps, const Samples *reals,             \
                               Samples *restrict totals) {                                         \
    for (int i = 0; i < STRETCH; i++) {                                                            \
      gcv_##type samples[MAX_TAPS * MAX_TAPS];                                                     \
      for (int k = 0; k < taps * taps; k++)                                                        \
        samples[k] = reals[k].type[i];                                                             \
      totals->type[i] =                                                                            \
          gcv_warp_weigh_##type(taps, taps_at(stretch, 0, i), taps_at(stretch, 1, i), samples);    \
    }                                                                                              \
  }

/* NOLINTBEGIN(*.Assign): the caller has filled a row for each tap */
DEFINE_WEIGH(f32)
DEFINE_WEIGH(f64)
/* NOLINTEND(*.Assign) */

GCV_VECTORIZED static void weigh_reals(const Stretch *stretch, int taps, GcvDepth work,
                                       const Samples *reals, Samples *totals) {
  if (work == GCV_F32 && taps == 2)
    weigh_f32(stretch, 2, reals, totals);
  else if (work == GCV_F32)
    weigh_f32(stretch, 4, reals, totals);
  else if (taps == 2)
    weigh_f64(stretch, 2, reals, totals);
  else
    weigh_f64(stretch, 4, reals, totals);
}

/* Returns the bytes that it read of each row of taps: a power of two, which copies quickly. */
static int gather_any(const Source *source, int taps, int size, const Stretch *stretch,
                      guint8 *to) {
  int span = taps * size;
  if (span <= 4)
    gather(source, taps, size, span = 4, stretch, to);
  else if (span <= 8)
    gather(source, taps, size, span = 8, stretch, to);
  else if (span <= 16)
    gather(source, taps, size, span = 16, stretch, to);
  else if (span <= 32)
    gather(source, taps, size, span = 32, stretch, to);
  else
    gather(source, taps, size, span, stretch, to);
  return span;
}

static void sample_any(const GcvRoutine *routine, const Source *source, int taps,
                       const Stretch *stretch, guint8 *out) {
  const GcvDepth depth = routine->depth, work = gcv_weighing_depth(depth);
  const int size = gcv_depths[depth].size, lanes = routine->n_inputs, pixel_size = size * lanes;
  _Alignas(GCV_CACHE_LINE) guint8 gathered[MAX_TAPS * MAX_TAPS * STRETCH * GCV_MAX_PIXEL];
  const int span = gather_any(source, taps, pixel_size, stretch, gathered);
  Samples channels[GCV_MAX_CHANNELS], reals[MAX_TAPS * MAX_TAPS], totals;
  for (int c = 0; c < lanes; c++) {
    for (int k = 0; k < taps * taps; k++) {
      const int first = k / taps * STRETCH * span + k % taps * pixel_size + c * size;
      gcv_samples_gather(&channels[c], gathered + first, size, span, STRETCH);
      if (taps > 1)
        gcv_samples_convert(&reals[k], work, &channels[c], depth, STRETCH);
    }
    if (taps > 1) {
      weigh_reals(stretch, taps, work, reals, &totals);
      gcv_samples_convert(&channels[c], depth, &totals, work, STRETCH);
    }
  }
  gcv_samples_interleave(out, (const void *[]){channels, channels + 1, channels + 2, channels + 3},
                         lanes, size, STRETCH);
  /* Real weights need not add up to exactly 1. */
  for (int i = 0; source->border == GCV_BORDER_CONSTANT && i < STRETCH; i++)
    if (misses(source, taps, stretch, i))
      memcpy(out + (gsize)i * pixel_size, source->constant, pixel_size);
}

GCV_VECTORIZED static gboolean shows_only_constant(const Source *source, int taps,
                                                   const Stretch *stretch) {
  if (source->border != GCV_BORDER_CONSTANT || !misses(source, taps, stretch, 0))
    return FALSE;
  int count = 0;
  for (int i = 0; i < STRETCH; i++)
    count += misses(source, taps, stretch, i);
  return count == STRETCH;
}

/* A turned input is too many streams for the processor to read ahead. The next stretch probably
 * goes on as this one went. */
static void prefetch_next(const GcvPlane *plane, int size, const Stretch *stretch, int y) {
  const gssize step =
      offset_of(plane, size, stretch, STRETCH - 1) - offset_of(plane, size, stretch, 0);
  for (int i = y % 2 * 4; i < STRETCH; i += 8)
    gcv_prefetch(plane->data, offset_of(plane, size, stretch, i) + step + plane->pitch);
}

void gcv_warp_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const GcvWarp *warp = routine->parameters;
  const int size = gcv_cpu_pixel_size(routine);
  Source source = {run->in[0], routine->inputs[0]->width, routine->inputs[0]->height,
                   routine->extent.border};
  gcv_border_pixel(routine, 0, source.constant);
  Stretch stretch;
  _Alignas(GCV_CACHE_LINE) guint8 pixels[STRETCH * GCV_MAX_PIXEL];
  for (int x = 0; x < routine->width; x += STRETCH) {
    const int count = MIN(STRETCH, routine->width - x);
    for (int y = top; y < bottom; y++) {
      if (warp->map.kind == GCV_MAP_OPERAND)
        read_stretch(warp, &run->lookups[0], x, y, &stretch);
      else
        map_stretch(warp, x, y, &stretch);
      guint8 *out = (guint8 *)gcv_output_row(run, 0, y) + (gsize)x * size;
      for (int byte = 0; byte < STRETCH * size; byte += GCV_CACHE_LINE)
        gcv_prefetch(out, STRETCH * size + byte);
      prefetch_next(&source.plane, size, &stretch, y);
      if (shows_only_constant(&source, warp->taps, &stretch))
        gcv_samples_fill(pixels, source.constant, size, STRETCH);
      else if (routine->depth == GCV_U8)
        sample_bytes(&source, warp->taps, routine->n_inputs, &stretch, pixels);
      else
        sample_any(routine, &source, warp->taps, &stretch, pixels);
      memcpy(out, pixels, (gsize)count * size);
    }
  }
}
