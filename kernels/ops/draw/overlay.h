/* One picture over another, by its alpha. The lookups are its channels at every pixel, then alpha.
 */
#pragma once

#include "routine.h"
#include "saturate.h"

/* For channels of one size. */
typedef struct {
  int x, y, last_x, last_y; /* the picture's corner, and the frame's last pixel */
  int x_shift, y_shift;
  int lookups[4];  /* of each input; alpha's own is `alpha` */
  int alpha;       /* the last */
  gcv_f32 opacity; /* of a pixel, for each level of its alpha */
  gcv_f32 opaque;  /* the frame's alpha */
} GcvOverlay;

GCV_INLINE bool gcv_overlay_touches(const GcvOverlay *overlay, const GcvLookup *picture, int x,
                                    int y, int columns) {
  return (x << overlay->x_shift < overlay->x + picture->width) &
         (y << overlay->y_shift < overlay->y + picture->height) &
         ((x + columns) << overlay->x_shift > overlay->x) &
         ((y + 1) << overlay->y_shift > overlay->y);
}

/* Of u8, u16 or f32. */
GCV_INLINE gcv_f32 gcv_overlay_read(const GcvLookup *lookup, int size, int x, int y) {
  const gcv_u8 *at = (const gcv_u8 *)gcv_lookup_sample(lookup, x, y);
  gcv_u32 bits = 0;
  GCV_UNROLL
  for (int i = 0; i < size; i++)
    bits |= (gcv_u32)at[i] << 8 * i;
  const union {
    gcv_u32 bits;
    gcv_f32 real;
  } sample = {bits};
  return size == 4 ? sample.real : (gcv_f32)bits;
}

/* Each of a sample's pixels counts by its own alpha, so the colour of a clear one never shows. */
GCV_INLINE gcv_f32 gcv_overlay_sample(const GcvOverlay *overlay, const GcvLookup *colors,
                                      const GcvLookup *alpha, bool is_alpha, int size, int x_shift,
                                      int y_shift, gcv_f32 sample, int x, int y) {
  gcv_f32 cover = 0, total = 0;
  GCV_UNROLL
  for (int k = 0; k < 1 << (x_shift + y_shift); k++) {
    const int frame_x = (x << x_shift) + (k & ((1 << x_shift) - 1));
    const int frame_y = (y << y_shift) + (k >> x_shift);
    const int column = GCV_MIN(frame_x, overlay->last_x) - overlay->x;
    const int row = GCV_MIN(frame_y, overlay->last_y) - overlay->y;
    const int near_x = gcv_clamp(column, 0, alpha->width - 1);
    const int near_y = gcv_clamp(row, 0, alpha->height - 1);
    const gcv_f32 level = gcv_overlay_read(alpha, size, near_x, near_y);
    const gcv_f32 color = gcv_overlay_read(colors, size, near_x, near_y);
    const gcv_f32 share =
        (near_x == column) & (near_y == row) ? GCV_MIN(level * overlay->opacity, 1.F) : 0;
    cover += share;
    total += share > 0 ? share * (is_alpha ? overlay->opaque : color) : 0;
  }
  const gcv_f32 each = 1.F / (gcv_f32)(1 << (x_shift + y_shift));
  return cover > 0 ? sample * (1 - cover * each) + total * each : sample;
}
