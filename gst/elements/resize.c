#include "common/ops/geometry/resize.h"
#include "common/graph/build-window.h"
#include "gst/base/sizing.h"

typedef struct {
  GcvSizeSettings size;
  int interpolation;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    GCV_FITTING_PROPERTIES,
    {"interpolation", "How pixels are made", GCV_PROPERTY_ENUM, AT(interpolation),
     GCV_INTERPOLATION_LINEAR, .type_name = "GcvResizeInterpolation",
     .choices = gcv_resize_interpolations},
    {"border-value", "The padding's colour: one grey, or one number a channel; R,G,B on YUV",
     GCV_PROPERTY_STRING, AT(size.shared.border_value)},
    {0}};

static gboolean build_resize(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  GcvResize resize = {.interpolation = settings->interpolation};
  if (!gcv_build_place_frame(build, settings->size.fit, &resize.placement) ||
      !gcv_build_surround(build, 1, resize.placement.may_pad ? NULL : "fit=letterbox or corner",
                          resize.padding))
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

const GcvElement gcv_resize_element = {
    .name = "cudaresize",
    .type_name = "GcvResize",
    .title = "Resize",
    .description = "Scales, crops and letterboxes frames",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_resize,
    GCV_WITH_GEOMETRY(&gcv_fitting_geometry),
    .annotate = gcv_fitting_annotate,
};
