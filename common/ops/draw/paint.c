#include "common/ops/draw/draw.h"

#include <string.h>

#include "common/graph/levels.h"
#include "common/image/light.h"
#include "common/ops/color/color.h"
#include "common/ops/draw/pointwise.h"
#include "common/rows/vectorized.h"

/* Samples that the CPU paints at once. */
#define STRETCH 128
#define WIDEST_CHROMA 4

static int count_marks(GBytes *frame_data) {
  const gsize size = frame_data ? g_bytes_get_size(frame_data) : 0;
  return size ? (int)((size - sizeof(GcvAtlasView)) / sizeof(GcvMark)) : 0;
}

typedef gcv_s32 Inks[4][STRETCH];

GCV_INLINE void find_colors(int kind, GcvMark mark, const void *atlas, int x, int y, int count,
                            gcv_u32 *restrict colors) {
  for (int i = 0; i < count; i++)
    colors[i] = gcv_mark_color(kind, &mark, atlas, x + i, y);
}

GCV_INLINE void add_inks(const gcv_u32 *colors, int pixels, int count, Inks inks) {
  for (int i = 0; i < count; i++)
    for (int k = 0; k < pixels; k++)
      for (int part = 0; part < 4; part++)
        inks[part][i] += gcv_ink_part(colors[i * pixels + k], part);
}

/* Of one row of the samples' pixels. */
GCV_VECTORIZED static void take_inks(const GcvMark *mark, const void *atlas, int x_shift, int x,
                                     int y, int count, Inks inks) {
  gcv_u32 colors[STRETCH * WIDEST_CHROMA];
  const int left = x << x_shift, first = MAX(left, mark->bounds.left);
  const int length = MIN((x + count) << x_shift, mark->bounds.right) - first;
  memset(colors, 0, (count << x_shift) * sizeof *colors);
#pragma GCC unroll 5
  for (int kind = 0; kind <= GCV_MARK_PICTURE; kind++)
    if (mark->kind == kind)
      find_colors(kind, *mark, atlas, first, y, length, colors + first - left);
  if (x_shift == 0)
    add_inks(colors, 1, count, inks);
  else if (x_shift == 1)
    add_inks(colors, 2, count, inks);
  else
    add_inks(colors, WIDEST_CHROMA, count, inks);
}

#define DEFINE_APPLY(type)                                                                         \
  GCV_INLINE void apply_##type(GcvPaint paint, int member, Inks inks, int lanes, int count,        \
                               gcv_##type *restrict samples) {                                     \
    for (int i = 0; i < count; i++) {                                                              \
      const gcv_s32 ink[] = {inks[0][i], inks[1][i], inks[2][i], inks[3][i]};                      \
      samples[i * lanes] =                                                                         \
          gcv_paint_sample(&paint, paint.from_rgb[member], samples[i * lanes], ink);               \
    }                                                                                              \
  }

DEFINE_APPLY(u8)
DEFINE_APPLY(u16)

GCV_VECTORIZED static void apply_inks(const GcvRoutine *routine, const GcvCpuRun *run, int x, int y,
                                      int count, Inks inks) {
  const GcvPaint *paint = routine->parameters;
  const int lanes = gcv_cpu_lanes(routine);
  for (int i = 0; i < routine->n_outputs; i++) {
    void *row = gcv_pointwise_row(routine, run, i, y);
    const int member = gcv_pointwise_member(routine, i);
    if (routine->depth == GCV_U16)
      apply_u16(*paint, member, inks, lanes, count, (gcv_u16 *)row + x * lanes);
    else
      GCV_WITH_COUNT(lanes,
                     apply_u8(*paint, member, inks, COUNT, count, (gcv_u8 *)row + x * lanes));
  }
}

static void paint_span(const GcvRoutine *routine, const GcvCpuRun *run, const GcvMark *mark,
                       int first, int end, int y) {
  const GcvPaint *paint = routine->parameters;
  const int top = MAX(y << paint->y_shift, mark->bounds.top);
  const int bottom = MIN((y + 1) << paint->y_shift, mark->bounds.bottom);
  for (int x = first; x < end; x += STRETCH) {
    const int count = MIN(end - x, STRETCH);
    Inks inks;
    for (int part = 0; part < 4; part++)
      memset(inks[part], 0, count * sizeof **inks);
    for (int row = top; row < bottom; row++)
      take_inks(mark, run->memory.atlas, paint->x_shift, x, row, count, inks);
    apply_inks(routine, run, x, y, count, inks);
  }
}

