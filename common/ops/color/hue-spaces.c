/* HSV and HLS. */
#include "common/ops/color/conversions.h"

static const GcvNode *strongest(GcvColor rgb) {
  const GcvNode *high = rgb.channels[0];
  for (int i = 1; i < 3; i++)
    high = gcv_node_step(GCV_STEP_MAX, gcv_depth_widened(high->depth), high->depth, NULL, high,
                         rgb.channels[i], NULL);
  return high;
}

GcvColor gcv_hsv_from_rgb(GcvColor color, GcvSpace space) {
  if (color.channels[0]->depth == GCV_F32) {
    const GcvValues hue = {.f32 = {1, GCV_F32_EPSILON, -1}};
    return (GcvColor){{gcv_color_step(GCV_STEP_HUE, GCV_F32, GCV_F32, &hue, color),
                       gcv_color_step(GCV_STEP_HSV_SATURATION, GCV_F32, GCV_F32, NULL, color),
                       strongest(color)}};
  }
  const double circle = gcv_levels_of_space(space, GCV_U8, 0).span;
  GcvValues hue = {.s32 = {(int)circle}};
  hue.f32[1] = (float)ldexp(circle / 6, GCV_HSV_BITS);
  return (GcvColor){{gcv_color_step(GCV_STEP_BYTE_HUE, GCV_S32, GCV_U8, &hue, color),
                     gcv_color_step(GCV_STEP_BYTE_SATURATION, GCV_S32, GCV_U8, NULL, color),
                     strongest(color)}};
}

GcvColor gcv_hls_from_rgb(GcvColor color, GcvSpace space) {
  const GcvDepth depth = color.channels[0]->depth;
  const GcvColor rgb = gcv_color_rescale(color, gcv_levels_full(depth), gcv_levels_full(GCV_F32));
  const float circle = (float)gcv_levels_of_space(space, depth, 0).span;
  const GcvValues hue = {.f32 = {circle / 360, 0, GCV_F32_EPSILON}};
  const GcvValues scale = {.f32 = {(float)gcv_depths[depth].full_scale}};
  return (GcvColor){{gcv_color_step(GCV_STEP_HUE, GCV_F32, depth, &hue, rgb),
                     gcv_color_step(GCV_STEP_HLS_LIGHTNESS, GCV_F32, depth, &scale, rgb),
                     gcv_color_step(GCV_STEP_HLS_SATURATION, GCV_F32, depth, &scale, rgb)}};
}

GcvColor gcv_hue_to_rgb(GcvColor color, GcvSpace space) {
  const GcvDepth depth = color.channels[0]->depth;
  const gboolean is_hsv = space == GCV_SPACE_HSV || space == GCV_SPACE_HSV_FULL;
  const float full_scale = (float)gcv_depths[depth].full_scale;
  /* OpenCV writes a full-range hue as 256ths of the circle, but reads it as 255ths. */
  const double span = gcv_levels_of_space(space, depth, 0).span;
  const float circle = span == 256 ? 255 : (float)span;
  GcvColor rgb;
  for (int i = 0; i < 3; i++) {
    const GcvValues values = {.f32 = {6 / circle, (float)(6 - 2 * i), 1 / full_scale, full_scale}};
    rgb.channels[i] = gcv_color_step(is_hsv ? GCV_STEP_FROM_HSV : GCV_STEP_FROM_HLS, GCV_F32, depth,
                                     &values, color);
  }
  return rgb;
}
