/* Transfer functions and primaries: their conversion against the ITU's equations, and their way
 * through caps. */
#include "support/color.h"

#define PQ "P010_10LE,colorimetry=bt2100-pq"
#define HLG "P010_10LE,colorimetry=bt2100-hlg"
#define MASTERED(nits)                                                                             \
  ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:" #nits "0000:50"
#define LEVELS MASTERED(4000) ",content-light-level=(string)1000:400"
#define SDR_WHITE 203.

static double pq_eotf(double signal) {
  const double p = pow(signal, 1 / 78.84375);
  return 1e4 * pow(fmax(p - 0.8359375, 0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
}

static double pq_inverse_eotf(double nits) {
  const double y = pow(nits / 1e4, 0.1593017578125);
  return pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

static double hlg_inverse_oetf(double signal) {
  return signal <= 0.5 ? signal * signal / 3
                       : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

static double hlg_oetf(double scene) {
  return scene <= 1. / 12 ? sqrt(3 * scene)
                          : 0.17883277 * log(12 * scene - 0.28466892) + 0.55991073;
}

/* BT.2408, Annex 5. */
static double eetf(double nits, double source_peak, double target_peak) {
  if (source_peak <= target_peak)
    return fmin(nits, target_peak);
  const double top = pq_inverse_eotf(source_peak), most = pq_inverse_eotf(target_peak) / top;
  const double e = fmin(pq_inverse_eotf(nits) / top, 1), ks = 1.5 * most - 0.5;
  const double t = (e - ks) / (1 - ks), t2 = t * t, t3 = t2 * t;
  const double spline =
      (2 * t3 - 3 * t2 + 1) * ks + (t3 - 2 * t2 + t) * (1 - ks) + (-2 * t3 + 3 * t2) * most;
  return pq_eotf((e < ks ? e : spline) * top);
}

typedef enum { IS_SDR, IS_PQ, IS_HLG } Transfer;

typedef struct {
  const char *type;
  Transfer transfer;
  gboolean is_wide;
  double peak;
} Video;

static double luma_2020(const double rgb[3]) {
  return 0.2627 * rgb[0] + 0.6780 * rgb[1] + 0.0593 * rgb[2];
}

static void to_nits(Transfer transfer, double rgb[3]) {
  for (int c = 0; c < 3; c++)
    rgb[c] = transfer == IS_PQ    ? pq_eotf(rgb[c])
             : transfer == IS_HLG ? hlg_inverse_oetf(rgb[c])
                                  : SDR_WHITE * pow(rgb[c], 2.4);
  const double gain = transfer == IS_HLG ? 1000 * pow(luma_2020(rgb), 0.2) : 1;
  for (int c = 0; c < 3; c++)
    rgb[c] *= gain;
}

/* BT.2407 and BT.2087. */
static const double to_709[3][3] = {{1.660491, -0.587641, -0.072850},
                                    {-0.124550, 1.132900, -0.008349},
                                    {-0.018151, -0.100579, 1.118730}};
static const double to_2020[3][3] = {
    {0.627404, 0.329283, 0.043313}, {0.069097, 0.919540, 0.011362}, {0.016391, 0.088013, 0.895595}};

/* The signals for light that is off by `error` of the terms that make it. A channel that they
 * nearly cancel is that sensitive, since the curves are steep at black. */
static void convert_color(const Video *from, const Video *to, double error, const double in[3],
                          double out[3]) {
  double light[3] = {in[0], in[1], in[2]};
  to_nits(from->transfer, light);
  for (int c = 0; c < 3; c++)
    light[c] = eetf(light[c], from->peak, to->peak);
  for (int c = 0; c < 3; c++) {
    const double *row = (to->is_wide ? to_2020 : to_709)[c];
    double sum = 0;
    for (int i = 0; i < 3; i++) {
      const double weight = from->is_wide == to->is_wide ? i == c : row[i];
      sum += (weight + error * fabs(weight)) * light[i];
    }
    out[c] = CLAMP(sum, 0, to->peak);
  }
  const double gain = pow(fmax(luma_2020(out), 1e-20) / 1000, -0.2 / 1.2) / 1000;
  for (int c = 0; c < 3; c++)
    out[c] = to->transfer == IS_PQ    ? pq_inverse_eotf(out[c])
             : to->transfer == IS_HLG ? hlg_oetf(fmin(out[c] * gain, 1))
                                      : pow(out[c] / SDR_WHITE, 1 / 2.4);
}

static const Video sdr = {"u16c3,space=rgb,colorimetry=sRGB", IS_SDR, FALSE, SDR_WHITE},
                   wide = {"u16c3,space=rgb,colorimetry=1:1:13:7", IS_SDR, TRUE, SDR_WHITE},
                   hlg = {"u16c3,space=rgb,colorimetry=1:1:15:7", IS_HLG, TRUE, 1000};
#define PQ_RGB "u16c3,space=rgb,colorimetry=1:1:14:7"
static const Video pq = {PQ_RGB, IS_PQ, TRUE, 10000}, unknown_pq = {PQ_RGB, IS_PQ, TRUE, 1000},
                   bright_pq = {PQ_RGB MASTERED(4000), IS_PQ, TRUE, 4000},
                   measured_pq = {PQ_RGB MASTERED(4000) ",content-light-level=(string)600:99",
                                  IS_PQ, TRUE, 600},
                   brightest_pq = {PQ_RGB ",content-light-level=(string)65535:0", IS_PQ, TRUE, 1e4},
                   dim_pq = {PQ_RGB MASTERED(100), IS_PQ, TRUE, 100};

static const Video *const conversions[][2] = {
    {&unknown_pq, &sdr}, {&bright_pq, &sdr},  {&measured_pq, &sdr}, {&brightest_pq, &sdr},
    {&dim_pq, &sdr},     {&bright_pq, &wide}, {&hlg, &sdr},         {&wide, &sdr},
    {&sdr, &wide},       {&sdr, &pq},         {&sdr, &hlg},         {&hlg, &pq},
    {&bright_pq, &hlg}};

/* Within one step of 10 bits, of light that is within 0.2%. The first row is a grey ramp, which
 * gets no such allowance. */
static void equations(int variant) {
  const Video *from = conversions[variant][0], *to = conversions[variant][1];
  const Frame *in = frame_random(from->type, 511, 9);
  for (int x = 0; x < in->width; x++)
    for (int c = 0; c < 3; c++)
      mat_set(in->channels[c], x, 65535. * x / (in->width - 1));
  const Frame *got = convert_frame("", in, to->type, LAYOUT_DEFAULT);
  for (gsize i = 0; i < mat_length(in->channels[0]); i++) {
    const double error = i < (gsize)in->width ? 0 : 0.002;
    double color[3], low[3], high[3];
    for (int c = 0; c < 3; c++)
      color[c] = mat_get(in->channels[c], i) / 65535;
    convert_color(from, to, -error, color, low);
    convert_color(from, to, error, color, high);
    for (int c = 0; c < 3; c++) {
      const double signal = mat_get(got->channels[c], i) / 65535;
      /* Below 1 nit, the allowance for light is not a share but 0.001 nits. */
      const double nits = SDR_WHITE * pow(signal, 2.4);
      const gboolean is_black_enough = error && to->transfer == IS_SDR &&
                                       nits > SDR_WHITE * pow(low[c], 2.4) - 0.001 &&
                                       nits < SDR_WHITE * pow(high[c], 2.4) + 0.001;
      if (!is_black_enough && (signal < low[c] - 1. / 876 || signal > high[c] + 1. / 876))
        test_abort("Channel %d of %g, %g, %g is %g, not %g to %g", c, color[0], color[1], color[2],
                   signal, low[c], high[c]);
    }
  }
}

/* Pale colours, of which none is near the gamut's edge. */
static void yuv_equations(int variant) {
  const Video *from = (const Video *[]){&unknown_pq, &hlg, &wide}[variant];
  Frame *in =
      frame_random((const char *[]){PQ, HLG, "P010_10LE,colorimetry=bt2020-10"}[variant], 131, 37);
  mat_randomize(in->channels[0], 200 << 6, 940 << 6);
  for (int c = 1; c < 3; c++)
    mat_randomize(in->channels[c], 502 << 6, 522 << 6);
  frame_quantize(in);

  Frame *expected = frame_new("NV12,colorimetry=bt709", in->width, in->height);
  for (int y = 0; y < in->height; y++) {
    for (int x = 0; x < in->width; x++) {
      const gsize at = y * in->width + x, block = y / 2 * in->channels[1]->width + x / 2;
      const double luma = (mat_get(in->channels[0], at) / 64 - 64) / 876;
      const double b = luma + 1.8814 * (mat_get(in->channels[1], block) / 64 - 512) / 896;
      const double r = luma + 1.4746 * (mat_get(in->channels[2], block) / 64 - 512) / 896;
      const double g = (luma - 0.2627 * r - 0.0593 * b) / 0.6780;
      double rgb[3];
      convert_color(from, &sdr, 0, (double[]){fmin(r, 1), fmin(g, 1), fmin(b, 1)}, rgb);
      const double result = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
      mat_set(expected->channels[0], at, 16 + 219 * result);
      if (x % 2 || y % 2)
        continue;
      mat_set(expected->channels[1], block, 128 + 224 * (rgb[2] - result) / 1.8556);
      mat_set(expected->channels[2], block, 128 + 224 * (rgb[0] - result) / 1.5748);
    }
  }
  expect_frame_near(convert_frame("", in, "NV12,colorimetry=bt709", LAYOUT_PADDED), expected, 1);
}

static const char *field_of(const Frame *frame, const char *name) {
  const char *text = gst_structure_get_string(gst_caps_get_structure(frame->caps, 0), name);
  return text ? text : "";
}

static void expect_label(const Frame *frame, const char *colorimetry, gboolean has_levels) {
  test_expect(strcmp(field_of(frame, "colorimetry"), colorimetry) == 0 &&
                  (*field_of(frame, "mastering-display-info") != 0) == has_levels &&
                  (*field_of(frame, "content-light-level") != 0) == has_levels,
              "Expected %s, but the caps are %s", colorimetry, caps_text(frame));
}

/* 203 nits, which the EETF from 1000 nits takes to 0.903 of SDR's white. */
static Frame *reference_white(void) {
  return frame_solid(PQ LEVELS, 16, 16, (double[]){573 << 6, 512 << 6, 512 << 6});
}

static void expect_first_sample(const Frame *frame, double expected, double tolerance) {
  const double got = mat_get(frame->channels[0], 0);
  test_expect(fabs(got - expected) <= tolerance, "The first sample is %g, not %g", got, expected);
}

static void eight_bits_are_sdr(int variant) {
  const struct {
    const char *type, *colorimetry;
    double white;
  } outputs[] = {{"NV12", "bt709", 214},      {"I420,colorimetry=bt601", "bt601", 214},
                 {"BGRx", "sRGB", 230},       {"GRAY8", "1:4:7:1", 230},
                 {"u8c3,space=rgb", "", 230}, {"P010_10LE,colorimetry=bt709", "bt709", 214 << 8}};
  FOR_EACH (output, outputs) {
    const Frame *got = convert_frame("", reference_white(), output->type, LAYOUT_DEFAULT);
    expect_first_sample(got, output->white, output->white / 214);
    expect_label(got, output->colorimetry, FALSE);
  }
  const Frame *asked =
      convert_frame("", reference_white(), "NV12,colorimetry=bt2100-pq", LAYOUT_DEFAULT);
  expect_first_sample(asked, 143, 0);
  expect_label(asked, "bt2100-pq", TRUE);
}

static void tensors_are_sdr(int variant) {
  const Frame *got = run_frame("cudatensor width=8 height=8", reference_white(), NULL);
  expect_first_sample(got, 0.903, 0.002);
  expect_label(got, "", FALSE);
}

static void labels_pass(int variant) {
  const char *const descriptions[] = {
      "cudacvtcolor ! video/x-raw,format=RGBA64_LE ! cudacvtcolor",
      "cudacvtcolor to=hsv ! cudacvtcolor",
      "cudacvtcolor to=rgb ! cudaarith depth=f32 ! cudaarith depth=u16 ! cudacvtcolor",
      "cudacvtcolor ! video/x-raw,format=I420_10LE ! cudablur ! cudacvtcolor",
      "cudaresize width=8 ! cudaflip video-direction=90r ! cudalut gamma=1.001"};
  FOR_EACH (description, descriptions) {
    const Setup setup = {.downstream = "video/x-raw,format=P010_10LE"};
    const Frame *got = run_frame(*description, reference_white(), &setup);
    expect_first_sample(got, 573 << 6, 0);
    expect_label(got, "bt2100-pq", TRUE);
  }
}

static void masks_and_false_colors_are_not_hdr(int variant) {
  expect_label(run_frame("cudalut colormap=jet", reference_white(), NULL), "sRGB", FALSE);
  expect_label(run_frame("cudasobel", reference_white(), NULL), "1:4:7:1", FALSE);
}

static void alpha_is_kept(int variant) {
  const Frame *in = frame_random("RGBA64_LE,colorimetry=1:1:14:7", 33, 5);
  const Frame *got = convert_frame("", in, "RGBA64_LE,colorimetry=sRGB", LAYOUT_DEFAULT);
  expect_mat_near(got->channels[3], in->channels[3], 0, "alpha");
}

static void operands_join_the_frames_light(int variant) {
  const Setup setup = {.operand = frame_solid("P010_10LE,colorimetry=bt709", 16, 16,
                                              (double[]){940 << 6, 512 << 6, 512 << 6})};
  const Frame *got = run_frame("cudablend", reference_white(), &setup);
  expect_first_sample(got, 573 << 6, 0);
  expect_label(got, "bt2100-pq", TRUE);
}

static void back_ends_agree(int variant) {
  test_skip_without_gpu();
  const char *const pairs[][2] = {
      {PQ, "NV12"}, {HLG, "RGBA64_LE,colorimetry=sRGB"}, {"NV12", PQ}, {PQ MASTERED(4000), HLG}};
  FOR_EACH (pair, pairs) {
    const Frame *in = frame_random((*pair)[0], LARGE_WIDTH, LARGE_HEIGHT);
    expect_frame_equal(convert_frame("", in, (*pair)[1], LAYOUT_DEFAULT),
                       convert_frame("backend=cpu", in, (*pair)[1], LAYOUT_DEFAULT));
  }
}

/* The codecs' own decoders give what a viewer would see. */
static void encoders_get_sdr(int variant) {
  const char *const ends[] = {
      "cudacvtcolor ! pngenc ! pngdec",
      "cudacvtcolor ! jpegenc ! jpegdec",
      "cudacvtcolor ! queue ! videoconvert ! pngenc ! pngdec",
      "cudablur ! cudaresize width=8 ! pngenc ! pngdec",
      "cudaflip ! jpegenc ! jpegdec",
      "cudastats ! videoconvert ! pngenc ! pngdec",
      "cudacvtcolor ! video/x-raw,format=NV12,colorimetry=bt2100-pq ! cudalut ! jpegenc ! jpegdec"};
  FOR_EACH (end, ends)
    expect_first_sample(run_frame(*end, reference_white(), NULL), 230, 1);
}

static const TestCase cases[] = {
    {"equations", equations, G_N_ELEMENTS(conversions)},
    {"yuv_equations", yuv_equations, 3},
    {"eight_bits_are_sdr", eight_bits_are_sdr},
    {"tensors_are_sdr", tensors_are_sdr},
    {"labels_pass", labels_pass},
    {"masks_and_false_colors_are_not_hdr", masks_and_false_colors_are_not_hdr},
    {"alpha_is_kept", alpha_is_kept},
    {"operands_join_the_frames_light", operands_join_the_frames_light},
    {"back_ends_agree", back_ends_agree},
    {"encoders_get_sdr", encoders_get_sdr},
};
TEST_MAIN(cases)
