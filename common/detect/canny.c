#include "common/detect/canny.h"

#include "common/detect/labels.h"

enum { GRADIENT, LABEL, SEAMS, OUTPUT, N_KERNELS };

static void describe_gradient(const GcvRoutine *routine, GcvRoutineKernel *kernel) {
  const GcvCanny *canny = routine->parameters;
  kernel->file = "canny-gradient.cuh";
  kernel->slides = TRUE;
  kernel->run = 0;
  /* Each pixel of each channel holds two columns of totals in registers. */
  kernel->tile_run = routine->n_inputs * canny->ksize <= 5 ? 8 : 4;
  if (g_getenv("X_RUN"))                             // KNOB
    kernel->tile_run = atoi(g_getenv("X_RUN"));      // KNOB
  if (g_getenv("X_BLOCKS"))                          // KNOB
    kernel->min_blocks = atoi(g_getenv("X_BLOCKS")); // KNOB
  gcv_define(kernel->definitions, "IS_L2 %d", canny->is_l2);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const int run = kernel->run;
  if (number == GRADIENT) {
    describe_gradient(routine, kernel);
  } else if (number == LABEL) {
    gcv_labels_describe_tiles(kernel, "canny-label.cuh");
  } else if (number == SEAMS) {
    gcv_labels_describe_seams(kernel);
  } else {
    gcv_labels_describe_tiles(kernel, "canny-output.cuh");
    kernel->run = run;
    kernel->result_byte = "((i) % 4)";
  }
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvLabels *labels = &((const GcvCanny *)routine->parameters)->labels;
  launcher->launch(launcher, GRADIENT, 0, 0, NULL);
  gcv_labels_launch_tiles(labels, launcher, LABEL);
  gcv_labels_launch_seams(labels, launcher, SEAMS);
  gcv_labels_launch_tiles(labels, launcher, OUTPUT);
}

static const GcvRoutineKind kind = {"canny.h", "GcvCanny", gcv_canny_run_on_cpu, describe, launch};

static int in_gradient_units(double threshold, int ksize, gboolean is_l2) {
  const double length = MIN(threshold / (ksize == GCV_MAX_CANNY_WINDOW ? 16 : 1), G_MAXINT16);
  return (int)(is_l2 ? length * length : length);
}

const GcvNode *gcv_node_canny(const GcvNode *const *channels, int n_channels, int ksize,
                              gboolean is_l2, double threshold1, double threshold2) {
  GcvCanny canny = {ksize, is_l2, in_gradient_units(MIN(threshold1, threshold2), ksize, is_l2),
                    in_gradient_units(MAX(threshold1, threshold2), ksize, is_l2)};
  GcvRoutine routine = {
      .kind = &kind,
      .n_kernels = N_KERNELS,
      .n_inputs = n_channels,
      .extent = {ksize, ksize + 2, ksize / 2, ksize / 2 + 1, GCV_BORDER_REPLICATE},
      .n_outputs = 1,
      .depth = GCV_U8,
      .parameters = &canny,
      .parameters_size = sizeof canny,
      .cpu_workspace_size = gcv_canny_cpu_workspace_size(channels[0]->width, channels[0]->height)};
  for (int c = 0; c < n_channels; c++)
    routine.inputs[c] = channels[c];

  canny.labels = gcv_labels_lay_out(&routine, TRUE, GCV_MAX_OPEN_PIECES);
  const gsize n_words = gcv_labels_count_tiles(&canny.labels) * GCV_LABEL_TILE_WORDS;
  canny.peaks_at = gcv_workspace_add(&routine, n_words * 2 * sizeof(gcv_u32));
  canny.verdicts_at = gcv_workspace_add(&routine, n_words * 2 * sizeof(gcv_u32));
  canny.pieces_at = gcv_workspace_add(&routine, n_words * GCV_MAX_SEGMENTS);
  return gcv_routine_add(&routine)->outputs[0];
}
