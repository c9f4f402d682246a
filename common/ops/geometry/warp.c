#include "common/ops/geometry/warp.h"

#include "common/graph/build-window.h"
#include "common/graph/fields.h"

#define MAX_BLOCK_ROWS 128
/* Larger boxes leave room for too few threads, and fewer threads leave multiprocessors idle. */
#define GOOD_BOX_BYTES_A_THREAD 160
#define GOOD_THREADS 115000
/* Blocks along each axis whose boxes stand for all. */
#define PROBES 5
#define UPRIGHT_SLOPE 0.3
/* How much more of the input an operand map may take for a block than plain scaling would. */
#define OPERAND_SPREAD 1.4
/* No block's pixels lie further past the output's edge. */
#define MAX_BLOCK_COLUMNS 64
#define CACHE_BLOCK_COLUMNS 32
#define CACHE_BLOCK_ROWS 8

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
  const int columns = (int)fmin(high.x - low.x, GCV_MAX_SIDE) + warp->taps + 3;
  const int rows = (int)fmin(high.y - low.y, GCV_MAX_SIDE) + warp->taps + 3;
  /* Both ends grow to whole runs, of up to 16 bytes. */
  return warp->is_upright ? gcv_warp_upright_pitch(GST_ROUND_UP_16(columns + 15)) * rows
                          : gcv_box_bytes(routine, columns, rows);
}

/* Only single bytes gain by it. */
static gboolean is_upright(const GcvRoutine *routine, const GcvMap *map) {
  const GcvPoint centre = {routine->width / 2., routine->height / 2.};
  const GcvPoint from = gcv_map_point(map, map->kind, centre, 0);
  const GcvPoint to = gcv_map_point(map, map->kind, (GcvPoint){centre.x + 1, centre.y}, 0);
  return gcv_pixel_size(routine->depth, routine->n_inputs) == 1 &&
         fabs(to.y - from.y) < UPRIGHT_SLOPE * fabs(to.x - from.x);
}

