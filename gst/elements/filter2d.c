#include "common/ops/filter/linear.h"
#include "gst/base/element.h"

#define MAX_KERNEL 63

typedef struct {
  GcvSettings shared;
  char *kernel;
  gboolean normalize;
  double delta;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"kernel", "The weights, up to 63x63, with rows split by semicolons or lines",
     GCV_PROPERTY_STRING, AT(kernel)},
    {"normalize", "Divide the weights by their sum", GCV_PROPERTY_BOOLEAN, AT(normalize)},
    {"delta", "Is added to the result", GCV_PROPERTY_DOUBLE, AT(delta), 0, GCV_ANY_NUMBER},
    {"ksize", "The kernel's width, as a check; 0 takes any", GCV_PROPERTY_INT, AT(shared.ksize), 0,
     0, MAX_KERNEL},
    {"ksize-y", "The kernel's height, as a check; 0 takes any", GCV_PROPERTY_INT,
     AT(shared.ksize_y), 0, 0, MAX_KERNEL},
    {0}};

static gboolean build_filter(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  GcvNumberList *kernel = (GcvNumberList *)gcv_build_rows(build, "kernel", settings->kernel);
  if (!kernel || !gcv_build_check_kernel(build, kernel, MAX_KERNEL, 0))
    return FALSE;
  if (kernel->rows == 0)
    return gcv_build_refuse(build, "Set kernel, such as kernel=\"0,-1,0; -1,5,-1; 0,-1,0\".");

  double sum = 0, size = 0;
  for (int i = 0; i < gcv_number_list_length(kernel); i++) {
    sum += kernel->numbers[i];
    size += fabs(kernel->numbers[i]);
  }
  if (size > G_MAXFLOAT)
    return gcv_build_refuse(build, "kernel has weights too large to add up.");
  if (settings->normalize && fabs(sum) <= size * 1e-12)
    return gcv_build_refuse(build, "normalize needs a kernel whose weights do not add up to 0.");
  for (int i = 0; settings->normalize && i < gcv_number_list_length(kernel); i++)
    kernel->numbers[i] /= sum;

  const GcvDepth depth = build->in.format->type->depth;
  const int channels = gcv_build_scope(build, GCV_SCOPE_COLOR);
  for (int c = 0; c < channels; c++) {
    GcvWindow window = {.shape.total = gcv_real_total(depth, build->out.format->type->depth)};
    if (!gcv_build_place_kernel(build, c, kernel, 0, &window))
      return FALSE;
    /* Chroma is filtered about its neutral value, so that an edge kernel gives grey. */
    const double delta = gcv_build_is_chroma(build, c)
                             ? gcv_neutral_chroma(depth) * (settings->normalize ? 0 : 1 - sum)
                             : settings->delta;
    const GcvNode *in = build->in.channels[c];
    const double scale = gcv_window_use_fixed_point(&window, in, build->out.format->type->depth);
    gcv_build_output_scaled(build, c, gcv_node_window(in, &window), scale, delta);
  }
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_scope_list_outputs(GCV_SCOPE_COLOR, in, settings->depth, outputs);
}

const GcvElement gcv_filter2d_element = {
    .name = "cudafilter2d",
    .type_name = "GcvFilter2d",
    .title = "2D filter",
    .description = "Correlates frames with a kernel of weights",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_WINDOW | GCV_HAS_DEPTH | GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_filter,
    .list_outputs = list_outputs,
};
