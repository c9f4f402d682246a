/* The host's side of kernels/ops/detect/labels.h. A routine's parameters hold it as `labels`. */
#pragma once

#include "common/graph/routine.h"
#include "kernels/ops/detect/labels.h"

/* Adds to a routine's workspace on the GPU, and returns where. */
gsize gcv_workspace_add(GcvRoutine *routine, gsize size);

/* Tiles the routine's input, and makes room for this many labels a tile, besides the first few. */
GcvLabels gcv_labels_lay_out(GcvRoutine *routine, int tile_width, int tile_height,
                             gboolean joins_diagonals, gsize labels_of_tile);

static inline gsize gcv_labels_count_tiles(const GcvLabels *labels) {
  return (gsize)labels->tiles_across * labels->tiles_down;
}

/* A kernel with a block for each tile, which neither reads the input nor gives the output. */
void gcv_labels_describe_tiles(const GcvLabels *labels, GcvRoutineKernel *kernel, const char *file);
void gcv_labels_launch_tiles(const GcvLabels *labels, GcvLauncher *launcher, int kernel);
void gcv_labels_describe_seams(GcvRoutineKernel *kernel);
void gcv_labels_launch_seams(const GcvLabels *labels, GcvLauncher *launcher, int kernel);
