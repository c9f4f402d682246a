/* OpenCV fills its tables in single precision, and their rounding shows in its results. So the
 * order of the float operations here matters. */
#include "common/ops/color/cie-tables.h"

const GcvMix gcv_rgb_to_xyz_rows[3] = {{{0.412453, 0.357580, 0.180423}},
                                       {{0.212671, 0.715160, 0.072169}},
                                       {{0.019334, 0.119193, 0.950227}}};
const GcvMix gcv_xyz_to_rgb_rows[3] = {{{3.240479, -1.53715, -0.498535}},
                                       {{-0.969256, 1.875991, 0.041556}},
                                       {{0.055648, -0.204043, 1.057311}}};
const double gcv_d65_white[3] = {0.950456, 1, 1.088754};

/* Below this, CIE's cube root is a straight line. */
#define KNEE (216.F / 24389)

static float luv_white(float factor, double tristimulus) {
  const float sum = (float)(gcv_d65_white[0] + 15 * gcv_d65_white[1] + 3 * gcv_d65_white[2]);
  return 1 / sum * factor * (float)tristimulus;
}

float gcv_luv_white_u(void) {
  return luv_white(13 * 4, gcv_d65_white[0]);
}

float gcv_luv_white_v(void) {
  return luv_white(13 * 9, gcv_d65_white[1]);
}

static float srgb_decode(float value) {
  return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static float srgb_encode(float light) {
  return (float)(light <= 0.0031308 ? light * 12.92 : pow(light, 1 / 2.4) * 1.055 - 0.055);
}

/* Ken Turkowski's rational approximation, cut off to single precision. */
static float cube_root(float x) {
  static const double above[] = {45.2548339756803022511987494, 192.2798368355061050458134625,
                                 119.1654824285581628956914143, 13.43250139086239872172837314,
                                 0.1636161226585754240958355063};
  static const double below[] = {14.80884093219134573786480845, 151.9714051044435648658557668,
                                 168.5254414101568283957668343, 33.9905941350215598754191872, 1};
  int exponent = 0;
  frexpf(x, &exponent);
  const int root_exponent = (int)ceil(exponent / 3.);
  const double reduced = ldexp(x, -3 * root_exponent);
  double numerator = 0, denominator = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(above); i++) {
    numerator = numerator * reduced + above[i];
    denominator = denominator * reduced + below[i];
  }
  return ldexpf((float)floor(ldexp(numerator / denominator, 24)), root_exponent - 24);
}

static float cie_root(float light) {
  return light > KNEE ? cube_root(light) : fmaf(light, 841.F / 108, 16.F / 116);
}

static int nearest(float number) {
  return (int)lrintf(number);
}

static void fill_byte_curves(GcvCieTables *tables) {
  for (int i = 0; i < 256; i++)
    tables->byte_to_light[i] = nearest(GCV_LAB_LIGHT_ONE * srgb_decode((float)i / 255));
  for (gsize i = 0; i < G_N_ELEMENTS(tables->light_to_root); i++)
    tables->light_to_root[i] =
        nearest(ldexpf(cie_root(1.F / GCV_LAB_LIGHT_ONE * (float)i), GCV_LAB_ROOT_BITS));
  for (gsize i = 0; i < G_N_ELEMENTS(tables->light_to_byte); i++)
    tables->light_to_byte[i] = nearest(255 * srgb_encode(ldexpf((float)i, -GCV_ENCODE_BITS)));
}

static void fill_lightness(GcvCieTables *tables) {
  const float one = GCV_CIE_ONE;
  for (int i = 0; i < 256; i++) {
    const float scaled = (float)(i * 100) * one;
    const float root = scaled / (255 * 116) + 16 * one / 116;
    const float y = i * 100 <= 8 * 255 ? scaled / 255 * 27 / 24389 : root * root * root / one / one;
    tables->lightness_to_root[i] = nearest(root);
    tables->lightness_to_y[i] = nearest(y);
  }
}

static void fill_luv_terms(GcvCieTables *tables) {
  const float white_u = gcv_luv_white_u(), white_v = gcv_luv_white_v();
  for (int row = 0; row < 256; row++) {
    const float lightness = (float)(row * 100) / 255;
    for (int i = 0; i < 256; i++) {
      const float u = (float)i * GCV_LUV_U_RANGE / 255 + GCV_LUV_U_LOW;
      const float v = (float)i * GCV_LUV_V_RANGE / 255 + GCV_LUV_V_LOW;
      const float reciprocal = 0.25F / (v + lightness * white_v);
      tables->luv_numerator[row][i] = nearest(ldexpf(9 * (u + lightness * white_u), 4));
      tables->luv_reciprocal[row][i] = nearest(ldexpf(CLAMP(reciprocal, -0.25F, 0.25F), 24));
    }
  }
}

