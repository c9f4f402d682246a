#include "common/ops/detect/detect.h"

#include "common/ops/detect/labels.h"

enum { LABEL, SEAMS, OUTPUT, N_KERNELS };

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvCanny *canny = routine->parameters;
  /* Longer ones would not divide a tile's width. */
  const int run = MIN(kernel->run, 8);
  if (number == LABEL) {
    gcv_labels_describe_tiles(&canny->labels, kernel, "canny-label.cuh");
    kernel->slides = TRUE;
    kernel->is_rolled = routine->n_inputs > 1 || canny->ksize > 3;
    kernel->tile_run = GCV_CANNY_RUN;
    /* So that all tiles of a 1080p frame fit a large GPU at once. */
    kernel->min_blocks = routine->n_inputs == 1 && canny->ksize == 3 ? 5 : 0;
    gcv_define(kernel->definitions, "IS_L2 %d", canny->is_l2);
  } else if (number == SEAMS) {
    gcv_labels_describe_seams(kernel);
  } else {
    gcv_labels_describe_tiles(&canny->labels, kernel, "canny-output.cuh");
    kernel->run = run;
    kernel->result_byte = "((i) % 4)";
  }
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvLabels *labels = &((const GcvCanny *)routine->parameters)->labels;
  gcv_labels_launch_tiles(labels, launcher, LABEL);
  gcv_labels_launch_seams(labels, launcher, SEAMS);
  gcv_labels_launch_tiles(labels, launcher, OUTPUT);
}

static const GcvRoutineKind kind = {"canny.h", "GcvCanny", gcv_canny_run_on_cpu,
                                    describe,  launch,     {gcv_canny_draw_on_cpu}};

static int in_gradient_units(double threshold, int dropped_bits, gboolean is_l2) {
  const double length =
      MIN(ldexp(threshold, -dropped_bits), is_l2 ? floor(sqrt(G_MAXINT)) : G_MAXINT);
  return (int)(is_l2 ? length * length : length);
}

const GcvNode *gcv_node_canny(const GcvNode *const *channels, int n_channels, int ksize,
                              gboolean is_l2, double threshold1, double threshold2) {
  const int dropped = gcv_canny_dropped_bits(ksize, gcv_depths[channels[0]->depth].size);
  GcvCanny canny = {ksize, is_l2, in_gradient_units(MIN(threshold1, threshold2), dropped, is_l2),
                    in_gradient_units(MAX(threshold1, threshold2), dropped, is_l2)};
  GcvRoutine routine = {
      .kind = &kind,
      .n_kernels = N_KERNELS,
      .n_inputs = n_channels,
      .extent = {ksize, ksize + 2, ksize / 2, ksize / 2 + 1, GCV_BORDER_REPLICATE},
      .n_outputs = 1,
      .depth = GCV_U8,
      .parameters = &canny,
      .parameters_size = sizeof canny};
  for (int c = 0; c < n_channels; c++)
    routine.inputs[c] = channels[c];
  gcv_canny_size_cpu_workspaces(&routine);

  canny.labels = gcv_labels_lay_out(&routine, GCV_CANNY_TILE_WIDTH, GCV_CANNY_TILE_HEIGHT, TRUE,
                                    GCV_CANNY_OPEN_PIECES);
  canny.verdicts_at =
      gcv_workspace_add(&routine, gcv_labels_count_tiles(&canny.labels) * sizeof(GcvVerdicts));
  return gcv_routine_add(&routine)->outputs[0];
}
