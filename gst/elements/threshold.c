#include "common/graph/build-window.h"
#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "common/ops/filter/linear.h"
#include "common/ops/tone/tone.h"
#include "gst/base/element.h"

/* Numbered as cv::AdaptiveThresholdTypes and cv::ThresholdTypes. */
enum { FIXED = -1, ADAPTIVE_MEAN = 0, ADAPTIVE_GAUSSIAN = 1, OTSU = 8 };
enum { BINARY, BINARY_INV, TRUNC, TO_ZERO, TO_ZERO_INV };

#define FULL_SCALE G_MAXFLOAT
#define MID_GRAY G_MAXFLOAT
#define DEFAULT_KSIZE 11
/* Far enough to saturate any narrow type, and not so far as to wrap. */
#define MAX_OFFSET 1e9

typedef struct {
  GcvSettings shared;
  int method, type, ksize;
  double threshold, max_value, offset;
} Settings;

static const GEnumValue methods[] = {
    {FIXED, "The threshold property", "fixed"},
    {OTSU, "The level that best splits each frame's histogram", "otsu"},
    {ADAPTIVE_MEAN, "The mean of a window around each sample, less offset", "adaptive-mean"},
    {ADAPTIVE_GAUSSIAN, "The same with Gaussian weights", "adaptive-gaussian"},
    {0}};

static const GEnumValue types[] = {
    {BINARY, "max-value above the threshold, else 0", "binary"},
    {BINARY_INV, "0 above the threshold, else max-value", "binary-inv"},
    {TRUNC, "The threshold above it, else unchanged", "trunc"},
    {TO_ZERO, "Unchanged above the threshold, else 0", "to-zero"},
    {TO_ZERO_INV, "0 above the threshold, else unchanged", "to-zero-inv"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"method", "Where the threshold comes from", GCV_PROPERTY_ENUM, AT(method), FIXED,
     .type_name = "GcvThresholdMethod", .choices = methods, .changes_caps = TRUE},
    {"type", "What becomes of samples on either side", GCV_PROPERTY_ENUM, AT(type), BINARY,
     .type_name = "GcvThresholdType", .choices = types},
    {"threshold", "For method=fixed, in stored units; by default halfway from black to white",
     GCV_PROPERTY_DOUBLE, AT(threshold), MID_GRAY, GCV_ANY_NUMBER},
    {"max-value", "For the binary types; by default the depth's full scale, which is 1 for reals",
     GCV_PROPERTY_DOUBLE, AT(max_value), FULL_SCALE, GCV_ANY_NUMBER},
    {"ksize", "For the adaptive methods: the window's side, which is odd", GCV_PROPERTY_INT,
     AT(ksize), DEFAULT_KSIZE, 3, GCV_MAX_WINDOW},
    {"offset", "For the adaptive methods: how far below the mean the threshold lies",
     GCV_PROPERTY_DOUBLE, AT(offset), 0, -MAX_OFFSET, MAX_OFFSET},
    {0}};

static gboolean is_adaptive(const Settings *settings) {
  return settings->method == ADAPTIVE_MEAN || settings->method == ADAPTIVE_GAUSSIAN;
}

static gboolean check_settings(GcvBuild *build, const Settings *settings) {
  if (settings->type > BINARY_INV && settings->max_value != FULL_SCALE)
    return gcv_build_refuse(build, "max-value is only for type=binary and type=binary-inv.");
  if (settings->method != FIXED && settings->threshold != MID_GRAY)
    return gcv_build_refuse(build, "threshold is only for method=fixed.");
  if (!is_adaptive(settings) && (settings->ksize != DEFAULT_KSIZE || settings->offset != 0))
    return gcv_build_refuse(build, "ksize and offset are only for the adaptive methods.");
  if (is_adaptive(settings) && settings->type > BINARY_INV)
    return gcv_build_refuse(build, "type must be binary or binary-inv with an adaptive method.");
  return gcv_build_check_level(build, "threshold", 0, settings->threshold) &&
         gcv_build_check_odd(build, settings->ksize, settings->ksize);
}

static const GcvNode *fixed_level(const GcvBuild *build, int channel, GcvDepth work) {
  const GcvLevels tones = gcv_levels_of_tones(build->in.format, channel);
  const double given = ((const Settings *)build->settings)->threshold;
  const double level = given == MID_GRAY ? tones.zero + tones.span / 2 : given;
  return gcv_node_constant(build->in.channels[channel], work,
                           gcv_depth_is_real(tones.depth) ? level : floor(level));
}

static const GcvNode *adaptive_level(const Settings *settings, const GcvNode *in, GcvDepth work) {
  const int size = settings->ksize;
  const GcvWindow window = {.shape.extent = {size, size, size / 2, size / 2, GCV_BORDER_REPLICATE}};
  /* Unlike its Gaussian blur, OpenCV's threshold weighs in reals. */
  const GcvNode *reals = gcv_node_cast(in, gcv_depth_real_between(in->depth, in->depth));
  const GcvNode *mean = settings->method == ADAPTIVE_MEAN
                            ? gcv_node_box(in, &window)
                            : gcv_node_cast(gcv_node_gaussian(reals, &window, 0, 0), in->depth);
  double offset = settings->offset;
  if (!gcv_depth_is_real(in->depth))
    offset = settings->type == BINARY ? ceil(offset) : floor(offset);
  return gcv_node_step(GCV_STEP_SUBTRACT, work, work, NULL, mean,
                       gcv_node_constant(in, work, offset), NULL);
}

static const GcvNode *apply(const Settings *settings, const GcvNode *in, const GcvNode *level,
                            GcvDepth work) {
  const GcvDepth depth = in->depth;
  if (settings->type == TRUNC)
    return gcv_node_step(GCV_STEP_MIN, work, depth, NULL, in, level, NULL);

  const double high =
      settings->max_value == FULL_SCALE ? gcv_depths[depth].full_scale : settings->max_value;
  const gboolean is_inverted = settings->type == BINARY_INV || settings->type == TO_ZERO_INV;
  return gcv_node_step(is_inverted ? GCV_STEP_ZERO_IF_ABOVE : GCV_STEP_ABOVE_ELSE_ZERO, work, depth,
                       NULL, in, level,
                       settings->type <= BINARY_INV ? gcv_node_constant(in, depth, high) : in);
}

static gboolean build_threshold(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  if (!check_settings(build, settings))
    return FALSE;
  const GcvNode *const *in = build->in.channels;
  /* A threshold below every s32 needs a wider type. */
  const GcvDepth work = in[0]->depth == GCV_S32 ? GCV_F64 : gcv_depth_widened(in[0]->depth);
  const int channels = gcv_build_scope(build, GCV_SCOPE_TO_GRAY);
  const GcvRoutine *otsu =
      settings->method == OTSU ? gcv_add_otsu((GcvChannels){in, channels, build->inside[0]}) : NULL;
  for (int c = 0; c < channels; c++) {
    const GcvNode *level = otsu                    ? otsu->outputs[c]
                           : is_adaptive(settings) ? adaptive_level(settings, in[c], work)
                                                   : fixed_level(build, c, work);
    build->out.channels[c] = apply(settings, in[c], level, work);
  }
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  if (((const Settings *)settings)->method != OTSU || in->depth == GCV_U8 || in->depth == GCV_U16)
    gcv_list_gray_outputs(settings, in, outputs);
}

const GcvElement gcv_threshold_element = {
    .name = "cudathreshold",
    .type_name = "GcvThreshold",
    .title = "Threshold",
    .description = "Compares samples with a level that is fixed, or found in the frame",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_threshold,
    .list_outputs = list_outputs,
};
