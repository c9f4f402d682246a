#include "gst/draw/scene.h"
#include "gst/draw/style.h"

#define MAX_THICKNESS 256

#define AT(field) G_STRUCT_OFFSET(GcvDrawSettings, field)
static const GcvProperty properties[] = {
    {"labels", "Draw only the boxes with these labels; unset takes all", GCV_PROPERTY_STRING,
     AT(labels)},
    {"min-score", "Leave out boxes with a lower score", GCV_PROPERTY_DOUBLE, AT(min_score), 0, 0,
     1},
    {"color", "Of boxes and shapes: a name, #RRGGBB or R,G,B; unset follows the track or the label",
     GCV_PROPERTY_STRING, AT(color)},
    {"thickness", "Of lines, in pixels; 0 suits the frame", GCV_PROPERTY_INT, AT(thickness), 0, 0,
     MAX_THICKNESS},
    {"font", "A description for Pango, such as Serif Bold 18, with its size in pixels",
     GCV_PROPERTY_STRING, AT(font)},
    {"caption", "Above each box; unset is " GCV_DEFAULT_CAPTION ", and empty is none",
     GCV_PROPERTY_STRING, AT(caption)},
    {"shapes", "Fixed outlines, split by semicolons: rectangle, line or polygon, and its numbers",
     GCV_PROPERTY_STRING, AT(shapes)},
    {"text", "A line in the top left corner, which may hold {date}, {clock} and {time}",
     GCV_PROPERTY_STRING, AT(text)},
    {"hold", "Nanoseconds for which boxes stay on frames that have no result", GCV_PROPERTY_TIME,
     AT(hold), 200. * GST_MSECOND},
    {0}};

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  if (gcv_paint_takes(in))
    gcv_type_list_add(outputs, in);
}

static gboolean build_draw(GcvBuild *build) {
  g_autofree GcvStyle *style =
      gcv_style_new((const GcvDrawSettings *)build->settings, &build->error);
  if (style)
    gcv_build_paint(build);
  return style != NULL;
}

static gpointer prepare(const GcvFrameContext *context) {
  return gcv_style_new((const GcvDrawSettings *)context->settings, NULL);
}

/* Or a sink would blend them again. */
static void remove_overlays(const GcvFrameContext *context, GstBuffer *output) {
  for (GstVideoOverlayCompositionMeta *meta;
       (meta = gst_buffer_get_video_overlay_composition_meta(output));)
    gst_buffer_remove_meta(output, &meta->meta);
}

static const GcvInspection inspection = {gcv_scene_draw};

const GcvElement gcv_draw_element = {
    .name = "cudadraw",
    .type_name = "GcvDraw",
    .title = "Draw",
    .description = "Draws detections, masks, shapes, text and overlays",
    .settings_size = sizeof(GcvDrawSettings),
    .properties = properties,
    .build = build_draw,
    .takes = GCV_OVERLAY_METAS,
    .list_outputs = list_outputs,
    .inspection = &inspection,
    .works_in_place = TRUE,
    .stream_state = {sizeof(GcvScene), gcv_scene_clear},
    .prepare = prepare,
    .annotate = remove_overlays,
};
