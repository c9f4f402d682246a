/* cudaflow: cv::calcOpticalFlowFarneback, from the frame before. */
#include "common/ops/flow/flow.h"
#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "gst/base/element.h"

/* Its kernels count pixels in 32 bits, and keep 130 bytes for each. */
#define MAX_PIXELS (8192 * 4352)

typedef struct {
  GcvSettings shared;
  GcvFarneback farneback;
} Settings;

static const GEnumValue windows[] = {{FALSE, "All pixels count alike", "box"},
                                     {TRUE, "Those near the middle count more", "gaussian"},
                                     {0}};
static const GEnumValue directions[] = {
    {FALSE, "Where each pixel of the frame before has gone", "forward"},
    {TRUE, "Where each pixel of this frame has come from", "backward"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, farneback.field)
static const GcvProperty properties[] = {
    {"pyr-scale", "Each level's size, as a share of the one below", GCV_PROPERTY_DOUBLE, AT(scale),
     0.5, 0.1, 0.95},
    {"levels", "How many smaller levels to make, down to 32 pixels", GCV_PROPERTY_INT, AT(levels),
     3, 0, GCV_FLOW_MAX_LEVELS},
    {"winsize", "The side of the window in which pixels move alike", GCV_PROPERTY_INT, AT(window),
     15, 3, 2 * GCV_FLOW_MAX_REACH + 1},
    {"iterations", "At each level", GCV_PROPERTY_INT, AT(iterations), 3, 1, 32},
    {"poly-n", "How far the fit around each pixel reaches: 5 or 7", GCV_PROPERTY_INT, AT(poly), 5,
     5, GCV_FLOW_MAX_POLY},
    {"poly-sigma", "Of the Gaussian that weights that fit", GCV_PROPERTY_DOUBLE, AT(poly_sigma),
     1.2, 0.5, 10},
    {"window", "How the window weights its pixels", GCV_PROPERTY_ENUM, AT(is_gaussian),
     .type_name = "GcvFlowWindow", .choices = windows},
    {"direction", "Which frame's pixels the flow is of", GCV_PROPERTY_ENUM, AT(is_backward),
     .type_name = "GcvFlowDirection", .choices = directions},
    {0}};

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  if (in->channels == 1 || gcv_color_is_convertible(in))
    gcv_type_list_add(outputs, gcv_type_of_matrix(GCV_F32, 2, GCV_SPACE_NONE));
}

static gboolean build_flow(GcvBuild *build) {
  const GcvFarneback *settings = &((const Settings *)build->settings)->farneback;
  const GcvFormat *in = build->in.format;
  if (settings->poly == 6)
    return gcv_build_refuse(build, "poly-n takes 5 or 7.");
  if (in->width * in->height > MAX_PIXELS)
    return gcv_build_refuse(build, "cudaflow takes frames of up to 8K. Add cudaresize.");
  const GcvNode *gray =
      in->type->channels == 1 ? build->in.channels[0] : gcv_color_to_gray(&build->in);
  const GcvRoutine *routine = gcv_routine_flow(
      gcv_node_scale(gray, GCV_F32, GCV_F32, 255 / gcv_depths[gray->depth].full_scale, 0),
      settings);
  for (int axis = 0; axis < 2; axis++)
    build->out.channels[axis] = routine->outputs[axis];
  /* A field's rows are two of the frame's apart. */
  if (build->graph->field)
    build->out.channels[1] = gcv_node_scale(routine->outputs[1], GCV_F32, GCV_F32, 2, 0);
  return TRUE;
}

const GcvElement gcv_flow_element = {
    .name = "cudaflow",
    .type_name = "GcvFlow",
    .title = "Optical flow",
    .description = "Finds how each pixel has moved since the frame before",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_flow,
    .list_outputs = list_outputs,
};
