/* Resampling through a map, at exact coordinates. */
#pragma once

#include "common/coordinates/movement.h"
#include "common/ops/geometry/pixels.h"
#include "kernels/ops/geometry/warp-taps.h"

/* A warp's map, from the numbers that OpenCV takes for it. */

typedef enum { GCV_LENS_PINHOLE, GCV_LENS_FISHEYE } GcvLensModel;

typedef struct {
  char *matrix;
  gboolean is_inverse, is_relative;
  char *camera_matrix, *distortion, *new_camera_matrix, *rectification;
  int model; /* GcvLensModel */
  double angle, scale;
} GcvMapSettings;

/* Of the build, it uses the graph, the formats and the error. */
gboolean gcv_build_map(GcvBuild *build, const GcvMapSettings *settings, GcvMap *map);
/* Fills the output's channels. The border comes from the build's settings. */
gboolean gcv_build_warp(GcvBuild *build, const GcvMapSettings *settings,
                        GcvInterpolation interpolation);

/* For the routine's two halves. */

void gcv_warp_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);

static inline gboolean gcv_warp_weighs_bytes(const GcvRoutine *routine) {
  return routine->depth == GCV_U8 && ((const GcvWarp *)routine->parameters)->taps == 2;
}
