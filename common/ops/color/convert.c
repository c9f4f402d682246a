/* Most conversions pass through full-range RGB: they decode at the input's depth, rescale, and
 * encode at the output's. */
#include "common/ops/color/color.h"

#include "common/image/light.h"
#include "common/ops/color/conversions.h"

#define BYTES_AND_FLOATS (1 << GCV_U8 | 1 << GCV_F32)
#define OPENCV_DEPTHS (BYTES_AND_FLOATS | 1 << GCV_U16)
#define ALL_DEPTHS ((1 << GCV_N_DEPTHS) - 1)

static const struct {
  GcvSpace model;
  int depths;
  GcvSpaceConversion *from_rgb, *to_rgb;
} spaces[GCV_N_SPACES] = {
    [GCV_SPACE_GRAY] = {GCV_SPACE_GRAY, ALL_DEPTHS},
    [GCV_SPACE_RGB] = {GCV_SPACE_RGB, ALL_DEPTHS},
    [GCV_SPACE_BGR] = {GCV_SPACE_RGB, ALL_DEPTHS},
    [GCV_SPACE_RGBA] = {GCV_SPACE_RGB, ALL_DEPTHS},
    [GCV_SPACE_BGRA] = {GCV_SPACE_RGB, ALL_DEPTHS},
    [GCV_SPACE_HSV] = {GCV_SPACE_HSV, BYTES_AND_FLOATS, gcv_hsv_from_rgb, gcv_hue_to_rgb},
    [GCV_SPACE_HSV_FULL] = {GCV_SPACE_HSV, BYTES_AND_FLOATS, gcv_hsv_from_rgb, gcv_hue_to_rgb},
    [GCV_SPACE_HLS] = {GCV_SPACE_HLS, BYTES_AND_FLOATS, gcv_hls_from_rgb, gcv_hue_to_rgb},
    [GCV_SPACE_HLS_FULL] = {GCV_SPACE_HLS, BYTES_AND_FLOATS, gcv_hls_from_rgb, gcv_hue_to_rgb},
    [GCV_SPACE_XYZ] = {GCV_SPACE_XYZ, OPENCV_DEPTHS, gcv_xyz_from_rgb, gcv_xyz_to_rgb},
    [GCV_SPACE_YCRCB] = {GCV_SPACE_YCRCB, OPENCV_DEPTHS, gcv_differences_from_rgb,
                         gcv_differences_to_rgb},
    [GCV_SPACE_YUV] = {GCV_SPACE_YUV, OPENCV_DEPTHS, gcv_differences_from_rgb,
                       gcv_differences_to_rgb},
    [GCV_SPACE_LAB] = {GCV_SPACE_LAB, BYTES_AND_FLOATS, gcv_lab_from_rgb, gcv_lab_to_rgb},
    [GCV_SPACE_LUV] = {GCV_SPACE_LUV, BYTES_AND_FLOATS, gcv_luv_from_rgb, gcv_luv_to_rgb},
};

GcvSpace gcv_color_model(const GcvType *type) {
  if (type->is_yuv)
    return GCV_SPACE_NONE;
  return type->is_packed_rgb || gcv_type_is_mosaic(type) ? GCV_SPACE_RGB
                                                         : spaces[type->space].model;
}

gboolean gcv_color_is_convertible(const GcvType *type) {
  const int depths =
      gcv_type_is_mosaic(type) ? OPENCV_DEPTHS : spaces[gcv_color_model(type)].depths;
  return type->is_yuv || (depths & 1 << type->depth) != 0;
}

/* For each primary, the bits that it lacks of 8, and its lowest bit. */
static GcvValues field_values(const GcvType *type) {
  const GstVideoFormatInfo *info = gst_video_format_get_info(type->video);
  /* The format's information gives the shifts of the RGB orders for the BGR orders too. */
  const gboolean is_swapped =
      type->video == GST_VIDEO_FORMAT_BGR16 || type->video == GST_VIDEO_FORMAT_BGR15;
  GcvValues values = {0};
  gcv_s32 *value = values.s32;
  for (int i = 0; i < 3; i++) {
    *value++ = 8 - (int)info->depth[i];
    *value++ = (int)info->shift[is_swapped ? 2 - i : i];
  }
  return values;
}

