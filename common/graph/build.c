#include "common/graph/build.h"

#include "common/graph/levels.h"

gboolean gcv_build_refuse(GcvBuild *build, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!build->error)
    build->error =
        g_error_new_valist(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, format, arguments);
  va_end(arguments);
  return FALSE;
}

gboolean gcv_build_is_chroma(const GcvBuild *build, int channel) {
  return gcv_type_is_chroma(build->in.format->type, channel);
}

double gcv_neutral_chroma(GcvDepth depth) {
  return (gcv_depths[depth].full_scale + 1) / 2;
}

static int count_without_copied(const GcvBuild *build, const GcvType *type) {
  return type->channels -
         (type->has_padding || (type->has_alpha && !build->settings->process_alpha));
}

static int count_changed(const GcvBuild *build, GcvScope scope) {
  const GcvType *in = build->in.format->type;
  const int channels = build->out.format->type->channels;
  if (in->is_yuv && scope >= GCV_SCOPE_LUMA)
    return 1;
  return scope == GCV_SCOPE_ALL ? channels : MIN(channels, count_without_copied(build, in));
}

int gcv_build_scope(GcvBuild *build, GcvScope scope) {
  const GcvType *out = build->out.format->type;
  const int changed = count_changed(build, scope);
  for (int c = changed; c < out->channels; c++) {
    const GcvNode *in = build->in.channels[c];
    if (!gcv_build_is_chroma(build, c))
      build->out.channels[c] = gcv_rescale(in, gcv_levels_of_tones(build->in.format, c),
                                           gcv_levels_of_tones(build->out.format, c));
    else if (scope == GCV_SCOPE_TO_GRAY)
      build->out.channels[c] = gcv_node_constant(in, in->depth, gcv_neutral_chroma(in->depth));
    else
      build->out.channels[c] = in;
  }
  build->owes_alpha = out->has_alpha && build->settings->process_alpha && changed == 1;
  return changed;
}

static GcvFormat as_gray(const GcvFormat *format) {
  GcvFormat gray = *format;
  gray.type = gcv_type_at_depth(format->type, format->type->depth);
  gray.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
  gcv_format_resize(&gray, format->width, format->height);
  return gray;
}

gboolean gcv_build_owed_alpha(GcvBuild *build, GcvBuildFunc build_operation) {
  if (!build->owes_alpha || build->is_neutral)
    return TRUE;
  if (build->operand.format && !build->operand.format->type->has_alpha)
    return gcv_build_refuse(build, "process-alpha needs an operand with alpha, but it is %s.",
                            gcv_type_name(build->operand.format->type));
  const GcvFormat gray = as_gray(build->in.format);
  GcvBuild alpha = *build;
  alpha.in = (GcvImage){&gray, {build->in.channels[3]}};
  alpha.out = (GcvImage){&gray};
  if (build->operand.format)
    alpha.operand = (GcvImage){&gray, {build->operand.channels[3]}};
  const gboolean ok = gcv_build_by_fields(&alpha, build_operation);
  build->error = alpha.error;
  build->out.channels[3] = alpha.out.channels[0];
  return ok;
}

void gcv_scope_list_outputs(GcvScope scope, const GcvType *in, int depth, GcvTypeList *outputs) {
  const GcvDepth out_depth = depth == GCV_DEPTH_SAME ? in->depth : (GcvDepth)depth;
  if (scope == GCV_SCOPE_TO_GRAY || out_depth != in->depth)
    gcv_type_list_add(outputs, gcv_type_at_depth(in, out_depth));
  if (out_depth == in->depth)
    gcv_type_list_add(outputs, in);
}

static const GcvNumberList *keep_list(GcvBuild *build, const char *property, const char *text,
                                      GcvNumberList *(*parse)(const char *, GError **)) {
  g_autoptr(GError) error = NULL;
  GcvNumberList *list = parse(text, &error);
  if (list)
    g_ptr_array_add(build->graph->allocations, list);
  else
    gcv_build_refuse(build,
                     "%s takes numbers split by commas or spaces, and rows split by "
                     "semicolons: %s.",
                     property, error->message);
  return list;
}

