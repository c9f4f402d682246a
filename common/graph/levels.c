#include "common/graph/levels.h"

#include "common/graph/build.h"

GcvLevels gcv_levels_full(GcvDepth depth) {
  return (GcvLevels){depth, 0, gcv_depths[depth].full_scale};
}

/* Grey, RGB and YUV video, whose range the caps give. */
static GcvLevels video_levels(const GcvFormat *format, int channel) {
  const GcvType *type = format->type;
  const gboolean is_chroma = gcv_type_is_chroma(type, channel);
  const double byte_step = type->depth == GCV_U16 ? 256 : 1;
  GcvLevels levels = gcv_levels_full(type->depth);
  if (format->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235 && channel < 3)
    levels = (GcvLevels){type->depth, 16 * byte_step, (is_chroma ? 224 : 219) * byte_step, TRUE};
  else
    levels.span -= (1 << gcv_type_spare_bits(type)) - 1;
  if (is_chroma)
    levels.zero = gcv_neutral_chroma(type->depth);
  return levels;
}

GcvLevels gcv_levels_of_space(GcvSpace space, GcvDepth depth, int channel) {
  static const GcvLevels luv_bytes[] = {
      [1] = {GCV_U8, -GCV_LUV_U_LOW * 255. / GCV_LUV_U_RANGE, 255. / GCV_LUV_U_RANGE},
      [2] = {GCV_U8, -GCV_LUV_V_LOW * 255. / GCV_LUV_V_RANGE, 255. / GCV_LUV_V_RANGE}};
  const gboolean is_byte = depth == GCV_U8;
  GcvLevels levels = gcv_levels_full(depth);
  switch (space) {
  case GCV_SPACE_HSV:
  case GCV_SPACE_HLS:
    return channel ? levels : (GcvLevels){depth, 0, is_byte ? 180 : 360};
  case GCV_SPACE_HSV_FULL:
  case GCV_SPACE_HLS_FULL:
    return channel ? levels : (GcvLevels){depth, 0, is_byte ? 256 : 360};
  case GCV_SPACE_YCRCB:
  case GCV_SPACE_YUV:
    levels.zero = channel ? (gcv_depth_is_real(depth) ? 0.5 : gcv_neutral_chroma(depth)) : 0;
    return levels;
  case GCV_SPACE_LAB:
  case GCV_SPACE_LUV:
    if (channel == 0)
      return is_byte ? levels : (GcvLevels){depth, 0, 100};
    if (!is_byte)
      return levels;
    return space == GCV_SPACE_LAB ? (GcvLevels){depth, 128, 1} : luv_bytes[channel];
  default:
    return levels;
  }
}

GcvLevels gcv_levels_of(const GcvFormat *format, int channel) {
  const GcvType *type = format->type;
  if (type->is_packed_rgb)
    return gcv_levels_full(GCV_U8);
  if (type->is_bayer)
    return (GcvLevels){type->depth, 0, (1 << type->bits) - 1};
  if (type->video != GST_VIDEO_FORMAT_UNKNOWN)
    return video_levels(format, channel);
  return gcv_levels_of_space(type->space, type->depth, channel);
}

GcvLevels gcv_levels_of_tones(const GcvFormat *format, int channel) {
  return format->type->video ? video_levels(format, channel) : gcv_levels_full(format->type->depth);
}

double gcv_levels_convert(double value, GcvLevels from, GcvLevels to) {
  return to.zero + (value - from.zero) * to.span / from.span;
}

const GcvNode *gcv_rescale(const GcvNode *node, GcvLevels from, GcvLevels to) {
  if (from.depth == to.depth && from.zero == to.zero && from.span == to.span)
    return node;
  const double scale = to.span / from.span;
  /* Integers clip what lies beyond black and white by saturating. */
  if (from.is_limited && gcv_depth_is_real(to.depth))
    return gcv_mix_clamped((GcvColor){{node}}, (GcvMix){{scale}, {from.zero}}, 0, 1, to.depth);
  /* f32 cannot hold the white of s32. */
  const GcvDepth work =
      to.depth == GCV_S32 ? GCV_F64 : gcv_depth_real_between(from.depth, to.depth);
  return gcv_node_scale(node, work, to.depth, scale, to.zero - from.zero * scale);
}

GcvColor gcv_color_rescale(GcvColor color, GcvLevels from, GcvLevels to) {
  GcvColor result;
  for (int i = 0; i < 3; i++)
    result.channels[i] = i > 0 && color.channels[i] == color.channels[0]
                             ? result.channels[0]
                             : gcv_rescale(color.channels[i], from, to);
  return result;
}

double gcv_yuv_of_color(const GcvFormat *format, const double rgb[3], int channel) {
  double red = 0, blue = 0;
  if (!gst_video_color_matrix_get_Kr_Kb(format->colorimetry.matrix, &red, &blue))
    gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT601, &red, &blue);
  const double luma = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2];
  return channel == 0   ? luma
         : channel == 1 ? (rgb[2] - luma) / (2 - 2 * blue)
                        : (rgb[0] - luma) / (2 - 2 * red);
}
