#include "common/ops/color/color.h"

#include "common/graph/levels.h"

#define TO_BYTES "ask cudacvtcolor for 8 bits with the caps video/x-matrix,depth=u8"

/* The spaces that have no 16-bit form, so that deep video turns real in them. */
static const struct {
  double greatest[3];
  const char *units;
} real_spaces[GCV_N_SPACES] = {
    [GCV_SPACE_HSV] = {{360, 1, 1}, "hue is 0 to 360, and saturation and value are 0 to 1"},
    [GCV_SPACE_HLS] = {{360, 1, 1}, "hue is 0 to 360, and lightness and saturation are 0 to 1"},
    [GCV_SPACE_LAB] = {{100, 128, 128}, "L is 0 to 100, and a and b are -128 to 128"},
    [GCV_SPACE_LUV] = {{100, 220, 122}, "L is 0 to 100, u is -134 to 220, and v is -140 to 122"},
};

static gboolean fits_a_byte(double level) {
  return level > 0 && level <= G_MAXUINT8;
}

gboolean gcv_build_check_level(GcvBuild *build, const char *property, int channel, double level) {
  const GcvFormat *in = build->in.format;
  const GcvLevels levels = gcv_levels_of_tones(in, 0);
  if (in->type->depth != GCV_U16 || !levels.is_limited || channel > 2 || !fits_a_byte(level))
    return TRUE;
  return gcv_build_refuse(build,
                          "%s has %g, but %s is in 16-bit units, with black at %g and white at %g. "
                          "Multiply 8-bit levels by 256.",
                          property, level, gcv_type_name(in->type), levels.zero,
                          levels.zero + levels.span);
}

static gboolean check_end(GcvBuild *build, const char *property, int channel, double end) {
  const GcvType *type = build->in.format->type;
  const GcvSpace model = gcv_color_model(type);
  if (gcv_depth_is_real(type->depth) && real_spaces[model].units && isfinite(end) &&
      end > real_spaces[model].greatest[channel])
    return gcv_build_refuse(
        build, "%s has %g, but the input is %s, where %s. Use those units, or " TO_BYTES ".",
        property, end, gcv_type_name(type), real_spaces[model].units);
  return gcv_build_check_level(build, property, channel, end);
}

gboolean gcv_build_check_color_range(GcvBuild *build, const double *lower, const double *upper,
                                     int n_channels) {
  const GcvType *type = build->in.format->type;
  /* Deep grey may well hold small numbers, such as distances. */
  gboolean is_for_bytes =
      type->depth == GCV_U16 && n_channels >= 3 && (type->is_yuv || type->space != GCV_SPACE_NONE);
  for (int c = 0; c < MIN(n_channels, 3); c++) {
    if (!check_end(build, "lower", c, lower[c]) || !check_end(build, "upper", c, upper[c]))
      return FALSE;
    is_for_bytes &= fits_a_byte(upper[c]);
  }
  if (is_for_bytes)
    return gcv_build_refuse(build,
                            "upper is at most 255, but %s is in 16-bit units, 0 to 65535. Multiply "
                            "8-bit levels by 257, or " TO_BYTES ".",
                            gcv_type_name(type));
  if (type->depth == GCV_U8 && (type->space == GCV_SPACE_HSV || type->space == GCV_SPACE_HLS) &&
      lower[0] > 180)
    return gcv_build_refuse(
        build, "lower has a hue of %g, but in u8 hue is 0 to 180. Halve the degrees.", lower[0]);
  return TRUE;
}
