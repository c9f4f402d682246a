/* How a GPU finds connected pixels, for Canny and for blobs. One kernel finds the pieces within
 * each tile, and labels those that touch another tile. A second joins labels across the seams. */
#pragma once

#include "portable.h"

/* In a tile's row. Not all need be pixels. A thread has one word of them. */
#define GCV_ROW_BITS 128
#define GCV_ROW_WORDS (GCV_ROW_BITS / 32)
/* In a row. A stretch is set bits with none on either side. */
#define GCV_MAX_STRETCHES (GCV_ROW_BITS / 2)
/* Open pieces touch a seam. At most every other pixel around a tile starts one. */
#define GCV_MAX_OPEN_PIECES(width, height) ((width) + (height))

/* 0 is the background. */
#define GCV_FIRST_LABEL 1

/* The labels of two pixels that face each other across a seam. */
typedef struct {
  gcv_u32 sides[2];
} GcvFacing;

typedef struct {
  int tile_width, tile_height, tiles_across, tiles_down;
  int joins_diagonals;
  /* The seams below tiles, then those beside them. An entry that stays 0 surrounds each. */
  int n_facings;
  gcv_u64 facings_at, parents_at; /* in the workspace */
} GcvLabels;

GCV_INLINE int gcv_seam_below(const GcvLabels *labels, int tile_y) {
  return 1 + tile_y * (labels->tiles_across * labels->tile_width + 1);
}

GCV_INLINE int gcv_seam_beside(const GcvLabels *labels, int tile_x) {
  return gcv_seam_below(labels, labels->tiles_down - 1) +
         tile_x * (labels->tiles_down * labels->tile_height + 1);
}

/* In a kernel: the array at an offset that the parameters give. */
#define GCV_WORKSPACE(type, offset)                                                                \
  ((type *)((gcv_u8 *)a->routine.workspace + a->parameters.offset))
