#include "common/ops/color/conversions.h"

#define BYTE_BITS 20
#define PACKED_BITS 14

/* Maps three quantities, each with a span of 1, to three others. */
typedef struct {
  double rows[3][3];
} Matrix;

/* The shares of the primaries in luma. */
typedef struct {
  double red, green, blue;
} Luma;

/* Caps that name no YUV matrix count as BT.601. */
static Luma luma_of(const GcvFormat *format) {
  Luma luma = {0};
  if (!gst_video_color_matrix_get_Kr_Kb(format->colorimetry.matrix, &luma.red, &luma.blue))
    gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT601, &luma.red, &luma.blue);
  luma.green = 1 - luma.red - luma.blue;
  return luma;
}

static Matrix encoding_matrix(Luma k) {
  const double u = 0.5 / (1 - k.blue), v = 0.5 / (1 - k.red);
  return (Matrix){{{k.red, k.green, k.blue},
                   {-k.red * u, -k.green * u, 0.5},
                   {0.5, -k.green * v, -k.blue * v}}};
}

static Matrix decoding_matrix(Luma k) {
  const double u = 2 * (1 - k.blue), v = 2 * (1 - k.red);
  return (Matrix){{{1, 0, v}, {1, -u * k.blue / k.green, -v * k.red / k.green}, {1, u, 0}}};
}

static Matrix product(Matrix a, Matrix b) {
  Matrix result = {0};
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      for (int i = 0; i < 3; i++)
        result.rows[row][column] += a.rows[row][i] * b.rows[i][column];
  return result;
}

/* A row of a matrix in stored units. The second and third inputs share their levels. */
static GcvMix stored_mix(const double row[3], GcvLevels first, GcvLevels others, GcvLevels to) {
  GcvMix mix = {.offset = to.zero};
  for (int i = 0; i < 3; i++) {
    const GcvLevels from = i ? others : first;
    mix.weights[i] = row[i] * to.span / from.span;
    mix.zeros[i] = from.zero;
  }
  return mix;
}

static const GcvNode *apply(GcvColor color, GcvMix mix, GcvDepth depth) {
  if (depth == GCV_U8 && color.channels[0]->depth == GCV_U8)
    return gcv_mix_fixed(color, mix, BYTE_BITS, depth);
  return gcv_mix_clamped(color, mix, 0, gcv_depths[depth].full_scale, depth);
}

/* OpenCV's YUV formats are 8-bit, limited-range BT.601, with coefficients of three digits. */
static gboolean is_as_in_opencv(const GcvFormat *format, GcvDepth rgb_depth) {
  const GcvLevels levels = gcv_levels_of(format, 0);
  return rgb_depth == GCV_U8 && levels.depth == GCV_U8 && levels.is_limited &&
         luma_of(format).red == 0.299;
}

static GcvColor at_every_pixel(const GcvImage *in, GcvChromaFilter filter) {
  return (GcvColor){{in->channels[0],
                     gcv_chroma_resample(in->channels[1], in->format, NULL, filter),
                     gcv_chroma_resample(in->channels[2], in->format, NULL, filter)}};
}

GcvColor gcv_yuv_to_rgb(const GcvImage *in, GcvDepth depth, GcvChromaFilter filter) {
  static const Matrix opencv = {{{1.164, 0, 1.596}, {1.164, -0.391, -0.813}, {1.164, 2.018, 0}}};
  const gboolean as_opencv = is_as_in_opencv(in->format, depth);
  const GcvLevels luma = gcv_levels_of(in->format, 0), chroma = gcv_levels_of(in->format, 1);
  const Matrix matrix = decoding_matrix(luma_of(in->format));
  GcvColor yuv = at_every_pixel(in, filter);
  if (as_opencv)
    yuv.channels[0] = gcv_step_with_number(GCV_STEP_MAX, GCV_U8, yuv.channels[0], luma.zero);

  GcvColor rgb;
  for (int i = 0; i < 3; i++) {
    GcvMix mix = stored_mix(matrix.rows[i], luma, chroma, gcv_levels_full(depth));
    for (int j = 0; j < 3 && as_opencv; j++)
      mix.weights[j] = opencv.rows[i][j];
    rgb.channels[i] = apply(yuv, mix, depth);
  }
  return rgb;
}

