/* cudacvtcolor from and to YUV video. */
#include "support/color.h"

static const char *const byte_formats[] = {"NV12", "NV21", "I420", "YV12",
                                           "Y42B", "Y444", "YUY2", "UYVY"};
static const int sizes[][2] = {{1, 1}, {3, 3}, {64, 18}, {321, 241}};

static const char *as_in_opencv(const char *format) {
  return test_format("%s,colorimetry=bt601", format);
}

/* The sample of a channel that covers a pixel. Beyond the frame, its edge repeats. */
static double sample_at(const Frame *frame, int channel, int x, int y) {
  const Mat *mat = frame->channels[channel];
  x = CLAMP(x, 0, frame->width - 1) >> frame_x_shift(frame, channel);
  y = CLAMP(y, 0, frame->height - 1) >> frame_y_shift(frame, channel);
  return mat_get(mat, (gsize)y * mat->width + x);
}

/* Declares x and y as the first pixel that each sample of a channel covers, and i as its index. */
#define FOR_EACH_SAMPLE(frame, channel)                                                            \
  for (int y = 0, i = 0; y < (frame)->height; y += 1 << frame_y_shift(frame, channel))             \
    for (int x = 0; x < (frame)->width; x += 1 << frame_x_shift(frame, channel), i++)

/* Nearest samples, from a frame of the same channels that is enlarged by zoom. */
static Frame *resampled(const Frame *frame, const char *type, int width, int height, double zoom) {
  Frame *result = frame_new(type, width, height);
  for (int c = 0; c < 3; c++) {
    FOR_EACH_SAMPLE(result, c) {
      mat_set(result->channels[c], i, sample_at(frame, c, (int)(x / zoom), (int)(y / zoom)));
    }
  }
  return result;
}

/* OpenCV keeps the planes of I420 one after the other in one matrix. */
static void copy_planes(const Frame *i420, const Mat *stacked, gboolean into_frame) {
  guint8 *place = stacked->data;
  for (int c = 0; c < 3; c++) {
    const Mat *plane = i420->channels[c];
    memcpy(into_frame ? plane->data : place, into_frame ? place : plane->data, mat_length(plane));
    place += mat_length(plane);
  }
}

static Frame *opencv_rgb_from_i420(const Frame *i420) {
  const Mat *stacked = mat_new(U8, 1, i420->width, i420->height * 3 / 2);
  copy_planes(i420, stacked, FALSE);
  return frame_from_mat("RGB", opencv_convert(stacked, "YUV2RGB_I420"));
}

static Frame *opencv_i420_from_rgb(const Frame *rgb) {
  Frame *i420 = frame_new(as_in_opencv("I420"), rgb->width, rgb->height);
  copy_planes(i420, opencv_convert(frame_to_mat(rgb), "RGB2YUV_I420"), TRUE);
  return i420;
}

static void all_colors_from_yuv(int variant) {
  const Frame *i420 = frame_new(as_in_opencv("I420"), ALL_COLORS_SIDE, ALL_COLORS_SIDE);
  for (int c = 0; c < 3; c++) {
    guint8 *samples = i420->channels[c]->data;
    const int side = i420->channels[c]->width;
    /* Each block of 512 by 512 pixels has every chroma, with four values of luma. */
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++)
        *samples++ = (int[]){y / 512 * 32 + x / 512 * 4 + y % 2 * 2 + x % 2, x, y}[c];
  }
  expect_frame_equal(convert_frame("", i420, "RGB", LAYOUT_DEFAULT), opencv_rgb_from_i420(i420));
}

static void all_colors_to_yuv(int variant) {
  const Frame *rgb = frame_from_mat("RGB", mat_of_all_colors());
  expect_frame_equal(convert_frame("", rgb, as_in_opencv("I420"), LAYOUT_DEFAULT),
                     opencv_i420_from_rgb(rgb));
}

static Frame *opencv_packed_from_rgb(const Frame *rgb, const char *type) {
  const Frame *even = resampled(rgb, "RGB", GST_ROUND_UP_2(rgb->width), rgb->height, 1);
  const Mat *yuy2 = opencv_convert(frame_to_mat(even), "RGB2YUV_YUY2");
  Frame *frame = frame_new(type, rgb->width, rgb->height);
  for (int c = 0; c < 3; c++) {
    FOR_EACH_SAMPLE(frame, c) {
      mat_set(frame->channels[c], i,
              mat_get(yuy2, 2 * (y * even->width + x) + (int[]){0, 1, 3}[c]));
    }
  }
  return frame;
}

