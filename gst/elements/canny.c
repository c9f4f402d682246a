#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "common/ops/detect/detect.h"
#include "gst/base/element.h"

#define AUTOMATIC (-1)

typedef struct {
  GcvSettings shared;
  double threshold1, threshold2;
  gboolean is_l2;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"threshold1",
     "Gradients above the lower threshold continue an edge; -1 is 50, scaled to the range and "
     "ksize",
     GCV_PROPERTY_DOUBLE, AT(threshold1), AUTOMATIC, AUTOMATIC, G_MAXINT},
    {"threshold2", "Gradients above the higher threshold start an edge; -1 is 150, scaled likewise",
     GCV_PROPERTY_DOUBLE, AT(threshold2), AUTOMATIC, AUTOMATIC, G_MAXINT},
    {"ksize", "The width of Sobel's window, odd", GCV_PROPERTY_INT, AT(shared.ksize), 3, 3,
     GCV_MAX_CANNY_WINDOW},
    {"l2-gradient", "Measure a gradient by its length, in place of |dx| + |dy|",
     GCV_PROPERTY_BOOLEAN, AT(is_l2)},
    {0}};

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  if (in->depth == GCV_U8 || in->depth == GCV_U16)
    gcv_list_mask_outputs(settings, in, outputs);
}

/* Where colour turns into GRAY8, what lies outside the region turns grey. */
static const GcvNode *confine_on_gray(GcvBuild *build, const GcvNode *edges) {
  const GcvImage *in = &build->in;
  build->is_confined = build->inside[0] && build->out.format->type->video == GST_VIDEO_FORMAT_GRAY8;
  if (!build->is_confined)
    return edges;
  const gboolean is_rgb = gcv_color_model(in->format->type) == GCV_SPACE_RGB;
  const GcvNode *gray = is_rgb ? gcv_color_to_gray(in) : in->channels[0];
  gray = gcv_rescale(gray, gcv_levels_full(gray->depth), gcv_levels_full(GCV_U8));
  return gcv_node_step(GCV_STEP_CHOOSE, GCV_S32, GCV_U8, NULL, edges, gray, build->inside[0]);
}

/* `usual` suits full range and a window of 3. */
static double choose_threshold(const GcvBuild *build, double given, double usual) {
  /* How much more Sobel's larger windows make of the same step. */
  static const double gains[] = {[3] = 1, [5] = 12, [7] = 160};
  const double contrast = gcv_levels_of_tones(build->in.format, 0).span / G_MAXUINT8;
  return given == AUTOMATIC ? usual * gains[build->settings->ksize] * contrast : given;
}

static gboolean build_canny(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvType *type = build->in.format->type;
  if (settings->shared.ksize % 2 == 0)
    return gcv_build_refuse(build, "ksize takes 3, 5 or 7.");
  const double threshold1 = choose_threshold(build, settings->threshold1, 50);
  const double threshold2 = choose_threshold(build, settings->threshold2, 150);
  if (MIN(threshold1, threshold2) < 0)
    return gcv_build_refuse(build, "threshold1 and threshold2 take -1, or a number from 0 up.");
  /* The lower threshold may well be small. */
  if (!gcv_build_check_level(build, threshold1 > threshold2 ? "threshold1" : "threshold2", 0,
                             MAX(threshold1, threshold2)))
    return FALSE;
  const GcvNode *edges =
      gcv_node_canny(build->in.channels, gcv_count_telling_channels(build, type),
                     settings->shared.ksize, settings->is_l2, threshold1, threshold2);
  gcv_build_output_mask(build, confine_on_gray(build, edges));
  return TRUE;
}

const GcvElement gcv_canny_element = {
    .name = "cudacanny",
    .type_name = "GcvCanny",
    .title = "Canny",
    .description = "Finds thin, connected edges",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_canny,
    .list_outputs = list_outputs,
};
