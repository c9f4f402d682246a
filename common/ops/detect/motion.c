#include "common/ops/detect/detect.h"

static int count_runs(const GcvNode *input) {
  return gcv_divide_up(input->width, GCV_MOTION_RUN) * input->height;
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvBackground *background = routine->parameters;
  kernel->file = "motion.cuh";
  /* Fewer blocks add their counts sooner, but larger ones cap the registers. */
  kernel->block[0] = gcv_model_length(background->model, background->n_channels) == 1 ? 1024 : 256;
  kernel->block[1] = 1;
  kernel->run = kernel->tile_run = GCV_MOTION_RUN;
  gcv_define(kernel->definitions, "MODEL %d", background->model);
  gcv_define(kernel->definitions, "CHANNELS %d", background->n_channels);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  GcvBackground background = *(const GcvBackground *)routine->parameters;
  background.rate = gcv_learning_rate(&background, launcher->age);
  const int blocks = gcv_divide_up(count_runs(routine->inputs[0]), launcher->kernels[0].block[0]);
  launcher->launch(launcher, 0, MIN(blocks, launcher->resident_blocks[0]), 1, &background);
}

static const GcvRoutineKind kind = {
    "background.h", "GcvBackground", gcv_motion_start_on_cpu,
    describe,       launch,          {gcv_motion_run_on_cpu, .pulls = TRUE}};

const GcvRoutine *gcv_routine_motion(const GcvNode *const *channels, int n_channels,
                                     const GcvNode *zone, GcvModel model, double threshold,
                                     double rate) {
  const GcvDepth depth = channels[0]->depth;
  const double unit = gcv_depths[depth].full_scale / 255;
  const GcvBackground background = {.model = model,
                                    .n_channels = n_channels,
                                    .has_zone = zone != NULL,
                                    .rate = (gcv_f32)rate,
                                    .threshold = (gcv_f32)threshold,
                                    .rounder = depth < GCV_S32 ? 0x1.8p23F : 0,
                                    .variance_unit = (gcv_f32)(unit * unit)};
  const gsize pixel_size =
      gcv_model_length(model, n_channels) * sizeof(gcv_f32) + (model == GCV_MODEL_MIXTURE);
  GcvRoutine routine = {.kind = &kind,
                        .n_kernels = 1,
                        .n_inputs = n_channels + background.has_zone,
                        .n_outputs = 1,
                        .depth = GCV_U8,
                        .parameters = &background,
                        .parameters_size = sizeof background,
                        .gpu_workspace_size = sizeof(GcvMotionCounts),
                        .state_size =
                            pixel_size * GCV_MOTION_RUN * GST_ROUND_UP_32(count_runs(channels[0])),
                        .result_size = sizeof(GcvMotionCounts),
                        .awaited_size = sizeof(GcvMotionCounts)};
  for (int i = 0; i < routine.n_inputs; i++)
    routine.inputs[i] = gcv_node_cast(i < n_channels ? channels[i] : zone, GCV_F32);
  return gcv_routine_add(&routine);
}
