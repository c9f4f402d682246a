/* A thread takes a run in each of GCV_PAIRS missing rows, and in the kept row above each. The first
 * GCV_WINDOWS tiles are the frame's channels, and the rest those of the frame beside it. */
#include "emit.cuh"
#include "input.cuh"

#define GCV_FETCHED_ROWS (2 * GCV_PAIRS - 2 + GCV_DEINTERLACE_ROWS)
#define GCV_RUN_WORDS (GCV_TILE_RUN_BYTES / 4)

#if GCV_IN_HALVES
typedef gcv_u32 gcv_halves;
#define GCV_BOTH(number) (0x10001U * (number))
/* 16 times a multiple of 256, which so leaves no trace in the result's byte. */
#define GCV_HALVES_BIAS GCV_BOTH(16384)

GCV_INLINE gcv_halves gcv_higher_halves(gcv_halves a, gcv_halves b) {
  return __vmaxu2(a, b);
}

GCV_INLINE gcv_halves gcv_lower_halves(gcv_halves a, gcv_halves b) {
  return __vminu2(a, b);
}

GCV_INLINE gcv_halves gcv_gap_halves(gcv_halves a, gcv_halves b) {
  return __vabsdiffu4(a, b);
}

/* Saturates into the low byte of each half. */
GCV_INLINE gcv_halves gcv_round_halves(gcv_halves a) {
  const gcv_halves white = GCV_HALVES_BIAS + GCV_BOTH(16 * 255);
  return (__vminu2(__vmaxu2(a, GCV_HALVES_BIAS), white) + GCV_BOTH(8)) >> 4;
}

#define GCV_WORK halves
#define GCV_BIAS GCV_HALVES_BIAS
#define GCV_SIXTEENTH gcv_round_halves
#include "deinterlace-typed.h"

#define GCV_UNIT halves
#define GCV_UNITS (GCV_RUN / 2)
#define GCV_LEVEL GCV_BOTH(1)

GCV_INLINE gcv_halves gcv_get_unit(const gcv_u32 *words, int unit) {
  return __byte_perm(words[unit / 2], 0, unit % 2 ? 0x4341 : 0x4240);
}

GCV_INLINE void gcv_set_unit(GCV_RESULT *results, int unit, gcv_halves value) {
  results[unit / 2 * 4 + unit % 2] = results[unit / 2 * 4 + unit % 2 + 2] = value;
}

GCV_INLINE GCV_RESULT gcv_kept_result(const gcv_u32 *words, int i) {
  return gcv_get_unit(words, i / 4 * 2 + i % 2);
}
#else
#define GCV_UNIT GCV_SCALAR
#define GCV_UNITS GCV_RUN
#define GCV_LEVEL a->parameters.level

GCV_INLINE GCV_RESULT gcv_kept_result(const gcv_u32 *words, int i) {
  return GCV_TILE_GET(words, i * GCV_SAMPLE_SIZE);
}

#define gcv_get_unit gcv_kept_result

GCV_INLINE void gcv_set_unit(GCV_RESULT *results, int unit, GCV_PASTE(gcv_, GCV_UNIT) value) {
  results[unit] = GCV_PASTE(GCV_TILE_SAMPLE, GCV_PASTE(_from_, GCV_UNIT))(value);
}
#endif

typedef GCV_PASTE(gcv_, GCV_UNIT) GcvUnit;
typedef gcv_u32 GcvRow[GCV_TILES][GCV_RUN_WORDS];

GCV_INLINE void gcv_emit_kept(const GcvArguments *a, int x, int y, const GcvRow row) {
  GcvExchange exchange;
  GCV_EACH (c, GCV_WINDOWS)
    GCV_EACH (i, GCV_RUN)
      exchange.results[c][i] = gcv_kept_result(row[c], i);
  if (y >= 0)
    gcv_emit(a, x, y, &exchange);
}

GCV_INLINE void gcv_emit_missing(const GcvArguments *a, int x, int y, const GcvRow *rows,
                                 int method) {
  GcvExchange exchange;
  GCV_EACH (c, GCV_WINDOWS) {
    GCV_EACH (unit, GCV_UNITS) {
      GcvUnit own[GCV_DEINTERLACE_ROWS], other[GCV_DEINTERLACE_ROWS];
      GCV_EACH (r, GCV_DEINTERLACE_ROWS) {
        own[r] = gcv_get_unit(rows[r][c], unit);
        other[r] = gcv_get_unit(rows[r][GCV_WINDOWS + c], unit);
      }
      gcv_set_unit(exchange.results[c], unit,
                   method == GCV_DEINTERLACE_ADAPTIVE
                       ? GCV_PASTE(gcv_fill_adaptively_, GCV_UNIT)(own, other, (GcvUnit)GCV_LEVEL)
                   : method == GCV_DEINTERLACE_ALONE ? GCV_PASTE(gcv_fill_alone_, GCV_UNIT)(own)
                                                     : own[GCV_DEINTERLACE_REACH]);
    }
  }
  gcv_emit(a, x, y, &exchange);
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN, height = a->launch.height;
  const int top =
      (blockIdx.y * GCV_BLOCK_Y + threadIdx.y) * 2 * GCV_PAIRS + a->parameters.first_missing;
  if (x >= a->launch.width || top > height)
    return;

  GcvFetchedTile fetched[GCV_FETCHED_ROWS];
  GcvRow rows[GCV_FETCHED_ROWS];
  GCV_EACH (r, GCV_FETCHED_ROWS)
    gcv_fetch_tile(a, x, gcv_row_in_field(top - GCV_DEINTERLACE_REACH + r, height), &fetched[r]);
  GCV_EACH (r, GCV_FETCHED_ROWS)
    gcv_finish_tile(a, x, gcv_row_in_field(top - GCV_DEINTERLACE_REACH + r, height), &fetched[r],
                    rows[r]);

  GCV_EACH (pair, GCV_PAIRS)
    gcv_emit_kept(a, x, top + 2 * pair - 1, rows[2 * pair + GCV_DEINTERLACE_REACH - 1]);
  /* So that the usual method has no choices in it. */
  if (a->parameters.method == GCV_DEINTERLACE_ADAPTIVE) {
    GCV_EACH (pair, GCV_PAIRS)
      gcv_emit_missing(a, x, top + 2 * pair, rows + 2 * pair, GCV_DEINTERLACE_ADAPTIVE);
  } else {
    const int method = a->parameters.method == GCV_DEINTERLACE_ALONE ? GCV_DEINTERLACE_ALONE
                                                                     : GCV_DEINTERLACE_COPY;
    GCV_EACH (pair, GCV_PAIRS)
      gcv_emit_missing(a, x, top + 2 * pair, rows + 2 * pair, method);
  }
}
