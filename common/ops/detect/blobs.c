#include "common/ops/detect/detect.h"

#include "common/ops/detect/labels.h"

#define GATHERING_THREADS 1024
/* Frames mostly have far fewer records than this a tile. With more, the threads loop. */
#define EXPECTED_RECORDS 32

enum { LABEL, SEAMS, GATHER, N_KERNELS };

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const int run = MAX(kernel->tile_run, 8);
  if (number != SEAMS)
    gcv_define(kernel->definitions, "MEASURES_BLOBS %d", routine->n_lookups);
  if (number == LABEL) {
    gcv_labels_describe_tiles(&((const GcvBlobs *)routine->parameters)->labels, kernel,
                              "blobs-label.cuh");
    kernel->tile_run = run;
    gcv_define(kernel->definitions, "RUN_BITS gcv_u%d", run);
  } else if (number == SEAMS) {
    gcv_labels_describe_seams(kernel);
  } else {
    *kernel = (GcvRoutineKernel){"blobs-gather.cuh", {GATHERING_THREADS, 1}};
  }
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvLabels *labels = &((const GcvBlobs *)routine->parameters)->labels;
  gcv_labels_launch_tiles(labels, launcher, LABEL);
  gcv_labels_launch_seams(labels, launcher, SEAMS);
  const int blocks =
      gcv_divide_up((int)gcv_labels_count_tiles(labels) * EXPECTED_RECORDS, GATHERING_THREADS);
  launcher->launch(launcher, GATHER, MIN(blocks, launcher->n_multiprocessors), 1, NULL);
}

static const GcvRoutineKind kind = {"blob.h", "GcvBlobs", gcv_blobs_run_on_cpu,
                                    describe, launch,     {.pulls = TRUE}};

const GcvRoutine *gcv_routine_blobs(const GcvNode *foreground, const GcvNode *picture,
                                    gboolean joins_diagonals, int min_area, int max_blobs) {
  GcvBlobs blobs = {MAX(min_area, 1), max_blobs};
  GcvRoutine routine = {.kind = &kind,
                        .n_kernels = N_KERNELS,
                        .n_inputs = 1,
                        .inputs = {foreground},
                        .n_lookups = picture != NULL,
                        .lookups = {picture},
                        .parameters = &blobs,
                        .parameters_size = sizeof blobs,
                        .result_size = sizeof(GcvBlobCounts) + max_blobs * sizeof(GcvBlob),
                        .awaited_size = offsetof(GcvBlobCounts, rest)};
  gcv_blobs_size_cpu_workspaces(&routine, max_blobs);

  const int width = GCV_ROW_BITS, height = GCV_BLOBS_TILE_HEIGHT;
  const gsize most_in_tile = width * height / MAX(blobs.min_area, joins_diagonals ? 4U : 2U);
  const gsize records_of_tile =
      GCV_MAX_OPEN_PIECES(width, height) + MIN(most_in_tile, blobs.max_blobs);
  blobs.labels = gcv_labels_lay_out(&routine, width, height, joins_diagonals, records_of_tile);
  const gsize n_records = 1 + gcv_labels_count_tiles(&blobs.labels) * records_of_tile;
  blobs.totals_at = gcv_workspace_add(&routine, sizeof(GcvBlobTotals));
  blobs.records_at = gcv_workspace_add(&routine, n_records * sizeof(GcvBlob));
  blobs.finalists_at =
      gcv_workspace_add(&routine, (max_blobs + GCV_SPARE_FINALISTS) * sizeof(GcvFinalist));
  return gcv_routine_add(&routine);
}
