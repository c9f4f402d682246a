#include "common/ops/filter/blur.h"
#include "common/graph/build-window.h"
#include "common/ops/filter/linear.h"
#include "common/ops/filter/median.h"
#include "gst/privacy/regions.h"

#define DEFAULT_SIZE 5
#define DEFAULT_CELL 16
#define MAX_SIGMA 42

typedef struct {
  GcvSettings shared;
  int type;
  double sigma, sigma_y, sigma_color;
  GcvRegionSettings where;
} Settings;

static const GEnumValue types[] = {
    {GCV_BLUR_GAUSSIAN, "Gaussian weights", "gaussian"},
    {GCV_BLUR_BOX, "The mean of the window", "box"},
    {GCV_BLUR_MEDIAN, "The median of the window", "median"},
    {GCV_BLUR_BILATERAL, "Gaussian weights that also fall with the difference in colour",
     "bilateral"},
    {GCV_BLUR_PIXELATE, "The mean of each cell of a grid", "pixelate"},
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
    {GCV_MISSING_HOLD, "Blur only the zones, once the held boxes have run out", "hold"},
    {GCV_MISSING_PASS, "Blur only the zones, and never hold a box", "pass"},
    {GCV_MISSING_BLUR_ALL, "Blur the whole frame", "blur-all"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"type", "The kind of blur", GCV_PROPERTY_ENUM, AT(type), GCV_BLUR_GAUSSIAN,
     .type_name = "GcvBlurType", .choices = types},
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
    {"on-missing", "What to do while the detector has given no result within hold",
     GCV_PROPERTY_ENUM, AT(where.on_missing), GCV_MISSING_BLUR_ALL, .type_name = "GcvBlurMissing",
     .choices = missing},
    {"hold", "Nanoseconds for which each box and each result counts", GCV_PROPERTY_TIME,
     AT(where.hold), GCV_DEFAULT_HOLD},
    {"lookahead", "Nanoseconds by which frames are delayed, to hide objects before their first box",
     GCV_PROPERTY_TIME, AT(where.lookahead)},
    {"zones", "Fixed rectangles to blur: x,y,width,height for each, split by semicolons",
     GCV_PROPERTY_STRING, AT(where.zones)},
    {0}};

static int choose_size(int type, int ksize, double sigma, GcvDepth depth) {
  /* OpenCV's bilateral filter always reaches the next pixel. */
  if (ksize)
    return type == GCV_BLUR_BILATERAL && ksize == 1 ? 3 : ksize;
  if (sigma <= 0)
    return type == GCV_BLUR_PIXELATE ? DEFAULT_CELL : DEFAULT_SIZE;
  return type == GCV_BLUR_BILATERAL ? 2 * MAX((int)rint(1.5 * sigma), 1) + 1
                                    : gcv_gaussian_size(sigma, depth);
}

static gboolean check_uses(GcvBuild *build, const GcvBlur *blur) {
  const GcvSettings *shared = build->settings;
  const char *type = types[blur->type].value_nick;
  const gboolean has_cells = gcv_blur_has_cells(blur), keeps_edges = gcv_blur_keeps_edges(blur);
  if (blur->sigmas[1] > 0 && blur->type != GCV_BLUR_GAUSSIAN && blur->type != GCV_BLUR_BILATERAL)
    return gcv_build_refuse(
        build, "sigma and sigma-y need type=gaussian or bilateral. type=%s takes ksize.", type);
  if (blur->sigma_color > 0 && blur->type != GCV_BLUR_BILATERAL)
    return gcv_build_refuse(build, "sigma-color needs type=bilateral.");
  if (blur->grows && keeps_edges)
    return gcv_build_refuse(build,
                            "type=%s keeps edges, so no strength of it hides a face. Set ksize, or "
                            "take type=gaussian or pixelate.",
                            type);
  if ((has_cells || keeps_edges) && MAX(shared->anchor_x, shared->anchor_y) >= 0)
    return gcv_build_refuse(build, "anchor-x and anchor-y need type=gaussian or box, and in boxes "
                                   "a ksize or sigma.");
  if (has_cells && shared->border != GCV_BORDER_AUTO)
    return gcv_build_refuse(build, "border has no use with type=pixelate, or in boxes with no "
                                   "ksize or sigma. Leave it at auto.");
  return TRUE;
}

