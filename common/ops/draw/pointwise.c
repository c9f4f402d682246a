#include "common/ops/draw/pointwise.h"

#include <string.h>

#define RUN 4
#define ROWS 2
#define LANES 32
#define WARPS 8

void gcv_add_pointwise(GcvBuild *build, const GcvChannelGroup *group, const GcvRoutineKind kinds[2],
                       GcvRoutine routine) {
  const GcvChannel *layout = build->in.format->channels;
  const int last = group->n_channels - 1;
  routine.kind = &kinds[layout[group->channels[0]].plane == layout[group->channels[last]].plane];
  routine.n_kernels = 1;
  routine.n_inputs = routine.n_outputs = group->n_channels;
  routine.depth = build->in.channels[0]->depth;
  for (int i = 0; i <= last; i++) {
    routine.inputs[i] = build->in.channels[group->channels[i]];
    routine.border_values[i] = i;
  }
  const GcvRoutine *added = gcv_routine_add(&routine);
  for (int i = 0; i <= last; i++)
    build->out.channels[group->channels[i]] = added->outputs[i];
}

void gcv_pointwise_describe(const char *file, int x_shift, int y_shift, GcvRoutineKernel *kernel) {
  kernel->file = file;
  kernel->run = kernel->tile_run = RUN;
  kernel->block[0] = LANES;
  kernel->block[1] = WARPS;
  gcv_define(kernel->definitions, "ROWS %d", ROWS);
  gcv_define(kernel->definitions, "X_SHIFT %d", x_shift);
  gcv_define(kernel->definitions, "Y_SHIFT %d", y_shift);
}

void gcv_pointwise_launch(const GcvRoutine *routine, GcvLauncher *launcher,
                          const void *parameters) {
  launcher->launch(launcher, 0, gcv_divide_up(routine->width, LANES * RUN),
                   gcv_divide_up(routine->height, WARPS * ROWS), parameters);
}

void gcv_pointwise_copy(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  for (int y = top; y < bottom; y++) {
    for (int plane = 0; plane < routine->n_inputs / gcv_cpu_lanes(routine); plane++) {
      const void *from = gcv_input_row(run, plane, y);
      void *to = gcv_output_row(run, plane, y);
      if (from != to)
        memcpy(to, from, (gsize)routine->width * gcv_cpu_pixel_size(routine));
    }
  }
}
