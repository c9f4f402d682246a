#include "common/graph/build-window.h"
#include "common/ops/color/color.h"
#include "gst/base/element.h"
#include "gst/base/settings.h"

enum { ERODE, DILATE, OPEN, CLOSE, GRADIENT, TOPHAT, BLACKHAT };
enum { RECT, CROSS, ELLIPSE };

#define DEFAULT_SIZE 3

typedef struct {
  GcvSettings shared;
  int op, shape, iterations;
  char *kernel;
} Settings;

static const GEnumValue ops[] = {{ERODE, "The minimum of the window", "erode"},
                                 {DILATE, "The maximum of the window", "dilate"},
                                 {OPEN, "Erode, then dilate", "open"},
                                 {CLOSE, "Dilate, then erode", "close"},
                                 {GRADIENT, "Dilated minus eroded", "gradient"},
                                 {TOPHAT, "The frame minus its opening", "tophat"},
                                 {BLACKHAT, "The closing minus the frame", "blackhat"},
                                 {0}};
static const GEnumValue shapes[] = {{RECT, "The whole window", "rect"},
                                    {CROSS, "The anchor's row and column", "cross"},
                                    {ELLIPSE, "The ellipse that fills the window", "ellipse"},
                                    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"op", "The operation", GCV_PROPERTY_ENUM, AT(op), ERODE, .type_name = "GcvMorphologyOp",
     .choices = ops, .changes_caps = TRUE},
    {"shape", "Which pixels of the window count", GCV_PROPERTY_ENUM, AT(shape), RECT,
     .type_name = "GcvMorphologyShape", .choices = shapes},
    {"kernel", "In place of shape and ksize: rows in which numbers other than 0 count",
     GCV_PROPERTY_STRING, AT(kernel)},
    {"iterations", "How often to erode or dilate", GCV_PROPERTY_INT, AT(iterations), 1, 1, 64},
    {"border", "What lies outside the frame; constant with no border-value does not count",
     GCV_PROPERTY_ENUM, AT(shared.border), GCV_BORDER_CONSTANT, .type_name = "GcvBorder",
     .choices = gcv_border_choices},
    {0}};

static const double *draw_shape(GcvGraph *graph, int shape, const GcvExtent *extent) {
  double *taps = gcv_graph_alloc(graph, sizeof(double) * extent->width * extent->height);
  const int centre_x = extent->width / 2, centre_y = extent->height / 2;
  const double per_square = centre_y ? 1. / (centre_y * centre_y) : 0;
  for (int y = 0; y < extent->height; y++) {
    const int rise = y - centre_y;
    const double reach = rint(centre_x * sqrt((centre_y * centre_y - rise * rise) * per_square));
    for (int x = 0; x < extent->width; x++)
      taps[y * extent->width + x] = shape == CROSS ? x == extent->anchor_x || y == extent->anchor_y
                                                   : abs(x - centre_x) <= reach;
  }
  return taps;
}

static gboolean place(GcvBuild *build, int channel, const GcvNumberList *kernel,
                      GcvWindow *window) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvDepthInfo *depth = &gcv_depths[build->in.format->type->depth];
  /* Never 0, which would stand for black. */
  const double ignored = window->shape.fold == GCV_FOLD_MIN ? depth->max : depth->min - 1;
  const int width = settings->shared.ksize;
  if (kernel->rows
          ? !gcv_build_place_kernel(build, channel, kernel, ignored, window)
          : !gcv_build_place_window(build, channel, width, gcv_build_window_height(build, width),
                                    ignored, window))
    return FALSE;

  const GcvExtent *extent = &window->shape.extent;
  if (!kernel->rows && settings->shape != RECT)
    window->taps = draw_shape(build->graph, settings->shape, extent);
  gboolean is_rect = TRUE;
  for (int i = 0; i < extent->width * extent->height; i++)
    is_rect &= gcv_window_tap(window, i) != 0;
  if (is_rect) {
    window->shape.form = GCV_WINDOW_SEPARABLE;
    window->shape.is_flat = TRUE;
    window->taps = NULL;
  }
  return TRUE;
}

static const GcvNode *repeat(const GcvNode *node, const GcvWindow *window, int iterations) {
  const GcvExtent *one = &window->shape.extent;
  if (!window->shape.is_flat) {
    for (int i = 0; i < iterations; i++)
      node = gcv_node_window(node, window);
    return node;
  }
  /* Repeating a rectangle is one larger rectangle, as far as the limit allows. */
  const int at_once = (GCV_MAX_WINDOW - 1) / MAX(MAX(one->width, one->height) - 1, 1);
  for (; iterations > 0; iterations -= at_once) {
    const int n = MIN(iterations, at_once);
    GcvWindow grown = *window;
    grown.shape.extent = (GcvExtent){n * (one->width - 1) + 1, n * (one->height - 1) + 1,
                                     n * one->anchor_x, n * one->anchor_y, one->border};
    node = gcv_node_window(node, &grown);
  }
  return node;
}