/* At twice the size, OpenCV's I420 has chroma for each pixel, so it stands for any format. */
static void formats_and_sizes(int variant) {
  const char *type = as_in_opencv(byte_formats[variant]);
  FOR_EACH (size, sizes) {
    TEST_SCOPE;
    const int width = (*size)[0], height = (*size)[1];
    const Layout layout = (variant + (size - sizes)) % 2 ? LAYOUT_PADDED : LAYOUT_DEFAULT;
    const Frame *yuv = frame_random(type, width, height);
    const Frame *large_rgb = opencv_rgb_from_i420(resampled(yuv, "I420", 2 * width, 2 * height, 2));
    expect_frame_equal(convert_frame("", yuv, "RGB", layout),
                       resampled(large_rgb, "RGB", width, height, 0.5));

    const Frame *rgb = frame_random("RGB", width, height);
    const Frame *large_yuv = opencv_i420_from_rgb(resampled(rgb, "RGB", 2 * width, 2 * height, 2));
    const Frame *got = convert_frame("", rgb, type, layout);
    if (yuv->video->n_planes > 1)
      expect_frame_equal(got, resampled(large_yuv, type, width, height, 0.5));
    else if (opencv_has_conversion("RGB2YUV_YUY2"))
      expect_frame_equal(got, opencv_packed_from_rgb(rgb, type));

    for (int step = 1; step < 6; step += 2) {
      const char *other = byte_formats[(variant + step) % G_N_ELEMENTS(byte_formats)];
      expect_frame_equal(convert_frame("", yuv, as_in_opencv(other), layout),
                         resampled(yuv, other, width, height, 1));
    }
  }
}

static void solid_to_the_last_pixel(int variant) {
  const char *const formats[] = {"NV12", "I420", "YUY2"}, *const filters[] = {"nearest", "linear"};
  const double yuv[] = {100, 110, 170}, limited[] = {173, 79, 60}, full[] = {166, 84, 67};
  FOR_EACH (format, formats) {
    FOR_EACH (size, sizes) {
      TEST_SCOPE;
      const int width = (*size)[0], height = (*size)[1];
      const char *type = test_format("%s,colorimetry=%s", *format, variant ? "1:3:5:1" : "bt709");
      FOR_EACH (filter, filters) {
        const Frame *got = run_frame(test_format("cudacvtcolor to=rgb chroma=%s", *filter),
                                     frame_solid(type, width, height, yuv), NULL);
        expect_frame_near(got, frame_solid("RGB", width, height, variant ? full : limited), 1);
        const double first[] = {sample_at(got, 0, 0, 0), sample_at(got, 1, 0, 0),
                                sample_at(got, 2, 0, 0)};
        expect_frame_equal(got, frame_solid("RGB", width, height, first));
      }
    }
  }
}

typedef struct {
  const char *colorimetry;
  double red, blue; /* their shares in luma */
  gboolean is_limited;
} Encoding;

static const Encoding encodings[] = {
    {"bt601", 0.299, 0.114, TRUE},     {"1:4:16:4", 0.299, 0.114, FALSE},
    {"bt709", 0.2126, 0.0722, TRUE},   {"1:3:5:1", 0.2126, 0.0722, FALSE},
    {"2:6:5:1", 0.2627, 0.0593, TRUE}, {"1:6:5:1", 0.2627, 0.0593, FALSE},
};

/* The stored value of 0 in a channel of YUV, and the step from there to 1. */
static void get_levels(const Frame *frame, const Encoding *encoding, int channel, double *zero,
                       double *span) {
  const double unit = frame->depth == U8 ? 1 : 256;
  const double full = frame->depth == U8 ? 255 : 1023 * 64;
  *zero = channel ? 128 * unit : encoding->is_limited * 16 * unit;
  *span = encoding->is_limited ? (channel ? 224 : 219) * unit : full;
}

/* The standards' equations, in double precision. Without an encoding, the frame is RGB or grey. */
static void read_rgb(const Frame *frame, const Encoding *encoding, int x, int y, double rgb[3]) {
  double yuv[3], zero = 0, span = depths[frame->depth].full_scale;
  for (int c = 0; c < 3; c++) {
    if (encoding)
      get_levels(frame, encoding, c, &zero, &span);
    rgb[c] = yuv[c] = (sample_at(frame, MIN(c, frame->n_channels - 1), x, y) - zero) / span;
  }
  if (!encoding)
    return;
  rgb[0] = yuv[0] + 2 * (1 - encoding->red) * yuv[2];
  rgb[2] = yuv[0] + 2 * (1 - encoding->blue) * yuv[1];
  rgb[1] = (yuv[0] - encoding->red * rgb[0] - encoding->blue * rgb[2]) /
           (1 - encoding->red - encoding->blue);
}

