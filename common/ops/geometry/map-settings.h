/* A warp's map, from the numbers that OpenCV takes for it. */
#pragma once

#include "common/coordinates/map.h"

typedef enum { GCV_LENS_PINHOLE, GCV_LENS_FISHEYE } GcvLensModel;

typedef struct {
  char *matrix;
  gboolean is_inverse;
  char *camera_matrix, *distortion, *new_camera_matrix;
  int model; /* GcvLensModel */
} GcvMapSettings;

/* Uses the build only for its graph and its error. */
gboolean gcv_build_map(GcvBuild *build, const GcvMapSettings *settings, GcvMap *map);