static const GcvNode *minus(const GcvNode *a, const GcvNode *b) {
  return gcv_node_step(GCV_STEP_SUBTRACT, gcv_depth_widened(a->depth), a->depth, NULL, a, b, NULL);
}

static const GcvNode *apply(const Settings *settings, const GcvNode *in, const GcvWindow *erode,
                            const GcvWindow *dilate) {
  const int op = settings->op, n = settings->iterations;
  if (op == GRADIENT)
    return minus(repeat(in, dilate, n), repeat(in, erode, n));
  const gboolean erodes_first = op == ERODE || op == OPEN || op == TOPHAT;
  const GcvNode *node = repeat(in, erodes_first ? erode : dilate, n);
  if (op >= OPEN)
    node = repeat(node, erodes_first ? dilate : erode, n);
  return op == TOPHAT ? minus(in, node) : op == BLACKHAT ? minus(node, in) : node;
}

/* The least U and V would be green, so each pixel takes the chroma of the one whose luma won. */
static gboolean move_chroma(GcvBuild *build, const GcvNumberList *kernel) {
  const Settings *settings = (const Settings *)build->settings;
  /* Repeating a window that was halved would repeat its rounding too. */
  const int grid = settings->iterations > 1 ? 0 : 1;
  const GcvType *type = build->in.format->type;
  GcvWindow windows[2];
  double borders[2][3];
  for (int i = 0; i < 2; i++) {
    GcvWindow placed[3];
    for (int c = 0; c < 3; c++) {
      placed[c] = (GcvWindow){.shape.fold = i ? GCV_FOLD_MAX : GCV_FOLD_MIN};
      if (!place(build, c, kernel, &placed[c]))
        return FALSE;
      borders[i][c] = placed[c].border_value;
    }
    windows[i] = placed[grid];
  }
  if (windows[0].shape.extent.width * windows[0].shape.extent.height == 1)
    return TRUE;

  const GcvNode *ranks[2] = {NULL};
  for (int ranking = 0; ranking < gcv_count_rankings(type); ranking++) {
    for (int i = 0; i < 2; i++)
      windows[i].border_value = gcv_rank_of_color(borders[i], type, ranking);
    ranks[ranking] =
        apply(settings, gcv_node_ranks(&build->in, grid, ranking), &windows[0], &windows[1]);
  }
  gcv_chroma_from_ranks(ranks, grid, &build->out);
  return TRUE;
}

static GcvScope scope_of(const GcvSettings *settings) {
  return ((const Settings *)settings)->op >= GRADIENT ? GCV_SCOPE_TO_GRAY : GCV_SCOPE_ALL;
}

static gboolean build_morphology(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvNumberList *kernel = gcv_build_rows(build, "kernel", settings->kernel);
  if (!kernel ||
      (kernel->rows && !gcv_build_check_kernel(build, kernel, GCV_MAX_WINDOW, DEFAULT_SIZE)))
    return FALSE;
  gboolean has_pixels = FALSE;
  for (int i = 0; i < gcv_number_list_length(kernel); i++)
    has_pixels |= kernel->numbers[i] != 0;
  if (kernel->rows && !has_pixels)
    return gcv_build_refuse(build, "kernel needs a number other than 0.");
  if (kernel->rows && settings->shape != RECT)
    return gcv_build_refuse(build, "Set either shape or kernel.");

  const GcvScope scope = scope_of(build->settings);
  const gboolean moves_chroma = scope == GCV_SCOPE_ALL && build->in.format->type->is_yuv;
  const int channels = gcv_build_scope(build, scope);
  for (int c = 0; c < channels; c++) {
    GcvWindow erode = {.shape.fold = GCV_FOLD_MIN}, dilate = {.shape.fold = GCV_FOLD_MAX};
    if (!place(build, c, kernel, &erode) || !place(build, c, kernel, &dilate))
      return FALSE;
    build->out.channels[c] = gcv_build_is_chroma(build, c)
                                 ? build->in.channels[c]
                                 : apply(settings, build->in.channels[c], &erode, &dilate);
  }
  return !moves_chroma || move_chroma(build, kernel);
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_scope_list_outputs(scope_of(settings), in, GCV_DEPTH_SAME, outputs);
}

const GcvElement gcv_morphology_element = {
    .name = "cudamorphology",
    .type_name = "GcvMorphology",
    .title = "Morphology",
    .description = "Erodes, dilates, and combines the two",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_WINDOW | GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_morphology,
    .list_outputs = list_outputs,
};
