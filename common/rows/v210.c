#include "common/rows/samples.h"

#include <string.h>

#include "common/rows/vectorized.h"
#include "kernels/shared/v210.h"

typedef gcv_u16 Samples __attribute__((vector_size(GCV_VECTOR_SIZE)));

/* A vector holds a group. Each sample is picked with its neighbours' bits, which a multiplication
 * and a shift push out. */
GCV_INLINE Samples read_group(const guint8 *from, GcvVector picks, Samples gains) {
  GcvVector group;
  memcpy(&group, from, sizeof group);
  return (Samples)gcv_pick(group, picks) * gains >> (16 - GCV_V210_BITS);
}

GCV_VECTORIZED void gcv_v210_gather(void *to, const guint8 *from, int offset, int step, int n) {
  const int count = 2 * GCV_V210_SAMPLES / step, vector_samples = GCV_VECTOR_SIZE / 2;
  GcvVector picks = {0};
  Samples gains = {0};
  for (int i = 0; i < count; i++) {
    const int sample = (offset + i * step) / 2, bit = sample / 3 * 32 + sample % 3 * GCV_V210_BITS;
    picks[2 * i] = bit / 8;
    picks[2 * i + 1] = bit / 8 + 1;
    gains[i] = 1 << (16 - GCV_V210_BITS - bit % 8);
  }
  /* What a store writes past its group, the next overwrites. */
  gssize x = 0;
#pragma GCC unroll 4
  for (; x <= n - vector_samples; x += count, from += GCV_V210_BYTES) {
    const Samples samples = read_group(from, picks, gains);
    memcpy((gcv_u16 *)to + x, &samples, sizeof samples);
  }
  for (; x < n; x += count, from += GCV_V210_BYTES) {
    const Samples samples = read_group(from, picks, gains);
    memcpy((gcv_u16 *)to + x, &samples, 2 * MIN(count, n - x));
  }
}

GCV_INLINE void write_group(guint8 *to, const gcv_u16 *y, const gcv_u16 *uv) {
  const gcv_u32 words[] = {gcv_v210_word(uv[0], y[0], uv[1]), gcv_v210_word(y[1], uv[2], y[2]),
                           gcv_v210_word(uv[3], y[3], uv[4]), gcv_v210_word(y[4], uv[5], y[5])};
  memcpy(to, words, sizeof words);
}

GCV_VECTORIZED void gcv_v210_interleave(guint8 *restrict to, const void *luma, const void *chroma,
                                        int n) {
  const gcv_u16 *y = luma, *uv = chroma;
  gssize x = 0;
  for (; x + GCV_V210_PIXELS <= n; x += GCV_V210_PIXELS, to += GCV_V210_BYTES)
    write_group(to, y + x, uv + x);
  if (x == n)
    return;
  gcv_u16 last[2][GCV_V210_PIXELS] = {{0}};
  memcpy(last[0], y + x, (n - x) * sizeof *y);
  memcpy(last[1], uv + x, (n - x + n % 2) * sizeof *uv);
  write_group(to, last[0], last[1]);
}
