#include "common/ops/detect/labels.h"

#define SEAM_THREADS 256
/* The background, and one that all tiles may share. */
#define RESERVED_LABELS 2

gsize gcv_workspace_add(GcvRoutine *routine, gsize size) {
  const gsize offset = routine->gpu_workspace_size;
  routine->gpu_workspace_size += GST_ROUND_UP_128(size);
  return offset;
}

GcvLabels gcv_labels_lay_out(GcvRoutine *routine, int tile_width, int tile_height,
                             gboolean joins_diagonals, gsize labels_of_tile) {
  const GcvNode *input = routine->inputs[0];
  GcvLabels labels = {tile_width, tile_height, gcv_divide_up(input->width, tile_width),
                      gcv_divide_up(input->height, tile_height), joins_diagonals};
  labels.n_facings = gcv_seam_beside(&labels, labels.tiles_across - 1);
  labels.facings_at = gcv_workspace_add(routine, labels.n_facings * sizeof(GcvFacing));
  const gsize n_labels = RESERVED_LABELS + gcv_labels_count_tiles(&labels) * labels_of_tile;
  labels.parents_at = gcv_workspace_add(routine, n_labels * sizeof(gcv_u32));
  return labels;
}

static void describe(GcvRoutineKernel *kernel, const char *file, int threads) {
  kernel->file = file;
  kernel->block[0] = threads;
  kernel->block[1] = 1;
  kernel->run = kernel->tile_run = 0;
}

void gcv_labels_describe_tiles(const GcvLabels *labels, GcvRoutineKernel *kernel,
                               const char *file) {
  describe(kernel, file, labels->tile_height * GCV_ROW_WORDS);
  gcv_define(kernel->definitions, "LABEL_WIDTH %d", labels->tile_width);
}

void gcv_labels_launch_tiles(const GcvLabels *labels, GcvLauncher *launcher, int kernel) {
  launcher->launch(launcher, kernel, labels->tiles_across, labels->tiles_down, NULL);
}

void gcv_labels_describe_seams(GcvRoutineKernel *kernel) {
  describe(kernel, "label-seams.cuh", SEAM_THREADS);
}

void gcv_labels_launch_seams(const GcvLabels *labels, GcvLauncher *launcher, int kernel) {
  launcher->launch(launcher, kernel, gcv_divide_up(labels->n_facings, SEAM_THREADS), 1, NULL);
}
