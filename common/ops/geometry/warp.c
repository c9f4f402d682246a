#include "common/ops/geometry/warp.h"

#include "common/graph/build-window.h"
#include "common/graph/fields.h"

#define MAX_BLOCK_ROWS 128
/* Larger boxes leave room for too few threads, and fewer threads leave multiprocessors idle. */
#define GOOD_BOX_BYTES_A_THREAD 160
#define GOOD_THREADS 115000
/* Blocks along each axis whose boxes stand for all. */
#define PROBES 5

/* Four-byte pixels are bound by loading the box, of which a larger block wastes less. */
static GcvBlockShape shape_of(const GcvRoutine *routine, const GcvWarp *warp) {
  const int size = gcv_pixel_size(routine->depth, routine->n_inputs);
  const gboolean is_light = warp->taps < 4 && size <= 4;
  if (is_light && size == 4)
    return (GcvBlockShape){16, 16, 4, 6};
  return (GcvBlockShape){8, 16, is_light ? 8 : 0, size <= 8 ? 4 : 2};
}

static int block_columns(const GcvRoutine *routine, const GcvWarp *warp) {
  return shape_of(routine, warp).lanes * GCV_GEOMETRY_RUN;
}

/* Of the block with this corner; 0 if it shows nothing of the input. */
static int box_bytes_at(const GcvRoutine *routine, const GcvWarp *warp, double x, double y) {
  GcvPoint low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
  for (int corner = 0; corner < 4; corner++) {
    const GcvPoint point = {x + (corner & 1 ? block_columns(routine, warp) : 0),
                            y + (corner & 2 ? warp->block_rows : 0)};
    const GcvPoint source = gcv_map_point(&warp->map, warp->map.kind, point, 0);
    low = (GcvPoint){fmin(low.x, source.x), fmin(low.y, source.y)};
    high = (GcvPoint){fmax(high.x, source.x), fmax(high.y, source.y)};
  }
  if (high.x < 0 || high.y < 0 || low.x >= routine->inputs[0]->width ||
      low.y >= routine->inputs[0]->height)
    return 0;
  return gcv_box_bytes(routine, (int)fmin(high.x - low.x, GCV_MAX_SIDE) + warp->taps + 3,
                       (int)fmin(high.y - low.y, GCV_MAX_SIDE) + warp->taps + 3);
}

/* The tallest blocks whose boxes are good. Those that are still too large gather instead. */
static void plan_blocks(const GcvRoutine *routine, GcvWarp *warp) {
  const GcvBlockShape shape = shape_of(routine, warp);
  const int columns = block_columns(routine, warp), threads = shape.lanes * shape.rows;
  const int good_bytes = GOOD_BOX_BYTES_A_THREAD * threads;
  for (warp->block_rows = MAX_BLOCK_ROWS;; warp->block_rows /= 2) {
    int largest = 0;
    warp->box_bytes = good_bytes / 4;
    for (int i = 0; i < PROBES * PROBES; i++) {
      const int column = i % PROBES, row = i / PROBES;
      const int bytes =
          box_bytes_at(routine, warp, column * (routine->width - columns) / (PROBES - 1.),
                       row * (routine->height - warp->block_rows) / (PROBES - 1.));
      largest = MAX(largest, bytes);
      if (bytes <= GCV_MAX_BOX_BYTES)
        warp->box_bytes = MAX(warp->box_bytes, bytes);
    }
    const int blocks =
        gcv_divide_up(routine->width, columns) * gcv_divide_up(routine->height, warp->block_rows);
    if (warp->block_rows <= shape.rows ||
        (largest <= good_bytes && blocks * threads >= GOOD_THREADS))
      return;
  }
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvWarp *warp = routine->parameters;
  gcv_describe_pixels(routine, "warp.cuh", shape_of(routine, warp), kernel);
  gcv_define(kernel->definitions, "MAP_KIND %d", warp->map.kind);
  gcv_define(kernel->definitions, "TAPS %d", warp->taps);
  gcv_define(kernel->definitions, "BORDER %d", routine->extent.border);
  gcv_define(kernel->definitions, "WEIGHS_BYTES %d", gcv_warp_weighs_bytes(routine));
  kernel->shared_bytes = warp->box_bytes;
  kernel->result_byte = gcv_warp_weighs_bytes(routine) ? "2" : "0";
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvWarp *warp = routine->parameters;
  launcher->launch(launcher, 0, gcv_divide_up(routine->width, block_columns(routine, warp)),
                   gcv_divide_up(routine->height, warp->block_rows), NULL);
}

static const GcvRoutineKind kind = {"warp-taps.h", "GcvWarp", gcv_warp_on_cpu, describe, launch};

static void warp_group(GcvBuild *build, const GcvChannelGroup *group, GcvWarp warp,
                       const double *surround) {
  const int lead = group->channels[0];
  GcvSiting in[2], out[2];
  gcv_find_siting(build->in.format, lead, in);
  gcv_find_siting(build->out.format, lead, out);
  warp.map = gcv_map_for_channel(warp.map, in, out);
  GcvRoutine description = {.kind = &kind,
                            .n_kernels = 1,
                            .n_inputs = group->n_channels,
                            .extent.border = build->settings->border,
                            .n_outputs = group->n_channels,
                            .depth = build->in.channels[lead]->depth,
                            .width = build->out.format->channels[lead].width,
                            .height = build->out.format->channels[lead].height,
                            .parameters = &warp,
                            .parameters_size = sizeof warp};
  for (int i = 0; i < group->n_channels; i++) {
    description.inputs[i] = build->in.channels[group->channels[i]];
    description.border_values[i] = surround[group->channels[i]];
  }
  plan_blocks(&description, &warp);
  const GcvRoutine *routine = gcv_routine_add(&description);
  for (int i = 0; i < group->n_channels; i++)
    build->out.channels[group->channels[i]] = routine->outputs[i];
}

typedef struct {
  const GcvBuild *build;
  const GcvWarp *warp;
  const double *surround;
} Warping;

static void warp_picture(const GcvImage *in, GcvImage *out, gconstpointer data) {
  const Warping *warping = data;
  GcvBuild build = *warping->build;
  build.in = *in;
  build.out = *out;
  GcvChannelGroup groups[2];
  const int n_groups = gcv_group_channels(in->format, groups);
  for (int g = 0; g < n_groups; g++)
    warp_group(&build, &groups[g], *warping->warp, warping->surround);
  *out = build.out;
}

gboolean gcv_build_warp(GcvBuild *build, const GcvMap *map, GcvInterpolation interpolation) {
  const GcvWarp warp = {*map, interpolation == GCV_INTERPOLATION_NEAREST ? 1
                              : interpolation == GCV_INTERPOLATION_CUBIC ? 4
                                                                         : 2};
  double surround[GCV_MAX_CHANNELS] = {0};
  if (!gcv_build_surround(build, 0,
                          build->settings->border == GCV_BORDER_CONSTANT ? NULL : "border=constant",
                          surround))
    return FALSE;
  gcv_image_by_fields(&build->in, &build->out, warp_picture, &(Warping){build, &warp, surround});
  return TRUE;
}
