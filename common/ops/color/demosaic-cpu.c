#include <string.h>

#include "common/ops/color/conversions.h"
#include "common/rows/rows.h"
#include "common/rows/vectorized.h"
#include "kernels/ops/color/mosaic.h"

/* Makes one of the colours for the pixels between the first and the last of a row. */
typedef void (*RowFunc)(const GcvPlane *in, int y, int width, GcvMosaic mosaic, int color,
                        void *out);

/* The loops see the colour and the pixels' places in the pattern as constants. */
#define DEFINE_ROW(sample, work)                                                                   \
  GCV_DEFINE_DEMOSAIC(pixel_##sample, sample, work)                                                \
  GCV_INLINE void pairs_##sample(const GcvPlane *in, int y, int width, int dx, int dy, int color,  \
                                 gcv_##sample *restrict out) {                                     \
    const gcv_##sample *above = gcv_plane_row(in, y - 1), *at = gcv_plane_row(in, y),              \
                       *below = gcv_plane_row(in, y + 1);                                          \
    gcv_##work colors[4];                                                                          \
    gssize x = 1;                                                                                  \
    for (; x + 2 < width; x += 2) {                                                                \
      pixel_##sample(above + x, at + x, below + x, dx + 1, dy, colors);                            \
      out[x] = (gcv_##sample)colors[color];                                                        \
      pixel_##sample(above + x + 1, at + x + 1, below + x + 1, dx, dy, colors);                    \
      out[x + 1] = (gcv_##sample)colors[color];                                                    \
    }                                                                                              \
    if (x + 1 < width) {                                                                           \
      pixel_##sample(above + x, at + x, below + x, dx + 1, dy, colors);                            \
      out[x] = (gcv_##sample)colors[color];                                                        \
    }                                                                                              \
  }                                                                                                \
  GCV_VECTORIZED static void row_##sample(const GcvPlane *in, int y, int width, GcvMosaic mosaic,  \
                                          int color, void *out) {                                  \
    const int wanted = color * 4 + (y + mosaic.red_y) % 2 * 2 + mosaic.red_x;                      \
    _Pragma("GCC unroll 16") for (int k = 0; k < 16; k++) if (k == wanted)                         \
        pairs_##sample(in, y, width, k % 2, k / 2 % 2, k / 4, out);                                \
  }

DEFINE_ROW(u8, u32)
DEFINE_ROW(u16, u32)
DEFINE_ROW(f32, f32)

void gcv_demosaic_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  static const RowFunc rows[GCV_N_DEPTHS] = {
      [GCV_U8] = row_u8, [GCV_U16] = row_u16, [GCV_F32] = row_f32};
  const gsize size = gcv_depths[routine->depth].size;
  const int width = routine->width;
  for (int y = top; y < bottom; y++) {
    for (int c = 0; c < routine->n_outputs; c++) {
      /* The outermost columns and rows repeat their neighbours. */
      guint8 *out = gcv_output_row(run, c, y);
      rows[routine->depth](&run->in[0], CLAMP(y, 1, routine->height - 2), width,
                           *(const GcvMosaic *)routine->parameters, routine->n_outputs == 1 ? 3 : c,
                           out);
      memcpy(out, out + size, size);
      memcpy(out + (width - 1) * size, out + (width - 2) * size, size);
    }
  }
}
