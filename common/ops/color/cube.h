/* The look-up tables of .cube files, as Adobe's specification and DaVinci Resolve define them. */
#pragma once

#include "common/graph/mix.h"

#define GCV_CUBE_MAX_1D_SIZE 65536
#define GCV_CUBE_MAX_3D_SIZE 129
#define GCV_CUBE_MAX_MEGABYTES 128

typedef struct {
  int size;               /* points along an axis; 0 if the file has no such table */
  double low[3], high[3]; /* the inputs at its ends */
} GcvCubeAxes;

/* With both tables, the curves come first. */
typedef struct {
  GcvCubeAxes curves, lattice;
  gboolean takes_video_range, gives_video_range;
  float tables[];
} GcvCube;

/* In floats from the start of `tables`, which hold what GCV_STEP_CURVE and the lattice steps read.
 */
gsize gcv_cube_curve_offset(const GcvCube *cube, int channel);
gsize gcv_cube_lattice_offset(const GcvCube *cube);
gsize gcv_cube_lattice_length(const GcvCube *cube);

/* Both give a GcvCube. Errors name the line. `text` has a 0 after its `length` bytes. */
GBytes *gcv_cube_parse(const char *text, gsize length, GError **error);
GBytes *gcv_cube_load(const char *path, GError **error);

/* Takes and gives f32 RGB. The cube must live as long as the graph. */
GcvColor gcv_cube_apply(const GcvCube *cube, GcvColor rgb);
