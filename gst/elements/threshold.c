#include "gst/element.h"

enum { BINARY, BINARY_INV, TRUNC, TO_ZERO, TO_ZERO_INV };

#define FULL_SCALE G_MAXFLOAT

typedef struct {
  GcvSettings shared;
  int type;
  double threshold, max_value;
} Settings;

static const GEnumValue types[] = {
    {BINARY, "max-value above the threshold, else 0", "binary"},
    {BINARY_INV, "0 above the threshold, else max-value", "binary-inv"},
    {TRUNC, "The threshold above it, else unchanged", "trunc"},
    {TO_ZERO, "Unchanged above the threshold, else 0", "to-zero"},
    {TO_ZERO_INV, "0 above the threshold, else unchanged", "to-zero-inv"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"type", "What becomes of samples on either side", GCV_PROPERTY_ENUM, AT(type), BINARY,
     .type_name = "GcvThresholdType", .choices = types},
    {"threshold", "In stored units", GCV_PROPERTY_DOUBLE, AT(threshold), 127, GCV_ANY_NUMBER},
    {"max-value", "For the binary types; by default the depth's full scale, which is 1 for reals",
     GCV_PROPERTY_DOUBLE, AT(max_value), FULL_SCALE, GCV_ANY_NUMBER},
    {0}};

static const GcvNode *apply(const Settings *settings, const GcvNode *in) {
  const GcvDepth depth = in->depth;
  /* A threshold below every s32 needs a wider type. */
  const GcvDepth work = depth == GCV_S32 ? GCV_F64 : gcv_depth_widened(depth);
  const GcvNode *level = gcv_node_constant(
      in, work, gcv_depth_is_real(depth) ? settings->threshold : floor(settings->threshold));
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
  if (settings->type > BINARY_INV && settings->max_value != FULL_SCALE)
    return gcv_build_refuse(build, "max-value is only for type=binary and type=binary-inv.");
  const int channels = gcv_build_scope(build, GCV_SCOPE_MEASURE);
  for (int c = 0; c < channels; c++)
    build->out.channels[c] = apply(settings, build->in.channels[c]);
  return TRUE;
}

const GcvElement gcv_threshold_element = {
    .name = "cudathreshold",
    .type_name = "GcvThreshold",
    .title = "Threshold",
    .description = "Compares samples with a level",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_threshold,
    .list_outputs = gcv_list_measurements,
};