static void paint_row(const GcvRoutine *routine, const GcvCpuRun *run, const GcvMark *mark, int y) {
  const GcvPaint *paint = routine->parameters;
  const int across = paint->x_shift, down = paint->y_shift;
  const int end = MIN(GST_VIDEO_SUB_SCALE(across, mark->bounds.right), routine->width);
  const GcvBounds *hole = &mark->shape.hole;
  const int gap = GST_VIDEO_SUB_SCALE(across, hole->left), after = hole->right >> across;
  const gboolean has_gap = mark->kind == GCV_MARK_BOX && gap < after && y << down >= hole->top &&
                           (y + 1) << down <= hole->bottom;
  paint_span(routine, run, mark, mark->bounds.left >> across, has_gap ? MIN(gap, end) : end, y);
  if (has_gap)
    paint_span(routine, run, mark, after, end, y);
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const int down = ((const GcvPaint *)routine->parameters)->y_shift;
  gcv_pointwise_copy(routine, run, top, bottom);
  for (int i = 0, count = count_marks(run->frame_data); i < count; i++) {
    const GcvMark *mark = gcv_marks_of(run->memory.frame_data) + i;
    const int end = MIN(GST_VIDEO_SUB_SCALE(down, mark->bounds.bottom), bottom);
    for (int y = MAX(mark->bounds.top >> down, top); y < end; y++)
      paint_row(routine, run, mark, y);
  }
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvPaint *paint = routine->parameters;
  gcv_pointwise_describe("paint.cuh", paint->x_shift, paint->y_shift, kernel);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  GcvPaint paint = *(const GcvPaint *)routine->parameters;
  paint.n_marks = count_marks(launcher->frame_data);
  paint.is_in_place = launcher->is_in_place;
  gcv_pointwise_launch(routine, launcher, &paint);
}

static const GcvRoutineKind kinds[] =
    GCV_POINTWISE_KINDS("paint.h", "GcvPaint", describe, launch, make_rows);

gboolean gcv_paint_takes(const GcvType *type) {
  const GcvSpace model = gcv_color_model(type);
  return (type->depth == GCV_U8 || type->depth == GCV_U16) &&
         (type->is_yuv || model == GCV_SPACE_GRAY || model == GCV_SPACE_RGB);
}

/* The signal of white graphics, as ITU-R BT.2408 has it. */
static double graphics_white(const GcvFormat *format) {
  const GcvTransfer transfer = gcv_transfer_of(format);
  return transfer == GCV_TRANSFER_PQ ? 0.58 : transfer == GCV_TRANSFER_HLG ? 0.75 : 1;
}

static void find_weights(const GcvFormat *format, int channel, gcv_f32 from_rgb[4]) {
  const GcvLevels levels = gcv_levels_of(format, channel);
  from_rgb[3] = (gcv_f32)(channel == 3 ? levels.span : levels.zero);
  for (int primary = 0; primary < 3 && channel < 3; primary++) {
    double rgb[3] = {0};
    rgb[primary] = graphics_white(format) / 255;
    const gboolean is_rgb = !format->type->is_yuv && format->type->channels > 1;
    from_rgb[primary] =
        (gcv_f32)(levels.span * (is_rgb ? rgb[channel] : gcv_yuv_of_color(format, rgb, channel)));
  }
}

void gcv_build_paint(GcvBuild *build) {
  const GcvFormat *format = build->in.format;
  GcvChannelGroup groups[2];
  for (int g = 0, n_groups = gcv_group_channels(format, groups); g < n_groups; g++) {
    const GcvChannel *layout = &format->channels[groups[g].channels[0]];
    GcvPaint paint = {.scale = 1.F / (gcv_f32)(255 << (layout->x_shift + layout->y_shift)),
                      layout->x_shift,
                      layout->y_shift,
                      (int)gcv_depths[format->type->depth].full_scale};
    for (int i = 0; i < groups[g].n_channels; i++)
      find_weights(format, groups[g].channels[i], paint.from_rgb[i]);
    gcv_add_pointwise(build, &groups[g], kinds,
                      (GcvRoutine){.takes_frame_data = TRUE,
                                   .takes_atlas = TRUE,
                                   .parameters = &paint,
                                   .parameters_size = sizeof paint});
  }
}
