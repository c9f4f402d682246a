#include "common/ops/filter/linear.h"
#include "gst/base/element.h"

typedef struct {
  GcvSettings shared;
  double scale, delta;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"ksize", "The size of the second derivatives, odd; 1 is the four neighbours", GCV_PROPERTY_INT,
     AT(shared.ksize), 1, 1, GCV_MAX_DERIVATIVE_WINDOW},
    {"scale", "Multiplies the result", GCV_PROPERTY_DOUBLE, AT(scale), 1, GCV_ANY_NUMBER},
    {"delta", "Is added after scaling", GCV_PROPERTY_DOUBLE, AT(delta), 0, GCV_ANY_NUMBER},
    {0}};

static const GcvNode *one_window(GcvBuild *build, int channel, int ksize) {
  static const double neighbours[] = {0, 1, 0, 1, -4, 1, 0, 1, 0};
  static const double corners[] = {2, 0, 2, 0, -8, 0, 2, 0, 2};
  GcvWindow window = {.shape.form = GCV_WINDOW_AREA, .taps = ksize == 1 ? neighbours : corners};
  if (!gcv_build_place_window(build, channel, 3, 3, 0, &window))
    return NULL;
  gcv_build_choose_total(build, &window);
  return gcv_node_window(build->in.channels[channel], &window);
}

static const GcvNode *two_derivatives(GcvBuild *build, int channel, int ksize) {
  const GcvNode *across =
      gcv_build_derivative(build, channel, &(GcvDerivative){2, 0, ksize, ksize});
  const GcvNode *down = gcv_build_derivative(build, channel, &(GcvDerivative){0, 2, ksize, ksize});
  return across && down
             ? gcv_node_step(GCV_STEP_ADD, across->depth, across->depth, NULL, across, down, NULL)
             : NULL;
}

static gboolean build_laplacian(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const int ksize = settings->shared.ksize;
  if (gcv_build_window_height(build, ksize) != ksize)
    return gcv_build_refuse(build, "A Laplacian is square, so ksize-y takes 0 or ksize.");
  if (!gcv_build_check_odd(build, ksize, ksize))
    return FALSE;

  const int channels = gcv_build_scope(build, GCV_SCOPE_TO_GRAY);
  for (int c = 0; c < channels; c++) {
    const GcvNode *node = (ksize <= 3 ? one_window : two_derivatives)(build, c, ksize);
    if (!node)
      return FALSE;
    gcv_build_output_scaled(build, c, node, settings->scale, settings->delta);
  }
  return TRUE;
}

const GcvElement gcv_laplacian_element = {
    .name = "cudalaplacian",
    .type_name = "GcvLaplacian",
    .title = "Laplacian",
    .description = "Adds the second derivatives across and down",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_WINDOW | GCV_HAS_DEPTH | GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_laplacian,
    .list_outputs = gcv_list_gray_outputs,
};
