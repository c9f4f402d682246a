/* The arguments of every kernel, which the host fills in. */
#pragma once

/* Commands of the doubling walk. Other numbers are offsets into the tile. */
#define GCV_COMMAND_DOUBLE (-1)
#define GCV_COMMAND_END (-2)

/* A word of a tally that has not arrived yet. As a number it is possible but absurdly unlikely, and
 * then costs only a longer wait. */
#define GCV_PENDING 0xfff7a5c3e1d2b496ULL

typedef struct {
  int width, height; /* of the output */
  int rows;          /* that a block covers */
  int border;
  int window_width, window_height, anchor_x, anchor_y;
  int margin;     /* the columns that a tile has on either side of the block's own */
  int pitch;      /* of a tile, in samples */
  int band_rows;  /* how many rows to take into shared memory at once */
  int tap_chunks; /* of four, in a row of the area walk's table */
  void *table;    /* a large window's taps or commands, or where the tallies go */
} GcvLaunch;
