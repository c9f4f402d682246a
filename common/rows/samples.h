/* Loops that move and convert rows of samples. */
#pragma once

#include <glib.h>

#include "common/image/depth.h"

/* Rounds and saturates. */
void gcv_samples_convert(void *to, GcvDepth to_depth, const void *from, GcvDepth from_depth, int n);
/* Reads samples of `size` bytes that lie `step` bytes apart, at any alignment. */
void gcv_samples_gather(void *to, const guint8 *from, int size, int step, int n);
/* Writes pixels of 1 to 4 samples, one from each row. */
void gcv_samples_interleave(guint8 *to, const void *const *rows, int n_rows, int size, int n);
/* Writes each sample twice, n samples in all. */
void gcv_samples_double(void *to, const void *from, int size, int n);
/* Repeats a sample or a pixel of any size, at least once. */
void gcv_samples_fill(void *to, const void *pixel, int size, int n);

/* As gcv_samples_gather() and gcv_samples_interleave() of luma and of U, V pairs, for ten bits in
 * u16. */
void gcv_v210_gather(void *to, const guint8 *from, int offset, int step, int n);
void gcv_v210_interleave(guint8 *to, const void *luma, const void *chroma, int n);

#define GCV_BYTE_VALUES 256

void gcv_bytes_look_up(guint8 *to, const guint8 *from, const guint8 *table, int n);
/* Whether that takes this processor about as long as adding. */
gboolean gcv_lookups_are_quick(void);

/* Loops that move whole pixels, whatever their samples are. Sizes are in bytes. */

#define GCV_MAX_PIXEL 32
#define GCV_MAX_PICKED_PIXEL 16

/* Makes each pixel of `size` bytes from the bytes at `offsets` in one of the pixels that lie `step`
 * apart. */
void gcv_pixels_pick(guint8 *to, int size, const guint8 *from, int step, const guint8 *offsets,
                     int n);
void gcv_pixels_mirror(guint8 *to, const guint8 *from, int size, int n);
/* Copies the bits that are set in a mask of GCV_MAX_PIXEL bytes, which repeats along the row. */
void gcv_pixels_merge(guint8 *to, const guint8 *from, const guint8 *mask, int length);
