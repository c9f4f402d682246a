/* cudamatch: cv::matchTemplate, and the best of its scores. */
#include "common/coordinates/placement.h"
#include "common/graph/levels.h"
#include "common/metas/detections.h"
#include "common/ops/color/color.h"
#include "common/ops/detect/detect.h"
#include "gst/base/element.h"

typedef struct {
  GcvSettings shared;
  int method, output;
} Settings;

static const GEnumValue methods[] = {
    {0, "The sum of squared differences; the least is best", "sqdiff"},
    {1, "The same, over the sizes of both", "sqdiff-normed"},
    {2, "The sum of products", "ccorr"},
    {3, "The same, over the sizes of both", "ccorr-normed"},
    {4, "The sum of products, each less its mean", "ccoeff"},
    {5, "The correlation, from -1 to 1, which ignores brightness and contrast", "ccoeff-normed"},
    {0}};
static const GEnumValue outputs[] = {
    {GCV_MATCH_VIDEO, "The frame, unchanged, with the best place's box", "video"},
    {GCV_MATCH_MAP, "The score of every place, in f32", "map"},
    {GCV_MATCH_PART, "What was compared at the best place, at the template's size", "part"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"method", "How a place is scored", GCV_PROPERTY_ENUM, AT(method), 5,
     .type_name = "GcvMatchMethod", .choices = methods},
    {"output", "What leaves the element", GCV_PROPERTY_ENUM, AT(output), GCV_MATCH_VIDEO,
     .type_name = "GcvMatchOutput", .choices = outputs, .changes_caps = TRUE},
    {"roi", "The part of the frame to search: x,y,width,height", GCV_PROPERTY_STRING,
     AT(shared.roi), .changes_caps = TRUE},
    {0}};

/* Luma alone, or all but alpha and padding, in bytes. */
static const GcvType *compared_type(const GcvType *in) {
  if (in->is_yuv)
    return gcv_type_of_matrix(GCV_U8, 1, GCV_SPACE_GRAY);
  return gcv_color_model(in) == GCV_SPACE_RGB ? gcv_type_of_matrix(GCV_U8, 3, GCV_SPACE_RGB)
                                              : gcv_type_of_matrix(GCV_U8, in->channels, in->space);
}

static void list_outputs(const GcvSettings *shared, const GcvType *in, GcvTypeList *types) {
  const int output = ((const Settings *)shared)->output;
  if (in->depth == GCV_U8 || in->depth == GCV_U16)
    gcv_type_list_add(types, output == GCV_MATCH_MAP
                                 ? gcv_type_of_matrix(GCV_F32, 1, GCV_SPACE_GRAY)
                             : output == GCV_MATCH_PART ? compared_type(in)
                                                        : in);
}

static gboolean size_by_operand(const GcvSettings *shared, const GcvFormat *in, int size[2]) {
  const int output = ((const Settings *)shared)->output;
  if (in && output == GCV_MATCH_MAP) {
    const GcvRect part = gcv_source_rect(in, shared->roi);
    size[0] = MAX(part.width - size[0] + 1, 1);
    size[1] = MAX(part.height - size[1] + 1, 1);
  }
  return output != GCV_MATCH_VIDEO;
}

/* In the frame's terms, so that a picture from a file matches video. */
static gboolean convert_template(GcvBuild *build, GcvImage *pattern) {
  const GcvFormat *frame = build->in.format, *given = build->operand.format;
  if (given->type != frame->type &&
      !(gcv_color_is_convertible(given->type) && gcv_color_is_convertible(frame->type))) {
    gcv_build_refuse(build, "The template is %s, but the frame is %s. Give them one type.",
                     gcv_type_name(given->type), gcv_type_name(frame->type));
    return FALSE;
  }
  GcvFormat *format = gcv_graph_alloc(build->graph, sizeof *format);
  *format = *frame;
  format->interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  gcv_format_resize(format, given->width, given->height);
  pattern->format = format;
  gcv_color_convert(&build->operand, pattern, GCV_CHROMA_NEAREST);
  return TRUE;
}

static const GcvNode *to_bytes(const GcvImage *image, int channel) {
  const GcvNode *node = image->channels[channel];
  return gcv_rescale(node, gcv_levels_full(node->depth), gcv_levels_full(GCV_U8));
}

