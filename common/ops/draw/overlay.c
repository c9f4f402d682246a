#include "common/ops/draw/draw.h"

#include <string.h>

#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "common/ops/draw/pointwise.h"
#include "common/rows/vectorized.h"
#include "kernels/ops/draw/overlay.h"

#define DEFINE_COVER(type)                                                                         \
  GCV_INLINE void cover_##type(GcvOverlay overlay, GcvLookup colors, GcvLookup alpha,              \
                               bool is_alpha, int x_shift, int y_shift, int first, int end, int y, \
                               int lanes, gcv_##type *restrict row) {                              \
    for (int x = first; x < end; x++)                                                              \
      row[x * lanes] = gcv_##type##_from_f32(gcv_overlay_sample(&overlay, &colors, &alpha,         \
                                                                is_alpha, sizeof *row, x_shift,    \
                                                                y_shift, row[x * lanes], x, y));   \
  }

DEFINE_COVER(u8)
DEFINE_COVER(u16)
DEFINE_COVER(f32)

GCV_VECTORIZED static void cover_row(const GcvRoutine *routine, const GcvCpuRun *run, int output,
                                     int y) {
  const GcvOverlay *overlay = routine->parameters;
  const int lookup = overlay->lookups[gcv_pointwise_member(routine, output)];
  const GcvLookup *alpha = &run->lookups[overlay->alpha];
  const int across = overlay->x_shift, down = overlay->y_shift;
  const int first = MAX(overlay->x, 0) >> across;
  const int end = MIN(GST_VIDEO_SUB_SCALE(across, overlay->x + alpha->width), routine->width);
#define COVER(type, x_shift, y_shift)                                                              \
  cover_##type(*overlay, run->lookups[lookup], *alpha, lookup == overlay->alpha, x_shift, y_shift, \
               first, end, y, gcv_cpu_lanes(routine), gcv_pointwise_row(routine, run, output, y))
  if (routine->depth == GCV_F32)
    COVER(f32, 0, 0);
  else if (routine->depth == GCV_U16)
    COVER(u16, across, down);
  else if (across == 0)
    COVER(u8, 0, 0);
  else
    COVER(u8, across, down);
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  gcv_pointwise_copy(routine, run, top, bottom);
  for (int y = top; y < bottom; y++)
    if (gcv_overlay_touches(routine->parameters, run->lookups, 0, y, routine->width))
      for (int i = 0; i < routine->n_outputs; i++)
        cover_row(routine, run, i, y);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvOverlay *overlay = routine->parameters;
  const int *lookups = overlay->lookups;
  gcv_pointwise_describe("overlay.cuh", overlay->x_shift, overlay->y_shift, kernel);
  gcv_define(kernel->definitions, "LOOKUPS {%d, %d, %d, %d}", lookups[0], lookups[1], lookups[2],
             lookups[3]);
  gcv_define(kernel->definitions, "ALPHA %d", overlay->alpha);
  gcv_define(kernel->definitions, "FROM_REAL gcv_%s_from_f32", gcv_depths[routine->depth].name);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  gcv_pointwise_launch(routine, launcher, NULL);
}

static const GcvRoutineKind kinds[] =
    GCV_POINTWISE_KINDS("overlay.h", "GcvOverlay", describe, launch, make_rows);

/* The operand in the frame's colours and depth, with chroma at every pixel, and then its alpha. */
static void convert_operand(const GcvBuild *build, GcvRoutine *routine) {
  const GcvFormat *frame = build->in.format, *given = build->operand.format;
  const GcvDepth depth = frame->type->depth;
  const int n_colors = MIN(frame->type->channels, 3);
  const GcvType *type =
      frame->type->is_yuv
          ? gcv_type_of_video(depth == GCV_U8 ? GST_VIDEO_FORMAT_Y444 : GST_VIDEO_FORMAT_Y444_16LE)
          : gcv_type_of_matrix(depth, n_colors, n_colors == 1 ? GCV_SPACE_GRAY : GCV_SPACE_RGB);
  GcvFormat *format = gcv_graph_alloc(build->graph, sizeof *format);
  gcv_format_init(format, type, !type->video, given->width, given->height);
  format->colorimetry = frame->colorimetry;
  GcvImage colors = {format};
  gcv_color_convert(&build->operand, &colors, GCV_CHROMA_NEAREST);

  const GcvLevels full = gcv_levels_full(depth);
  memcpy(routine->lookups, colors.channels, n_colors * sizeof *colors.channels);
  routine->n_lookups = n_colors + 1;
  /* A lookup cannot be a constant. */
  routine->lookups[n_colors] =
      given->type->has_alpha
          ? gcv_rescale(build->operand.channels[3], gcv_levels_of_tones(given, 3), full)
          : gcv_node_scale(colors.channels[0], GCV_F32, depth, 0, full.span);
  for (int i = 0; i < n_colors; i++)
    if (routine->lookups[i]->kind == GCV_NODE_CONSTANT)
      routine->lookups[i] = gcv_node_scale(routine->lookups[i], GCV_F32, depth, 1, 0.25);
}

gboolean gcv_build_overlay(GcvBuild *build, int x, int y, double opacity) {
  const GcvFormat *frame = build->in.format;
  const GcvSpace model = gcv_color_model(frame->type);
  if (!gcv_paint_takes(frame->type) &&
      !(frame->type->depth == GCV_F32 && (model == GCV_SPACE_GRAY || model == GCV_SPACE_RGB)))
    return gcv_build_refuse(build,
                            "mode=overlay needs a frame of grey, RGB or YUV in u8, u16 or f32, not "
                            "%s.",
                            gcv_type_name(frame->type));
  if (!gcv_color_is_convertible(build->operand.format->type))
    return gcv_build_refuse(build, "mode=overlay needs an operand with colours, not %s.",
                            gcv_type_name(build->operand.format->type));
  build->used_operand = TRUE;
  GcvRoutine routine = {.parameters_size = sizeof(GcvOverlay)};
  convert_operand(build, &routine);
  const double full = gcv_levels_full(frame->type->depth).span;

  GcvChannelGroup groups[2];
  for (int g = 0, n_groups = gcv_group_channels(frame, groups); g < n_groups; g++) {
    const GcvChannel *layout = &frame->channels[groups[g].channels[0]];
    GcvOverlay overlay = {x,
                          y,
                          frame->width - 1,
                          frame->height - 1,
                          layout->x_shift,
                          layout->y_shift,
                          .alpha = routine.n_lookups - 1,
                          (gcv_f32)(opacity / full),
                          (gcv_f32)full};
    memcpy(overlay.lookups, groups[g].channels, groups[g].n_channels * sizeof(int));
    routine.parameters = &overlay;
    gcv_add_pointwise(build, &groups[g], kinds, routine);
  }
  return TRUE;
}
