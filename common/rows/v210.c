#include "common/rows/samples.h"

#include <string.h>

#include "common/rows/vectorized.h"
#include "kernels/shared/v210.h"

typedef gcv_u16 Samples __attribute__((vector_size(GCV_VECTOR_SIZE)));

/* A vector holds a group. Each sample is picked with its neighbours' bits, which a multiplication
 * and a shift push out. */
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
  for (gssize x = 0; x < n; x += count, from += GCV_V210_BYTES) {
    GcvVector group;
    memcpy(&group, from, sizeof group);
    const Samples samples = (Samples)gcv_pick(group, picks) * gains >> (16 - GCV_V210_BITS);
    if (x + vector_samples <= n)
      memcpy((gcv_u16 *)to + x, &samples, sizeof samples);
    else
      memcpy((gcv_u16 *)to + x, &samples, 2 * MIN(count, n - x));
  }
}

GCV_INLINE void write_group(guint8 *to, const gcv_u16 *y, const gcv_u16 *u, const gcv_u16 *v) {
  const gcv_u32 words[] = {gcv_v210_word(u[0], y[0], v[0]), gcv_v210_word(y[1], u[1], y[2]),
                           gcv_v210_word(v[1], y[3], u[2]), gcv_v210_word(y[4], v[2], y[5])};
  memcpy(to, words, sizeof words);
}

GCV_VECTORIZED void gcv_v210_interleave(guint8 *restrict to, const void *const *rows, int n) {
  const gcv_u16 *y = rows[0], *u = rows[1], *v = rows[2];
  gssize x = 0;
  for (; x + GCV_V210_PIXELS <= n; x += GCV_V210_PIXELS, to += GCV_V210_BYTES)
    write_group(to, y + x, u + x / 2, v + x / 2);
  if (x == n)
    return;
  gcv_u16 last[3][GCV_V210_PIXELS] = {{0}};
  for (gssize i = 0; x + i < n; i++) {
    last[0][i] = y[x + i];
    last[1][i / 2] = u[(x + i) / 2];
    last[2][i / 2] = v[(x + i) / 2];
  }
  write_group(to, last[0], last[1], last[2]);
}