static double stored_value(const Frame *frame, const Encoding *encoding, int channel,
                           const double rgb[3]) {
  if (!encoding)
    return channel < 3 ? CLAMP(rgb[channel], 0, 1) * depths[frame->depth].full_scale
                       : depths[frame->depth].full_scale;
  const double luma =
      rgb[1] + encoding->red * (rgb[0] - rgb[1]) + encoding->blue * (rgb[2] - rgb[1]);
  const double yuv[] = {luma, (rgb[2] - luma) / (2 * (1 - encoding->blue)),
                        (rgb[0] - luma) / (2 * (1 - encoding->red))};
  double zero = 0, span = 0;
  get_levels(frame, encoding, channel, &zero, &span);
  return zero + span * yuv[channel];
}

static const char *encoded_type(const char *type, const Encoding *encoding) {
  return encoding ? test_format("%s,colorimetry=%s", type, encoding->colorimetry) : type;
}

static void expect_equations(const char *from, const Encoding *from_encoding, const char *to,
                             const Encoding *to_encoding) {
  TEST_SCOPE;
  Frame *frame = frame_new(encoded_type(from, from_encoding), 67, 31);
  const double full_scale = depths[frame->depth].full_scale;
  /* OpenCV, and so 8-bit BT.601, clips luma below black. */
  frame_randomize(frame, from_encoding == encodings ? full_scale * 16 / 255 : 0, full_scale);
  Frame *expected = frame_new(to, frame->width, frame->height);
  for (int c = 0; c < expected->n_channels; c++) {
    FOR_EACH_SAMPLE(expected, c) {
      double rgb[3];
      read_rgb(frame, from_encoding, x, y, rgb);
      mat_set(expected->channels[c], i, stored_value(expected, to_encoding, c, rgb));
    }
  }
  frame_quantize(expected);
  expect_result(convert_frame("", frame, encoded_type(to, to_encoding), LAYOUT_DEFAULT), expected,
                1, 1);
}

static void colorimetry(int variant) {
  const char *const yuv_types[] = {"NV12", "P010_10LE"};
  const char *const rgb_types[] = {"RGBA", "RGBA64_LE", "f32c3,space=rgb"};
  const char *const gray_types[] = {"GRAY8", "GRAY16_LE"};
  const char *yuv = yuv_types[variant];
  FOR_EACH (encoding, encodings) {
    FOR_EACH (rgb, rgb_types) {
      expect_equations(yuv, encoding, *rgb, NULL);
      expect_equations(*rgb, NULL, yuv, encoding);
    }
    FOR_EACH (gray, gray_types) {
      expect_equations(*gray, NULL, yuv, encoding);
    }
    FOR_EACH (other, encodings) {
      expect_equations(yuv, encoding, "NV12", other);
      expect_equations(yuv, encoding, "P010_10LE", other);
    }
  }
}

static void gray_is_expanded_luma(int variant) {
  const char *const types[] = {"NV12", "UYVY", "P010_10LE", "GRAY8"};
  FOR_EACH (type, types) {
    FOR_EACH (encoding, encodings) {
      TEST_SCOPE;
      const Frame *frame = frame_random(encoded_type(*type, encoding), 67, 31);
      Frame *expected = frame_new("GRAY8", frame->width, frame->height);
      double zero = 0, span = 0;
      get_levels(frame, encoding, 0, &zero, &span);
      FOR_EACH_SAMPLE(expected, 0) {
        mat_set(expected->channels[0], i, (sample_at(frame, 0, x, y) - zero) * 255 / span);
      }
      /* Grey keeps its range unless downstream asks for another. */
      const char *gray = frame->n_channels == 1 ? "GRAY8,colorimetry=1:4:0:0" : "GRAY8";
      /* Ten bits can fall on a tie. */
      expect_frame_near(convert_frame("to=gray", frame, gray, LAYOUT_DEFAULT), expected,
                        frame->depth == U16);
    }
  }
}

/* How much a sample counts at a position, by its distance in the coarser grid's samples. */
static double tent(double distance, int spacing) {
  return fmax(0, 1 - fabs(distance) / spacing);
}

