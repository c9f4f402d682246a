/* Included by accumulator.h once for each size of sample. */

#ifdef GCV_IS_REAL
#define GCV_PART real
#define GCV_BEYOND GCV_INFINITY
#define GCV_COUNTS(i) (counted[i] && samples[i] == samples[i])
#define GCV_RANK(sample, tie) (sample)
#else
#define GCV_PART whole
#define GCV_BEYOND ((GCV_SAMPLE)1 << (8 * sizeof(GCV_SAMPLE) - 2))
#define GCV_COUNTS(i) (counted[i] != 0)
/* With its place in the low bits, the extreme of a run also says where it is. */
#define GCV_RANK(sample, tie) (locates ? (sample)*GCV_ACCUMULATOR_MAX_RUN + (tie) : (sample))
#endif

/* Adds a run of samples, the first of which is at a position past all added so far. */
GCV_INLINE void GCV_ACCUMULATOR_ADD(GcvAccumulator *accumulator, int wants,
                                    const GCV_SAMPLE *samples, const gcv_s32 *counted, int length,
                                    int position) {
  const bool locates = (wants & GCV_ACCUMULATOR_LOCATIONS) != 0;
  int count = 0, nonzero = 0;
  GCV_SAMPLE sum = 0, abs_sum = 0, low = GCV_BEYOND, high = -GCV_BEYOND;
  GCV_SQUARE squares = 0;
  gcv_u64 squares_high = 0;

  GCV_UNROLL
  for (int i = 0; i < length; i++) {
    const bool counts = GCV_COUNTS(i);
    const GCV_SAMPLE loaded = samples[i];
    const GCV_SAMPLE sample = counts ? loaded : 0;
    const GCV_SAMPLE size = sample < 0 ? -sample : sample;
    const GCV_SAMPLE for_low = counts ? GCV_RANK(loaded, i) : GCV_BEYOND;
    const GCV_SAMPLE for_high =
        counts ? GCV_RANK(loaded, GCV_ACCUMULATOR_MAX_RUN - 1 - i) : -GCV_BEYOND;
    GCV_SQUARE square = (GCV_SQUARE)size * (GCV_SQUARE)size;
#ifndef GCV_IS_REAL
    if (sizeof(GCV_SAMPLE) == 8) {
      squares_high += (gcv_u64)square >> 32;
      square = (gcv_u32)square;
    }
#endif
    count += counts;
    nonzero += sample != 0;
    sum += sample;
    abs_sum += size;
    squares += square;
    low = GCV_MIN(low, for_low);
    high = GCV_MAX(high, for_high);
  }
  if (count == 0)
    return;

  accumulator->count += count;
  accumulator->nonzero += nonzero;
  accumulator->sum.GCV_PART += sum;
  accumulator->abs_sum.GCV_PART += abs_sum;
  accumulator->sqr_sum.GCV_PART += squares;
  accumulator->sqr_sum_high += (gcv_s64)squares_high;

  int first_low = 0, first_high = 0;
  if (locates) {
#ifdef GCV_IS_REAL
    GCV_UNROLL
    for (int i = length - 1; i >= 0; i--) {
      first_low = counted[i] && samples[i] == low ? i : first_low;
      first_high = counted[i] && samples[i] == high ? i : first_high;
    }
#else
    first_low = (int)(low & (GCV_ACCUMULATOR_MAX_RUN - 1));
    first_high = (int)(~high & (GCV_ACCUMULATOR_MAX_RUN - 1));
    low >>= GCV_ACCUMULATOR_RUN_BITS;
    high >>= GCV_ACCUMULATOR_RUN_BITS;
#endif
    if ((gcv_f64)low < accumulator->min || accumulator->min_at == GCV_NOWHERE)
      accumulator->min_at = position + first_low;
    if ((gcv_f64)high > accumulator->max || accumulator->max_at == GCV_NOWHERE)
      accumulator->max_at = position + first_high;
  }
  accumulator->min = GCV_MIN(accumulator->min, (gcv_f64)low);
  accumulator->max = GCV_MAX(accumulator->max, (gcv_f64)high);
}

#undef GCV_ACCUMULATOR_ADD
#undef GCV_SAMPLE
#undef GCV_SQUARE
#undef GCV_IS_REAL
#undef GCV_PART
#undef GCV_BEYOND
#undef GCV_COUNTS
#undef GCV_RANK
