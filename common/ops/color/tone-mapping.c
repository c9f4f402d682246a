/* Between transfer functions and between primaries, by way of the light that a display gives.
 *
 * BT.2100 defines PQ and HLG, and BT.1886 the SDR display. As in BT.2408, SDR's white is 203 nits,
 * HLG's display peaks at 1000, and the EETF of its Annex 5 fits R'G'B' to a lower peak. Colours
 * outside the new gamut are clipped, as in section 2 of BT.2407. On the way to SDR, light comes
 * from polynomials, since tables are slow on noisy pictures. */
#include "common/image/light.h"

#include "common/ops/color/conversions.h"
#include "common/ops/color/curves.h"

#define SDR_GAMMA 2.4
#define HLG_SYSTEM_GAMMA 1.2
/* Most HDR is mastered for it. */
#define USUAL_PEAK 1000
/* Light spreads evenly enough over a table once it is raised to this. */
#define TABLE_EXPONENT (1. / 6)

/* In nits. Light is counted in these. */
static const double peaks[] = {
    [GCV_TRANSFER_SDR] = 203, [GCV_TRANSFER_PQ] = 10000, [GCV_TRANSFER_HLG] = 1000};

/* The standards' equations */

static const double pq_m1 = 2610. / 16384, pq_m2 = 2523. / 32;
static const double pq_c1 = 3424. / 4096, pq_c2 = 2413. / 128, pq_c3 = 2392. / 128;
static const double hlg_a = 0.17883277, hlg_b = 0.28466892, hlg_c = 0.55991073;

static double pq_to_nits(double signal) {
  const double root = pow(signal, 1 / pq_m2);
  return peaks[GCV_TRANSFER_PQ] * pow(MAX(root - pq_c1, 0) / (pq_c2 - pq_c3 * root), 1 / pq_m1);
}

static double pq_from_nits(double nits) {
  const double root = pow(nits / peaks[GCV_TRANSFER_PQ], pq_m1);
  return pow((pq_c1 + pq_c2 * root) / (1 + pq_c3 * root), pq_m2);
}

/* The EETF, for displays whose black is 0. */
typedef struct {
  double from_nits, to_nits;
  double top;  /* the PQ signal of the source's peak */
  double knee; /* as a share of that; 1 if the source fits */
} RollOff;

static RollOff find_roll_off(const GcvFormat *from, const GcvFormat *to) {
  const GcvTransfer transfer = gcv_transfer_of(from);
  const double given = from->peak_luminance > 0 ? from->peak_luminance : USUAL_PEAK;
  const double target = peaks[gcv_transfer_of(to)];
  const double source =
      transfer == GCV_TRANSFER_PQ ? CLAMP(given, target, peaks[transfer]) : peaks[transfer];
  const double top = pq_from_nits(source);
  return (RollOff){source, target, top, 1.5 * pq_from_nits(target) / top - 0.5};
}

/* With this knee, the standard's Hermite spline is the signal less (1 - knee)(t^2 - t^3 / 3). */
static GcvValues hermite_values(const RollOff *roll_off) {
  const double width = 1 - roll_off->knee;
  if (width < 1e-6)
    return (GcvValues){0};
  return (GcvValues){.f32 = {(float)(1 / width), (float)(-roll_off->knee / width), (float)-width,
                             (float)(width / 3)}};
}

/* Takes and gives a share of the top. */
static double roll_off_signal(const RollOff *roll_off, double signal) {
  const GcvValues hermite = hermite_values(roll_off);
  return gcv_cubic_knee_f32(&hermite, (float)signal, 0, 0);
}

/* From signals to light */

static double pq_to_light(double signal, const void *data) {
  const RollOff *roll_off = data;
  return pq_to_nits(signal * roll_off->top) / roll_off->to_nits;
}

static double pq_root_slope(double signal, const void *roll_off) {
  return sqrt(pq_to_light(signal, roll_off)) / signal;
}

/* The signal is a share of the top. */
static GcvColor roll_off_pq(GcvColor signal, const RollOff *roll_off) {
  const GcvValues hermite = hermite_values(roll_off);
  return gcv_color_map(signal, GCV_STEP_CUBIC_KNEE, &hermite);
}

/* A function that is y = x up to a knee, and ends at x = 1. */
typedef struct {
  double knee;
  GcvCurveFunc function;
  const void *data;
} Bend;

