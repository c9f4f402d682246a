/* The spaces that are weighted sums of red, green and blue. */
#include "common/ops/color/cie-tables.h"
#include "common/ops/color/conversions.h"

#define GRAY_BITS 15
#define XYZ_BITS 12
#define DIFFERENCE_BITS 14

static const GcvMix luma = {{0.299, 0.587, 0.114}};

static const GcvNode *mix_at(GcvColor color, GcvMix mix, int bits, GcvDepth depth) {
  return gcv_depth_is_real(depth) ? gcv_mix_real(color, mix, depth)
                                  : gcv_mix_fixed(color, mix, bits, depth);
}

const GcvNode *gcv_gray_from_rgb(GcvColor rgb) {
  const GcvDepth depth = rgb.channels[0]->depth;
  if (depth < GCV_S32) {
    /* Blue rounds down, so that the weights sum to 1. */
    const GcvMix mix = {{luma.weights[0], luma.weights[1], ldexp(3735, -GRAY_BITS)}};
    return gcv_mix_fixed(rgb, mix, GRAY_BITS, depth);
  }
  const GcvDepth work = gcv_depth_real_between(depth, depth);
  const GcvValues values = gcv_real_values(work, luma.weights[0], luma.weights[1], luma.weights[2]);
  return gcv_color_step(GCV_STEP_DOT, work, depth, &values, rgb);
}

static GcvColor multiply(GcvColor color, const GcvMix rows[3]) {
  GcvColor product;
  for (int i = 0; i < 3; i++)
    product.channels[i] = mix_at(color, rows[i], XYZ_BITS, color.channels[0]->depth);
  return product;
}

GcvColor gcv_xyz_from_rgb(GcvColor color, GcvSpace space) {
  return multiply(color, gcv_rgb_to_xyz_rows);
}

GcvColor gcv_xyz_to_rgb(GcvColor color, GcvSpace space) {
  return multiply(color, gcv_xyz_to_rgb_rows);
}

typedef struct {
  int red_channel, blue_channel;
  double red_gain, blue_gain;
  double inverse[3][2]; /* what the red and the blue difference add to each primary */
} Differences;

static const Differences *differences_of(GcvSpace space) {
  static const Differences ycrcb = {1, 2, 0.713, 0.564, {{1.403, 0}, {-0.714, -0.344}, {0, 1.773}}};
  static const Differences yuv = {2, 1, 0.877, 0.492, {{1.140, 0}, {-0.581, -0.395}, {0, 2.032}}};
  return space == GCV_SPACE_YCRCB ? &ycrcb : &yuv;
}

static double no_difference(GcvDepth depth) {
  return gcv_levels_of_space(GCV_SPACE_YUV, depth, 1).zero;
}

static const GcvNode *difference(const GcvNode *primary, const GcvNode *y, double gain) {
  const GcvMix mix = {{gain, -gain}, .offset = no_difference(y->depth)};
  return mix_at((GcvColor){{primary, y}}, mix, DIFFERENCE_BITS, y->depth);
}

GcvColor gcv_differences_from_rgb(GcvColor color, GcvSpace space) {
  const Differences *form = differences_of(space);
  const GcvNode *y = mix_at(color, luma, DIFFERENCE_BITS, color.channels[0]->depth);
  GcvColor result = {{y}};
  result.channels[form->red_channel] = difference(color.channels[0], y, form->red_gain);
  result.channels[form->blue_channel] = difference(color.channels[2], y, form->blue_gain);
  return result;
}

GcvColor gcv_differences_to_rgb(GcvColor color, GcvSpace space) {
  const Differences *form = differences_of(space);
  const GcvNode *y = color.channels[0];
  const GcvDepth work = gcv_depth_widened(y->depth);
  const double zero = no_difference(y->depth);
  /* One sum of all three channels would overflow in 16 bits. */
  const GcvColor centered = {
      {gcv_step_with_number(GCV_STEP_SUBTRACT, work, color.channels[form->red_channel], zero),
       gcv_step_with_number(GCV_STEP_SUBTRACT, work, color.channels[form->blue_channel], zero)}};
  GcvColor rgb;
  for (int i = 0; i < 3; i++) {
    const GcvMix mix = {{form->inverse[i][0], form->inverse[i][1]}};
    const GcvNode *tint = mix_at(centered, mix, DIFFERENCE_BITS, work);
    rgb.channels[i] = gcv_node_step(GCV_STEP_ADD, work, y->depth, NULL, y, tint, NULL);
  }
  return rgb;
}
