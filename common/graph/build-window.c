#include "common/graph/build-window.h"

#include "common/graph/levels.h"

int gcv_build_window_height(const GcvBuild *build, int width) {
  return build->settings->ksize_y ? build->settings->ksize_y : width;
}

gboolean gcv_build_check_odd(GcvBuild *build, int width, int height) {
  if (width % 2 && height % 2)
    return TRUE;
  return gcv_build_refuse(build, "%s is %d, but this operation takes only odd sizes.",
                          width % 2 ? "ksize-y" : "ksize", width % 2 ? height : width);
}

static gboolean find_anchor(GcvBuild *build, const char *property, int setting, int size,
                            int *anchor) {
  *anchor = setting < 0 ? size / 2 : setting;
  if (*anchor < size)
    return TRUE;
  return gcv_build_refuse(build,
                          "%s is %d, but a window of %d takes 0 to %d, or -1 for its centre.",
                          property, setting, size, size - 1);
}

static gboolean find_border_value(GcvBuild *build, int channel, double *value) {
  const GcvNumberList *list = gcv_build_list(build, "border-value", build->settings->border_value);
  if (!list)
    return FALSE;
  const int length = gcv_number_list_length(list);
  if (length == 0)
    return TRUE;
  if (build->in.format->type->is_yuv) {
    const gboolean is_constant = build->settings->border == GCV_BORDER_CONSTANT;
    double color[GCV_MAX_CHANNELS] = {0};
    if (!gcv_build_surround(build, 0, is_constant ? NULL : "border=constant", color))
      return FALSE;
    *value = color[channel];
    return TRUE;
  }

  int entries[GCV_MAX_CHANNELS] = {0};
  if (!gcv_build_match_channels(build, "border-value", length, channel + 1, entries))
    return FALSE;
  *value = list->numbers[entries[channel]];
  if (*value != 0 && build->settings->border != GCV_BORDER_CONSTANT)
    return gcv_build_refuse(build, "border-value needs border=constant.");
  return TRUE;
}

static gboolean place_at_full_size(GcvBuild *build, int channel, int width, int height,
                                   double outside, GcvWindow *window) {
  const GcvSettings *settings = build->settings;
  GcvExtent *extent = &window->shape.extent;
  *extent = (GcvExtent){.width = width, .height = height};
  extent->border = settings->border == GCV_BORDER_AUTO ? GCV_BORDER_REFLECT_101 : settings->border;
  const GcvLevels levels = gcv_levels_of_tones(build->in.format, channel);
  window->border_value = outside == 0 ? levels.zero : outside;
  /* Converters copy padding into alpha. */
  const gboolean is_padding = build->in.format->type->has_padding && channel == 3;
  if (is_padding)
    window->border_value = levels.span;
  return find_anchor(build, "anchor-x", settings->anchor_x, width, &extent->anchor_x) &&
         find_anchor(build, "anchor-y", settings->anchor_y, height, &extent->anchor_y) &&
         (is_padding || find_border_value(build, channel, &window->border_value));
}

/* An odd window stays odd, and a centred one centred. */
static void halve(int *size, int *anchor) {
  const gboolean is_centred = *anchor == *size / 2;
  *size = *size / 2 | *size % 2;
  *anchor = is_centred ? *size / 2 : MIN(*anchor / 2, *size - 1);
}

gboolean gcv_build_place_window(GcvBuild *build, int channel, int width, int height, double outside,
                                GcvWindow *window) {
  if (!place_at_full_size(build, channel, width, height, outside, window))
    return FALSE;
  GcvExtent *extent = &window->shape.extent;
  for (int i = 0; i < build->in.format->channels[channel].x_shift; i++)
    halve(&extent->width, &extent->anchor_x);
  for (int i = 0; i < build->in.format->channels[channel].y_shift; i++)
    halve(&extent->height, &extent->anchor_y);
  return TRUE;
}

gboolean gcv_build_place_routine(GcvBuild *build, int first, int count, int width, int height,
                                 GcvRoutine *routine) {
  routine->n_inputs = routine->n_outputs = count;
  routine->depth = build->in.channels[first]->depth;
  for (int i = 0; i < count; i++) {
    GcvWindow window = {0};
    if (!gcv_build_place_window(build, first + i, width, height, 0, &window))
      return FALSE;
    routine->inputs[i] = build->in.channels[first + i];
    routine->extent = window.shape.extent;
    routine->border_values[i] = window.border_value;
  }
  return TRUE;
}

void gcv_add_filter(const GcvRoutine *description, const GcvNode **outputs) {
  const GcvRoutine *routine = gcv_routine_add(description);
  for (int i = 0; i < routine->n_outputs; i++)
    outputs[i] = routine->outputs[i];
}

/* The one or two chroma samples that a tap falls on or between. */
static int bin_of_tap(int tap, int anchor, int shift, int side, int halved_anchor,
                      int halved_size) {
  const int bin = halved_anchor + ((tap - anchor + side * ((1 << shift) - 1)) >> shift);
  return CLAMP(bin, 0, halved_size - 1);
}

gboolean gcv_build_place_kernel(GcvBuild *build, int channel, const GcvNumberList *kernel,
                                double outside, GcvWindow *window) {
  GcvWindow full = *window;
  if (!place_at_full_size(build, channel, kernel->columns, kernel->rows, outside, &full) ||
      !gcv_build_place_window(build, channel, kernel->columns, kernel->rows, outside, window))
    return FALSE;

  const GcvChannel *layout = &build->in.format->channels[channel];
  window->taps = kernel->numbers;
  if (!layout->x_shift && !layout->y_shift)
    return TRUE;

  const GcvExtent *from = &full.shape.extent, *to = &window->shape.extent;
  double *taps = gcv_graph_alloc(build->graph, sizeof(double) * to->width * to->height);
  for (int i = 0; i < gcv_number_list_length(kernel); i++) {
    for (int corner = 0; corner < 4; corner++) {
      const int x = bin_of_tap(i % from->width, from->anchor_x, layout->x_shift, corner % 2,
                               to->anchor_x, to->width);
      const int y = bin_of_tap(i / from->width, from->anchor_y, layout->y_shift, corner / 2,
                               to->anchor_y, to->height);
      const double tap = kernel->numbers[i];
      taps[y * to->width + x] += (window->shape.fold == GCV_FOLD_SUM ? tap : fabs(tap)) / 4;
    }
  }
  window->taps = taps;
  return TRUE;
}

gboolean gcv_build_check_kernel(GcvBuild *build, const GcvNumberList *kernel, int limit,
                                int default_ksize) {
  const GcvSettings *settings = build->settings;
  if (MAX(kernel->rows, kernel->columns) > limit)
    return gcv_build_refuse(build, "kernel is %dx%d, but may be at most %dx%d.", kernel->columns,
                            kernel->rows, limit, limit);
  if ((settings->ksize != default_ksize && settings->ksize != kernel->columns) ||
      (settings->ksize_y && settings->ksize_y != kernel->rows))
    return gcv_build_refuse(build,
                            "kernel is %dx%d, which ksize or ksize-y contradicts. Split a "
                            "kernel's rows with semicolons.",
                            kernel->columns, kernel->rows);
  return TRUE;
}

GcvTotal gcv_real_total(GcvDepth from, GcvDepth to) {
  return gcv_depth_real_between(from, to) == GCV_F64 ? GCV_TOTAL_F64 : GCV_TOTAL_F32;
}
