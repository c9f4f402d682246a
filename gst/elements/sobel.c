#include "common/ops/filter/linear.h"
#include "gst/base/element.h"

enum { SOBEL, SCHARR };

typedef struct {
  GcvSettings shared;
  int kind, dx, dy;
  double scale, delta;
} Settings;

static const GEnumValue operators[] = {
    {SOBEL, "Sobel", "sobel"}, {SCHARR, "Scharr: 3x3, and truer to direction", "scharr"}, {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"operator", "The derivative's kernel", GCV_PROPERTY_ENUM, AT(kind), SOBEL,
     .type_name = "GcvSobelOperator", .choices = operators},
    {"dx", "The order of the derivative across; with dy also 0, the gradient's magnitude",
     GCV_PROPERTY_INT, AT(dx), 0, 0, GCV_MAX_DERIVATIVE_WINDOW - 1},
    {"dy", "The order of the derivative down", GCV_PROPERTY_INT, AT(dy), 0, 0,
     GCV_MAX_DERIVATIVE_WINDOW - 1},
    {"ksize", "The window's width, odd; 1 does not smooth", GCV_PROPERTY_INT, AT(shared.ksize), 3,
     1, GCV_MAX_DERIVATIVE_WINDOW},
    {"ksize-y", "The window's height; 0 makes it square", GCV_PROPERTY_INT, AT(shared.ksize_y), 0,
     0, GCV_MAX_DERIVATIVE_WINDOW},
    {"scale", "Multiplies the result", GCV_PROPERTY_DOUBLE, AT(scale), 1, GCV_ANY_NUMBER},
    {"delta", "Is added after scaling", GCV_PROPERTY_DOUBLE, AT(delta), 0, GCV_ANY_NUMBER},
    {0}};

static const GcvNode *derive(GcvBuild *build, int channel, int dx, int dy) {
  const Settings *settings = (const Settings *)build->settings;
  const int width = settings->shared.ksize, height = gcv_build_window_height(build, width);
  const GcvDerivative derivative = {dx, dy, width == 1 && dx ? 3 : width,
                                    height == 1 && dy ? 3 : height, settings->kind == SCHARR};
  if (!gcv_build_check_odd(build, width, height))
    return NULL;
  if (derivative.is_scharr && (width != 3 || height != 3 || dx + dy != 1))
    gcv_build_refuse(build, "operator=scharr takes ksize=3, and dx and dy that add up to 0 or 1.");
  else if (dx >= derivative.width || dy >= derivative.height)
    gcv_build_refuse(build, "dx and dy must be less than the window's size. Raise ksize.");
  return build->error ? NULL : gcv_build_derivative(build, channel, &derivative);
}

static const GcvNode *gradient(GcvBuild *build, int channel) {
  const GcvNode *across = derive(build, channel, 1, 0), *down = derive(build, channel, 0, 1);
  if (!across || !down)
    return NULL;
  const GcvDepth work =
      across->depth == GCV_F64 || build->out.format->type->depth == GCV_F64 ? GCV_F64 : GCV_F32;
  const gboolean is_whole = across->depth == GCV_S32 && work == GCV_F32;
  return gcv_node_step(is_whole ? GCV_STEP_WHOLE_MAGNITUDE : GCV_STEP_MAGNITUDE, work, work, NULL,
                       across, down, NULL);
}

static gboolean build_sobel(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const int channels = gcv_build_scope(build, GCV_SCOPE_TO_GRAY);
  for (int c = 0; c < channels; c++) {
    const GcvNode *node = settings->dx || settings->dy
                              ? derive(build, c, settings->dx, settings->dy)
                              : gradient(build, c);
    if (!node)
      return FALSE;
    gcv_build_output_scaled(build, c, node, settings->scale, settings->delta);
  }
  return TRUE;
}

const GcvElement gcv_sobel_element = {
    .name = "cudasobel",
    .type_name = "GcvSobel",
    .title = "Sobel",
    .description = "Takes derivatives, or the gradient's magnitude",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_WINDOW | GCV_HAS_DEPTH | GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_sobel,
    .list_outputs = gcv_list_gray_outputs,
};
