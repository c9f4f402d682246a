/* CIE L*a*b* and L*u*v*, from and to sRGB. OpenCV takes another way for each space, depth and
 * direction, and their errors exceed our tolerance, so each is followed. */
#include "common/ops/color/cie-tables.h"
#include "common/ops/color/conversions.h"

#define MATRIX_BITS 12

/* A step on a member of GcvCieTables. */
#define THROUGH_TABLE(step, work, depth, member, node)                                             \
  gcv_node_table_step(step, work, depth, gcv_cie_tables()->member,                                 \
                      sizeof gcv_cie_tables()->member, node, NULL, NULL)
#define LOOK_UP(member, node) THROUGH_TABLE(GCV_STEP_LOOKUP_S32, GCV_S32, GCV_S32, member, node)
#define FOLLOW_SPLINE(member, node) THROUGH_TABLE(GCV_STEP_SPLINE, GCV_F32, GCV_F32, member, node)

static GcvMix scaled(GcvMix mix, double factor) {
  for (int i = 0; i < 3; i++)
    mix.weights[i] *= factor;
  return mix;
}

/* A primary from XYZ, which in L*a*b* is relative to the white point. */
static GcvMix primary_row(int primary, GcvSpace space) {
  GcvMix mix = gcv_xyz_to_rgb_rows[primary];
  for (int i = 0; i < 3 && space == GCV_SPACE_LAB; i++)
    mix.weights[i] *= gcv_d65_white[i];
  return mix;
}

/* gcv_mix_fixed(), but rounding down. */
static const GcvNode *mix_down(GcvColor color, GcvMix mix, int bits, GcvDepth depth) {
  mix.offset -= 0.5;
  return gcv_mix_fixed(color, mix, bits, depth);
}

static const GcvNode *real_product(const GcvNode *a, const GcvNode *b) {
  const GcvValues one = {.f32 = {1}};
  return gcv_node_step(GCV_STEP_MULTIPLY, GCV_F32, GCV_F32, &one, a, b, NULL);
}

static const GcvNode *real_quotient(double dividend, const GcvNode *divisor) {
  const GcvValues one = {.f32 = {1}};
  return gcv_node_step(GCV_STEP_DIVIDE, GCV_F32, GCV_F32, &one,
                       gcv_node_constant(divisor, GCV_F32, dividend), divisor, NULL);
}

static GcvColor interpolate(GcvColor rgb, double to_fixed, const GcvGrid grids[3]) {
  GcvColor place, result;
  for (int i = 0; i < 3; i++)
    place.channels[i] = gcv_node_scale(rgb.channels[i], GCV_F32, GCV_S32, to_fixed, 0);
  for (int i = 0; i < 3; i++)
    result.channels[i] =
        gcv_node_table_step(GCV_STEP_GRID, GCV_S32, GCV_S32, grids[i], sizeof grids[i],
                            place.channels[0], place.channels[1], place.channels[2]);
  return result;
}

static GcvColor byte_lab_from_rgb(GcvColor rgb) {
  /* The gain of L* is 116 * 2.55, rounded. */
  static const GcvMix from_roots[3] = {{{0, 296, 0}, .offset = -16 * 2.55},
                                       {{500, -500, 0}, .offset = 128},
                                       {{0, 200, -200}, .offset = 128}};
  GcvColor light, roots, lab;
  for (int i = 0; i < 3; i++)
    light.channels[i] = LOOK_UP(byte_to_light, rgb.channels[i]);
  for (int i = 0; i < 3; i++) {
    const GcvMix relative = scaled(gcv_rgb_to_xyz_rows[i], 1 / gcv_d65_white[i]);
    roots.channels[i] =
        LOOK_UP(light_to_root, gcv_mix_fixed(light, relative, MATRIX_BITS, GCV_S32));
  }
  for (int i = 0; i < 3; i++)
    lab.channels[i] = gcv_mix_fixed(roots, scaled(from_roots[i], ldexp(1, -GCV_LAB_ROOT_BITS)),
                                    GCV_LAB_ROOT_BITS, GCV_U8);
  return lab;
}

