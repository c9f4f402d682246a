#include "common/graph/build-window.h"

#include "common/graph/levels.h"

#define WHITE 255.

gboolean gcv_build_check_border_level(GcvBuild *build, double level) {
  return (level >= 0 && level <= WHITE) ||
         gcv_build_refuse(build, "border-value takes numbers from 0 to 255, not %g.", level);
}

static gboolean read_as_rgb(GcvBuild *build, const GcvNumberList *list, double *values) {
  const GcvFormat *format = build->in.format;
  const int length = gcv_number_list_length(list);
  if (length != 1 && length != 3 && length != 3 + format->type->has_alpha)
    return gcv_build_refuse(
        build, "border-value has %d entries; on %s it takes one grey, or R,G,B%s.", length,
        gcv_type_name(format->type), format->type->has_alpha ? "[,A]" : "");
  double rgb[GCV_MAX_CHANNELS] = {[3] = 1};
  for (int i = 0; i < MAX(length, 3); i++) {
    if (!gcv_build_check_border_level(build, list->numbers[i % length]))
      return FALSE;
    rgb[i] = list->numbers[i % length] / WHITE;
  }
  for (int c = 0; c < format->type->channels; c++) {
    const GcvLevels levels = gcv_levels_of(format, c);
    const double value = c < 3 ? gcv_yuv_of_color(format, rgb, c) : rgb[3];
    values[c] = MIN(round(levels.zero + levels.span * value), gcv_depths[levels.depth].full_scale);
  }
  return TRUE;
}

gboolean gcv_build_surround(GcvBuild *build, double unset_alpha, const char *lacking,
                            double values[GCV_MAX_CHANNELS]) {
  const GcvType *type = build->in.format->type;
  const GcvNumberList *list = gcv_build_list(build, "border-value", build->settings->border_value);
  if (!list)
    return FALSE;
  const int length = gcv_number_list_length(list);
  for (int i = 0; lacking && i < length; i++)
    if (list->numbers[i] != 0)
      return gcv_build_refuse(build, "border-value needs %s.", lacking);
  if (length && type->is_yuv)
    return read_as_rgb(build, list, values);

  const int n_colors = type->has_alpha || type->has_padding ? 3 : type->channels;
  const int n_given = length == 0 || length == type->channels ? length : n_colors;
  int entries[GCV_MAX_CHANNELS] = {0};
  if (length && !gcv_build_match_channels(build, "border-value", length, n_given, entries))
    return FALSE;
  const double alpha = length || type->has_padding ? 1 : unset_alpha;
  for (int c = 0; c < type->channels; c++) {
    const GcvLevels levels = gcv_levels_of(build->in.format, c);
    values[c] = c < n_given    ? list->numbers[entries[c]]
                : c < n_colors ? levels.zero
                               : alpha * levels.span;
  }
  return TRUE;
}
