/* A block picks the largest of some keys, by finding the least one's leading bytes. */
#include "together.cuh"

#define GCV_DIGITS 256
#define GCV_DIGITS_OF_LANE (GCV_DIGITS / 32)

/* The includer's: the nth key, or 0 if that one does not count. */
GCV_INLINE gcv_u64 gcv_key_at(const GcvArguments *a, gcv_u32 index);

typedef struct {
  gcv_u64 least_key; /* above 0 */
  gcv_u32 n_keys, n_kept;
  gcv_u32 n_above; /* of those kept, how many lead with larger bytes than least_key */
} GcvCutoff;

/* By one warp: extends the cutoff by the highest digit that still keeps enough. */
GCV_INLINE void gcv_choose_digit(GcvCutoff *cutoff, const gcv_u32 *counts, int shift,
                                 gcv_u32 wanted) {
  const int lane = GCV_THREAD, highest = GCV_DIGITS - 1 - lane * GCV_DIGITS_OF_LANE;
  gcv_u32 own = 0;
  GCV_EACH (i, GCV_DIGITS_OF_LANE)
    own += counts[highest - i];
  const gcv_u32 n_kept = gcv_warp_running_sum(own + (lane == 0 ? cutoff->n_above : 0));
  __syncwarp();
  gcv_u32 n_above = n_kept - own;
  if (n_above >= wanted || n_kept < wanted)
    return;
  int digit = highest;
  while (n_above + counts[digit] < wanted)
    n_above += counts[digit--];
  cutoff->least_key |= (gcv_u64)digit << shift;
  cutoff->n_kept = n_above + counts[digit];
  cutoff->n_above = n_above;
}

/* Keeps all keys if there is room. Otherwise it keeps at least those wanted. It reads them only
 * after a barrier. */
GCV_INLINE GcvCutoff gcv_find_cutoff(const GcvArguments *a, gcv_u32 length, gcv_u32 wanted,
                                     gcv_u32 room) {
  __shared__ GcvCutoff shared;
  __shared__ gcv_u32 counts[GCV_DIGITS];
  GcvCutoff cutoff = {0, 0, 0, 0};
  if (GCV_THREAD == 0)
    shared = cutoff;
  __syncthreads();
  gcv_u32 n_keys = 0;
  GCV_EACH_OF_BLOCK (i, length)
    n_keys += gcv_key_at(a, i) != 0;
  n_keys = gcv_warp_sum(n_keys);
  if (GCV_THREAD % 32 == 0 && n_keys)
    atomicAdd(&shared.n_keys, n_keys);
  __syncthreads();
  cutoff.n_kept = cutoff.n_keys = shared.n_keys;

  for (int shift = 56; cutoff.n_kept > room; shift -= 8) {
    if (GCV_THREAD < GCV_DIGITS)
      counts[GCV_THREAD] = 0;
    __syncthreads();
    GCV_EACH_OF_BLOCK (i, length) {
      const gcv_u64 key = gcv_key_at(a, i), digit = (key ^ cutoff.least_key) >> shift;
      if (key && digit < GCV_DIGITS)
        atomicAdd(&counts[digit], 1);
    }
    __syncthreads();
    if (GCV_THREAD < 32)
      gcv_choose_digit(&shared, counts, shift, wanted);
    __syncthreads();
    cutoff = shared;
  }
  cutoff.least_key = GCV_MAX(cutoff.least_key, 1);
  return cutoff;
}
