#include "common/build-window.h"
#include "common/smoothing.h"
#include "gst/element.h"

enum { GAUSSIAN, BOX };

#define DEFAULT_SIZE 5
#define MAX_SIGMA 42

typedef struct {
  GcvSettings shared;
  int type;
  double sigma, sigma_y;
} Settings;

static const GEnumValue types[] = {
    {GAUSSIAN, "Gaussian weights", "gaussian"}, {BOX, "The mean of the window", "box"}, {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"type", "The kind of blur", GCV_PROPERTY_ENUM, AT(type), GAUSSIAN, .type_name = "GcvBlurType",
     .choices = types},
    {"ksize", "The window's width; 0 follows from sigma, or is 5 with no sigma", GCV_PROPERTY_INT,
     AT(shared.ksize), 0, 0, GCV_MAX_WINDOW},
    {"sigma", "The Gaussian's standard deviation; 0 follows from ksize", GCV_PROPERTY_DOUBLE,
     AT(sigma), 0, 0, MAX_SIGMA},
    {"sigma-y", "The standard deviation down the frame; 0 is sigma", GCV_PROPERTY_DOUBLE,
     AT(sigma_y), 0, 0, MAX_SIGMA},
    {0}};

static int choose_size(int ksize, double sigma, GcvDepth depth) {
  if (ksize)
    return ksize;
  return sigma > 0 ? gcv_gaussian_size(sigma, depth) : DEFAULT_SIZE;
}

static gboolean build_blur(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvFormat *in = build->in.format;
  const double sigma_y = settings->sigma_y > 0 ? settings->sigma_y : settings->sigma;
  const int width = choose_size(settings->shared.ksize, settings->sigma, in->type->depth);
  const int height =
      choose_size(gcv_build_window_height(build, settings->shared.ksize), sigma_y, in->type->depth);

  if (settings->type == BOX && sigma_y > 0)
    return gcv_build_refuse(build, "sigma and sigma-y need type=gaussian. A box takes ksize.");
  if (settings->type == GAUSSIAN && !gcv_build_check_odd(build, width, height))
    return FALSE;
  if (MAX(width, height) > GCV_MAX_WINDOW)
    return gcv_build_refuse(build,
                            "This sigma needs a window of %d on %s, but the limit is %d. Set "
                            "ksize, or a sigma of at most 31.",
                            MAX(width, height), gcv_type_name(in->type), GCV_MAX_WINDOW);

  const int channels = gcv_build_scope(build, GCV_SCOPE_ALL);
  for (int c = 0; c < channels; c++) {
    GcvWindow window = {0};
    if (!gcv_build_place_window(build, c, width, height, 0, &window))
      return FALSE;
    const GcvNode *node = build->in.channels[c];
    build->out.channels[c] =
        settings->type == BOX
            ? gcv_node_box(node, &window)
            : gcv_node_gaussian(node, &window, ldexp(settings->sigma, -in->channels[c].x_shift),
                                ldexp(sigma_y, -in->channels[c].y_shift));
  }
  build->is_neutral = width == 1 && height == 1;
  return TRUE;
}

const GcvElement gcv_blur_element = {
    .name = "cudablur",
    .type_name = "GcvBlur",
    .title = "Blur",
    .description = "Smooths frames with a Gaussian or a box",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_WINDOW,
    .properties = properties,
    .build = build_blur,
};