static double bend_factor(double t, const void *data) {
  const Bend *bend = data;
  const double x = bend->knee + t * (1 - bend->knee);
  return (bend->function(x, bend->data) - x) / (t * t);
}

static GcvColor apply_bend(GcvColor color, Bend bend) {
  GcvValues values = {.f32 = {(float)(1 / (1 - bend.knee)), (float)(bend.knee / (bend.knee - 1))}};
  /* Near the knee, the factor hardly counts. */
  gcv_fit_polynomial(bend_factor, &bend, 0.22, 1, 4, &values.f32[2]);
  return gcv_color_map(color, GCV_STEP_QUINTIC_KNEE, &values);
}

/* The root of three times the scene's light, which up to 0.5 is the signal itself. */
static double hlg_to_scene_root(double signal, const void *unused) {
  return sqrt((exp((signal - hlg_c) / hlg_a) + hlg_b) / 4);
}

static double roll_off_root(double root, const void *data) {
  const RollOff *roll_off = data;
  const double signal = pq_from_nits(root * root * roll_off->from_nits) / roll_off->top;
  return sqrt(pq_to_nits(roll_off_signal(roll_off, signal) * roll_off->top) / roll_off->from_nits);
}

static GcvColor multiply(GcvColor a, GcvColor b) {
  for (int i = 0; i < 3; i++)
    a.channels[i] = gcv_node_step(GCV_STEP_PRODUCT, GCV_F32, GCV_F32, NULL, a.channels[i],
                                  b.channels[b.channels[i] ? i : 0], NULL);
  return a;
}

static GcvColor decode_sdr(GcvColor signal) {
  return multiply(multiply(signal, signal), gcv_color_power(signal, SDR_GAMMA - 2));
}

/* A power of BT.2100's luminance, as one channel. */
static GcvColor hlg_gain(GcvColor light, double scale, double exponent) {
  const GcvMix luminance = {{0.2627 * scale, 0.6780 * scale, 0.0593 * scale}};
  return gcv_color_power((GcvColor){{gcv_mix_clamped(light, luminance, 0, 1, GCV_F32)}}, exponent);
}

/* Works on square roots, in which both curves are straight up to a knee. */
static GcvColor decode_hlg(GcvColor signal, const RollOff *roll_off) {
  const GcvColor scene = apply_bend(signal, (Bend){0.5, hlg_to_scene_root});
  GcvColor gain = hlg_gain(multiply(scene, scene), 1. / 3, (HLG_SYSTEM_GAMMA - 1) / 2);
  gain.channels[0] = gcv_node_scale(gain.channels[0], GCV_F32, GCV_F32, 1 / sqrt(3), 0);
  GcvColor root = multiply(scene, gain);
  if (roll_off->from_nits > roll_off->to_nits) {
    const double knee = sqrt(pq_to_nits(roll_off->knee * roll_off->top) / roll_off->from_nits);
    root = apply_bend(root, (Bend){knee, roll_off_root, roll_off});
  }
  return multiply(root, root);
}

/* From light to signals */

static double pq_from_table_place(double place, const void *unused) {
  return pq_from_nits(pow(place, 1 / TABLE_EXPONENT) * peaks[GCV_TRANSFER_PQ]);
}

static double hlg_from_table_place(double place, const void *unused) {
  const double scene = pow(place, 1 / TABLE_EXPONENT);
  return scene <= 1. / 12 ? sqrt(3 * scene) : hlg_a * log(12 * scene - hlg_b) + hlg_c;
}

static GcvColor encode(GcvColor light, GcvTransfer transfer) {
  if (transfer == GCV_TRANSFER_SDR)
    return gcv_color_power(light, 1 / SDR_GAMMA);
  if (transfer == GCV_TRANSFER_PQ)
    return gcv_color_curve(gcv_color_power(light, TABLE_EXPONENT), pq_from_table_place, NULL);
  const GcvColor gain = hlg_gain(light, 1, (1 / HLG_SYSTEM_GAMMA - 1) * TABLE_EXPONENT);
  return gcv_color_curve(multiply(gcv_color_power(light, TABLE_EXPONENT), gain),
                         hlg_from_table_place, NULL);
}

/* Primaries */

typedef struct {
  double x, y;
} Chromaticity;