const GcvNumberList *gcv_build_list(GcvBuild *build, const char *property, const char *text) {
  return keep_list(build, property, text, gcv_number_list_parse);
}

const GcvNumberList *gcv_build_rows(GcvBuild *build, const char *property, const char *text) {
  return keep_list(build, property, text, gcv_number_list_parse_rows);
}

gboolean gcv_build_match_channels(GcvBuild *build, const char *property, int n_entries,
                                  int n_channels, int entries[GCV_MAX_CHANNELS]) {
  const GcvType *type = build->in.format->type;
  const int n_listed = type->is_yuv && n_channels < 3 ? n_channels : type->channels;
  const int n_colors = type->has_alpha || type->has_padding ? MIN(n_listed, 3) : n_listed;
  const gboolean skips_alpha = n_entries == n_colors && n_channels <= n_colors;
  if (n_entries != 1 && n_entries != n_listed && !skips_alpha)
    return gcv_build_refuse(build, "%s has %d entries; on %s it takes one, or one a channel (%d).",
                            property, n_entries, gcv_type_name(type), n_listed);

  int entry = 0;
  for (int position = 0; position < n_listed; position++) {
    const int channel = type->listed[position];
    if (!skips_alpha || channel < n_colors)
      entries[channel] = n_entries == 1 ? 0 : entry++;
  }
  return TRUE;
}

gboolean gcv_build_take_operand(GcvBuild *build, int n_channels) {
  const GcvType *frame = build->in.format->type, *operand = build->operand.format->type;
  build->used_operand = TRUE;

  const gboolean are_yuv = frame->is_yuv && operand->is_yuv;
  const gboolean are_gray = (frame->is_yuv || frame->channels == 1) &&
                            (operand->is_yuv || operand->channels == 1) && n_channels == 1;
  const gboolean are_rgb = frame->space >= GCV_SPACE_RGB && frame->space <= GCV_SPACE_BGRA &&
                           operand->space >= GCV_SPACE_RGB && operand->space <= GCV_SPACE_BGRA;
  const gboolean are_alike = frame->space == operand->space &&
                             frame->channels == operand->channels &&
                             frame->is_yuv == operand->is_yuv;
  gboolean fits = (are_yuv || are_gray || are_rgb || are_alike) && frame->depth == operand->depth &&
                  n_channels <= operand->channels && !operand->is_packed_rgb;
  for (int c = 0; fits && c < n_channels; c++)
    fits = build->in.channels[c]->width == build->operand.channels[c]->width &&
           build->in.channels[c]->height == build->operand.channels[c]->height;
  if (!fits)
    return gcv_build_refuse(build,
                            "The operand is %s, but the frame is %s. Give them one type, "
                            "with cudacvtcolor and caps that name it after that.",
                            gcv_type_name(operand), gcv_type_name(frame));
  return TRUE;
}

void gcv_list_gray_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_scope_list_outputs(GCV_SCOPE_TO_GRAY, in, settings->depth, outputs);
}

int gcv_count_telling_channels(const GcvBuild *build, const GcvType *type) {
  return type->is_yuv ? 1 : count_without_copied(build, type);
}

void gcv_build_output_unchanged(GcvBuild *build) {
  for (int c = 0; c < build->in.format->type->channels; c++)
    build->out.channels[c] = build->in.channels[c];
  build->is_neutral = TRUE;
}

gboolean gcv_build_check_side(GcvBuild *build, const char *name, const GcvFormat *side) {
  const GcvFormat *in = build->in.format;
  if (side->type && (side->width != in->width || side->height != in->height))
    return gcv_build_refuse(build, "The %s is %dx%d, but the frame is %dx%d. Scale one of them.",
                            name, side->width, side->height, in->width, in->height);
  return TRUE;
}
