#include "common/ops/geometry/warp.h"
#include "gst/base/settings.h"
#include "gst/base/sizing.h"

typedef struct {
  GcvSizeSettings size;
  GcvMapSettings map;
  int interpolation;
} Settings;

static const GEnumValue models[] = {{GCV_LENS_PINHOLE, "As calibrateCamera gives", "pinhole"},
                                    {GCV_LENS_FISHEYE, "As fisheye::calibrate gives", "fisheye"},
                                    {0}};

static const GEnumValue interpolations[] = {
    {GCV_INTERPOLATION_LINEAR, "From 2x2 pixels", "linear"},
    {GCV_INTERPOLATION_NEAREST, "Copy one pixel", "nearest"},
    {GCV_INTERPOLATION_CUBIC, "From 4x4 pixels", "cubic"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"angle", "Turn anticlockwise about the centre, in degrees", GCV_PROPERTY_DOUBLE, AT(map.angle),
     0, GCV_ANY_NUMBER},
    {"scale", "Enlarge about the centre", GCV_PROPERTY_DOUBLE, AT(map.scale), 1, GCV_ANY_NUMBER},
    {"matrix", "From the input to the output: 2 rows of 3 are affine, 3 a perspective",
     GCV_PROPERTY_STRING, AT(map.matrix)},
    {"inverse-map", "The matrix leads from the output to the input", GCV_PROPERTY_BOOLEAN,
     AT(map.is_inverse)},
    {"relative-map", "The map from cudapair holds offsets from each pixel", GCV_PROPERTY_BOOLEAN,
     AT(map.is_relative)},
    {"camera-matrix", "Undistort for the camera fx,0,cx; 0,fy,cy; 0,0,1", GCV_PROPERTY_STRING,
     AT(map.camera_matrix)},
    {"distortion", "The lens's coefficients, in OpenCV's order", GCV_PROPERTY_STRING,
     AT(map.distortion)},
    {"model", "The kind of lens", GCV_PROPERTY_ENUM, AT(map.model), .type_name = "GcvLensModel",
     .choices = models},
    {"new-camera-matrix", "The camera that the output seems taken with; unset is camera-matrix",
     GCV_PROPERTY_STRING, AT(map.new_camera_matrix)},
    {"rectification", "The camera's rotation, as R1 or R2 from stereoRectify", GCV_PROPERTY_STRING,
     AT(map.rectification)},
    {"interpolation", "How pixels are made", GCV_PROPERTY_ENUM, AT(interpolation),
     GCV_INTERPOLATION_LINEAR, .type_name = "GcvWarpInterpolation", .choices = interpolations},
    {"border", "What lies outside the input", GCV_PROPERTY_ENUM, AT(size.shared.border),
     GCV_BORDER_CONSTANT, .type_name = "GcvBorder", .choices = gcv_border_choices},
    {"border-value", "The constant border: one grey, or one number a channel; R,G,B on YUV",
     GCV_PROPERTY_STRING, AT(size.shared.border_value)},
    GCV_SIZE_PROPERTIES("follows the map or the input"),
    {0}};

static gboolean build_warp(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  return gcv_build_warp(build, &settings->map, settings->interpolation);
}

static GcvMovement find_movement(const GcvFrameContext *context) {
  g_autoptr(GcvGraph) graph = gcv_graph_new();
  GcvBuild build = {.graph = graph, .in.format = context->in, .out.format = context->out};
  GcvMap map = {0};
  /* With an operand it may refuse, but leaves a map that only centres the picture. */
  gcv_build_map(&build, &((const Settings *)context->settings)->map, &map);
  g_clear_error(&build.error);
  return gcv_movement_of_map(map, gcv_whole_frame(context->in), gcv_whole_frame(context->out));
}

static const GcvGeometry geometry = {
    .choose_size = gcv_sizing_choose,
    .moves_whole_frame = TRUE,
    .find_movement = find_movement,
};

const GcvElement gcv_warp_element = {
    .name = "cudawarp",
    .type_name = "GcvWarp",
    .title = "Warp",
    .description = "Rotates, warps by a matrix or a map, and removes lens distortion",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_warp,
    .takes = GCV_ANY_OPERAND_SIZE,
    GCV_WITH_GEOMETRY(&geometry),
};
