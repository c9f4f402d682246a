#include "common/cpu/stage.h"

#include <string.h>

#include "common/rows/vectorized.h"

#define BLOCK GCV_ACCUMULATOR_BLOCK
#define MAX_BLOCKS (G_MAXUINT16 / G_MAXUINT8)

void gcv_byte_accumulator_start(GcvByteAccumulator *self, int wants, int lanes, int position) {
  *self = (GcvByteAccumulator){wants, lanes, position};
  memset(self->lows, G_MAXUINT8, sizeof self->lows);
  for (int lane = 0; lane < lanes; lane++)
    gcv_accumulator_init(&self->accumulators[lane]);
}

/* Bytes are cut out of words as wide as the totals, which is much quicker than widening them. So
 * the totals are in order of a word's bytes first, and of words second. */
#define TOTAL_OF(totals, i)                                                                        \
  (totals)[(i) % sizeof *(totals) * (BLOCK / sizeof *(totals)) + (i) / sizeof *(totals)]

#define DEFINE_PASS(name, bits, term)                                                              \
  GCV_VECTORIZED static void name(gcv_u##bits *restrict totals, const guint8 *restrict row,        \
                                  int length) {                                                    \
    const gsize size = sizeof *totals, words = BLOCK / size;                                       \
    for (; length >= BLOCK; length -= BLOCK, row += BLOCK) {                                       \
      for (gsize i = 0; i < words; i++) {                                                          \
        gcv_u##bits word = 0;                                                                      \
        memcpy(&word, row + size * i, size);                                                       \
        for (gsize byte = 0; byte < size; byte++) {                                                \
          const gcv_u##bits sample = GUINT##bits##_FROM_LE(word) >> 8 * byte & G_MAXUINT8;         \
          totals[byte * words + i] += (term);                                                      \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
    for (int i = 0; i < length; i++) {                                                             \
      const gcv_u##bits sample = row[i];                                                           \
      TOTAL_OF(totals, i) += (term);                                                               \
    }                                                                                              \
  }

DEFINE_PASS(add_sums, 16, sample)
DEFINE_PASS(add_squares, 32, (sample * sample))
DEFINE_PASS(count_nonzero, 16, sample != 0)

void gcv_byte_accumulator_finish(GcvByteAccumulator *self) {
  for (int lane = 0; lane < self->lanes; lane++) {
    GcvAccumulator *accumulator = &self->accumulators[lane];
    for (int i = lane; i < BLOCK; i += self->lanes) {
      accumulator->sum.whole += TOTAL_OF(self->sums, i);
      accumulator->nonzero += TOTAL_OF(self->nonzero, i);
      accumulator->sqr_sum.whole += TOTAL_OF(self->squares, i);
    }
    accumulator->abs_sum = accumulator->sum;
  }
  memset(self->sums, 0, sizeof self->sums);
  memset(self->nonzero, 0, sizeof self->nonzero);
  memset(self->squares, 0, sizeof self->squares);
  self->n_blocks = 0;
}

static void add_totals(GcvByteAccumulator *self, const guint8 *bytes, int length) {
  if (!(self->wants &
        ~(GCV_ACCUMULATOR_COUNT | GCV_ACCUMULATOR_EXTREMES | GCV_ACCUMULATOR_LOCATIONS)))
    return;
  const int n_blocks = (length + BLOCK - 1) / BLOCK;
  if (self->n_blocks + n_blocks > MAX_BLOCKS)
    gcv_byte_accumulator_finish(self);
  self->n_blocks += n_blocks;
  if (self->wants & (GCV_ACCUMULATOR_SUM | GCV_ACCUMULATOR_ABS_SUM))
    add_sums(self->sums, bytes, length);
  if (self->wants & GCV_ACCUMULATOR_SQR_SUM)
    add_squares(self->squares, bytes, length);
  if (self->wants & GCV_ACCUMULATOR_NONZERO)
    count_nonzero(self->nonzero, bytes, length);
}

/* Spreads a lane's extreme over the block and, if it is new, finds it in the row. */
static void settle(const GcvByteAccumulator *self, gcv_u8 *extremes, gboolean is_low, int lane,
                   const guint8 *row, GcvAccumulator *accumulator) {
  gcv_u8 best = extremes[lane];
  for (int i = lane; i < BLOCK; i += self->lanes)
    best = is_low ? MIN(best, extremes[i]) : MAX(best, extremes[i]);
  for (int i = lane; i < BLOCK; i += self->lanes)
    extremes[i] = best;
  gcv_s64 *value = is_low ? &accumulator->min : &accumulator->max;
  if (best == *value)
    return;
  int x = 0;
  while (row[x * self->lanes + lane] != best)
    x++;
  *value = best;
  *(is_low ? &accumulator->min_at : &accumulator->max_at) = self->position + accumulator->count + x;
}

GCV_INLINE void widen(gcv_u8 *restrict lows, gcv_u8 *restrict highs, const guint8 *restrict row,
                      int length) {
  for (int i = 0; i < length; i++) {
    lows[i] = GCV_MIN(lows[i], row[i]);
    highs[i] = GCV_MAX(highs[i], row[i]);
  }
}

/* Returns whether the row has a new extreme, which few have. */
GCV_VECTORIZED static gboolean find_extremes(gcv_u8 *restrict lows, gcv_u8 *restrict highs,
                                             const guint8 *restrict row, int length) {
  gcv_u8 spans[BLOCK], changes = 0;
  for (int i = 0; i < BLOCK; i++)
    spans[i] = highs[i] - lows[i];
  for (; length >= BLOCK; length -= BLOCK, row += BLOCK)
    widen(lows, highs, row, BLOCK);
  widen(lows, highs, row, length);
  for (int i = 0; i < BLOCK; i++)
    changes |= spans[i] ^ (gcv_u8)(highs[i] - lows[i]);
  return changes != 0;
}

static void add_extremes(GcvByteAccumulator *self, const guint8 *row, int length) {
  if (!find_extremes(self->lows, self->highs, row, length) && self->accumulators[0].count > 0)
    return;
  for (int lane = 0; lane < self->lanes; lane++) {
    settle(self, self->lows, TRUE, lane, row, &self->accumulators[lane]);
    settle(self, self->highs, FALSE, lane, row, &self->accumulators[lane]);
  }
}

void gcv_byte_accumulator_add_row(GcvByteAccumulator *self, const guint8 *row, int width) {
  const int length = width * self->lanes;
  for (int i = 0; i < length; i += MAX_BLOCKS * BLOCK)
    add_totals(self, row + i, MIN(length - i, MAX_BLOCKS * BLOCK));
  if (self->wants & GCV_ACCUMULATOR_EXTREMES)
    add_extremes(self, row, length);
  for (int lane = 0; lane < self->lanes; lane++)
    self->accumulators[lane].count += width;
}
