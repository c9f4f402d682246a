#include "common/graph/mix.h"

const GcvNode *gcv_color_step(GcvStep step, GcvDepth work, GcvDepth depth, const GcvValues *values,
                              GcvColor color) {
  const GcvNode *const *in = color.channels;
  return gcv_node_step(step, work, depth, values, in[0], in[1] ? in[1] : in[0],
                       in[2] ? in[2] : in[0]);
}

const GcvNode *gcv_step_with_number(GcvStep step, GcvDepth depth, const GcvNode *node,
                                    double number) {
  return gcv_node_step(step, gcv_depth_widened(node->depth), depth, NULL, node,
                       gcv_node_constant(node, node->depth, number), NULL);
}

const GcvNode *gcv_mix_fixed(GcvColor color, GcvMix mix, int bits, GcvDepth depth) {
  GcvValues values = {.s32 = {[4] = bits}};
  double offset = ldexp(mix.offset + 0.5, bits);
  for (int i = 0; i < 3; i++) {
    values.s32[i] = (int)lrint(ldexp(mix.weights[i], bits));
    offset -= values.s32[i] * mix.zeros[i];
  }
  values.s32[3] = (int)floor(offset);
  return gcv_color_step(GCV_STEP_DOT, GCV_S32, depth, &values, color);
}

const GcvNode *gcv_mix_clamped(GcvColor color, GcvMix mix, double low, double high,
                               GcvDepth depth) {
  GcvValues values = {.f32 = {[4] = (float)low, (float)high}};
  double offset = mix.offset;
  for (int i = 0; i < 3; i++) {
    values.f32[i] = (float)mix.weights[i];
    offset -= mix.weights[i] * mix.zeros[i];
  }
  values.f32[3] = (float)offset;
  /* Saturating into the depth may do the clamping. */
  const gboolean is_open = gcv_depth_is_real(depth)
                               ? isinf(low) && isinf(high)
                               : low <= gcv_depths[depth].min && high >= gcv_depths[depth].max;
  const GcvStep step = is_open                 ? GCV_STEP_OFFSET_DOT
                       : low == 0 && high == 1 ? GCV_STEP_UNIT_DOT
                                               : GCV_STEP_CLAMPED_DOT;
  return gcv_color_step(step, GCV_F32, depth, &values, color);
}

const GcvNode *gcv_mix_real(GcvColor color, GcvMix mix, GcvDepth depth) {
  return gcv_mix_clamped(color, mix, -INFINITY, INFINITY, depth);
}
