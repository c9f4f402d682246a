/* cudatensor: cv::dnn::blobFromImage, from the colours that the caps describe. */
#include "common/graph/build-window.h"
#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "common/ops/geometry/crops.h"
#include "gst/elements/tensor-crops.h"

/* Properties count in the levels of 8 bits, whatever the input's depth. */
#define WHITE 255.

typedef struct {
  GcvCropSettings scaling;
  int order; /* GcvSpace */
  double scale;
  char *mean, *std;
  int depth, layout;
} Settings;

/* Numbered as CV_8U, CV_32F, CV_16F and cv::dnn::DataLayout. */
enum { BYTES = 0, SINGLE = 5, HALF = 7 };
enum { PLANAR = 2, INTERLEAVED = 4 };

static const GEnumValue orders[] = {{GCV_SPACE_RGB, "Red, green, blue", "rgb"},
                                    {GCV_SPACE_BGR, "Blue, green, red", "bgr"},
                                    {GCV_SPACE_GRAY, "One channel of grey", "gray"},
                                    {0}};
static const GEnumValue depths[] = {{SINGLE, "Single precision", "f32"},
                                    {HALF, "Half precision", "f16"},
                                    {BYTES, "Pixels from 0 to 255, not normalised", "u8"},
                                    {0}};
static const GEnumValue layouts[] = {{PLANAR, "Channels, rows, columns (CHW)", "planar"},
                                     {INTERLEAVED, "Rows, columns, channels (HWC)", "interleaved"},
                                     {0}};