/* The tallest blocks whose boxes are good. Those that are still too large gather instead. */
static void plan_blocks(const GcvRoutine *routine, GcvWarp *warp) {
  const GcvBlockShape shape = shape_of(routine, warp);
  const int columns = block_columns(routine, warp), threads = shape.lanes * shape.rows;
  const int good_bytes = GOOD_BOX_BYTES_A_THREAD * threads;
  warp->is_upright = is_upright(routine, &warp->map);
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

/* For each pixel: see warp-cache.cuh. */
static int count_cached_words(const GcvRoutine *routine) {
  const GcvWarp *warp = routine->parameters;
  if (warp->map.kind == GCV_MAP_AFFINE || warp->map.kind == GCV_MAP_OPERAND)
    return 0;
  return warp->taps == 1 ? 1 : gcv_warp_weighs_bytes(routine) ? 2 : 3;
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvWarp *warp = routine->parameters;
  const gboolean fills_cache = number + 1 < routine->n_kernels;
  const gboolean reads_operand = warp->map.kind == GCV_MAP_OPERAND;
  GString *definitions = kernel->definitions;
  gcv_define(definitions, "MAP_KIND %d", warp->map.kind);
  gcv_define(definitions, "TAPS %d", warp->taps);
  gcv_define(definitions, "BORDER %d", routine->extent.border);
  gcv_define(definitions, "CACHED_WORDS %d", count_cached_words(routine));
  gcv_define(definitions, "FILLS_CACHE %d", fills_cache);
  if (fills_cache) {
    *kernel = (GcvRoutineKernel){
        "warp-cache.cuh", {CACHE_BLOCK_COLUMNS, CACHE_BLOCK_ROWS}, .definitions = definitions};
    return;
  }
  gcv_describe_pixels(routine, "warp.cuh", shape_of(routine, warp), kernel);
  gcv_define(definitions, "READS_OPERAND %d", reads_operand);
  gcv_define(definitions, "IS_SUBSAMPLED %d", reads_operand && gcv_warp_is_subsampled(warp));
  gcv_define(definitions, "WEIGHS_BYTES %d", gcv_warp_weighs_bytes(routine));
  kernel->shared_bytes = warp->box_bytes;
  kernel->result_byte = gcv_warp_weighs_bytes(routine) ? "2" : "0";
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvWarp *warp = routine->parameters;
  if (routine->gpu_cache_size && launcher->must_fill_cache)
    launcher->launch(launcher, 0, gcv_divide_up(routine->width, CACHE_BLOCK_COLUMNS),
                     gcv_divide_up(routine->height, CACHE_BLOCK_ROWS), NULL);
  launcher->launch(launcher, routine->n_kernels - 1,
                   gcv_divide_up(routine->width, block_columns(routine, warp)),
                   gcv_divide_up(routine->height, warp->block_rows), NULL);
}

static const GcvRoutineKind kind = {
    "warp-taps.h", "GcvWarp", NULL, describe, launch, {gcv_warp_on_cpu, .interleaves = TRUE}};

/* Cuts the number down to what the result holds. */
static GcvFixed make_fixed(double *number) {
  *number = ldexp(trunc(ldexp(*number, 64)), -64);
  const double head = floor(ldexp(*number, 32));
  return (GcvFixed){(gint64)head, (guint32)ldexp(ldexp(*number, 32) - head, 32)};
}

/* An affine map that leaves the reach takes the slower way of a perspective, which has clamps. */
static void prepare_affine(const GcvRoutine *routine, GcvWarp *warp) {
  for (int axis = 0; axis < 2; axis++) {
    double *row = warp->map.after.m[axis];
    const double furthest = fabs(row[0]) * (routine->width + MAX_BLOCK_COLUMNS) +
                            fabs(row[1]) * routine->height + fabs(row[2]);
    if (!(furthest < GCV_WARP_REACH)) {
      warp->map.kind = GCV_MAP_PERSPECTIVE;
      return;
    }
    GcvFixedRow *fixed = &warp->axes.affine[axis];
    fixed->per_column = make_fixed(&row[0]);
    fixed->per_row = make_fixed(&row[1]);
    memcpy(&fixed->origin, &(double){row[2] + GCV_WARP_BIAS}, sizeof fixed->origin);
  }
}

static void prepare_operand(const GcvBuild *build, const GcvSiting in[2], const GcvSiting out[2],
                            GcvRoutine *routine, GcvWarp *warp) {
  routine->lookups[routine->n_lookups++] = build->operand.channels[0];
  for (int axis = 0; axis < 2; axis++)
    warp->axes.operand[axis] =
        (GcvMapAxis){out[axis].spacing, (int)out[axis].site, (float)fmod(out[axis].site, 1),
                     (float)in[axis].site, 1.F / (float)in[axis].spacing};
  warp->map.after =
      (GcvProjection){{{OPERAND_SPREAD * routine->inputs[0]->width / routine->width},
                       {0, OPERAND_SPREAD * routine->inputs[0]->height / routine->height}}};
}

static void warp_group(GcvBuild *build, const GcvChannelGroup *group, GcvWarp warp,
                       const double *surround) {
  const int lead = group->channels[0];
  GcvSiting in[2], out[2];
  gcv_find_siting(build->in.format, lead, in);
  gcv_find_siting(build->out.format, lead, out);
  warp.map = gcv_map_for_channel(warp.map, in, out);
  GcvRoutine description = {.kind = &kind,
                            .n_inputs = group->n_channels,
                            .extent.border = build->settings->border,
                            .n_outputs = group->n_channels,
                            .depth = build->in.channels[lead]->depth,
                            .width = build->out.format->channels[lead].width,
                            .height = build->out.format->channels[lead].height,
                            .parameters = &warp,
                            .parameters_size = sizeof warp};
  g_assert(group->n_channels > 0);
  for (int i = 0; i < group->n_channels; i++) {
    description.inputs[i] = build->in.channels[group->channels[i]];
    description.border_values[i] = surround[group->channels[i]];
  }
  if (warp.map.kind == GCV_MAP_AFFINE)
    prepare_affine(&description, &warp);
  else if (warp.map.kind == GCV_MAP_OPERAND)
    prepare_operand(build, in, out, &description, &warp);
  description.gpu_cache_size = count_cached_words(&description) * sizeof(guint32) *
                               GST_ROUND_UP_4(description.width) * description.height;
  description.n_kernels = description.gpu_cache_size ? 2 : 1;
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

gboolean gcv_build_warp(GcvBuild *build, const GcvMapSettings *settings,
                        GcvInterpolation interpolation) {
  GcvWarp warp = {.taps = interpolation == GCV_INTERPOLATION_NEAREST ? 1
                          : interpolation == GCV_INTERPOLATION_CUBIC ? 4
                                                                     : 2,
                  .is_relative = settings->is_relative};
  if (!gcv_build_map(build, settings, &warp.map))
    return FALSE;
  double surround[GCV_MAX_CHANNELS] = {0};
  if (!gcv_build_surround(build, 0,
                          build->settings->border == GCV_BORDER_CONSTANT ? NULL : "border=constant",
                          surround))
    return FALSE;
  gcv_image_by_fields(&build->in, &build->out, warp_picture, &(Warping){build, &warp, surround});
  return TRUE;
}