static gboolean check_size(GcvBuild *build, const GcvBlur *blur) {
  const int width = blur->size[0], height = blur->size[1], longest = MAX(width, height);
  if (blur->type == GCV_BLUR_MEDIAN && longest > GCV_MAX_MEDIAN)
    return gcv_build_refuse(build, "type=median takes a ksize and ksize-y of at most %d, not %d.",
                            GCV_MAX_MEDIAN, longest);
  if (blur->type == GCV_BLUR_BILATERAL && longest > GCV_MAX_BILATERAL)
    return gcv_build_refuse(build,
                            "type=bilateral takes a ksize and ksize-y of at most %d, not %d. "
                            "Without them, it takes a sigma of at most 10.",
                            GCV_MAX_BILATERAL, longest);
  if (longest > GCV_MAX_WINDOW)
    return gcv_build_refuse(build,
                            "This sigma needs a window of %d on %s, but the limit is %d. Set "
                            "ksize, or a sigma of at most 31.",
                            longest, gcv_type_name(build->in.format->type), GCV_MAX_WINDOW);
  return blur->type == GCV_BLUR_BOX || blur->type == GCV_BLUR_PIXELATE ||
         gcv_build_check_odd(build, width, height);
}

static gboolean build_blur(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvDepth depth = build->in.format->type->depth;
  const int ksize = settings->shared.ksize, ksize_y = gcv_build_window_height(build, ksize);
  const double sigma_y = settings->sigma_y > 0 ? settings->sigma_y : settings->sigma;
  const gboolean in_boxes = gcv_regions_are_used(&settings->where);
  const GcvBlur blur = {.type = settings->type,
                        .size = {choose_size(settings->type, ksize, settings->sigma, depth),
                                 choose_size(settings->type, ksize_y, sigma_y, depth)},
                        .sigmas = {settings->sigma, sigma_y},
                        .sigma_color = settings->sigma_color,
                        .in_boxes = in_boxes,
                        .grows = in_boxes && ksize_y == 0 && sigma_y == 0};
  return check_uses(build, &blur) && check_size(build, &blur) &&
         gcv_regions_check(build, &settings->where) && gcv_build_blur(build, &blur);
}

/* A size from each class of windows that share a kernel. */
static gboolean vary(GcvSettings *shared, int number) {
  static const int sizes[] = {15, 31, 63, 127, 255, 9, 7, 5, 3};
  if (number == G_N_ELEMENTS(sizes))
    return FALSE;
  Settings *settings = (Settings *)shared;
  shared->ksize = sizes[number];
  shared->ksize_y = 0;
  settings->sigma = settings->sigma_y = 0;
  return TRUE;
}

static const GcvRegionSettings *where(const GcvSettings *settings) {
  return &((const Settings *)settings)->where;
}

static gpointer prepare(const GcvFrameContext *context) {
  return gcv_regions_prepare(where(context->settings));
}

static GBytes *inspect(const GcvFrameContext *context, GstBuffer *input) {
  return gcv_regions_find(where(context->settings), context, input);
}

/* A latency query may come before the settings are checked. */
static GstClockTime get_lookahead(const GcvSettings *settings) {
  return MIN(where(settings)->lookahead, GCV_MAX_LOOKAHEAD);
}

static void revise(const GcvFrameContext *context, GcvEarlierFrame *earlier) {
  gcv_regions_revise(where(context->settings), context, earlier);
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
    .inspection = &(const GcvInspection){inspect, get_lookahead, revise},
    .stream_state = {sizeof(GcvRegionState), gcv_region_state_clear, .outlasts_caps = TRUE},
    .prepare = prepare,
    .vary = vary,
};
