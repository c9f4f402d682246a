#include "common/cpu/byte-tally.h"

#include <string.h>

#include "common/cpu/vectorized.h"

#define BLOCK GCV_TALLY_BLOCK
#define MAX_BLOCKS (G_MAXUINT16 / G_MAXUINT8)

void gcv_byte_tally_start(GcvByteTally *self, int wants, int lanes) {
  *self = (GcvByteTally){wants, lanes};
  for (int lane = 0; lane < lanes; lane++)
    gcv_tally_init(&self->tallies[lane]);
}

#define DEFINE_PASS(name, Total, fold)                                                             \
  GCV_VECTORIZED static void name(Total *restrict totals, const guint8 *restrict row,              \
                                  int length) {                                                    \
    for (; length >= BLOCK; length -= BLOCK, row += BLOCK)                                         \
      for (int i = 0; i < BLOCK; i++)                                                              \
        totals[i] = fold(totals[i], row[i]);                                                       \
    for (int i = 0; i < length; i++)                                                               \
      totals[i] = fold(totals[i], row[i]);                                                         \
  }

#define ADD(total, sample) ((total) + (sample))
#define COUNT_NONZERO(total, sample) ((total) + ((sample) != 0))
DEFINE_PASS(add_sums, gcv_u16, ADD)
DEFINE_PASS(count_nonzero, gcv_u16, COUNT_NONZERO)
DEFINE_PASS(find_lows, gcv_u8, GCV_MIN)
DEFINE_PASS(find_highs, gcv_u8, GCV_MAX)

/* Bytes are cut out of words, which is much quicker than widening them. */
GCV_VECTORIZED static void add_squares(gcv_u32 (*restrict totals)[BLOCK / 4],
                                       const guint8 *restrict row, int length) {
  for (; length >= BLOCK; length -= BLOCK, row += BLOCK) {
    for (gsize i = 0; i < BLOCK / 4; i++) {
      gcv_u32 word = 0;
      memcpy(&word, row + 4 * i, sizeof word);
      for (int byte = 0; byte < 4; byte++) {
        const gcv_u32 sample = GUINT32_FROM_LE(word) >> 8 * byte & G_MAXUINT8;
        totals[byte][i] += sample * sample;
      }
    }
  }
  for (int i = 0; i < length; i++)
    totals[i % 4][i / 4] += row[i] * row[i];
}

static void empty_totals(GcvByteTally *self) {
  for (int lane = 0; lane < self->lanes; lane++) {
    GcvTally *tally = &self->tallies[lane];
    for (int i = lane; i < BLOCK; i += self->lanes) {
      tally->sum.whole += self->sums[i];
      tally->nonzero += self->nonzero[i];
      tally->sqr_sum.whole += self->squares[i % 4][i / 4];
    }
    tally->abs_sum = tally->sum;
  }
  memset(self->sums, 0, sizeof self->sums);
  memset(self->nonzero, 0, sizeof self->nonzero);
  memset(self->squares, 0, sizeof self->squares);
  self->n_blocks = 0;
}

static void add_totals(GcvByteTally *self, const guint8 *bytes, int length) {
  const int n_blocks = (length + BLOCK - 1) / BLOCK;
  if (self->n_blocks + n_blocks > MAX_BLOCKS)
    empty_totals(self);
  self->n_blocks += n_blocks;
  if (self->wants & (GCV_TALLY_SUM | GCV_TALLY_ABS_SUM))
    add_sums(self->sums, bytes, length);
  if (self->wants & GCV_TALLY_SQR_SUM)
    add_squares(self->squares, bytes, length);
  if (self->wants & GCV_TALLY_NONZERO)
    count_nonzero(self->nonzero, bytes, length);
}

/* Spreads a lane's extreme over the block and, if it is new, finds it in the row. */
static void settle(const GcvByteTally *self, gcv_u8 *extremes, gboolean is_low, int lane,
                   const guint8 *row, GcvTally *tally) {
  gcv_u8 best = extremes[lane];
  for (int i = lane; i < BLOCK; i += self->lanes)
    best = is_low ? MIN(best, extremes[i]) : MAX(best, extremes[i]);
  for (int i = lane; i < BLOCK; i += self->lanes)
    extremes[i] = best;
  gcv_f64 *value = is_low ? &tally->min : &tally->max;
  if (best == *value)
    return;
  int x = 0;
  while (row[x * self->lanes + lane] != best)
    x++;
  *value = best;
  *(is_low ? &tally->min_at : &tally->max_at) = tally->count + x;
}

/* A block of the extremes so far shows at once whether a row has a new one, which few have. */
static void add_extremes(GcvByteTally *self, gboolean is_low, const guint8 *row, int length) {
  gcv_u8 *extremes = is_low ? self->lows : self->highs, before[BLOCK];
  const gboolean is_first = self->tallies[0].count == 0;
  if (is_first)
    memset(extremes, is_low ? G_MAXUINT8 : 0, BLOCK);
  memcpy(before, extremes, BLOCK);
  (is_low ? find_lows : find_highs)(extremes, row, length);
  if (is_first || memcmp(before, extremes, BLOCK) != 0)
    for (int lane = 0; lane < self->lanes; lane++)
      settle(self, extremes, is_low, lane, row, &self->tallies[lane]);
}

void gcv_byte_tally_add_row(GcvByteTally *self, const guint8 *row, int width) {
  const int length = width * self->lanes;
  for (int i = 0; i < length; i += MAX_BLOCKS * BLOCK)
    add_totals(self, row + i, MIN(length - i, MAX_BLOCKS * BLOCK));
  if (self->wants & GCV_TALLY_EXTREMES) {
    add_extremes(self, TRUE, row, length);
    add_extremes(self, FALSE, row, length);
  }
  for (int lane = 0; lane < self->lanes; lane++)
    self->tallies[lane].count += width;
}

const GcvTally *gcv_byte_tally_of_lane(GcvByteTally *self, int lane) {
  empty_totals(self);
  return &self->tallies[lane];
}
