/* Loops that move whole pixels, whatever their samples are. Sizes are in bytes. */
#pragma once

#include <glib.h>

#define GCV_MAX_PIXEL 32
#define GCV_MAX_PICKED_PIXEL 16

/* Makes each pixel of `size` bytes from the bytes at `offsets` in one of the pixels that lie `step`
 * apart. */
void gcv_pixels_pick(guint8 *to, int size, const guint8 *from, int step, const guint8 *offsets,
                     int n);
void gcv_pixels_mirror(guint8 *to, const guint8 *from, int size, int n);
/* Copies the bits that are set in a mask of GCV_MAX_PIXEL bytes, which repeats along the row. */
void gcv_pixels_merge(guint8 *to, const guint8 *from, const guint8 *mask, int length);
