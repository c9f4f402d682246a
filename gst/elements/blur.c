#include "common/blur/bilateral.h"
#include "common/blur/boxes.h"
#include "common/blur/median.h"
#include "common/build-window.h"
#include "common/smoothing.h"
#include "gst/regions.h"

enum { GAUSSIAN, BOX, MEDIAN, BILATERAL, PIXELATE };

#define DEFAULT_SIZE 5
#define DEFAULT_CELL 16
#define MAX_SIGMA 42
#define PADDING 3 /* the channel, where a format has it */

typedef struct {
  GcvSettings shared;
  int type;
  double sigma, sigma_y, sigma_color;
  GcvRegionSettings where;
} Settings;

static const GEnumValue types[] = {
    {GAUSSIAN, "Gaussian weights", "gaussian"},
    {BOX, "The mean of the window", "box"},
    {MEDIAN, "The median of the window", "median"},
    {BILATERAL, "Gaussian weights that also fall with the difference in colour", "bilateral"},
    {PIXELATE, "The mean of each cell of a grid", "pixelate"},
    {0}};

static const GEnumValue borders[] = {
    {GCV_BORDER_AUTO, "As in OpenCV: replicate for a median, else reflect-101", "auto"},
    {GCV_BORDER_REFLECT_101, "Mirrored about the last pixel", "reflect-101"},
    {GCV_BORDER_REPLICATE, "The last pixel", "replicate"},
    {GCV_BORDER_REFLECT, "Mirrored about the edge", "reflect"},
    {GCV_BORDER_CONSTANT, "border-value", "constant"},
    {0}};

static const GEnumValue regions[] = {
    {GCV_REGIONS_NONE, "No boxes from metas: the zones, or else the whole frame", "none"},
    {GCV_REGIONS_META, "The boxes of region-of-interest and analytics metas, and the zones",
     "meta"},
    {0}};

static const GEnumValue missing[] = {
    {GCV_MISSING_HOLD, "Blur the last boxes, for as long as hold says", "hold"},
    {GCV_MISSING_PASS, "Blur only the zones", "pass"},
    {GCV_MISSING_BLUR_ALL, "Blur the whole frame", "blur-all"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"type", "The kind of blur", GCV_PROPERTY_ENUM, AT(type), GAUSSIAN, .type_name = "GcvBlurType",
     .choices = types},
    {"ksize",
     "The width of the window or cell; 0 follows from sigma, or else from each box, or is 5, or "
     "16 for pixelate",
     GCV_PROPERTY_INT, AT(shared.ksize), 0, 0, GCV_MAX_WINDOW},
    {"sigma", "The Gaussian's standard deviation; 0 follows from ksize", GCV_PROPERTY_DOUBLE,
     AT(sigma), 0, 0, MAX_SIGMA},
    {"sigma-y", "The standard deviation down the frame; 0 is sigma", GCV_PROPERTY_DOUBLE,
     AT(sigma_y), 0, 0, MAX_SIGMA},
    {"sigma-color",
     "The bilateral filter's standard deviation in colour; 0 is a tenth of full scale",
     GCV_PROPERTY_DOUBLE, AT(sigma_color), 0, 0, G_MAXFLOAT},
    {"border", "What lies outside the frame", GCV_PROPERTY_ENUM, AT(shared.border), GCV_BORDER_AUTO,
     .type_name = "GcvBlurBorder", .choices = borders},
    {"regions", "Where to blur", GCV_PROPERTY_ENUM, AT(where.regions),
     .type_name = "GcvBlurRegions", .choices = regions},
    {"labels", "Blur only the boxes with these labels; unset takes all", GCV_PROPERTY_STRING,
     AT(where.labels)},
    {"margin", "Added on each side of a box: pixels or, below 1, a share of the box's size",
     GCV_PROPERTY_DOUBLE, AT(where.margin), 0, 0, GCV_MAX_SIDE},
    {"on-missing", "What to do with a frame that has no boxes", GCV_PROPERTY_ENUM,
     AT(where.on_missing), .type_name = "GcvBlurMissing", .choices = missing},
    {"hold", "Nanoseconds for which on-missing=hold keeps the last boxes", GCV_PROPERTY_TIME,
     AT(where.hold), GCV_DEFAULT_HOLD},
    {"zones", "Fixed rectangles to blur: x,y,width,height for each, split by semicolons",
     GCV_PROPERTY_STRING, AT(where.zones)},
    {0}};

