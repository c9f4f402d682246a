#include "common/rows/fold.h"

#include "common/rows/avx2.h"

#define MAX_TERMS 8
#define BLOCK 32

static gcv_u32 round_short(GcvShortRounding rounding, gcv_u32 total) {
  return ((total + rounding.offset) * rounding.multipliers[0] >> 16) * rounding.multipliers[1] >>
         16;
}

GcvShortRounding gcv_fold_shorten_rounding(const GcvWindow *window, int highest) {
  const gcv_u64 multiplier = window->multiplier, offset = window->offset;
  const int spare_bits = 24 - (int)g_bit_storage(multiplier);
  if (multiplier < 256 || spare_bits < 1 || highest + offset / multiplier > G_MAXUINT16)
    return (GcvShortRounding){0};
  const GcvShortRounding rounding = {
      offset / multiplier, {((multiplier << spare_bits) + 255) >> 8, 1 << (16 - spare_bits)}};
  /* Both only rise, so they agree everywhere if they do on either side of each rise. */
  for (gcv_u64 level = 0; level <= 256; level++) {
    const gcv_u64 rise = (MAX(level << 24, offset) - offset + multiplier - 1) / multiplier;
    for (int before = 0; before < 2; before++) {
      const int total = CLAMP((int)rise - before, 0, highest);
      if (round_short(rounding, total) != gcv_round_to_u8(total, multiplier, offset) >> 24)
        return (GcvShortRounding){0};
    }
  }
  return rounding;
}

#ifdef __x86_64__
GCV_AVX2 GCV_INLINE void fold_blocks(GcvShortRounding rounding, guint8 *out, const GcvTerm *terms,
                                     int count, gssize n) {
  const gcv_u16 *rows[MAX_TERMS];
  __m256i taps[MAX_TERMS];
  for (int t = 0; t < count; t++) {
    rows[t] = terms[t].samples;
    taps[t] = _mm256_set1_epi16((gcv_s16)terms[t].weight);
  }
  for (gssize next = 0; next < n; next += BLOCK) {
    /* The last block overlaps the one before. */
    const gssize x = MIN(next, n - BLOCK);
    __m256i totals[2];
#pragma GCC unroll 2
    for (gssize i = 0; i < 2; i++) {
      totals[i] = _mm256_set1_epi16((gcv_s16)rounding.offset);
      for (int t = 0; t < count; t++)
        totals[i] = _mm256_add_epi16(
            totals[i], _mm256_mullo_epi16(gcv_load_32(rows[t] + x + i * BLOCK / 2), taps[t]));
      for (int k = 0; k < 2; k++)
        totals[i] =
            _mm256_mulhi_epu16(totals[i], _mm256_set1_epi16((gcv_s16)rounding.multipliers[k]));
    }
    gcv_prefetch(out + x, GCV_PREFETCH_DISTANCE);
    _mm256_storeu_si256((__m256i_u *)(out + x),
                        _mm256_permute4x64_epi64(_mm256_packus_epi16(totals[0], totals[1]),
                                                 _MM_SHUFFLE(3, 1, 2, 0)));
  }
}

GCV_AVX2 static void fold_row(GcvShortRounding rounding, guint8 *out, const GcvTerm *terms,
                              int count, int n) {
  if (count == 3)
    fold_blocks(rounding, out, terms, 3, n);
  else if (count == 5)
    fold_blocks(rounding, out, terms, 5, n);
  else
    fold_blocks(rounding, out, terms, count, n);
}
#endif

gboolean gcv_fold_into_bytes(GcvShortRounding rounding, guint8 *out, const GcvTerm *terms,
                             int count, int n) {
  if (!rounding.multipliers[0] || count > MAX_TERMS || n < BLOCK || !gcv_has_avx2())
    return FALSE;
#ifdef __x86_64__
  fold_row(rounding, out, terms, count, n);
#endif
  return TRUE;
}
