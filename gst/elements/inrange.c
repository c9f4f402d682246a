#include "common/ops/color/color.h"
#include "common/ops/detect/detect.h"
#include "gst/base/element.h"

typedef struct {
  GcvSettings shared;
  char *lower, *upper;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"lower", "The least value in range: one number, or one a channel; unset is no limit",
     GCV_PROPERTY_STRING, AT(lower)},
    {"upper", "The greatest value in range, likewise; a hue wraps if this is below lower",
     GCV_PROPERTY_STRING, AT(upper)},
    {0}};

/* Of YUV, one number is for luma alone. */
static int count_channels(const GcvBuild *build, int n_numbers) {
  const GcvType *type = build->in.format->type;
  const int with_chroma = 3 + (type->has_alpha && build->settings->process_alpha);
  return type->is_yuv && n_numbers > 1 ? with_chroma : gcv_count_telling_channels(build, type);
}

static gboolean read_ends(GcvBuild *build, const char *property, const GcvNumberList *list,
                          double unset, int n_channels, double *ends) {
  const int length = gcv_number_list_length(list);
  int entries[GCV_MAX_CHANNELS];
  if (length && !gcv_build_match_channels(build, property, length, n_channels, entries))
    return FALSE;
  for (int c = 0; c < n_channels; c++)
    ends[c] = length > !!gcv_build_is_chroma(build, c) ? list->numbers[entries[c]] : unset;
  return TRUE;
}

static const GcvNode *keep_in_range(const GcvNode *kept, const GcvNode *in, double lower,
                                    double upper) {
  const GcvDepth work = gcv_depth_widened(in->depth);
  GcvValues ends = {0};
  gcv_depth_store(work, lower, &ends);
  gcv_depth_store(work, upper, (guint8 *)&ends + gcv_depths[work].size);
  return gcv_node_step(GCV_STEP_IN_RANGE, work, GCV_U8, &ends, in, kept, NULL);
}

static gboolean build_inrange(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvNumberList *lowers = gcv_build_list(build, "lower", settings->lower);
  const GcvNumberList *uppers = gcv_build_list(build, "upper", settings->upper);
  if (!lowers || !uppers)
    return FALSE;
  const int n_channels =
      count_channels(build, MAX(gcv_number_list_length(lowers), gcv_number_list_length(uppers)));
  double lower[GCV_MAX_CHANNELS], upper[GCV_MAX_CHANNELS];
  if (!read_ends(build, "lower", lowers, -INFINITY, n_channels, lower) ||
      !read_ends(build, "upper", uppers, INFINITY, n_channels, upper) ||
      !gcv_build_check_color_range(build, lower, upper, n_channels))
    return FALSE;

  const GcvSpace model = gcv_color_model(build->in.format->type);
  const GcvNode *kept = gcv_node_constant(build->in.channels[0], GCV_U8, 255);
  for (int c = 0; c < n_channels; c++) {
    if (lower[c] > upper[c] && (c > 0 || (model != GCV_SPACE_HSV && model != GCV_SPACE_HLS)))
      return gcv_build_refuse(build,
                              "lower (%g) is above upper (%g), which only a hue allows. For hues, "
                              "put cudacvtcolor to=hsv before this element.",
                              lower[c], upper[c]);
    kept = keep_in_range(kept, gcv_node_upsample(build->in.channels[c], build->in.format, c),
                         lower[c], upper[c]);
  }
  gcv_build_output_mask(build, kept);
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_type_list_add(outputs, gcv_type_of_video(GST_VIDEO_FORMAT_GRAY8));
  if (in->is_yuv)
    gcv_type_list_add(outputs, in);
}

const GcvElement gcv_inrange_element = {
    .name = "cudainrange",
    .type_name = "GcvInRange",
    .title = "In range",
    .description = "Makes a mask of the pixels whose channels all lie in a range",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_inrange,
    .list_outputs = list_outputs,
};
