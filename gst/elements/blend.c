#include "common/graph/levels.h"
#include "common/image/light.h"
#include "common/ops/color/color.h"
#include "common/ops/draw/draw.h"
#include "gst/base/element.h"

#define AUTOMATIC (-1)

typedef struct {
  GcvSettings shared;
  double weight;
  gboolean overlays;
  int x, y;
} Settings;

static const GEnumValue modes[] = {
    {FALSE, "Mix two frames of one size, by weight and any mask", "mix"},
    {TRUE, "Lay an operand of any size and format over the frame, by its alpha", "overlay"},
    {0}};

static const GcvProperty properties[] = {
    {"weight",
     "The frame's share, from 0 to 1, times the mask's; -1 is 1 with a mask, 0 under an overlay, "
     "else 0.5",
     GCV_PROPERTY_DOUBLE, G_STRUCT_OFFSET(Settings, weight), AUTOMATIC, AUTOMATIC, 1},
    {"mode", "How the two meet", GCV_PROPERTY_ENUM, G_STRUCT_OFFSET(Settings, overlays),
     .type_name = "GcvBlendMode", .choices = modes},
    {"x", "The frame's column where an overlay starts", GCV_PROPERTY_INT,
     G_STRUCT_OFFSET(Settings, x), 0, -GCV_MAX_SIDE, GCV_MAX_SIDE},
    {"y", "The frame's row where an overlay starts", GCV_PROPERTY_INT, G_STRUCT_OFFSET(Settings, y),
     0, -GCV_MAX_SIDE, GCV_MAX_SIDE},
    {0}};

static const GcvNode *by_weight(const GcvNode *frame, const GcvNode *operand, double weight) {
  const GcvDepth depth = frame->depth, work = gcv_depth_real_between(depth, depth);
  /* OpenCV pads its divisor, so halves round down. With more bits that would darken the frame. */
  const double divisor = depth == GCV_U8 ? 1 + 1e-5 : 1;
  const GcvValues shares = gcv_real_values(work, weight / divisor, (1 - weight) / divisor, 0);
  return gcv_node_step(GCV_STEP_WEIGH, work, depth, &shares, frame, operand, NULL);
}

/* Out of 255, and 0 at or below the mask's threshold. */
static const GcvNode *find_opacity(const GcvBuild *build, int channel, double weight) {
  const GcvLevels full = gcv_levels_full(GCV_U8);
  const GcvNode *opacity = gcv_rescale(gcv_node_subsample(build->mask, build->in.format, channel),
                                       gcv_levels_of(build->mask->input.format, 0), full);
  if (weight != AUTOMATIC)
    opacity = gcv_node_scale(opacity, GCV_F32, GCV_U8, weight, 0);
  return gcv_node_step(GCV_STEP_AND, GCV_S32, GCV_U8, NULL, opacity, build->inside[channel], NULL);
}

static void blend_by_mask(GcvBuild *build, int n_channels, double weight) {
  const GcvDepth depth = build->in.format->type->depth;
  const GcvDepth work = depth == GCV_S32 ? GCV_F64 : gcv_depth_widened(depth);
  const GcvNode *opacity = NULL;
  for (int c = 0; c < n_channels; c++) {
    if (c == 0 || build->inside[c] != build->inside[c - 1])
      opacity = find_opacity(build, c, weight);
    build->out.channels[c] = gcv_node_step(GCV_STEP_BLEND, work, depth, NULL, build->in.channels[c],
                                           build->operand.channels[c], opacity);
  }
  /* The mask has done its work, which leaves the roi. */
  memcpy(build->inside, build->in_roi, sizeof build->inside);
}

static gboolean build_blend(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const double weight = settings->weight;
  if (weight < 0 && weight != AUTOMATIC)
    return gcv_build_refuse(build, "weight is %g, but takes 0 to 1, or -1.", weight);
  if (!build->operand.format)
    return gcv_build_refuse(build, "Blending needs an operand. Put cudapair with one right before "
                                   "this element, or set operand=previous.");
  if (settings->overlays)
    return gcv_build_overlay(build, settings->x, settings->y, 1 - MAX(weight, 0));
  if (settings->x || settings->y)
    return gcv_build_refuse(build, "x and y need mode=overlay.");
  if (!gcv_build_check_side(build, "operand", build->operand.format))
    return FALSE;
  const int n_channels = gcv_build_scope(build, GCV_SCOPE_COLOR);
  if (!gcv_build_take_operand(build, n_channels))
    return FALSE;
  if (build->in.format->type->is_yuv ||
      !gcv_format_has_same_light(build->in.format, build->operand.format)) {
    GcvImage alike = {build->in.format};
    gcv_color_convert(&build->operand, &alike, GCV_CHROMA_NEAREST);
    build->operand = alike;
  }
  if (build->mask)
    blend_by_mask(build, n_channels, weight);
  for (int c = 0; !build->mask && c < n_channels; c++)
    build->out.channels[c] = by_weight(build->in.channels[c], build->operand.channels[c],
                                       weight == AUTOMATIC ? 0.5 : weight);
  return TRUE;
}

const GcvElement gcv_blend_element = {
    .name = "cudablend",
    .type_name = "GcvBlend",
    .title = "Blend",
    .description = "Mixes two frames by a weight or a soft mask, or lays a logo or a key over one",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA | GCV_HAS_OPERAND,
    .properties = properties,
    .build = build_blend,
    .takes = GCV_ANY_OPERAND_SIZE,
};