GcvColor gcv_yuv_to_unit_rgb(const GcvImage *in, double gain, GcvChromaFilter filter) {
  const GcvLevels luma = gcv_levels_of(in->format, 0), chroma = gcv_levels_of(in->format, 1);
  const Matrix matrix = decoding_matrix(luma_of(in->format));
  const GcvColor yuv = at_every_pixel(in, filter);
  GcvColor rgb;
  for (int i = 0; i < 3; i++)
    rgb.channels[i] = apply(
        yuv, stored_mix(matrix.rows[i], luma, chroma, (GcvLevels){GCV_F32, 0, gain}), GCV_F32);
  return rgb;
}

/* weights have that many fractional bits. */
static const GcvNode *opencv_channel(GcvColor rgb, const int weights[3], int bits, int channel) {
  GcvMix mix = {.offset = channel ? 128 : 16};
  for (int i = 0; i < 3; i++)
    mix.weights[i] = ldexp(weights[i], -bits);
  return gcv_mix_fixed(rgb, mix, bits, GCV_U8);
}

/* For YUY2 and UYVY, OpenCV has coarser weights and takes chroma from both pixels of a pair. */
static void opencv_packed_from_rgb(GcvColor rgb, GcvImage *out) {
  static const int weights[3][3] = {{4211, 8258, 1606}, {-1212, -2384, 3596}, {3596, -3015, -582}};
  static const GcvWindow pair = {.shape = {.extent = {2, 1, 0, 0, GCV_BORDER_REPLICATE},
                                           .form = GCV_WINDOW_AREA,
                                           .fold = GCV_FOLD_SUM,
                                           .total = GCV_TOTAL_S32,
                                           .tap_range = GCV_TAPS_U8,
                                           .is_flat = TRUE}};
  GcvColor sums;
  for (int i = 0; i < 3; i++)
    sums.channels[i] = gcv_node_window(rgb.channels[i], &pair);
  for (int i = 0; i < 3; i++)
    out->channels[i] = gcv_node_subsample(
        opencv_channel(i ? sums : rgb, weights[i], PACKED_BITS, i), out->format, i);
}

void gcv_yuv_from_rgb(GcvColor rgb, GcvImage *out, GcvChromaFilter filter) {
  static const int opencv[3][3] = {
      {269484, 528482, 102760}, {-155188, -305135, 460324}, {460324, -385875, -74448}};
  const GcvLevels primaries = gcv_levels_full(rgb.channels[0]->depth);
  const gboolean as_opencv = is_as_in_opencv(out->format, primaries.depth);
  if (as_opencv && out->format->n_planes == 1 && out->format->channels[1].x_shift &&
      filter == GCV_CHROMA_NEAREST) {
    opencv_packed_from_rgb(rgb, out);
    return;
  }

  const Matrix matrix = encoding_matrix(luma_of(out->format));
  for (int i = 0; i < 3; i++) {
    const GcvLevels to = gcv_levels_of(out->format, i);
    const GcvNode *node =
        as_opencv ? opencv_channel(rgb, opencv[i], BYTE_BITS, i)
                  : apply(rgb, stored_mix(matrix.rows[i], primaries, primaries, to), to.depth);
    out->channels[i] = i ? gcv_chroma_resample(node, NULL, out->format, filter) : node;
  }
}

void gcv_yuv_from_yuv(const GcvImage *in, GcvImage *out, GcvChromaFilter filter) {
  const Luma from = luma_of(in->format), to = luma_of(out->format);
  const Matrix matrix = product(encoding_matrix(to), decoding_matrix(from));
  const GcvLevels luma = gcv_levels_of(in->format, 0), chroma = gcv_levels_of(in->format, 1);
  for (int i = 0; i < 3; i++) {
    const GcvLevels levels = gcv_levels_of(out->format, i);
    const GcvNode *node = NULL;
    if (from.red == to.red && from.blue == to.blue) {
      node = gcv_rescale(in->channels[i], i ? chroma : luma, levels);
    } else if (i == 0) {
      node = apply(at_every_pixel(in, filter), stored_mix(matrix.rows[0], luma, chroma, levels),
                   levels.depth);
    } else {
      /* Grey stays grey, so the new chroma owes nothing to luma and needs no upsampling. */
      const double row[3] = {matrix.rows[i][1], matrix.rows[i][2]};
      node = apply((GcvColor){{in->channels[1], in->channels[2]}},
                   stored_mix(row, chroma, chroma, levels), levels.depth);
    }
    out->channels[i] = i ? gcv_chroma_resample(node, in->format, out->format, filter) : node;
  }
}
