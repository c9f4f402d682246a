/* Included by accumulator.h once for each size of sample. */

#ifdef GCV_IS_REAL
#define GCV_PART real
#define GCV_COUNTS(i) (counted[i] && gcv_f64_is_equal(samples[i], samples[i]))
#if GCV_SOFT_DOUBLES
#define GCV_RANKED gcv_s64
#define GCV_BEYOND GCV_F64_INFINITY_BITS
#define GCV_RANK(sample, tie) gcv_rank_of_f64(sample)
#define GCV_EXTREME(ranked) (ranked)
#else
#define GCV_RANKED gcv_f64
#define GCV_BEYOND GCV_INFINITY
#define GCV_RANK(sample, tie) (sample)
#define GCV_EXTREME gcv_rank_of_f64
#endif
#else
#define GCV_PART whole
#define GCV_COUNTS(i) (counted[i] != 0)
#define GCV_RANKED GCV_SAMPLE
#define GCV_BEYOND ((GCV_SAMPLE)1 << (8 * sizeof(GCV_SAMPLE) - 2))
/* With its place in the low bits, the extreme of a run also says where it is. */
#define GCV_RANK(sample, tie) (locates ? (sample)*GCV_ACCUMULATOR_MAX_RUN + (tie) : (sample))
#define GCV_EXTREME(ranked) (ranked)
#endif

/* Adds a run of samples, the first of which is at a position past all added so far. */
GCV_INLINE void GCV_ACCUMULATOR_ADD(GcvAccumulator *accumulator, int wants,
                                    const GCV_SAMPLE *samples, const gcv_s32 *counted, int length,
                                    int position) {
  const bool locates = (wants & GCV_ACCUMULATOR_LOCATIONS) != 0;
  int count = 0, nonzero = 0;
  GCV_SAMPLE sum = 0, abs_sum = 0;
  GCV_RANKED low = GCV_BEYOND, high = -GCV_BEYOND;
  GCV_SQUARE squares = 0;
  gcv_u64 squares_high = 0;

#if defined(GCV_IS_REAL) && GCV_SOFT_DOUBLES
  gcv_f64 kept[4];
#endif

  GCV_UNROLL
  for (int i = 0; i < length; i++) {
    const bool counts = GCV_COUNTS(i);
    const GCV_SAMPLE loaded = samples[i];
    const GCV_SAMPLE sample = counts ? loaded : 0;
    const GCV_SAMPLE size = sample < 0 ? -sample : sample;
    const GCV_RANKED for_low = counts ? GCV_RANK(loaded, i) : GCV_BEYOND;
    const GCV_RANKED for_high =
        counts ? GCV_RANK(loaded, GCV_ACCUMULATOR_MAX_RUN - 1 - i) : -GCV_BEYOND;
    GCV_SQUARE square = (GCV_SQUARE)size * (GCV_SQUARE)size;
#ifndef GCV_IS_REAL
    if (sizeof(GCV_SAMPLE) == 8) {
      squares_high += (gcv_u64)square >> 32;
      square = (gcv_u32)square;
    }
#elif GCV_SOFT_DOUBLES
    kept[i] = sample;
#endif
    count += counts;
    nonzero += GCV_RANK(sample, 0) != 0;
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
#if defined(GCV_IS_REAL) && GCV_SOFT_DOUBLES
  GcvRealSums sums = {accumulator->sum.real, accumulator->abs_sum.real, accumulator->sqr_sum.real};
  sums = gcv_add_four_reals(sums, wants, kept[0], kept[1], kept[2], kept[3]);
  accumulator->sum.real = sums.sum;
  accumulator->abs_sum.real = sums.abs_sum;
  accumulator->sqr_sum.real = sums.sqr_sum;
#else
  accumulator->sum.GCV_PART += sum;
  accumulator->abs_sum.GCV_PART += abs_sum;
  accumulator->sqr_sum.GCV_PART += squares;
#endif
  accumulator->sqr_sum_high += (gcv_s64)squares_high;

  int first_low = 0, first_high = 0;
  if (locates) {
#ifdef GCV_IS_REAL
    GCV_UNROLL
    for (int i = length - 1; i >= 0; i--) {
      first_low = counted[i] && GCV_RANK(samples[i], 0) == low ? i : first_low;
      first_high = counted[i] && GCV_RANK(samples[i], 0) == high ? i : first_high;
    }
#else
    first_low = (int)(low & (GCV_ACCUMULATOR_MAX_RUN - 1));
    first_high = (int)(~high & (GCV_ACCUMULATOR_MAX_RUN - 1));
    low >>= GCV_ACCUMULATOR_RUN_BITS;
    high >>= GCV_ACCUMULATOR_RUN_BITS;
#endif
    if (GCV_EXTREME(low) < accumulator->min || accumulator->min_at == GCV_NOWHERE)
      accumulator->min_at = position + first_low;
    if (GCV_EXTREME(high) > accumulator->max || accumulator->max_at == GCV_NOWHERE)
      accumulator->max_at = position + first_high;
  }
  accumulator->min = GCV_MIN(accumulator->min, GCV_EXTREME(low));
  accumulator->max = GCV_MAX(accumulator->max, GCV_EXTREME(high));
}

#undef GCV_ACCUMULATOR_ADD
#undef GCV_SAMPLE
#undef GCV_SQUARE
#undef GCV_IS_REAL
#undef GCV_PART
#undef GCV_BEYOND
#undef GCV_COUNTS
#undef GCV_RANK
#undef GCV_RANKED
#undef GCV_EXTREME
