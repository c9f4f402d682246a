#include "common/ops/color/conversions.h"

#include "kernels/ops/color/mosaic.h"

#define OWN_LANES 30
#define WARPS 4
#define ROWS 4

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvMosaic *mosaic = routine->parameters;
  kernel->file = "demosaic.cuh";
  kernel->block[0] = 32;
  kernel->block[1] = WARPS;
  /* Bytes gain from a longer run, whereas wider samples then store more slowly. */
  kernel->run = kernel->tile_run =
      routine->depth == GCV_U8 ? 8 : MIN(kernel->run, kernel->tile_run);
  gcv_define(kernel->definitions, "ROWS %d", ROWS);
  gcv_define(kernel->definitions, "OWN_LANES %d", OWN_LANES);
  gcv_define(kernel->definitions, "IS_REAL %d", gcv_depth_is_real(routine->depth));
  gcv_define(kernel->definitions, "RED_X %d", mosaic->red_x);
  gcv_define(kernel->definitions, "RED_Y %d", mosaic->red_y);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  launcher->launch(launcher, 0, gcv_divide_up(routine->width, OWN_LANES * launcher->kernels[0].run),
                   gcv_divide_up(routine->height - 2, WARPS * ROWS), NULL);
}

static const GcvRoutineKind kind = {"mosaic.h", "GcvMosaic", NULL,
                                    describe,   launch,      {gcv_demosaic_on_cpu}};

static GcvColor interpolate(const GcvImage *image, int n_outputs) {
  const GcvType *type = image->format->type;
  const GcvNode *in = image->channels[0];
  /* No pixel has all its neighbours. */
  if (MIN(in->width, in->height) < 3) {
    const GcvNode *black = gcv_node_constant(in, in->depth, 0);
    return (GcvColor){{black, black, black}};
  }
  const int order = (int)(type->space - GCV_SPACE_RGGB);
  const GcvMosaic mosaic = {order % 2, order / 2};
  const GcvRoutine *routine = gcv_routine_add(&(GcvRoutine){.kind = &kind,
                                                            .n_kernels = 1,
                                                            .n_inputs = 1,
                                                            .inputs = {in},
                                                            .n_outputs = n_outputs,
                                                            .depth = in->depth,
                                                            .parameters = &mosaic,
                                                            .parameters_size = sizeof mosaic});
  return (GcvColor){{routine->outputs[0], routine->outputs[1], routine->outputs[2]}};
}

GcvColor gcv_demosaic(const GcvImage *mosaic) {
  return interpolate(mosaic, 3);
}

const GcvNode *gcv_demosaic_to_gray(const GcvImage *mosaic) {
  return interpolate(mosaic, 1).channels[0];
}
