#include "common/rows/samples.h"

#include <string.h>

#include "common/rows/vectorized.h"
#include "kernels/shared/saturate.h"

#define CONVERT_CASE(TO, to, from, work)                                                           \
  case GCV_##TO:                                                                                   \
    for (int x = 0; x < n; x++)                                                                    \
      ((gcv_##to *)out)[x] = gcv_##to##_from_##work(in[x]);                                        \
    break;

#define DEFINE_CONVERT(from, work)                                                                 \
  GCV_VECTORIZED static void convert_##from(void *restrict out, GcvDepth depth,                    \
                                            const void *restrict samples, int n) {                 \
    const gcv_##from *in = samples;                                                                \
    switch (depth) {                                                                               \
      CONVERT_CASE(U8, u8, from, work)                                                             \
      CONVERT_CASE(S8, s8, from, work)                                                             \
      CONVERT_CASE(U16, u16, from, work)                                                           \
      CONVERT_CASE(S16, s16, from, work)                                                           \
      CONVERT_CASE(S32, s32, from, work)                                                           \
      CONVERT_CASE(F32, f32, from, work)                                                           \
    default:                                                                                       \
      CONVERT_CASE(F64, f64, from, work)                                                           \
    }                                                                                              \
  }

DEFINE_CONVERT(u8, s32)
DEFINE_CONVERT(s8, s32)
DEFINE_CONVERT(u16, s32)
DEFINE_CONVERT(s16, s32)
DEFINE_CONVERT(s32, s32)
DEFINE_CONVERT(f32, f32)
DEFINE_CONVERT(f64, f64)

void gcv_samples_convert(void *to, GcvDepth to_depth, const void *from, GcvDepth from_depth,
                         int n) {
#define LIST_CONVERT(ID, name) convert_##name,
  static void (*const converters[])(void *, GcvDepth, const void *,
                                    int) = {GCV_DEPTHS(LIST_CONVERT)};
  converters[from_depth](to, to_depth, from, n);
}

GCV_INLINE void move(guint8 *restrict to, gssize to_step, const guint8 *restrict from,
                     gssize from_step, gssize size, gssize n) {
  for (gssize x = 0; x < n; x++)
    memcpy(to + x * to_step, from + x * from_step, size);
}

GCV_VECTORIZED void gcv_samples_gather(void *to, const guint8 *from, int size, int step, int n) {
  if (step <= 4 * size && step % size == 0)
    GCV_WITH_SIZE(size,
                  GCV_WITH_COUNT(step / size, move(to, SIZE, from, (gssize)COUNT * SIZE, SIZE, n)));
  else
    GCV_WITH_SIZE(size, move(to, SIZE, from, step, SIZE, n));
}

GCV_INLINE void interleave(guint8 *restrict to, const void *const *rows, gssize count, gssize size,
                           gssize n) {
  const guint8 *from[4] = {rows[0], rows[1 % count], rows[2 % count], rows[3 % count]};
  for (gssize x = 0; x < n; x++)
    for (gssize c = 0; c < count; c++)
      memcpy(to + (x * count + c) * size, from[c] + x * size, size);
}

GCV_VECTORIZED void gcv_samples_interleave(guint8 *to, const void *const *rows, int n_rows,
                                           int size, int n) {
  GCV_WITH_SIZE(size, GCV_WITH_COUNT(n_rows, interleave(to, rows, COUNT, SIZE, n)));
}

void gcv_samples_double(void *to, const void *from, int size, int n) {
  gcv_samples_interleave(to, (const void *[]){from, from}, 2, size, n / 2);
  if (n % 2)
    memcpy((guint8 *)to + (gsize)(n - 1) * size, (const guint8 *)from + (gsize)(n / 2) * size,
           size);
}

void gcv_samples_fill(void *to, const void *pixel, int size, int n) {
  const gsize total = (gsize)size * n;
  memcpy(to, pixel, size);
  for (gsize done = size; done < total; done *= 2)
    memcpy((guint8 *)to + done, to, MIN(done, total - done));
}
