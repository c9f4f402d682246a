/* The statistics of whole rows of interleaved bytes, with a loop for each thing wanted. */
#pragma once

#include "common/image/format.h"
#include "kernels/shared/tally.h"

/* Rows are cut into blocks, and each byte of a block has totals of its own. This is a whole number
 * of vectors, and of pixels of any size. */
#define GCV_TALLY_BLOCK 96

typedef struct {
  int wants, lanes;
  int n_blocks; /* in the narrow totals */
  gcv_u16 sums[GCV_TALLY_BLOCK], nonzero[GCV_TALLY_BLOCK];
  gcv_u32 squares[GCV_TALLY_BLOCK];
  gcv_u8 lows[GCV_TALLY_BLOCK], highs[GCV_TALLY_BLOCK];
  GcvTally tallies[GCV_MAX_CHANNELS];
} GcvByteTally;

void gcv_byte_tally_start(GcvByteTally *self, int wants, int lanes);
void gcv_byte_tally_add_row(GcvByteTally *self, const guint8 *row, int width);
/* Of the rows so far. */
const GcvTally *gcv_byte_tally_of_lane(GcvByteTally *self, int lane);