/* The settings, with what they leave open worked out. Pairs are across and down. */
typedef struct {
  const Settings *settings;
  int size[2];
  double sigmas[2];
  gboolean in_boxes, grows, has_cells;
} Blur;

static int choose_size(int type, int ksize, double sigma, GcvDepth depth) {
  /* OpenCV's bilateral filter always reaches the next pixel. */
  if (ksize)
    return type == BILATERAL && ksize == 1 ? 3 : ksize;
  if (type == BILATERAL && sigma > 0)
    return 2 * MAX((int)rint(1.5 * sigma), 1) + 1;
  return sigma > 0          ? gcv_gaussian_size(sigma, depth)
         : type == PIXELATE ? DEFAULT_CELL
                            : DEFAULT_SIZE;
}

static Blur blur_of(const GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const int ksizes[] = {settings->shared.ksize,
                        gcv_build_window_height(build, settings->shared.ksize)};
  Blur blur = {
      settings,
      .sigmas = {settings->sigma, settings->sigma_y > 0 ? settings->sigma_y : settings->sigma},
      .in_boxes = gcv_regions_are_used(&settings->where)};
  for (int axis = 0; axis < 2; axis++)
    blur.size[axis] =
        choose_size(settings->type, ksizes[axis], blur.sigmas[axis], build->in.format->type->depth);
  blur.grows = blur.in_boxes && ksizes[1] == 0 && blur.sigmas[1] == 0;
  blur.has_cells = blur.grows || settings->type == PIXELATE;
  return blur;
}

static gboolean keeps_edges(const Blur *blur) {
  return blur->settings->type == MEDIAN || blur->settings->type == BILATERAL;
}

static gboolean check_uses(GcvBuild *build, const Blur *blur) {
  const Settings *settings = blur->settings;
  const GcvSettings *shared = &settings->shared;
  const char *type = types[settings->type].value_nick;
  if (blur->sigmas[1] > 0 && settings->type != GAUSSIAN && settings->type != BILATERAL)
    return gcv_build_refuse(
        build, "sigma and sigma-y need type=gaussian or bilateral. type=%s takes ksize.", type);
  if (settings->sigma_color > 0 && settings->type != BILATERAL)
    return gcv_build_refuse(build, "sigma-color needs type=bilateral.");
  if (blur->grows && keeps_edges(blur))
    return gcv_build_refuse(build,
                            "type=%s keeps edges, so no strength of it hides a face. Set ksize, or "
                            "take type=gaussian or pixelate.",
                            type);
  if ((blur->has_cells || keeps_edges(blur)) && MAX(shared->anchor_x, shared->anchor_y) >= 0)
    return gcv_build_refuse(build, "anchor-x and anchor-y need type=gaussian or box, and in boxes "
                                   "a ksize or sigma.");
  if (blur->has_cells && shared->border != GCV_BORDER_AUTO)
    return gcv_build_refuse(build, "border has no use with type=pixelate, or in boxes with no "
                                   "ksize or sigma. Leave it at auto.");
  return gcv_regions_check(build, &settings->where);
}

static gboolean check_size(GcvBuild *build, const Blur *blur) {
  const int type = blur->settings->type, longest = MAX(blur->size[0], blur->size[1]);
  const int limit = type == MEDIAN ? GCV_MAX_MEDIAN : GCV_MAX_BILATERAL;
  if (keeps_edges(blur) && longest > limit)
    return gcv_build_refuse(build,
                            "The window is %dx%d, but type=%s takes a ksize and ksize-y of at most "
                            "%d%s.",
                            blur->size[0], blur->size[1], types[type].value_nick, limit,
                            type == BILATERAL ? ", or without them a sigma of at most 10" : "");
  if (longest > GCV_MAX_WINDOW)
    return gcv_build_refuse(build,
                            "This sigma needs a window of %d on %s, but the limit is %d. Set "
                            "ksize, or a sigma of at most 31.",
                            longest, gcv_type_name(build->in.format->type), GCV_MAX_WINDOW);
  return type == BOX || type == PIXELATE ||
         gcv_build_check_odd(build, blur->size[0], blur->size[1]);
}

