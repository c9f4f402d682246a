#include "common/rows/samples.h"

#include <string.h>

#include "common/rows/vectorized.h"

/* As many whole pixels as a vector holds move at once. What a store writes past them, the next
 * overwrites. Returns how many pixels are done. */
GCV_VECTORIZED static int pick_vectors(guint8 *to, int size, const guint8 *from, gssize step,
                                       const guint8 *offsets, int n) {
  const int count = GCV_VECTOR_SIZE / MAX(size, (int)ABS(step));
  if (count == 0)
    return 0;
  /* Going backwards, the first pixel is the vector's last. */
  const gssize first = step < 0 ? GCV_VECTOR_SIZE + step : 0;
  GcvVector picks = {0};
  for (int i = 0, x = 0; x < count; x++)
    for (int byte = 0; byte < size; byte++)
      picks[i++] = first + x * step + offsets[byte];

  const int end = n - GCV_VECTOR_SIZE / MIN(size, (int)ABS(step)) - 1;
  gssize x = 0;
#pragma GCC unroll 4
  for (; x < end; x += count) {
    GcvVector bytes;
    memcpy(&bytes, from + x * step - first, sizeof bytes);
    bytes = gcv_pick(bytes, picks);
    memcpy(to + x * size, &bytes, sizeof bytes);
  }
  return (int)x;
}

void gcv_pixels_pick(guint8 *to, int size, const guint8 *from, int step, const guint8 *offsets,
                     int n) {
  for (gssize x = pick_vectors(to, size, from, step, offsets, n); x < n; x++)
    for (int byte = 0; byte < size; byte++)
      to[x * size + byte] = from[x * step + offsets[byte]];
}

GCV_VECTORIZED void gcv_pixels_mirror(guint8 *restrict to, const guint8 *from, int size, int n) {
  static const guint8 in_order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const guint8 *last = from + (gssize)(n - 1) * size;
  if (size == 1) {
    for (gssize x = 0; x < n; x++)
      to[x] = last[-x];
    return;
  }
  for (gssize x = pick_vectors(to, size, last, -size, in_order, n); x < n; x++)
    memcpy(to + x * size, last - x * size, size);
}

GCV_VECTORIZED void gcv_pixels_merge(guint8 *restrict to, const guint8 *restrict from,
                                     const guint8 *restrict mask, int length) {
  typedef guint8 Pixel __attribute__((vector_size(GCV_MAX_PIXEL)));
  Pixel bits, kept, taken;
  memcpy(&bits, mask, sizeof bits);
  int i = 0;
#pragma GCC unroll 4
  for (; i + GCV_MAX_PIXEL <= length; i += GCV_MAX_PIXEL) {
    memcpy(&kept, to + i, sizeof kept);
    memcpy(&taken, from + i, sizeof taken);
    kept ^= (kept ^ taken) & bits;
    memcpy(to + i, &kept, sizeof kept);
  }
  for (; i < length; i++)
    to[i] ^= (to[i] ^ from[i]) & mask[i % GCV_MAX_PIXEL];
}
