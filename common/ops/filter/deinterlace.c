#include "common/ops/filter/deinterlace.h"

#define WARPS 4

GcvDeinterlace gcv_deinterlace_parameters(const GcvRoutine *routine, GBytes *frame_data) {
  GcvDeinterlace parameters = {GCV_DEINTERLACE_COPY};
  if (frame_data && g_bytes_get_size(frame_data) > 0)
    parameters = *(const GcvDeinterlace *)g_bytes_get_data(frame_data, NULL);
  parameters.level = ((const GcvDeinterlace *)routine->parameters)->level;
  return parameters;
}

static int pixel_bytes(const GcvRoutine *routine) {
  return routine->n_outputs * gcv_depths[routine->depth].size;
}

/* As many as the registers hold. */
static int count_pairs(const GcvRoutine *routine) {
  return pixel_bytes(routine) <= 2 ? 4 : pixel_bytes(routine) <= 4 ? 2 : 1;
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvDepth work = routine->depth == GCV_S32 ? GCV_F64 : gcv_depth_widened(routine->depth);
  kernel->file = "deinterlace.cuh";
  kernel->block[0] = 32;
  kernel->block[1] = WARPS;
  kernel->run = kernel->tile_run = pixel_bytes(routine) == 1 ? 8 : 4;
  kernel->result_byte = "((i) & 2)";
  gcv_define(kernel->definitions, "PAIRS %d", count_pairs(routine));
  gcv_define(kernel->definitions, "IN_HALVES %d", routine->depth == GCV_U8);
  gcv_define(kernel->definitions, "SCALAR %s", gcv_depths[work].name);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvDeinterlace parameters = gcv_deinterlace_parameters(routine, launcher->frame_data);
  const int rows = routine->height + 1 - parameters.first_missing;
  launcher->launch(launcher, 0, gcv_divide_up(routine->width, 32 * launcher->kernels[0].run),
                   gcv_divide_up(rows, WARPS * 2 * count_pairs(routine)), &parameters);
}

static const GcvRoutineKind kind = {
    "deinterlace.h", "GcvDeinterlace", NULL,
    describe,        launch,           .cpu_rows = {gcv_deinterlace_on_cpu}};

/* The channels that have the size of `first`. */
static void deinterlace_alike(const GcvImage *in, const GcvImage *other, int first, GcvImage *out) {
  const GcvNode *lead = in->channels[first];
  int channels[GCV_MAX_CHANNELS], count = 0;
  for (int c = first; c < in->format->type->channels; c++)
    if (in->channels[c]->width == lead->width && in->channels[c]->height == lead->height)
      channels[count++] = c;

  const double level = gcv_depths[lead->depth].full_scale / G_MAXUINT8;
  const GcvDeinterlace parameters = {.level = gcv_depth_is_real(lead->depth) ? level : ceil(level)};
  GcvRoutine description = {.kind = &kind,
                            .n_kernels = 1,
                            .n_inputs = 2 * count,
                            .n_outputs = count,
                            .depth = lead->depth,
                            .parameters = &parameters,
                            .parameters_size = sizeof parameters};
  for (int i = 0; i < count; i++) {
    description.inputs[i] = in->channels[channels[i]];
    description.inputs[count + i] = other->channels[channels[i]];
  }
  const GcvNode *const *outputs =
      lead->height > 1 ? gcv_routine_add(&description)->outputs : description.inputs;
  for (int i = 0; i < count; i++)
    out->channels[channels[i]] = outputs[i];
}

void gcv_deinterlace(const GcvImage *in, const GcvImage *other, GcvImage *out) {
  for (int c = 0; c < in->format->type->channels; c++)
    if (!out->channels[c])
      deinterlace_alike(in, other, c, out);
}
