#include "common/geometry/resize.h"
#include "common/color/levels.h"
#include "gst/geometry.h"

typedef struct {
  GcvSettings shared;
  int width, height;
  int interpolation, fit;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"width", "The output's width; 0 takes it from caps, or keeps the proportions",
     GCV_PROPERTY_INT, AT(width), 0, 0, GCV_MAX_SIDE, .changes_caps = TRUE},
    {"height", "The output's height; 0 takes it from caps, or keeps the proportions",
     GCV_PROPERTY_INT, AT(height), 0, 0, GCV_MAX_SIDE, .changes_caps = TRUE},
    {"interpolation", "How pixels are made", GCV_PROPERTY_ENUM, AT(interpolation),
     .type_name = "GcvResizeInterpolation", .choices = gcv_resize_interpolations},
    {"fit", "What to do where the proportions differ", GCV_PROPERTY_ENUM, AT(fit),
     .type_name = "GcvFit", .choices = gcv_fit_choices, .changes_caps = TRUE},
    {"border-value", "A letterbox's colour: one grey, or one number a channel; unset is black",
     GCV_PROPERTY_STRING, AT(shared.border_value)},
    {"roi", "Scale only x,y,width,height of the input", GCV_PROPERTY_STRING, AT(shared.roi),
     .changes_caps = TRUE},
    {0}};

/* What is left unsaid is black, colourless and opaque. */
static gboolean find_padding(GcvBuild *build, double padding[GCV_MAX_CHANNELS]) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvType *type = build->in.format->type;
  const GcvNumberList *list = gcv_build_list(build, "border-value", build->settings->border_value);
  if (!list)
    return FALSE;
  const int length = gcv_number_list_length(list);
  if (length && settings->fit != GCV_FIT_LETTERBOX)
    return gcv_build_refuse(build, "border-value needs fit=letterbox.");

  const int n_colors = type->has_alpha || type->has_padding ? 3 : type->channels;
  const int n_given =
      length == 0 || length == type->channels || (length == 1 && type->is_yuv) ? length : n_colors;
  int entries[GCV_MAX_CHANNELS] = {0};
  if (length && !gcv_build_match_channels(build, "border-value", length, n_given, entries))
    return FALSE;
  for (int c = 0; c < type->channels; c++) {
    const GcvLevels levels = gcv_levels_of(build->in.format, c);
    padding[c] = c < n_given ? list->numbers[entries[c]] : c < n_colors ? levels.zero : levels.span;
  }
  return TRUE;
}

static gboolean build_resize(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  GcvResize resize = {.interpolation = settings->interpolation};
  if (!gcv_build_place_frame(build, settings->fit, &resize.placement) ||
      !find_padding(build, resize.padding))
    return FALSE;

  const GcvFormat *in = build->in.format, *out = build->out.format;
  const GcvRect source = resize.placement.source, target = resize.placement.target;
  build->is_neutral = out->width == in->width && out->height == in->height &&
                      MIN(source.width, target.width) == in->width &&
                      MIN(source.height, target.height) == in->height;
  if (build->is_neutral)
    memcpy(build->out.channels, build->in.channels, sizeof build->in.channels);
  else
    gcv_resize_image(&resize, &build->in, &build->out);
  return TRUE;
}

static void choose_size(const GcvSettings *settings, int *width, int *height) {
  *width = ((const Settings *)settings)->width;
  *height = ((const Settings *)settings)->height;
}

static gboolean keeps_shapes(const GcvSettings *settings) {
  return ((const Settings *)settings)->fit != GCV_FIT_STRETCH;
}

static GcvRect move_box(const GcvView *view, GcvRect box) {
  const GcvPlacement placement =
      gcv_place_frame(view->settings, ((const Settings *)view->settings)->fit, view->in, view->out);
  return gcv_placement_move_box(&placement, box);
}

static const GcvGeometry geometry = {
    .choose_size = choose_size,
    .keeps_shapes = keeps_shapes,
    .move_box = move_box,
};

const GcvElement gcv_resize_element = {
    .name = "cudaresize",
    .type_name = "GcvResize",
    .title = "Resize",
    .description = "Scales, crops and letterboxes frames",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_resize,
    .geometry = &geometry,
};
