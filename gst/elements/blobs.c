#include "common/graph/levels.h"
#include "common/metas/detections.h"
#include "common/ops/color/color.h"
#include "common/ops/detect/detect.h"
#include "gst/base/element.h"

typedef struct {
  GcvSettings shared;
  int connectivity, min_area, max_blobs;
  gboolean measures;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"connectivity", "With 8, pixels that touch at a corner are connected; with 4 they are not",
     GCV_PROPERTY_INT, AT(connectivity), 8, 4, 8},
    {"min-area", "Blobs of fewer pixels are ignored", GCV_PROPERTY_INT, AT(min_area), 1, 0,
     GCV_MAX_SIDE *GCV_MAX_SIDE},
    {"max-blobs", "How many of the largest blobs to list", GCV_PROPERTY_INT, AT(max_blobs), 64, 1,
     65536},
    {"measure", "Also find each blob's second moments, angle, axes and mean intensity",
     GCV_PROPERTY_BOOLEAN, AT(measures)},
    {0}};

/* u8 that is 0 where a picture is black. */
static const GcvNode *find_foreground(const GcvBuild *build, const GcvImage *image) {
  const GcvType *type = image->format->type;
  const double black = type->is_yuv ? gcv_levels_of(image->format, 0).zero : 0;
  const GcvNode *any = NULL;
  for (int c = 0; c < gcv_count_telling_channels(build, type); c++) {
    const GcvNode *node = image->channels[c];
    if (type->depth != GCV_U8 || black > 0)
      node = gcv_node_step(black > 0 ? GCV_STEP_LESS : GCV_STEP_UNEQUAL,
                           gcv_depth_widened(type->depth), GCV_U8, NULL,
                           gcv_node_constant(node, type->depth, black), node, NULL);
    any = any ? gcv_node_step(GCV_STEP_OR, GCV_S32, GCV_U8, NULL, any, node, NULL) : node;
  }
  return any;
}

static gboolean build_blobs(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  if (settings->connectivity % 4 != 0)
    return gcv_build_refuse(build, "connectivity takes 4 or 8.");
  build->used_operand = build->operand.format != NULL;
  const GcvNode *foreground =
      find_foreground(build, build->used_operand ? &build->operand : &build->in);
  if (build->inside[0])
    foreground =
        gcv_node_step(GCV_STEP_MIN, GCV_S32, GCV_U8, NULL, foreground, build->inside[0], NULL);
  const GcvNode *picture = NULL;
  if (settings->measures)
    picture = gcv_node_scale(gcv_color_is_convertible(build->in.format->type)
                                 ? gcv_color_to_gray(&build->in)
                                 : build->in.channels[0],
                             GCV_F32, GCV_F32, 1, 0);
  build->reduction.routines[0] = gcv_routine_blobs(foreground, picture, settings->connectivity == 8,
                                                   settings->min_area, settings->max_blobs);
  gcv_build_output_unchanged(build);
  return TRUE;
}

static GcvRect box_of(const GcvBlob *blob) {
  const int left = (int)blob->left, top = (int)(blob->first >> GCV_COORDINATE_BITS);
  return (GcvRect){left, top, (int)blob->right + 1 - left, (int)blob->bottom + 1 - top};
}

static GstStructure *describe_blob(const GcvBlob *blob) {
  const GcvRect box = box_of(blob);
  return gst_structure_new("blob", "x", G_TYPE_INT, box.x, "y", G_TYPE_INT, box.y, "width",
                           G_TYPE_INT, box.width, "height", G_TYPE_INT, box.height, "area",
                           G_TYPE_INT, (int)blob->area, "centroid-x", G_TYPE_DOUBLE,
                           (double)blob->sum_x / blob->area, "centroid-y", G_TYPE_DOUBLE,
                           (double)blob->sum_y / blob->area, NULL);
}

/* The products need more than 64 bits before they cancel. */
static double central_moment(const GcvBlob *blob, gcv_u64 products, gcv_u64 first, gcv_u64 second) {
  return (double)((__int128)products * blob->area - (__int128)first * second) / blob->area;
}

/* The axes are those of the ellipse with the same moments. */
static void add_measures(GstStructure *entry, const GcvBlob *blob) {
  const double xx = central_moment(blob, blob->measures.xx, blob->sum_x, blob->sum_x);
  const double xy = central_moment(blob, blob->measures.xy, blob->sum_x, blob->sum_y);
  const double yy = central_moment(blob, blob->measures.yy, blob->sum_y, blob->sum_y);
  const double gap = hypot(xx - yy, 2 * xy);
  gst_structure_set(entry, "mu20", G_TYPE_DOUBLE, xx, "mu11", G_TYPE_DOUBLE, xy, "mu02",
                    G_TYPE_DOUBLE, yy, "angle", G_TYPE_DOUBLE, atan2(2 * xy, xx - yy) * 90 / G_PI,
                    "major-axis", G_TYPE_DOUBLE, sqrt(8 * (xx + yy + gap) / blob->area),
                    "minor-axis", G_TYPE_DOUBLE, sqrt(8 * fmax(xx + yy - gap, 0) / blob->area),
                    "mean", G_TYPE_DOUBLE, blob->measures.intensity / blob->area, NULL);
}

static void report(const GcvFrameContext *context, GstStructure *message) {
  const GcvBlobCounts *counts = context->results->of_routines[0];
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, counts->n_listed);
  for (guint i = 0; i < counts->n_listed; i++) {
    GValue blob = G_VALUE_INIT;
    GstStructure *entry = describe_blob(&gcv_listed_blobs(counts)[i]);
    if (((const Settings *)context->settings)->measures)
      add_measures(entry, &gcv_listed_blobs(counts)[i]);
    g_value_take_boxed(g_value_init(&blob, GST_TYPE_STRUCTURE), entry);
    gst_value_array_append_and_take_value(&array, &blob);
  }
  gst_structure_set(message, "count", G_TYPE_INT, (int)counts->n_found, NULL);
  gst_structure_take_value(message, "blobs", &array);
}

static void add_region(GstBuffer *output, GcvRect box, int id) {
  gst_buffer_add_video_region_of_interest_meta_id(output, g_quark_from_static_string("blob"), box.x,
                                                  box.y, box.width, box.height)
      ->id = id;
}

static void annotate(const GcvFrameContext *context, GstBuffer *output) {
  if (!context->results)
    return;
  const GcvBlobCounts *counts = context->results->of_routines[0];
  for (guint i = 0; i < counts->n_listed; i++)
    add_region(output, box_of(&gcv_listed_blobs(counts)[i]), (int)i);
  if (counts->n_found > counts->n_listed) {
    const gcv_u32 *rest = counts->rest.reach;
    const int left = (int)~rest[0], top = (int)~rest[1];
    add_region(output, (GcvRect){left, top, (int)rest[2] + 1 - left, (int)rest[3] + 1 - top}, -1);
  }
  if (counts->n_found == 0)
    gcv_detections_add(output, NULL, 0);
}

const GcvElement gcv_blobs_element = {
    .name = "cudablobs",
    .type_name = "GcvBlobs",
    .title = "Blobs",
    .description = "Posts the boxes, areas and centroids of connected pixels. To find them in a "
                   "second stream, put cudapair before it",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_REDUCTION,
    .properties = properties,
    .build = build_blobs,
    .analysis = &(const GcvAnalysis){report},
    .annotate = annotate,
};