GcvColor gcv_lab_from_rgb(GcvColor color, GcvSpace space) {
  if (color.channels[0]->depth == GCV_U8)
    return byte_lab_from_rgb(color);
  GcvColor lab = interpolate(color, GCV_CIE_ONE, gcv_cie_tables()->lab);
  for (int i = 0; i < 3; i++)
    lab.channels[i] = gcv_node_scale(lab.channels[i], GCV_F32, GCV_F32,
                                     (i ? 256. : 100.) / GCV_CIE_ONE, i ? -128 : 0);
  return lab;
}

static GcvColor real_luv_from_rgb(GcvColor rgb) {
  GcvColor light, xyz;
  for (int i = 0; i < 3; i++)
    light.channels[i] = FOLLOW_SPLINE(decode, gcv_mix_clamped((GcvColor){{rgb.channels[i]}},
                                                              (GcvMix){{GCV_SPLINE_PIECES}}, 0,
                                                              GCV_SPLINE_PIECES, GCV_F32));
  xyz = gcv_xyz_from_rgb(light, GCV_SPACE_XYZ);
  const GcvNode *root =
      FOLLOW_SPLINE(root, gcv_node_scale(xyz.channels[1], GCV_F32, GCV_F32,
                                         GCV_SPLINE_PIECES / GCV_ROOT_SPLINE_END, 0));
  const GcvNode *lightness = gcv_node_scale(root, GCV_F32, GCV_F32, 116, -16);
  const GcvNode *share = real_quotient(
      13, gcv_mix_clamped(xyz, (GcvMix){{1, 15, 3}}, GCV_F32_EPSILON, INFINITY, GCV_F32));
  const GcvNode *u =
      gcv_node_scale(real_product(xyz.channels[0], share), GCV_F32, GCV_F32, 4, -gcv_luv_white_u());
  const GcvNode *v =
      gcv_node_scale(real_product(xyz.channels[1], share), GCV_F32, GCV_F32, 9, -gcv_luv_white_v());
  return (GcvColor){{lightness, real_product(lightness, u), real_product(lightness, v)}};
}

GcvColor gcv_luv_from_rgb(GcvColor color, GcvSpace space) {
  if (color.channels[0]->depth == GCV_F32)
    return real_luv_from_rgb(color);
  const int spare_bits = GCV_CIE_BITS - 8;
  GcvColor luv = interpolate(color, 1 << spare_bits, gcv_cie_tables()->luv);
  for (int i = 0; i < 3; i++)
    luv.channels[i] = mix_down((GcvColor){{luv.channels[i]}}, (GcvMix){{ldexp(1, -spare_bits)}},
                               spare_bits, GCV_U8);
  return luv;
}

static GcvColor byte_rgb_from_xyz(GcvColor xyz, GcvSpace space) {
  const int spare_bits = GCV_CIE_BITS - GCV_ENCODE_BITS;
  GcvColor rgb;
  for (int i = 0; i < 3; i++) {
    const GcvMix row = scaled(primary_row(i, space), ldexp(1, -spare_bits));
    const GcvNode *light = gcv_mix_fixed(xyz, row, MATRIX_BITS + spare_bits, GCV_U16);
    light = gcv_step_with_number(GCV_STEP_MIN, GCV_U16, light, (1 << GCV_ENCODE_BITS) - 1);
    rgb.channels[i] = THROUGH_TABLE(GCV_STEP_LOOKUP_U8, GCV_S32, GCV_U8, light_to_byte, light);
  }
  return rgb;
}

static GcvColor real_rgb_from_xyz(GcvColor xyz, GcvSpace space) {
  GcvColor rgb;
  for (int i = 0; i < 3; i++) {
    const GcvMix row = scaled(primary_row(i, space), GCV_SPLINE_PIECES);
    rgb.channels[i] =
        FOLLOW_SPLINE(encode, gcv_mix_clamped(xyz, row, 0, GCV_SPLINE_PIECES, GCV_F32));
  }
  return rgb;
}