static void add_linear(const Blur *blur, const GcvRoutine *placed, const GcvChannel *layout,
                       const GcvNode **outputs) {
  const gboolean is_box = blur->settings->type == BOX;
  const double sigma_x = ldexp(blur->sigmas[0], -layout->x_shift);
  const double sigma_y = ldexp(blur->sigmas[1], -layout->y_shift);
  GcvWindow window = {.shape.extent = placed->extent};
  if (blur->in_boxes) {
    window = is_box ? gcv_box_window(placed->inputs[0], &window)
                    : gcv_gaussian_window(placed->inputs[0], &window, sigma_x, sigma_y);
    gcv_add_window_in_boxes(placed, layout, &window, outputs);
    return;
  }
  for (int c = 0; c < placed->n_inputs; c++) {
    window.border_value = placed->border_values[c];
    outputs[c] = is_box ? gcv_node_box(placed->inputs[c], &window)
                        : gcv_node_gaussian(placed->inputs[c], &window, sigma_x, sigma_y);
  }
}

static void add_keeping_edges(const Blur *blur, GcvRoutine *placed, const GcvChannel *layout,
                              const GcvNode **outputs) {
  const Settings *settings = blur->settings;
  if (settings->type == MEDIAN) {
    if (settings->shared.border == GCV_BORDER_AUTO)
      placed->extent.border = GCV_BORDER_REPLICATE;
    gcv_add_median(placed, outputs);
  } else {
    double sigmas[2];
    for (int axis = 0; axis < 2; axis++)
      sigmas[axis] =
          ldexp(blur->sigmas[axis] > 0 ? blur->sigmas[axis] : gcv_gaussian_sigma(blur->size[axis]),
                axis ? -layout->y_shift : -layout->x_shift);
    gcv_add_bilateral(placed, sigmas,
                      settings->sigma_color > 0 ? settings->sigma_color
                                                : gcv_depths[placed->depth].full_scale / 10,
                      outputs);
  }
  const GcvNode *inside = blur->in_boxes ? gcv_node_boxes(outputs[0], layout) : NULL;
  for (int c = 0; inside && c < placed->n_inputs; c++)
    outputs[c] = gcv_node_step(GCV_STEP_CHOOSE, gcv_depth_widened(placed->depth), placed->depth,
                               NULL, outputs[c], placed->inputs[c], inside);
}

/* How many channels from `first` on are filtered together. The bilateral filter compares their
 * colours, in which the planes of YUV and padding have no part. */
static int count_together(const GcvFormat *in, int type, int first) {
  if (type == BILATERAL && (in->type->is_yuv || in->type->has_padding))
    return in->type->is_yuv || first > 0 ? 1 : 3;
  return first == 0 && in->type->is_yuv ? 1 : in->type->channels - first;
}

static gboolean build_blur(GcvBuild *build) {
  const Blur blur = blur_of(build);
  const GcvFormat *in = build->in.format;
  const int type = blur.settings->type;
  if (!check_uses(build, &blur) || !check_size(build, &blur))
    return FALSE;

  for (int first = 0, count = 0; first < in->type->channels; first += count) {
    const GcvChannel *layout = &in->channels[first];
    const GcvNode **outputs = &build->out.channels[first];
    GcvRoutine placed = {0};
    count = count_together(in, type, first);
    if (!gcv_build_place_routine(build, first, count, blur.size[0], blur.size[1], &placed))
      return FALSE;
    if (blur.has_cells)
      gcv_add_cells_in_boxes(&placed, layout, type == PIXELATE ? GCV_FILL_CELLS : GCV_FILL_SPLINE,
                             blur.grows ? 0 : blur.size[0], blur.grows ? 0 : blur.size[1], outputs);
    else if (!keeps_edges(&blur))
      add_linear(&blur, &placed, layout, outputs);
    else if (placed.extent.width * placed.extent.height > 1 && first < PADDING)
      add_keeping_edges(&blur, &placed, layout, outputs);
    else
      memcpy(outputs, placed.inputs, count * sizeof(GcvNode *));
  }
  build->is_neutral = blur.size[0] == 1 && blur.size[1] == 1;
  return TRUE;
}

static GBytes *inspect(const GcvView *view, GstBuffer *input) {
  return gcv_regions_find(&((const Settings *)view->settings)->where, view, input);
}

const GcvElement gcv_blur_element = {
    .name = "cudablur",
    .type_name = "GcvBlur",
    .title = "Blur",
    .description = "Smooths or pixelates frames, or the boxes that a detector has found",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_WINDOW,
    .properties = properties,
    .build = build_blur,
    .memo_size = sizeof(GcvHeldBoxes),
    .clear_memo = gcv_held_boxes_clear,
    .keeps_memo = TRUE,
    .inspect = inspect,
};