/* Divided by the white point's, if relative. */
static float tristimulus(const float light[3], int row, gboolean relative) {
  const double scale = relative ? 1 / gcv_d65_white[row] : 1;
  float sum = 0;
  for (int i = 2; i >= 0; i--)
    sum += light[i] * (float)(gcv_rgb_to_xyz_rows[row].weights[i] * scale);
  return sum;
}

static gcv_s16 grid_entry(float value, float low, float range) {
  return (gcv_s16)nearest(GCV_CIE_ONE * (value - low) / range);
}

static void fill_grid_point(GcvCieTables *tables, int r, int g, int b, const float light[3]) {
  const float x = tristimulus(light, 0, FALSE);
  const float y = tristimulus(light, 1, FALSE);
  const float z = tristimulus(light, 2, FALSE);
  const float root_x = cie_root(tristimulus(light, 0, TRUE));
  const float root_y = cie_root(y);
  const float root_z = cie_root(tristimulus(light, 2, TRUE));
  const float lightness = 116 * root_y - 16;
  tables->lab[0][r][g][b] = grid_entry(y > KNEE ? lightness : 24389.F / 27 * y, 0, 100);
  tables->lab[1][r][g][b] = grid_entry(500 * (root_x - root_y), -128, 256);
  tables->lab[2][r][g][b] = grid_entry(200 * (root_y - root_z), -128, 256);

  const float scale = 13 * 4 / fmaxf(x + 15 * y + 3 * z, GCV_F32_EPSILON);
  const float u = lightness * (x * scale - gcv_luv_white_u());
  const float v = lightness * (2.25F * y * scale - gcv_luv_white_v());
  tables->luv[0][r][g][b] = grid_entry(lightness, 0, 100);
  tables->luv[1][r][g][b] = grid_entry(u, GCV_LUV_U_LOW, GCV_LUV_U_RANGE);
  tables->luv[2][r][g][b] = grid_entry(v, GCV_LUV_V_LOW, GCV_LUV_V_RANGE);
}

static void fill_grids(GcvCieTables *tables) {
  float light[GCV_GRID_SIDE];
  for (int i = 0; i < GCV_GRID_SIDE; i++)
    light[i] = srgb_decode((float)i / GCV_GRID_CELLS);
  for (int r = 0; r < GCV_GRID_SIDE; r++)
    for (int g = 0; g < GCV_GRID_SIDE; g++)
      for (int b = 0; b < GCV_GRID_SIDE; b++)
        fill_grid_point(tables, r, g, b, (float[]){light[r], light[g], light[b]});
}

/* The natural cubic spline through a curve at even steps from 0 to end. */
static void fill_spline(GcvSpline spline, float (*curve)(float), double end) {
  enum { N = GCV_SPLINE_PIECES };
  double y[N + 1];
  for (int i = 0; i <= N; i++)
    y[i] = curve((float)(i * end / N));

  /* Solves bend[i - 1] + 4 bend[i] + bend[i + 1] = 3 (second difference at i) by elimination. */
  double pivot[N] = {0}, bend[N + 1] = {0};
  for (int i = 1; i < N; i++) {
    pivot[i] = 1 / (4 - pivot[i - 1]);
    bend[i] = (3 * (y[i - 1] - 2 * y[i] + y[i + 1]) - bend[i - 1]) * pivot[i];
  }
  for (int i = N - 1; i >= 0; i--) {
    bend[i] -= pivot[i] * bend[i + 1];
    const double cubic = (bend[i + 1] - bend[i]) / 3;
    spline[i][0] = (float)y[i];
    spline[i][1] = (float)(y[i + 1] - y[i] - bend[i] - cubic);
    spline[i][2] = (float)bend[i];
    spline[i][3] = (float)cubic;
  }
}

static gpointer fill_tables(gpointer memory) {
  GcvCieTables *tables = memory;
  fill_byte_curves(tables);
  fill_lightness(tables);
  fill_luv_terms(tables);
  fill_grids(tables);
  fill_spline(tables->decode, srgb_decode, 1);
  fill_spline(tables->encode, srgb_encode, 1);
  fill_spline(tables->root, cie_root, GCV_ROOT_SPLINE_END);
  return tables;
}

const GcvCieTables *gcv_cie_tables(void) {
  static GcvCieTables tables;
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, fill_tables, &tables);
}
