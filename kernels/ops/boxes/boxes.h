/* Work on boxes that change from frame to frame. Inside a box a sample is what the whole frame
 * would give at that box's strength, and where boxes overlap the strongest counts. Cells lie on a
 * grid that starts at the frame's corner. */
#pragma once

#include "saturate.h"
#include "window.h"

/* In one launch. It exceeds the 36 different spans of a run of 8, so that any number can be shared
 * out among pieces of the frame. */
#define GCV_MAX_BOXES 48
#define GCV_LONGEST_BOX_RUN 8
/* What a block of the kernel for windows makes. */
#define GCV_BOX_TILE 32
#define GCV_BOX_THREADS 256
/* The zeros on either side of a row or column of taps. */
#define GCV_TAP_PADDING 3

typedef enum {
  GCV_FILL_WINDOW, /* a separable sum */
  GCV_FILL_CELLS,  /* the mean of the sample's cell */
  GCV_FILL_SPLINE, /* a smooth curve over the means of the cells */
  GCV_FILL_WHITE,  /* 255, for a mask */
} GcvFill;

typedef struct {
  gcv_u16 left, top, right, bottom; /* in samples; the last two lie outside */
} GcvEdges;

typedef struct {
  GcvEdges edges;
  gcv_u16 cell[2];    /* width and height in pixels, whatever the subsampling */
  gcv_u16 n_cells[2]; /* of its grid, across and down */
  gcv_s32 first_cell; /* of its grid, in the workspace */
  gcv_s32 end_block;  /* of the first kernel; its blocks follow those of the box before */
} GcvBlurBox;

typedef struct {
  gcv_s32 fill; /* GcvFill */
  gcv_s32 size[2], shift[2];
  gcv_s32 field;              /* the GcvField whose rows the routine has */
  gcv_s32 cell[2];            /* 0 grows with the box */
  gcv_s32 band_rows;          /* that the kernel for windows takes at once */
  gcv_f64 scale, bias;        /* of a window's total. With a bias it is rounded down. */
  gcv_u32 multiplier, offset; /* in place of those, for gcv_round_to_u8() */
  gcv_s32 has_whole_taps;

  GcvEdges piece; /* of the frame, that this launch writes */
  gcv_s32 count;
  GcvBlurBox list[GCV_MAX_BOXES]; /* strongest first, clipped to the piece */
} GcvBoxes;

/* An axis is 0 across and 1 down. */
GCV_INLINE int gcv_cell_of(const GcvBoxes *boxes, const GcvBlurBox *box, int axis, int sample) {
  return (int)((gcv_u32)(sample << boxes->shift[axis]) / box->cell[axis]);
}

GCV_INLINE int gcv_cell_start(const GcvBoxes *boxes, const GcvBlurBox *box, int axis, int cell) {
  const int shift = boxes->shift[axis], sample = (cell * box->cell[axis] + shift) >> shift;
  return GCV_MIN(sample, boxes->size[axis]);
}

typedef struct {
  int first, count;
} GcvCellRange;

/* The cells whose means a box reads. */
GCV_INLINE GcvCellRange gcv_cells_of_box(const GcvBoxes *boxes, const GcvBlurBox *box, int axis) {
  const int reach = boxes->fill == GCV_FILL_SPLINE, all = box->n_cells[axis];
  const GcvEdges *edges = &box->edges;
  const int first = gcv_cell_of(boxes, box, axis, axis ? edges->top : edges->left) - reach;
  const int last = gcv_cell_of(boxes, box, axis, (axis ? edges->bottom : edges->right) - 1) + reach;
  const GcvCellRange span = {GCV_MAX(first, 0), GCV_MIN(last + 1, all) - GCV_MAX(first, 0)};
  return span;
}

/* A power of two, so that each has about 32 pixels. */
GCV_INLINE int gcv_threads_of_cell(const GcvBlurBox *box) {
  int threads = 1;
  while (threads < GCV_BOX_THREADS && 32 * threads < box->cell[0] * box->cell[1])
    threads *= 2;
  return threads;
}

/* The tiles that cover a box start on a run of four. */
GCV_INLINE int gcv_tiles_across(const GcvEdges *edges) {
  return (edges->right - (edges->left & ~3) + GCV_BOX_TILE - 1) / GCV_BOX_TILE;
}

/* Between the rows of a window's results in the workspace, in samples. Channels follow each other.
 */
GCV_INLINE int gcv_results_pitch(const GcvBoxes *boxes) {
  return (boxes->size[0] + 15) & ~15;
}

/* Of the tile for a window: an odd multiple of 32 puts four rows of bytes in different banks. */
GCV_INLINE int gcv_box_tile_pitch(int n_channels, int margin) {
  return (n_channels * (GCV_BOX_TILE + 2 * margin) + 31) / 32 * 32 | 32;
}

GCV_INLINE int gcv_box_tile_margin(int width, int anchor) {
  return (GCV_MAX(anchor, width - 1 - anchor) + 3) & ~3;
}

/* What is left to do is to saturate these. */

GCV_INLINE gcv_f32 gcv_scale_total_f32(const GcvBoxes *boxes, gcv_f32 total) {
  return boxes->multiplier ? (gcv_f32)(gcv_s32)(gcv_round_to_u8((gcv_s32)total, boxes->multiplier,
                                                                boxes->offset) >>
                                                24)
                           : total * gcv_f32_from_f64(boxes->scale);
}

GCV_IN_DOUBLES gcv_f64 gcv_scale_total_f64(const GcvBoxes *boxes, gcv_f64 total) {
  return gcv_f64_is_less(0, boxes->bias)
             ? gcv_f64_floor(gcv_f64_fma(total, boxes->scale, boxes->bias))
             : gcv_f64_multiply(total, boxes->scale);
}

#define GCV_REAL f32
#define GCV_MATH(name) name##f
#include "boxes-typed.h"
#define GCV_REAL f64
#define GCV_MATH(name) name
#include "boxes-typed.h"