static GcvColor read_color(const GcvImage *in) {
  const GcvType *type = in->format->type;
  if (gcv_type_is_mosaic(type))
    return gcv_demosaic(in);
  GcvColor color;
  for (int i = 0; i < 3; i++) {
    color.channels[i] = in->channels[type->channels == 1 ? 0 : i];
    if (type->is_packed_rgb) {
      const GcvValues fields = field_values(type);
      const int lacking = fields.s32[2 * i];
      const GcvValues field = {.s32 = {fields.s32[2 * i + 1], 255 >> lacking, 1 << lacking}};
      color.channels[i] = gcv_node_step(GCV_STEP_UNPACK_FIELD, GCV_S32, GCV_U8, &field,
                                        in->channels[0], NULL, NULL);
    }
  }
  return color;
}

static const GcvNode *pack(GcvColor rgb, const GcvImage *in, const GcvType *type) {
  const GcvValues fields = field_values(type);
  const GcvNode *packed = gcv_color_step(GCV_STEP_PACK_FIELDS, GCV_S32, GCV_U16, &fields, rgb);
  if (!in->format->type->has_alpha || gst_video_format_get_info(type->video)->depth[1] == 6)
    return packed;
  /* OpenCV sets the spare bit of 555 wherever alpha is not 0. */
  const GcvNode *alpha = in->channels[3];
  alpha = gcv_rescale(alpha, gcv_levels_full(alpha->depth), gcv_levels_full(GCV_U8));
  const GcvColor terms = {{packed, gcv_step_with_number(GCV_STEP_MIN, GCV_U8, alpha, 1)}};
  return gcv_mix_fixed(terms, (GcvMix){{1, 1 << 15}}, 0, GCV_U16);
}

static void write_color(GcvColor color, const GcvImage *in, GcvImage *out) {
  if (out->format->type->is_packed_rgb) {
    out->channels[0] = pack(color, in, out->format->type);
    return;
  }
  for (int i = 0; i < 3; i++)
    out->channels[i] = color.channels[i];
  gcv_color_fill_alpha(in, out);
}

static GcvColor to_rgb(const GcvImage *in, GcvLevels levels, GcvChromaFilter filter) {
  const GcvType *type = in->format->type;
  if (type->is_yuv)
    return gcv_color_rescale(gcv_yuv_to_rgb(in, levels.depth, filter),
                             gcv_levels_full(levels.depth), levels);
  if (!spaces[type->space].to_rgb)
    return gcv_color_rescale(read_color(in), gcv_levels_of(in->format, 0), levels);
  return gcv_color_rescale(spaces[type->space].to_rgb(read_color(in), type->space),
                           gcv_levels_full(type->depth), levels);
}

/* Full-range RGB at the input's own depth. */
static GcvColor to_own_rgb(const GcvImage *in) {
  return to_rgb(in, gcv_levels_full(gcv_levels_of(in->format, 0).depth), GCV_CHROMA_NEAREST);
}

static const GcvNode *to_gray(const GcvImage *in, GcvLevels levels) {
  const GcvSpace model = gcv_color_model(in->format->type);
  if (in->format->type->is_yuv || model == GCV_SPACE_GRAY || model == GCV_SPACE_YCRCB ||
      model == GCV_SPACE_YUV)
    return gcv_rescale(in->channels[0], gcv_levels_of(in->format, 0), levels);
  if (gcv_type_is_mosaic(in->format->type))
    return gcv_rescale(gcv_demosaic_to_gray(in), gcv_levels_of(in->format, 0), levels);
  const GcvLevels full = gcv_levels_full(levels.depth);
  return gcv_rescale(gcv_gray_from_rgb(to_rgb(in, full, GCV_CHROMA_NEAREST)), full, levels);
}

const GcvNode *gcv_color_to_gray(const GcvImage *in) {
  const GcvType *type = in->format->type;
  if (type->is_yuv || type->space == GCV_SPACE_GRAY)
    return in->channels[0];
  return to_gray(in, gcv_levels_full(gcv_levels_of(in->format, 0).depth));
}

void gcv_color_fill_alpha(const GcvImage *in, GcvImage *out) {
  const GcvType *from = in->format->type, *to = out->format->type;
  const GcvLevels full = gcv_levels_of_tones(out->format, 3);
  if (to->channels < 4)
    return;
  out->channels[3] = (from->has_alpha && to->has_alpha) || from == to
                         ? gcv_rescale(in->channels[3], gcv_levels_of_tones(in->format, 3), full)
                         : gcv_node_constant(out->channels[0], to->depth, full.span);
}