/* Where along an axis the chroma that covers a pixel lies. */
static double site(int pixel, int shift, gboolean is_cosited) {
  return shift ? (pixel & ~1) + (is_cosited ? 0 : 0.5) : pixel;
}

/* What a pixel near the target counts along one axis: interpolation between the source's sites, or
 * the area around the target's site. */
static double weight(int pixel, int target, int from_shift, int to_shift, gboolean is_cosited) {
  if (from_shift == to_shift)
    return pixel == target;
  if (from_shift > to_shift)
    return tent(site(pixel, 1, is_cosited) - target, 2) / 2;
  return fmin(1, fmax(0, 1.5 - fabs(pixel - site(target, 1, is_cosited)))) / 2;
}

static double linear_chroma_at(const Frame *from, const Frame *to, int channel, int x, int y,
                               GstVideoChromaSite sites) {
  double sum = 0;
  for (int row = y - 3; row <= y + 3; row++)
    for (int column = x - 3; column <= x + 3; column++)
      sum += sample_at(from, channel, column, row) *
             weight(column, x, frame_x_shift(from, channel), frame_x_shift(to, channel),
                    (sites & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0) *
             weight(row, y, frame_y_shift(from, channel), frame_y_shift(to, channel),
                    (sites & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0);
  return floor(sum + 0.5);
}

static Frame *with_linear_chroma(const Frame *frame, const char *type, const char *sites) {
  Frame *result = resampled(frame, type, frame->width, frame->height, 1);
  for (int c = 1; c < 3; c++) {
    FOR_EACH_SAMPLE(result, c) {
      mat_set(result->channels[c], i,
              linear_chroma_at(frame, result, c, x, y, gst_video_chroma_site_from_string(sites)));
    }
  }
  return result;
}

static const char *sited(const char *format, const char *sites) {
  return test_format("%s,colorimetry=bt709,chroma-site=%s", format, sites);
}

static void linear_chroma(int variant) {
  const char *sites = (const char *[]){"jpeg", "mpeg2", "cosited"}[variant];
  const char *const pairs[][2] = {{"NV12", "Y444"}, {"Y444", "I420"}, {"YUY2", "Y444"},
                                  {"Y444", "Y42B"}, {"I420", "Y42B"}, {"UYVY", "NV12"}};
  for (int width = 36; width <= 37; width++) {
    TEST_SCOPE;
    const int height = width - 20;
    FOR_EACH (pair, pairs) {
      const Frame *frame = frame_random(sited((*pair)[0], sites), width, height);
      const char *type = sited((*pair)[1], sites);
      expect_frame_equal(convert_frame("chroma=linear", frame, type, LAYOUT_PADDED),
                         with_linear_chroma(frame, type, sites));
    }

    /* RGB goes the way of Y444. */
    const char *nv12 = sited("NV12", sites), *y444 = sited("Y444", sites);
    const Frame *yuv = frame_random(nv12, width, height), *rgb = frame_random("RGB", width, height);
    expect_frame_equal(
        convert_frame("chroma=linear", yuv, "RGB", LAYOUT_DEFAULT),
        convert_frame("", with_linear_chroma(yuv, y444, sites), "RGB", LAYOUT_DEFAULT));
    expect_frame_equal(
        convert_frame("chroma=linear", rgb, nv12, LAYOUT_DEFAULT),
        with_linear_chroma(convert_frame("", rgb, y444, LAYOUT_DEFAULT), nv12, sites));

    /* And 16 bits the way of 8, but for the rounding. */
    const Frame *deep = convert_frame("", yuv, sited("P010_10LE", sites), LAYOUT_DEFAULT);
    expect_frame_near(convert_frame("chroma=linear", deep, y444, LAYOUT_DEFAULT),
                      with_linear_chroma(yuv, y444, sites), 1);
    expect_frame_near(convert_frame("chroma=linear", deep, "RGB", LAYOUT_DEFAULT),
                      convert_frame("chroma=linear", yuv, "RGB", LAYOUT_DEFAULT), 2);
  }
}

static const TestCase cases[] = {
    {"all_colors_from_yuv", all_colors_from_yuv},
    {"all_colors_to_yuv", all_colors_to_yuv},
    {"formats_and_sizes", formats_and_sizes, G_N_ELEMENTS(byte_formats)},
    {"solid_to_the_last_pixel", solid_to_the_last_pixel, 2},
    {"colorimetry", colorimetry, 2},
    {"gray_is_expanded_luma", gray_is_expanded_luma},
    {"linear_chroma", linear_chroma, 3},
};
TEST_MAIN(cases)
