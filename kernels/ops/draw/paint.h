/* Marks, which are painted over a frame in order. Their frame data is a GcvAtlasView, and then an
 * array of them. Colours are R, G, B and alpha from the lowest byte, and not premultiplied. */
#pragma once

#include "routine.h"
#include "saturate.h"

typedef enum {
  GCV_MARK_BOX,     /* all but a hole */
  GCV_MARK_LINE,    /* with round ends and smooth edges */
  GCV_MARK_STENCIL, /* a byte of opacity for each pixel */
  GCV_MARK_REGIONS, /* a byte that is 0, or else picks from the palette if the colour is black */
  GCV_MARK_PICTURE, /* B, G, R and alpha for each pixel */
} GcvMarkKind;

typedef struct {
  gcv_s16 left, top, right, bottom;
} GcvBounds;

typedef struct {
  gcv_f32 x, y, dx, dy, inverse_square, reach;
} GcvLine;

/* Its rows have no padding. */
typedef struct {
  gcv_u32 offset; /* in the atlas */
  gcv_u16 width, height;
  gcv_f32 x, y, x_step, y_step;
} GcvBitmap;

typedef struct {
  GcvBounds bounds; /* in pixels; it paints nothing outside them */
  gcv_u32 color;
  int kind;
  union {
    GcvBounds hole;
    GcvLine line;
    GcvBitmap bitmap;
  } shape;
} GcvMark;

/* For channels of one size. */
typedef struct {
  gcv_f32 from_rgb[4][4]; /* for each: the weights of R, G and B, then what black is */
  gcv_f32 scale;          /* one over the alpha of a wholly painted sample */
  int x_shift, y_shift, full_scale;
  int n_marks;
  bool is_in_place;
} GcvPaint;

GCV_INLINE const GcvMark *gcv_marks_of(const void *frame_data) {
  return (const GcvMark *)((const GcvAtlasView *)frame_data + 1);
}

#define GCV_RGB(r, g, b) ((r) | (g) << 8 | (b) << 16)

/* Neighbours differ clearly, and none is black. */
GCV_INLINE gcv_u32 gcv_palette(gcv_u32 index) {
  const gcv_u32 colors[] = {GCV_RGB(255, 64, 64),  GCV_RGB(0, 200, 120),  GCV_RGB(48, 128, 255),
                            GCV_RGB(255, 208, 0),  GCV_RGB(208, 80, 255), GCV_RGB(0, 216, 232),
                            GCV_RGB(255, 136, 24), GCV_RGB(152, 232, 32), GCV_RGB(255, 104, 184),
                            GCV_RGB(120, 96, 255), GCV_RGB(184, 128, 72)};
  return colors[index % (sizeof colors / sizeof *colors)];
}

GCV_INLINE bool gcv_bounds_hold(GcvBounds bounds, int left, int top, int right, int bottom) {
  return (left >= bounds.left) & (top >= bounds.top) & (right <= bounds.right) &
         (bottom <= bounds.bottom);
}

GCV_INLINE bool gcv_mark_touches(const GcvMark *mark, int left, int top, int right, int bottom) {
  return (left < mark->bounds.right) & (top < mark->bounds.bottom) & (right > mark->bounds.left) &
         (bottom > mark->bounds.top) &
         !(mark->kind == GCV_MARK_BOX &&
           gcv_bounds_hold(mark->shape.hole, left, top, right, bottom));
}

GCV_INLINE gcv_u32 gcv_fade(gcv_u32 color, gcv_u32 opacity) {
  return (color & 0xffffff) | ((color >> 24) * opacity * 257 + 32896) >> 16 << 24;
}

GCV_INLINE gcv_u32 gcv_line_opacity(const GcvLine *line, int x, int y) {
  const gcv_f32 across = (gcv_f32)x - line->x, down = (gcv_f32)y - line->y;
  const gcv_f32 ahead = (across * line->dx + down * line->dy) * line->inverse_square;
  const gcv_f32 along = GCV_MIN(GCV_MAX(ahead, 0.F), 1.F);
  const gcv_f32 off_x = across - along * line->dx, off_y = down - along * line->dy;
  const gcv_f32 cover = line->reach - sqrtf(off_x * off_x + off_y * off_y);
  return (gcv_u32)(int)(255 * GCV_MIN(GCV_MAX(cover, 0.F), 1.F) + 0.5F);
}

GCV_INLINE int gcv_bitmap_index(const GcvBitmap *bitmap, int x, int y) {
  const int column = (int)(((gcv_f32)x + 0.5F - bitmap->x) * bitmap->x_step);
  const int row = (int)(((gcv_f32)y + 0.5F - bitmap->y) * bitmap->y_step);
  return gcv_clamp(row, 0, bitmap->height - 1) * bitmap->width +
         gcv_clamp(column, 0, bitmap->width - 1);
}

/* What a mark lays over a pixel within its bounds. Any other pixel is safe to ask for. */
GCV_INLINE gcv_u32 gcv_mark_color(int kind, const GcvMark *mark, const void *atlas, int x, int y) {
  if (kind == GCV_MARK_BOX)
    return gcv_bounds_hold(mark->shape.hole, x, y, x + 1, y + 1) ? 0 : mark->color;
  if (kind == GCV_MARK_LINE)
    return gcv_fade(mark->color, gcv_line_opacity(&mark->shape.line, x, y));
  const gcv_u8 *bytes = (const gcv_u8 *)atlas + mark->shape.bitmap.offset;
  const int index = gcv_bitmap_index(&mark->shape.bitmap, x, y);
  if (kind == GCV_MARK_PICTURE) {
    const gcv_u32 pixel = ((const gcv_u32 *)bytes)[index];
    return (pixel & 0xff00ff00) | (pixel >> 16 & 0xff) | (pixel & 0xff) << 16;
  }
  const gcv_u32 byte = bytes[index];
  if (kind == GCV_MARK_STENCIL)
    return gcv_fade(mark->color, byte);
  return !byte ? 0 : mark->color & 0xffffff ? mark->color : mark->color | gcv_palette(byte);
}

/* Ink is the sum, over a sample's pixels, of R, G and B times alpha, and of alpha. */
GCV_INLINE gcv_s32 gcv_ink_part(gcv_u32 color, int part) {
  return (gcv_s32)((color >> 24) * (part == 3 ? 1 : color >> 8 * part & 0xff));
}

/* With no ink it is the sample itself. */
GCV_INLINE gcv_s32 gcv_paint_sample(const GcvPaint *paint, const gcv_f32 *from_rgb, gcv_s32 sample,
                                    const gcv_s32 *ink) {
  const gcv_f32 change = (gcv_f32)ink[3] * (from_rgb[3] - (gcv_f32)sample) +
                         (gcv_f32)ink[0] * from_rgb[0] + (gcv_f32)ink[1] * from_rgb[1] +
                         (gcv_f32)ink[2] * from_rgb[2];
  const gcv_s32 painted = (gcv_s32)((gcv_f32)sample + 0.5F + change * paint->scale);
  return GCV_MIN(painted, paint->full_scale);
}
