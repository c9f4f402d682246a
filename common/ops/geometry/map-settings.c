#include "common/ops/geometry/warp.h"

#include <string.h>

#define TILTED_COEFFICIENTS 14

/* In rows, or as one flat list. */
static gboolean has_shape(const GcvNumberList *list, int rows, int columns) {
  return gcv_number_list_length(list) == rows * columns &&
         (list->columns == columns || list->columns == 1 || list->rows == 1);
}

/* Takes the first three numbers of each row. */
static gboolean read_projection(const GcvNumberList *list, int rows, int columns,
                                GcvProjection *projection) {
  if (!has_shape(list, rows, columns))
    return FALSE;
  *projection = (GcvProjection){.m[2][2] = 1};
  for (int row = 0; row < rows; row++)
    memcpy(projection->m[row], &list->numbers[(gsize)row * columns], sizeof projection->m[row]);
  return TRUE;
}

static gboolean read_matrix(GcvBuild *build, const GcvNumberList *list, gboolean is_inverse,
                            GcvMap *map) {
  const int rows = has_shape(list, 2, 3) ? 2 : 3;
  if (!read_projection(list, rows, 3, &map->after))
    return gcv_build_refuse(build, "matrix takes 2 or 3 rows of 3 numbers, not %d of %d.",
                            list->rows, list->columns);
  map->kind = rows == 2 ? GCV_MAP_AFFINE : GCV_MAP_PERSPECTIVE;
  return is_inverse || gcv_projection_invert(&map->after) ||
         gcv_build_refuse(build, "matrix must have an inverse, unless inverse-map is true.");
}

static gboolean read_camera(GcvBuild *build, const char *property, const GcvNumberList *list,
                            GcvProjection *camera, GcvProjection *inverse) {
  const double *last = camera->m[2];
  /* The fourth column of a projection, a stereo baseline, does not move pixels. */
  if (read_projection(list, 3, has_shape(list, 3, 4) ? 4 : 3, camera) && camera->m[1][0] == 0 &&
      last[0] == 0 && last[1] == 0 && last[2] == 1) {
    *inverse = *camera;
    if (gcv_projection_invert(inverse))
      return TRUE;
  }
  return gcv_build_refuse(build, "%s takes fx,0,cx; 0,fy,cy; 0,0,1, where neither fx nor fy is 0.",
                          property);
}

/* Turns about x and then y, and projects back along the optical axis. */
static GcvProjection tilt(double x, double y) {
  return (GcvProjection){
      {{cos(x), 0, 0}, {-sin(x) * sin(y), cos(y), 0}, {sin(y), -cos(y) * sin(x), cos(y) * cos(x)}}};
}

static gboolean read_distortion(GcvBuild *build, const GcvNumberList *list, GcvLensModel model,
                                GcvMap *map) {
  const int count = gcv_number_list_length(list);
  if (model == GCV_LENS_FISHEYE && count != 0 && count != 4)
    return gcv_build_refuse(build, "distortion has %d numbers, but model=fisheye takes 4.", count);
  if (count != 0 && count != 4 && count != 5 && count != 8 && count != 12 &&
      count != TILTED_COEFFICIENTS)
    return gcv_build_refuse(
        build, "distortion has %d numbers, but model=pinhole takes 4, 5, 8, 12 or 14.", count);
  map->kind = model == GCV_LENS_FISHEYE ? GCV_MAP_FISHEYE
              : count <= 5              ? GCV_MAP_PINHOLE
                                        : GCV_MAP_FULL_PINHOLE;
  memcpy(map->distortion, list->numbers, MIN(count * sizeof(double), sizeof map->distortion));
  if (count == TILTED_COEFFICIENTS)
    map->after = gcv_projection_product(map->after, tilt(list->numbers[12], list->numbers[13]));
  return TRUE;
}

gboolean gcv_build_map(GcvBuild *build, const GcvMapSettings *settings, GcvMap *map) {
  const GcvNumberList *matrix = gcv_build_list(build, "matrix", settings->matrix);
  const GcvNumberList *camera = gcv_build_list(build, "camera-matrix", settings->camera_matrix);
  const GcvNumberList *view =
      gcv_build_list(build, "new-camera-matrix", settings->new_camera_matrix);
  const GcvNumberList *distortion = gcv_build_list(build, "distortion", settings->distortion);
  if (!matrix || !camera || !view || !distortion)
    return FALSE;

  *map = (GcvMap){0};
  if (!camera->rows && (view->rows || distortion->rows || settings->model != GCV_LENS_PINHOLE))
    return gcv_build_refuse(build, "%s needs camera-matrix.",
                            distortion->rows ? "distortion"
                            : view->rows     ? "new-camera-matrix"
                                             : "model");
  if (!matrix->rows == !camera->rows)
    return gcv_build_refuse(
        build, "Set either matrix, such as matrix=\"1,0,10; 0,1,20\", or camera-matrix.");
  if (matrix->rows)
    return read_matrix(build, matrix, settings->is_inverse, map);
  if (settings->is_inverse)
    return gcv_build_refuse(build, "inverse-map needs matrix.");

  GcvProjection new_camera = {0};
  if (!read_camera(build, "camera-matrix", camera, &map->after, &map->before) ||
      (view->rows && !read_camera(build, "new-camera-matrix", view, &new_camera, &map->before)))
    return FALSE;
  /* OpenCV's maps heed the skew of the new camera only. */
  map->after.m[0][1] = 0;
  return read_distortion(build, distortion, settings->model, map);
}