static gboolean check_template(GcvBuild *build, GcvRect part) {
  const GcvFormat *pattern = build->operand.format;
  if (!pattern)
    return gcv_build_refuse(build, "cudamatch needs a template. Put cudapair right before it, and "
                                   "link a picture to its operand.");
  if (build->mask)
    return gcv_build_refuse(build, "cudamatch has no use for a mask. Set roi.");
  if (MAX(pattern->width, pattern->height) > GCV_MAX_TEMPLATE_SIDE)
    return gcv_build_refuse(build, "The template is %dx%d, but may be at most %dx%d.",
                            pattern->width, pattern->height, GCV_MAX_TEMPLATE_SIDE,
                            GCV_MAX_TEMPLATE_SIDE);
  return (pattern->width <= part.width && pattern->height <= part.height) ||
         gcv_build_refuse(build, "The template is %dx%d, which does not fit in the %dx%d %s.",
                          pattern->width, pattern->height, part.width, part.height,
                          build->has_roi ? "roi" : "frame");
}

static gboolean build_match(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvRect part = build->has_roi ? build->roi : gcv_whole_frame(build->in.format);
  GcvImage pattern = {0};
  if (!check_template(build, part) || !convert_template(build, &pattern))
    return FALSE;
  build->used_operand = build->is_confined = TRUE;
  const int n_channels = compared_type(build->in.format->type)->channels;
  const GcvNode *frame[GCV_MAX_CHANNELS], *template[GCV_MAX_CHANNELS];
  for (int c = 0; c < n_channels; c++) {
    frame[c] = to_bytes(&build->in, c);
    template[c] = to_bytes(&pattern, c);
  }
  const GcvRoutine *routine = build->reduction.routines[0] =
      gcv_routine_match(frame, template, n_channels, part, settings->method, settings->output);
  if (settings->output == GCV_MATCH_VIDEO)
    gcv_build_output_unchanged(build);
  else if (build->out.format->width != routine->width ||
           build->out.format->height != routine->height)
    return gcv_build_refuse(build, "The output is %dx%d, but what follows asks for another size.",
                            routine->width, routine->height);
  for (int c = 0; c < routine->n_outputs; c++)
    build->out.channels[c] = routine->outputs[c];
  /* Grey has the full range. */
  if (settings->output == GCV_MATCH_PART && build->in.format->type->is_yuv) {
    GcvLevels luma = gcv_levels_of(build->in.format, 0);
    const double unit = gcv_depths[luma.depth].full_scale / 255;
    luma = (GcvLevels){GCV_U8, luma.zero / unit, luma.span / unit, luma.is_limited};
    build->out.channels[0] = gcv_rescale(routine->outputs[0], luma, gcv_levels_full(GCV_U8));
  }
  return TRUE;
}

/* The peak of a parabola through three scores. */
static double find_peak(const GcvMatchResult *best, int axis) {
  const double before = best->beside[axis][0], after = best->beside[axis][1];
  const double bend = before + after - 2. * best->score;
  return (axis ? best->y : best->x) + (bend != 0 ? (before - after) / (2 * bend) : 0);
}

static void report(const GcvFrameContext *context, GstStructure *message) {
  const GcvMatchResult *best = context->results->of_routines[0];
  gst_structure_set(message, "x", G_TYPE_INT, best->x, "y", G_TYPE_INT, best->y, "width",
                    G_TYPE_INT, best->width, "height", G_TYPE_INT, best->height, "score",
                    G_TYPE_DOUBLE, (double)best->score, "subpixel-x", G_TYPE_DOUBLE,
                    find_peak(best, 0), "subpixel-y", G_TYPE_DOUBLE, find_peak(best, 1), NULL);
}

static void annotate(const GcvFrameContext *context, GstBuffer *output) {
  const Settings *settings = (const Settings *)context->settings;
  if (settings->output != GCV_MATCH_VIDEO) {
    gcv_detections_remove(output);
  } else if (context->results) {
    const GcvMatchResult *best = context->results->of_routines[0];
    /* A box's score is a confidence, from 0 to 1. */
    const float confidence = settings->method == 1 ? 1 - best->score : MAX(best->score, 0);
    gcv_detections_add_region(output,
                              &(GcvDetection){{best->x, best->y, best->width, best->height},
                                              g_quark_from_static_string("match"),
                                              .score = settings->method % 2 ? confidence : -1});
  }
}

const GcvElement gcv_match_element = {
    .name = "cudamatch",
    .type_name = "GcvMatch",
    .title = "Match template",
    .description = "Finds a picture in each frame. To give it that picture, put cudapair before it",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_REDUCTION,
    .properties = properties,
    .build = build_match,
    .takes = GCV_ANY_OPERAND_SIZE,
    .list_outputs = list_outputs,
    .size_by_operand = size_by_operand,
    .analysis = &(const GcvAnalysis){report},
    .annotate = annotate,
};
