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

/* Puts a projection from the output's pixels before the map. */
static void prepend(GcvMap *map, GcvProjection projection) {
  GcvProjection *first = map->kind >= GCV_MAP_PINHOLE ? &map->before : &map->after;
  *first = gcv_projection_product(*first, projection);
}

static void allow_any_rays(GcvMap *map) {
  if (map->kind == GCV_MAP_FISHEYE)
    map->kind = GCV_MAP_RECTIFIED_FISHEYE;
  else if (map->kind == GCV_MAP_PINHOLE || map->kind == GCV_MAP_FULL_PINHOLE)
    map->kind = GCV_MAP_RECTIFIED_PINHOLE;
}

static gboolean read_rectification(GcvBuild *build, const GcvNumberList *list, GcvMap *map) {
  GcvProjection rotation;
  if (!read_projection(list, 3, 3, &rotation) || !gcv_projection_invert(&rotation))
    return gcv_build_refuse(build, "rectification takes a rotation: 3 rows of 3 numbers.");
  map->before = gcv_projection_product(rotation, map->before);
  allow_any_rays(map);
  return TRUE;
}

static GcvPoint centre_of(const GcvFormat *format) {
  return (GcvPoint){(format->width - 1) / 2., (format->height - 1) / 2.};
}

/* As getRotationMatrix2D(), on the picture as it is shown. Quarter turns are exact. */
static void turn_about_centre(const GcvBuild *build, const GcvMapSettings *settings, GcvMap *map) {
  const double degrees = fmod(settings->angle, 360), radians = degrees * G_PI / 180;
  const gboolean is_square = fmod(degrees, 90) == 0;
  const double along = (is_square ? round(cos(radians)) : cos(radians)) / settings->scale;
  const double across = (is_square ? round(sin(radians)) : sin(radians)) / settings->scale;
  const double aspect = build->in.format->pixel_aspect;
  const GcvPoint centre = centre_of(build->out.format);
  prepend(map, gcv_projection_shift(centre.x, centre.y));
  prepend(map, (GcvProjection){{{along, -across / aspect}, {across * aspect, along}, {0, 0, 1}}});
  prepend(map, gcv_projection_shift(-centre.x, -centre.y));
  allow_any_rays(map);
}

static gboolean take_operand(GcvBuild *build, GcvMap *map) {
  const GcvFormat *operand = build->operand.format, *out = build->out.format;
  if (operand->type != gcv_type_of_matrix(GCV_F32, 2, GCV_SPACE_NONE))
    return gcv_build_refuse(build,
                            "The operand is %s, but a map is a matrix of 2 f32 channels: the x "
                            "and the y that each pixel comes from.",
                            gcv_type_name(operand->type));
  if (operand->width != out->width || operand->height != out->height)
    return gcv_build_refuse(build,
                            "The map is %dx%d, but the output is %dx%d. Leave width and height "
                            "unset, in caps too.",
                            operand->width, operand->height, out->width, out->height);
  build->used_operand = TRUE;
  map->kind = GCV_MAP_OPERAND;
  return TRUE;
}

static gboolean read_lens(GcvBuild *build, const GcvNumberList *camera, const GcvNumberList *view,
                          GcvMap *map) {
  GcvProjection new_camera = {0};
  if (!read_camera(build, "camera-matrix", camera, &map->after, &map->before) ||
      (view->rows && !read_camera(build, "new-camera-matrix", view, &new_camera, &map->before)))
    return FALSE;
  /* OpenCV's maps heed the skew of the new camera only. */
  map->after.m[0][1] = 0;
  return TRUE;
}

gboolean gcv_build_map(GcvBuild *build, const GcvMapSettings *settings, GcvMap *map) {
  const GcvNumberList *matrix = gcv_build_list(build, "matrix", settings->matrix);
  const GcvNumberList *camera = gcv_build_list(build, "camera-matrix", settings->camera_matrix);
  const GcvNumberList *view =
      gcv_build_list(build, "new-camera-matrix", settings->new_camera_matrix);
  const GcvNumberList *distortion = gcv_build_list(build, "distortion", settings->distortion);
  const GcvNumberList *rotation = gcv_build_list(build, "rectification", settings->rectification);
  if (!matrix || !camera || !view || !distortion || !rotation)
    return FALSE;

  const GcvPoint from = centre_of(build->in.format), to = centre_of(build->out.format);
  *map = (GcvMap){.after = gcv_projection_shift(from.x - to.x, from.y - to.y)};
  const gboolean turns = settings->angle != 0 || settings->scale != 1;
  const char *of_lens = distortion->rows                      ? "distortion"
                        : view->rows                          ? "new-camera-matrix"
                        : rotation->rows                      ? "rectification"
                        : settings->model != GCV_LENS_PINHOLE ? "model"
                                                              : NULL;
  if (of_lens && !camera->rows)
    return gcv_build_refuse(build, "%s needs camera-matrix.", of_lens);
  if (matrix->rows && camera->rows)
    return gcv_build_refuse(build, "Set either matrix or camera-matrix, not both.");
  if (settings->is_inverse && !matrix->rows)
    return gcv_build_refuse(build, "inverse-map needs matrix.");
  if (!(settings->scale > 0))
    return gcv_build_refuse(build, "scale must be above 0.");
  if (build->operand.format)
    return matrix->rows || camera->rows || turns
               ? gcv_build_refuse(build, "A map from cudapair leaves no use for matrix, "
                                         "camera-matrix, angle or scale.")
               : take_operand(build, map);
  if (settings->is_relative)
    return gcv_build_refuse(build, "relative-map needs a map, on the operand pad of a cudapair.");

  if ((matrix->rows && !read_matrix(build, matrix, settings->is_inverse, map)) ||
      (camera->rows && (!read_lens(build, camera, view, map) ||
                        !read_distortion(build, distortion, settings->model, map))) ||
      (rotation->rows && !read_rectification(build, rotation, map)))
    return FALSE;
  if (turns)
    turn_about_centre(build, settings, map);
  return TRUE;
}