typedef struct {
  Chromaticity primaries[3], white;
} Gamut;

static Gamut gamut_of(const GcvFormat *format) {
  const GstVideoColorPrimariesInfo *info =
      gst_video_color_primaries_get_info(gcv_primaries_of(format));
  return (Gamut){{{info->Rx, info->Ry}, {info->Gx, info->Gy}, {info->Bx, info->By}},
                 {info->Wx, info->Wy}};
}

static double signed_area(Chromaticity a, Chromaticity b, Chromaticity c) {
  return (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
}

/* A primary's part in a colour's X + Y + Z, up to a factor that is the same for all three. */
static double share_of(const Gamut *gamut, int primary, Chromaticity color) {
  return signed_area(color, gamut->primaries[(primary + 1) % 3],
                     gamut->primaries[(primary + 2) % 3]);
}

/* The weights sum to `scale`, so that white stays white. */
static GcvMix mix_of_primary(int row, const Gamut *from, const Gamut *to, double scale) {
  GcvMix mix = {0};
  double sum = 0;
  for (int i = 0; i < 3; i++) {
    mix.weights[i] = share_of(to, row, from->primaries[i]) * share_of(from, i, from->white);
    sum += mix.weights[i];
  }
  for (int i = 0; i < 3; i++)
    mix.weights[i] *= scale / sum;
  return mix;
}

static GcvColor change_primaries(GcvColor light, const GcvMix rows[3]) {
  GcvColor result;
  for (int i = 0; i < 3; i++)
    result.channels[i] = gcv_mix_clamped(light, rows[i], 0, 1, GCV_F32);
  return result;
}

/* Decodes and changes the primaries. Each polynomial includes its own weight in the new primary. */
static GcvColor rolled_pq_to_sdr_light(GcvColor signal, const RollOff *roll_off,
                                       const GcvMix rows[3]) {
  const double white = roll_off_signal(roll_off, 1);
  GcvValues terms = {0};
  gcv_fit_polynomial(pq_root_slope, roll_off, white / 10, white, 5, terms.f32);
  const GcvNode *weighed[3];
  for (int i = 0; i < 3; i++) {
    GcvValues own = terms;
    for (gsize k = 0; k < G_N_ELEMENTS(own.f32); k++)
      own.f32[k] *= (float)sqrt(rows[i].weights[i]);
    weighed[i] = gcv_node_step(GCV_STEP_SQUARED_QUINTIC, GCV_F32, GCV_F32, &own, signal.channels[i],
                               NULL, NULL);
  }
  GcvColor light;
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const GcvValues others = gcv_real_values(GCV_F32, rows[i].weights[j] / rows[j].weights[j],
                                             rows[i].weights[k] / rows[k].weights[k], 0);
    light.channels[i] = gcv_node_step(GCV_STEP_UNIT_CROSSTALK, GCV_F32, GCV_F32, &others,
                                      weighed[i], weighed[j], weighed[k]);
  }
  return light;
}

double gcv_light_top_signal(const GcvFormat *from, const GcvFormat *to) {
  return gcv_transfer_of(from) == GCV_TRANSFER_PQ ? find_roll_off(from, to).top : 1;
}

GcvColor gcv_light_convert(GcvColor signal, const GcvFormat *from, const GcvFormat *to) {
  const GcvTransfer source = gcv_transfer_of(from), target = gcv_transfer_of(to);
  const RollOff roll_off = find_roll_off(from, to);
  const Gamut old = gamut_of(from), new = gamut_of(to);
  const double scale = source == GCV_TRANSFER_PQ ? 1 : peaks[source] / peaks[target];
  GcvMix rows[3];
  for (int i = 0; i < 3; i++)
    rows[i] = mix_of_primary(i, &old, &new, scale);

  if (source == GCV_TRANSFER_PQ)
    signal = roll_off_pq(signal, &roll_off);
  if (source == GCV_TRANSFER_PQ && target == GCV_TRANSFER_SDR)
    return encode(rolled_pq_to_sdr_light(signal, &roll_off, rows), target);
  const GcvColor light = source == GCV_TRANSFER_PQ ? gcv_color_curve(signal, pq_to_light, &roll_off)
                         : source == GCV_TRANSFER_HLG ? decode_hlg(signal, &roll_off)
                                                      : decode_sdr(signal);
  return encode(change_primaries(light, rows), target);
}
