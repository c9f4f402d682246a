/* What resizing and warping share: they read whole pixels, from anywhere in a frame. */
#pragma once

#include "common/graph/build.h"

/* The pixels that a thread puts out at once. */
#define GCV_GEOMETRY_RUN 4
/* What a block gets without asking, less the tables of steps. */
#define GCV_MAX_BOX_BYTES (44 * 1024)

/* Channels of one size, which go through one routine. */
typedef struct {
  int n_channels;
  int channels[GCV_MAX_CHANNELS]; /* in their order in memory */
} GcvChannelGroup;

/* Returns how many there are: two if chroma is subsampled, else one. */
int gcv_group_channels(const GcvFormat *format, GcvChannelGroup groups[2]);

/* The shared memory that holds any box of a routine's input with that many columns and rows. */
int gcv_box_bytes(const GcvRoutine *routine, int columns, int rows);

typedef struct {
  int lanes, rows; /* of threads */
  int min_blocks;
  int box_loads; /* that a thread has in flight */
} GcvBlockShape;

/* Sets what pixels.cuh and box.cuh need. */
void gcv_describe_pixels(const GcvRoutine *routine, const char *file, GcvBlockShape shape,
                         GcvRoutineKernel *kernel);

/* The real type in which samples are weighed. */
static inline GcvDepth gcv_weighing_depth(GcvDepth depth) {
  return gcv_depth_real_between(depth, depth);
}
