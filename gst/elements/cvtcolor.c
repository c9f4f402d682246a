/* cudacvtcolor: cv::cvtColor, from the colours that the caps describe. */
#include "common/ops/color/color.h"
#include "gst/base/element.h"

typedef struct {
  GcvSettings common;
  int to;     /* one of the codes below */
  int chroma; /* GcvChromaFilter */
} Settings;

/* Numbered as one of the cv::ColorConversionCodes that can only end in each space. */
enum {
  CODE_AUTO = -1,
  CODE_GRAY = 6,
  CODE_RGB = 85,
  CODE_BGR = 84,
  CODE_RGBA = 94,
  CODE_BGRA = 95,
  CODE_HSV = 40,
  CODE_HSV_FULL = 66,
  CODE_HLS = 52,
  CODE_HLS_FULL = 68,
  CODE_XYZ = 32,
  CODE_YCRCB = 36,
  CODE_YUV = 82,
  CODE_LAB = 44,
  CODE_LUV = 50
};

/* In the order of GcvSpace. */
#define SPACE_CHOICE(ID, name, channels, description) {CODE_##ID, description, name},
static const GEnumValue targets[] = {{CODE_AUTO, "What downstream asks for", "auto"},
                                     GCV_SPACES(SPACE_CHOICE){0}};

static const GEnumValue chroma_filters[] = {
    {GCV_CHROMA_NEAREST, "Repeat or drop samples, as OpenCV does", "nearest"},
    {GCV_CHROMA_LINEAR, "Interpolate, with the samples sited as the caps say", "linear"},
    {0},
};

static const GcvProperty properties[] = {
    {"to", "The colour space to convert to", GCV_PROPERTY_ENUM, offsetof(Settings, to), CODE_AUTO,
     .type_name = "GcvColorTarget", .choices = targets, .changes_caps = TRUE},
    {"chroma", "How to resample the chroma of YUV video", GCV_PROPERTY_ENUM,
     offsetof(Settings, chroma), GCV_CHROMA_NEAREST, .type_name = "GcvChromaFilter",
     .choices = chroma_filters},
    {0},
};

static GcvSpace space_of(int code) {
  int space = 0;
  while (targets[space].value != code)
    space++;
  return space;
}

static void list_outputs(const GcvSettings *common, const GcvType *in, GcvTypeList *outputs) {
  const Settings *settings = (const Settings *)common;
  if (settings->to == CODE_AUTO)
    gcv_color_list_all(in, outputs);
  else
    gcv_color_list_space(in, space_of(settings->to), outputs);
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
