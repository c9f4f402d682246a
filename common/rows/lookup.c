#include "common/rows/samples.h"

#include "common/rows/avx2.h"

/* The wider loops return how far they came, and leave the rest to the narrower. */
#ifdef __x86_64__
__attribute__((target("avx512bw,avx512vbmi"))) static int look_up_64(guint8 *to, const guint8 *from,
                                                                     const guint8 *table, int n) {
  const __m512i first = _mm512_loadu_si512(table), second = _mm512_loadu_si512(table + 64),
                third = _mm512_loadu_si512(table + 128), fourth = _mm512_loadu_si512(table + 192);
  int x = 0;
  for (; x + 64 <= n; x += 64) {
    const __m512i bytes = _mm512_loadu_si512(from + x);
    _mm512_storeu_si512(to + x,
                        _mm512_mask_blend_epi8(_mm512_movepi8_mask(bytes),
                                               _mm512_permutex2var_epi8(first, bytes, second),
                                               _mm512_permutex2var_epi8(third, bytes, fourth)));
  }
  return x;
}

/* A shuffle looks up 16 entries, and gives 0 for a negative index. So in each half of the table, a
 * byte collects the changes from one 16 entries to the next until its index runs out. */
GCV_AVX2 static int look_up_32(guint8 *to, const guint8 *from, const guint8 *table, int n) {
  __m256i changes[16];
  for (gssize i = 0; n >= 32 && i < 16; i++) {
    changes[i] = gcv_load_twice(table + 16 * i);
    if (i % 8)
      changes[i] ^= gcv_load_twice(table + 16 * (i - 1));
  }
  int x = 0;
  for (; x + 32 <= n; x += 32) {
    __m256i low = gcv_load_32(from + x), high = low ^ _mm256_set1_epi8(G_MININT8), found = {0};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
      found ^= _mm256_shuffle_epi8(changes[i], low) ^ _mm256_shuffle_epi8(changes[8 + i], high);
      low = _mm256_subs_epi8(low, _mm256_set1_epi8(16));
      high = _mm256_subs_epi8(high, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256((__m256i_u *)(to + x), found);
  }
  return x;
}
#endif

gboolean gcv_lookups_are_quick(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512vbmi") != 0;
#else
  return FALSE;
#endif
}

void gcv_bytes_look_up(guint8 *to, const guint8 *from, const guint8 *table, int n) {
  int x = 0;
#ifdef __x86_64__
  if (gcv_lookups_are_quick())
    x = look_up_64(to, from, table, n);
  if (gcv_has_avx2())
    x += look_up_32(to + x, from + x, table, n - x);
#endif
#pragma GCC unroll 8
  for (; x < n; x++)
    to[x] = table[from[x]];
}