static GcvColor byte_xyz_from_lab(GcvColor lab) {
  /* a* / 500 and b* / 200 in fixed point, with OpenCV's offsets. */
  static const GcvMix a_share = {{GCV_CIE_ONE / 500.}, .offset = 1. / 64 - 4194};
  static const GcvMix b_share = {{GCV_CIE_ONE / 200.}, .offset = 1. / 32 - 10484};
  const GcvNode *root = LOOK_UP(lightness_to_root, lab.channels[0]);
  const GcvNode *a = mix_down((GcvColor){{lab.channels[1]}}, a_share, 13, GCV_S32);
  const GcvNode *b = mix_down((GcvColor){{lab.channels[2]}}, b_share, 9, GCV_S32);
  const GcvNode *root_x = gcv_node_step(GCV_STEP_ADD, GCV_S32, GCV_S32, NULL, root, a, NULL);
  const GcvNode *root_z = gcv_node_step(GCV_STEP_SUBTRACT, GCV_S32, GCV_S32, NULL, root, b, NULL);
  return (GcvColor){
      {gcv_node_step(GCV_STEP_FIXED_CIE_CUBE, GCV_S32, GCV_S32, NULL, root_x, NULL, NULL),
       LOOK_UP(lightness_to_y, lab.channels[0]),
       gcv_node_step(GCV_STEP_FIXED_CIE_CUBE, GCV_S32, GCV_S32, NULL, root_z, NULL, NULL)}};
}

/* Relative X, Y or Z: the cube of what L* gives, moved by shares of the other two channels. */
static const GcvNode *real_cube(GcvColor color, double second_share, double third_share) {
  const GcvMix root = {{1. / 116, second_share, third_share}, {-16}};
  return gcv_node_step(GCV_STEP_CIE_CUBE, GCV_F32, GCV_F32, NULL,
                       gcv_mix_real(color, root, GCV_F32), NULL, NULL);
}

GcvColor gcv_lab_to_rgb(GcvColor color, GcvSpace space) {
  if (color.channels[0]->depth == GCV_U8)
    return byte_rgb_from_xyz(byte_xyz_from_lab(color), space);
  const GcvColor xyz = {
      {real_cube(color, 1. / 500, 0), real_cube(color, 0, 0), real_cube(color, 0, -1. / 200)}};
  return real_rgb_from_xyz(xyz, space);
}

static GcvColor byte_xyz_from_luv(GcvColor luv) {
  const GcvNode *lightness = luv.channels[0];
  const GcvNode *y = LOOK_UP(lightness_to_y, lightness);
  const GcvNode *for_x = LOOK_UP(luv_numerator, mix_down(luv, (GcvMix){{256, 1, 0}}, 0, GCV_S32));
  const GcvNode *over = LOOK_UP(luv_reciprocal, mix_down(luv, (GcvMix){{256, 0, 1}}, 0, GCV_S32));
  const GcvNode *for_z = mix_down((GcvColor){{lightness, for_x}},
                                  (GcvMix){{12 * 13 * 100 * 16, -255. / 3}}, 0, GCV_S32);
  return (GcvColor){{gcv_node_step(GCV_STEP_FIXED_LUV_X, GCV_S32, GCV_S32, NULL, y, for_x, over), y,
                     gcv_node_step(GCV_STEP_FIXED_LUV_Z, GCV_S32, GCV_S32, NULL, y, for_z, over)}};
}

static GcvColor real_xyz_from_luv(GcvColor luv) {
  const double white_u = gcv_luv_white_u();
  const GcvNode *y = real_cube(luv, 0, 0);
  const GcvNode *over =
      real_quotient(0.25, gcv_mix_real(luv, (GcvMix){{gcv_luv_white_v(), 0, 1}}, GCV_F32));
  over = gcv_step_with_number(GCV_STEP_MAX, GCV_F32, over, -0.25);
  over = real_product(y, gcv_step_with_number(GCV_STEP_MIN, GCV_F32, over, 0.25));
  const GcvNode *for_x = gcv_mix_real(luv, (GcvMix){{9 * white_u, 9}}, GCV_F32);
  const GcvNode *for_z = gcv_mix_real(luv, (GcvMix){{12 * 13 - 3 * white_u, -3}}, GCV_F32);
  const GcvColor z_terms = {{real_product(for_z, over), y}};
  return (GcvColor){
      {real_product(for_x, over), y, gcv_mix_real(z_terms, (GcvMix){{1, -5}}, GCV_F32)}};
}

GcvColor gcv_luv_to_rgb(GcvColor color, GcvSpace space) {
  return color.channels[0]->depth == GCV_U8 ? byte_rgb_from_xyz(byte_xyz_from_luv(color), space)
                                            : real_rgb_from_xyz(real_xyz_from_luv(color), space);
}