static const GEnumValue regions[] = {
    {FALSE, "The frame, or its roi", "none"},
    {TRUE, "The boxes of region-of-interest and analytics metas, as a batch", "meta"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    GCV_FITTING_PROPERTIES,
    {"interpolation", "How to scale", GCV_PROPERTY_ENUM, AT(scaling.interpolation),
     GCV_INTERPOLATION_LINEAR, .type_name = "GcvResizeInterpolation",
     .choices = gcv_resize_interpolations},
    {"border-value", "The padding's colour, from 0 to 255: one number, or one a channel",
     GCV_PROPERTY_STRING, AT(scaling.size.shared.border_value)},
    {"order", "The tensor's channels", GCV_PROPERTY_ENUM, AT(order), GCV_SPACE_RGB,
     .type_name = "GcvTensorOrder", .choices = orders, .changes_caps = TRUE},
    {"scale", "Multiplies pixels, which run from 0 to 255, before mean and std",
     GCV_PROPERTY_DOUBLE, AT(scale), 1 / WHITE, GCV_ANY_NUMBER},
    {"mean", "Subtracted after scale: one number, or one a channel", GCV_PROPERTY_STRING, AT(mean)},
    {"std", "Divides after mean: one number, or one a channel", GCV_PROPERTY_STRING, AT(std)},
    {"depth", "The type of the tensor's samples", GCV_PROPERTY_ENUM, AT(depth), SINGLE,
     .type_name = "GcvTensorDepth", .choices = depths, .changes_caps = TRUE},
    {"layout", "The order of the tensor's axes", GCV_PROPERTY_ENUM, AT(layout), PLANAR,
     .type_name = "GcvTensorLayout", .choices = layouts, .changes_caps = TRUE},
    {"regions", "What to make tensors of", GCV_PROPERTY_ENUM, AT(scaling.takes_boxes),
     .type_name = "GcvTensorRegions", .choices = regions, .changes_caps = TRUE},
    {"labels", "Crop only the boxes with these labels; unset takes all", GCV_PROPERTY_STRING,
     AT(scaling.labels)},
    {"margin", "Added on each side of a box: pixels or, below 1, a share of the box's size",
     GCV_PROPERTY_DOUBLE, AT(scaling.margin), 0, 0, GCV_MAX_SIDE},
    {"max-batch", "The most crops in a buffer; others go in further buffers", GCV_PROPERTY_INT,
     AT(scaling.max_batch), GCV_DEFAULT_BATCH, 1, GCV_LARGEST_BATCH, .changes_caps = TRUE},
    {0}};

static void list_outputs(const GcvSettings *shared, const GcvType *in, GcvTypeList *outputs) {
  const Settings *settings = (const Settings *)shared;
  const GcvDepth depth = settings->depth == BYTES  ? GCV_U8
                         : settings->depth == HALF ? GCV_U16
                                                   : GCV_F32;
  if (gcv_color_is_convertible(in))
    gcv_type_list_add(outputs,
                      gcv_type_of_tensor(settings->order, depth, settings->layout == PLANAR));
}

/* Fills a value for each of the tensor's channels, from a list in the tensor's order. */
static gboolean read_list(GcvBuild *build, const char *property, const char *text, double unset,
                          double *values) {
  const GcvType *type = build->out.format->type;
  const GcvNumberList *list = gcv_build_list(build, property, text);
  if (!list)
    return FALSE;
  const int length = gcv_number_list_length(list);
  if (length > 1 && length != type->channels)
    return gcv_build_refuse(build, "%s has %d entries; it takes one, or one a channel (%d).",
                            property, length, type->channels);
  for (int i = 0; i < type->channels; i++)
    values[type->listed[i]] = length ? list->numbers[i % length] : unset;
  return TRUE;
}

static gboolean check_channel(GcvBuild *build, gboolean may_pad, double border, double mean,
                              double std) {
  const Settings *settings = (const Settings *)build->settings;
  const double white = WHITE * settings->scale;
  if (!gcv_build_check_border_level(build, border))
    return FALSE;
  if (border != 0 && !may_pad)
    return gcv_build_refuse(build, "border-value needs fit=letterbox or corner.");
  if (settings->depth == BYTES &&
      (mean != 0 || std != 1 || (settings->scale != 1 && settings->scale != 1 / WHITE)))
    return gcv_build_refuse(build, "depth=u8 gives pixels as they are, so it takes no scale, mean "
                                   "or std.");
  if (!(white > 0))
    return gcv_build_refuse(build, "scale must be above 0.");
  if (!(std > 0 && isfinite(std)))
    return gcv_build_refuse(build, "std takes numbers above 0, not %g.", std);
  /* The usual mistake is a mean in the other units. */
  return fabs(mean) <= white * 1.001 ||
         gcv_build_refuse(build,
                          "mean=%g lies beyond white, which is %g after scale. For a mean and std "
                          "in levels from 0 to 255, set scale=1.",
                          mean, white);
}

/* As in OpenCV, the picture is converted and scaled at its own depth. */
static void make_picture(GcvBuild *build, const GcvResize *resize, GcvDepth depth) {
  const GcvFormat *in = build->in.format;
  const GcvType *type = build->out.format->type;
  GcvFormat format;
  gcv_format_init(&format, gcv_type_of_matrix(depth, type->channels, type->space), TRUE, in->width,
                  in->height);
  GcvImage colors = {&format};
  gcv_color_convert(&build->in, &colors, GCV_CHROMA_NEAREST);
  if (build->out.format->max_batch)
    gcv_crop_nodes(resize, build->out.format, colors.channels, build->out.channels);
  else
    gcv_resize_nodes(resize, type->channels, colors.channels, build->out.channels);
}

static gboolean build_tensor(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvType *type = build->out.format->type;
  GcvResize resize = {.interpolation = settings->scaling.interpolation};
  double means[GCV_MAX_CHANNELS] = {0}, stds[GCV_MAX_CHANNELS] = {0};
  if (!gcv_tensor_crops_check(build) ||
      !gcv_build_place_frame(build, settings->scaling.size.fit, &resize.placement) ||
      !read_list(build, "border-value", build->settings->border_value, 0, resize.padding) ||
      !read_list(build, "mean", settings->mean, 0, means) ||
      !read_list(build, "std", settings->std, 1, stds))
    return FALSE;

  const GcvDepth depth = gcv_levels_of(build->in.format, 0).depth;
  const double level = gcv_depths[depth].full_scale / WHITE;
  for (int c = 0; c < type->channels; c++) {
    if (!check_channel(build, resize.placement.may_pad, resize.padding[c], means[c], stds[c]))
      return FALSE;
    resize.padding[c] *= level;
  }
  make_picture(build, &resize, depth);

  const GcvNode **out = build->out.channels;
  for (int c = 0; c < type->channels; c++) {
    if (type->depth == GCV_U8)
      out[c] = gcv_rescale(out[c], gcv_levels_full(depth), gcv_levels_full(GCV_U8));
    else
      out[c] = gcv_node_scale(out[c], GCV_F32, GCV_F32, settings->scale / level / stds[c],
                              -means[c] / stds[c]);
    if (type->is_half)
      out[c] = gcv_node_step(GCV_STEP_HALF_BITS, GCV_F32, GCV_U16, NULL, out[c], NULL, NULL);
  }
  return TRUE;
}

static const GcvInspection inspection = {gcv_tensor_find_crops};

const GcvElement gcv_tensor_element = {
    .name = "cudatensor",
    .type_name = "GcvTensor",
    .title = "Tensor",
    .description = "Converts, scales and normalises frames into a neural network's input",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_tensor,
    .list_outputs = list_outputs,
    .takes = GCV_ALL_COLORS,
    .gives = GCV_ONLY_TENSORS,
    GCV_WITH_GEOMETRY(&gcv_fitting_geometry),
    .inspection = &inspection,
    .get_max_batch = gcv_tensor_get_max_batch,
    .annotate = gcv_tensor_annotate,
};