static void to_yuv_video(const GcvImage *in, GcvImage *out, GcvChromaFilter filter) {
  const GcvType *from = in->format->type;
  if (from->is_yuv) {
    gcv_yuv_from_yuv(in, out, filter);
  } else if (gcv_color_model(from) == GCV_SPACE_GRAY) {
    const GcvNode *luma = to_gray(in, gcv_levels_of(out->format, 0));
    const GcvNode *neutral = gcv_node_constant(luma, luma->depth, gcv_neutral_chroma(luma->depth));
    out->channels[0] = luma;
    out->channels[1] = out->channels[2] = gcv_node_subsample(neutral, out->format, 1);
  } else {
    gcv_yuv_from_rgb(to_own_rgb(in), out, filter);
  }
}

static void convert_signal(const GcvImage *in, GcvImage *out, GcvChromaFilter filter) {
  const GcvType *from = in->format->type, *to = out->format->type;
  const GcvSpace model = gcv_color_model(to);
  if (from == to && (to->is_packed_rgb || !gcv_color_is_convertible(to))) {
    for (int i = 0; i < to->channels; i++)
      out->channels[i] = in->channels[i];
  } else if (to->is_yuv) {
    to_yuv_video(in, out, filter);
    gcv_color_fill_alpha(in, out);
  } else if (model == GCV_SPACE_GRAY) {
    out->channels[0] = to_gray(in, gcv_levels_of(out->format, 0));
  } else if (model == GCV_SPACE_RGB) {
    write_color(to_rgb(in, gcv_levels_of(out->format, 0), filter), in, out);
  } else if (model == gcv_color_model(from)) {
    /* Only the units change. The way through RGB would lose the colours that RGB cannot hold. */
    for (int i = 0; i < 3; i++)
      out->channels[i] =
          gcv_rescale(in->channels[i], gcv_levels_of(in->format, i), gcv_levels_of(out->format, i));
  } else {
    const GcvColor rgb = to_rgb(in, gcv_levels_full(to->depth), filter);
    write_color(spaces[to->space].from_rgb(rgb, to->space), in, out);
  }
}

GcvColor gcv_color_to_real_rgb(const GcvImage *in) {
  return to_rgb(in, gcv_levels_full(GCV_F32), GCV_CHROMA_NEAREST);
}

void gcv_color_from_real_rgb(GcvColor rgb, const GcvImage *in, GcvImage *out,
                             GcvChromaFilter filter) {
  const gboolean has_alpha = in->format->type->has_alpha;
  GcvFormat format;
  gcv_format_init(
      &format,
      gcv_type_of_matrix(GCV_F32, 3 + has_alpha, has_alpha ? GCV_SPACE_RGBA : GCV_SPACE_RGB), TRUE,
      in->format->width, in->format->height);
  GcvImage real = {&format, {rgb.channels[0], rgb.channels[1], rgb.channels[2]}};
  gcv_color_fill_alpha(in, &real);
  convert_signal(&real, out, filter);
  /* Alpha that needs no change stays the input's own node. */
  gcv_color_fill_alpha(in, out);
}

static GcvColor to_unit_rgb(const GcvImage *in, double gain, GcvChromaFilter filter) {
  if (in->format->type->is_yuv)
    return gcv_yuv_to_unit_rgb(in, gain, filter);
  GcvColor rgb = gcv_color_to_real_rgb(in);
  for (int i = 0; i < 3; i++)
    rgb.channels[i] =
        gcv_mix_clamped((GcvColor){{rgb.channels[i]}}, (GcvMix){{gain}}, 0, 1, GCV_F32);
  return rgb;
}

void gcv_color_convert(const GcvImage *in, GcvImage *out, GcvChromaFilter filter) {
  const GcvFormat *from = in->format, *to = out->format;
  if (gcv_format_has_same_light(from, to) || !gcv_color_is_convertible(to->type) ||
      gcv_type_is_mosaic(to->type)) {
    convert_signal(in, out, filter);
    return;
  }
  const GcvColor signal = to_unit_rgb(in, 1 / gcv_light_top_signal(from, to), filter);
  gcv_color_from_real_rgb(gcv_light_convert(signal, from, to), in, out, filter);
}
