/* The arguments of every kernel, which the host fills in. */
#pragma once

#include "accumulator.h"
#include "routine.h"

/* Commands of the doubling walk. Other numbers are offsets into the tile. */
#define GCV_COMMAND_DOUBLE (-1)
#define GCV_COMMAND_END (-2)

/* A word of an accumulator that has not arrived yet. As a number it is possible but absurdly
 * unlikely, and then costs only a longer wait. */
#define GCV_PENDING 0xfff7a5c3e1d2b496ULL

#define GCV_MAX_MEASURING_BLOCKS 160

/* Of one channel. Each half of a word travels with a flag, so that no fence is needed. */
typedef struct {
  gcv_u64 words[GCV_ACCUMULATOR_WORDS][GCV_MAX_MEASURING_BLOCKS][2];
} GcvBlockAccumulators;

typedef struct {
  int width, height; /* of the output */
  int rows;          /* that a block covers, or a warp of the slide walk */
  int window_width, window_height, anchor_x, anchor_y;
  int margin;     /* the columns that a tile has on either side of the block's own */
  int pitch;      /* of a tile, in samples */
  int band_rows;  /* how many rows to take into shared memory at once */
  int tap_chunks; /* in a row of the table: of 4 for the area walk, and 32 for weights */
  void *table;    /* a large window's taps or commands, or GcvBlockAccumulators */
  void *results;  /* on the host: an accumulator for each channel measured, or a routine's result */
} GcvLaunch;

/* How the arguments of a routine's kernels start. Its parameters follow. */
typedef struct {
  GcvLaunch launch;
  GcvRoutineMemory routine;
} GcvRoutineArguments;
