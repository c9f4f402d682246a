/* Bilinear demosaicing of one pixel. */
#pragma once

#include "portable.h"

/* Where red lies in each block of 2x2. */
typedef struct {
  int red_x, red_y;
} GcvMosaic;

/* OpenCV's shares of the primaries in grey, in units of 2^-14. */
#define GCV_MOSAIC_RED 4899
#define GCV_MOSAIC_GREEN 9617
#define GCV_MOSAIC_BLUE 1868

/* Each of these takes four times the primaries. */
GCV_INLINE gcv_u32 gcv_mosaic_primary_u32(gcv_u32 sum) {
  return (sum + 2) >> 2;
}

GCV_INLINE gcv_f32 gcv_mosaic_primary_f32(gcv_f32 sum) {
  return sum * 0.25F;
}

GCV_INLINE gcv_u32 gcv_mosaic_gray_u32(gcv_u32 red, gcv_u32 green, gcv_u32 blue) {
  return (red * GCV_MOSAIC_RED + green * GCV_MOSAIC_GREEN + blue * GCV_MOSAIC_BLUE + (1 << 15)) >>
         16;
}

GCV_INLINE gcv_f32 gcv_mosaic_gray_f32(gcv_f32 red, gcv_f32 green, gcv_f32 blue) {
  return (red * GCV_MOSAIC_RED + green * GCV_MOSAIC_GREEN + blue * GCV_MOSAIC_BLUE) * 0x1p-16F;
}

/* Defines a function that gives red, green, blue and grey. Its pointers are to the pixel and to
 * those above and below it. dx and dy are odd where the pixel is off red's columns and rows. */
#define GCV_DEFINE_DEMOSAIC(name, sample, work)                                                    \
  GCV_INLINE void name(const gcv_##sample *above, const gcv_##sample *at,                          \
                       const gcv_##sample *below, int dx, int dy, gcv_##work colors[4]) {          \
    const gcv_##work across = at[-1] + at[1], down = above[0] + below[0];                          \
    const gcv_##work corners = (above[-1] + below[-1]) + (above[1] + below[1]);                    \
    const gcv_##work own = 4 * at[0];                                                              \
    const gcv_##work red = dy & 1 ? (dx & 1 ? corners : 2 * down) : (dx & 1 ? 2 * across : own);   \
    const gcv_##work green = (dx ^ dy) & 1 ? own : across + down;                                  \
    const gcv_##work blue = dy & 1 ? (dx & 1 ? own : 2 * across) : (dx & 1 ? 2 * down : corners);  \
    colors[0] = gcv_mosaic_primary_##work(red);                                                    \
    colors[1] = gcv_mosaic_primary_##work(green);                                                  \
    colors[2] = gcv_mosaic_primary_##work(blue);                                                   \
    colors[3] = gcv_mosaic_gray_##work(red, green, blue);                                          \
  }
