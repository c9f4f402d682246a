/* Fills in the rows that a field lacks. Where the picture stands still, they are the mean of the
 * fields before and after. The more it moves, the further they may go from that, towards a curve
 * through the field's own rows. */
#pragma once

#include "saturate.h"

typedef enum {
  GCV_DEINTERLACE_COPY,     /* a progressive frame */
  GCV_DEINTERLACE_ALONE,    /* a field with no frame beside it */
  GCV_DEINTERLACE_ADAPTIVE, /* with the frame on the side where its own has no field */
} GcvDeinterlaceMethod;

typedef struct {
  gcv_s32 method;        /* GcvDeinterlaceMethod */
  gcv_s32 first_missing; /* row: 0 or 1 */
  gcv_f64 level;         /* one 255th of full scale */
} GcvDeinterlace;

/* A missing row reads this many above and below. */
#define GCV_DEINTERLACE_REACH 3
#define GCV_DEINTERLACE_ROWS (2 * GCV_DEINTERLACE_REACH + 1)

/* The nearest row of the same field, in a frame of at least two. */
GCV_INLINE int gcv_row_in_field(int y, int height) {
  const int first = y & 1, last = height - 1 - ((height - 1 - y) & 1);
  return GCV_MAX(first, GCV_MIN(y, last));
}

#define GCV_WORK s16
#include "deinterlace-typed.h"
#define GCV_WORK s32
#include "deinterlace-typed.h"
#define GCV_WORK f32
#define GCV_SIXTEENTH(x) ((x)*0.0625F)
#include "deinterlace-typed.h"
#define GCV_WORK f64
#define GCV_SIXTEENTH(x) ((x)*0.0625)
#include "deinterlace-typed.h"
