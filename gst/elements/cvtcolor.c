/* cudacvtcolor: cv::cvtColor, from the colours that the caps describe. */
#include "common/ops/color/color.h"
#include "gst/base/element.h"

typedef struct {
  GcvSettings common;
  int to;     /* GcvSpace; none means what downstream asks for */
  int chroma; /* GcvChromaFilter */
} Settings;

#define SPACE_CHOICE(ID, name, channels, description) {GCV_SPACE_##ID, description, name},
static const GEnumValue targets[] = {{GCV_SPACE_NONE, "What downstream asks for", "auto"},
                                     GCV_SPACES(SPACE_CHOICE){0}};

static const GEnumValue chroma_filters[] = {
    {GCV_CHROMA_NEAREST, "Repeat or drop samples, as OpenCV does", "nearest"},
    {GCV_CHROMA_LINEAR, "Interpolate, with the samples sited as the caps say", "linear"},
    {0},
};

static const GcvProperty properties[] = {
    {"to", "The colour space to convert to", GCV_PROPERTY_ENUM, offsetof(Settings, to),
     GCV_SPACE_NONE, .type_name = "GcvColorTarget", .choices = targets, .changes_caps = TRUE},
    {"chroma", "How to resample the chroma of YUV video", GCV_PROPERTY_ENUM,
     offsetof(Settings, chroma), GCV_CHROMA_NEAREST, .type_name = "GcvChromaFilter",
     .choices = chroma_filters},
    {0},
};

static void list_outputs(const GcvSettings *common, const GcvType *in, GcvTypeList *outputs) {
  const Settings *settings = (const Settings *)common;
  if (settings->to == GCV_SPACE_NONE)
    gcv_color_list_all(in, outputs);
  else
    gcv_color_list_space(in, settings->to, outputs);
}

static gboolean build_conversion(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvType *type = build->out.format->type;
  gcv_color_convert(&build->in, &build->out, settings->chroma);
  build->is_neutral = type == build->in.format->type;
  for (int i = 0; i < type->channels; i++)
    build->is_neutral &= build->out.channels[i] == build->in.channels[i];
  return TRUE;
}

const GcvElement gcv_cvtcolor_element = {
    .name = "cudacvtcolor",
    .type_name = "GcvCvtColor",
    .title = "Colour conversion",
    .description = "Converts between video formats and colour spaces, as OpenCV's cvtColor does",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_conversion,
    .list_outputs = list_outputs,
    .takes = GCV_ALL_COLORS,
    .gives = GCV_PACKED_RGB | GCV_ANY_COLORIMETRY,
};

const GcvElement *const gcv_converter = &gcv_cvtcolor_element;
