#include "common/ops/filter/deinterlace.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/vectorized.h"

typedef void (*FillRow)(void *out, const void *const *own, const void *const *other, int count,
                        const GcvDeinterlace *how);

#define COLUMN(sample, rows, i)                                                                    \
  {                                                                                                \
    ((const sample *)rows[0])[i], ((const sample *)rows[1])[i], ((const sample *)rows[2])[i],      \
        ((const sample *)rows[3])[i], ((const sample *)rows[4])[i], ((const sample *)rows[5])[i],  \
        ((const sample *)rows[6])[i]                                                               \
  }

#define DEFINE_FILL(depth, work, wide)                                                             \
  GCV_VECTORIZED static void fill_##depth(void *restrict out, const void *const *own,              \
                                          const void *const *other, int count,                     \
                                          const GcvDeinterlace *how) {                             \
    const gcv_##work level = (gcv_##work)how->level;                                               \
    const int n_alone = how->method == GCV_DEINTERLACE_ALONE ? count : 0;                          \
    for (int i = 0; i < n_alone; i++) {                                                            \
      const gcv_##work column[] = COLUMN(gcv_##depth, own, i);                                     \
      ((gcv_##depth *)out)[i] = gcv_##depth##_from_##wide(gcv_fill_alone_##work(column));          \
    }                                                                                              \
    for (int i = n_alone; i < count; i++) {                                                        \
      const gcv_##work column[] = COLUMN(gcv_##depth, own, i);                                     \
      const gcv_##work beside[] = COLUMN(gcv_##depth, other, i);                                   \
      ((gcv_##depth *)out)[i] =                                                                    \
          gcv_##depth##_from_##wide(gcv_fill_adaptively_##work(column, beside, level));            \
    }                                                                                              \
  }

DEFINE_FILL(u8, s16, s32)
DEFINE_FILL(s8, s16, s32)
DEFINE_FILL(u16, s32, s32)
DEFINE_FILL(s16, s32, s32)
DEFINE_FILL(s32, f64, f64)
DEFINE_FILL(f32, f32, f32)
DEFINE_FILL(f64, f64, f64)

#define LIST_FILL(ID, name) [GCV_##ID] = fill_##name,
static const FillRow fills[GCV_N_DEPTHS] = {GCV_DEPTHS(LIST_FILL)};

void gcv_deinterlace_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const GcvDeinterlace how = gcv_deinterlace_parameters(routine, run->frame_data);
  for (int c = 0; c < routine->n_outputs; c++) {
    for (int y = top; y < bottom; y++) {
      void *out = gcv_output_row(run, c, y);
      if (how.method == GCV_DEINTERLACE_COPY || y % 2 != how.first_missing) {
        memcpy(out, gcv_plane_row(&run->in[c], y),
               (gsize)routine->width * gcv_depths[routine->depth].size);
        continue;
      }
      const void *own[GCV_DEINTERLACE_ROWS], *other[GCV_DEINTERLACE_ROWS];
      for (int r = 0; r < GCV_DEINTERLACE_ROWS; r++) {
        const int row = gcv_row_in_field(y - GCV_DEINTERLACE_REACH + r, routine->height);
        own[r] = gcv_plane_row(&run->in[c], row);
        other[r] = gcv_plane_row(&run->in[routine->n_outputs + c], row);
      }
      fills[routine->depth](out, own, other, routine->width, &how);
    }
  }
}
