#include "common/ops/color/cube.h"

#include "common/graph/levels.h"
#include "common/ops/color/curves.h"

/* Resolve's video range is that of 10 bits. */
static const GcvLevels full_range = {GCV_F32, 0, 1},
                       video_range = {GCV_F32, 64. / 1023, 876. / 1023};

static GcvColor place_on_axes(GcvColor rgb, const GcvCubeAxes *axes) {
  for (int i = 0; i < 3; i++) {
    const GcvLevels domain = {GCV_F32, axes->low[i], axes->high[i] - axes->low[i]};
    rgb.channels[i] = gcv_rescale(rgb.channels[i], domain, full_range);
  }
  return rgb;
}

static GcvColor apply_curves(const GcvCube *cube, GcvColor rgb) {
  rgb = place_on_axes(rgb, &cube->curves);
  for (int i = 0; i < 3; i++)
    rgb.channels[i] = gcv_node_table_step(
        GCV_STEP_CURVE, GCV_F32, GCV_F32, cube->tables + gcv_cube_curve_offset(cube, i),
        gcv_curve_table_size(cube->curves.size), rgb.channels[i], NULL, NULL);
  return rgb;
}

static GcvColor apply_lattice(const GcvCube *cube, GcvColor rgb) {
  static const GcvStep steps[] = {GCV_STEP_LATTICE_RED, GCV_STEP_LATTICE_GREEN,
                                  GCV_STEP_LATTICE_BLUE};
  const GcvColor place = place_on_axes(rgb, &cube->lattice);
  for (int i = 0; i < 3; i++)
    rgb.channels[i] = gcv_node_table_step(steps[i], GCV_F32, GCV_F32,
                                          cube->tables + gcv_cube_lattice_offset(cube),
                                          gcv_cube_lattice_length(cube) * sizeof(float),
                                          place.channels[0], place.channels[1], place.channels[2]);
  return rgb;
}

GcvColor gcv_cube_apply(const GcvCube *cube, GcvColor rgb) {
  if (cube->takes_video_range)
    rgb = gcv_color_rescale(rgb, full_range, video_range);
  if (cube->curves.size)
    rgb = apply_curves(cube, rgb);
  if (cube->lattice.size)
    rgb = apply_lattice(cube, rgb);
  return cube->gives_video_range ? gcv_color_rescale(rgb, video_range, full_range) : rgb;
}
