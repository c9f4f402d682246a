#include "common/ops/detect/detect.h"
#include "gst/base/element.h"

enum { OUTPUT_VIDEO, OUTPUT_MASK };

typedef struct {
  GcvSettings shared;
  int method, output;
  double threshold, learning_rate, min_fraction;
  guint64 hold;
} Settings;

typedef struct {
  gboolean is_moving;
  GstClockTime last_moved;
} Alarm;

static const GEnumValue methods[] = {
    {GCV_MODEL_AVERAGE, "A running average", "average"},
    {GCV_MODEL_MIXTURE, "A mixture of Gaussians, which learns flicker and noise", "mog2"},
    {0}};

static const GEnumValue outputs[] = {{OUTPUT_VIDEO, "The frame, unchanged", "video"},
                                     {OUTPUT_MASK, "White where pixels moved, else black", "mask"},
                                     {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"method", "The model of the background", GCV_PROPERTY_ENUM, AT(method), GCV_MODEL_AVERAGE,
     .type_name = "GcvMotionMethod", .choices = methods},
    {"threshold",
     "How far from the background a pixel moves: a difference for average, a squared number of "
     "standard deviations for mog2; -1 suits the method",
     GCV_PROPERTY_DOUBLE, AT(threshold), -1, -1, G_MAXINT},
    {"learning-rate", "Each measured frame's share in the background; -1 suits the method",
     GCV_PROPERTY_DOUBLE, AT(learning_rate), -1, -1, 1},
    {"min-fraction", "The share of the zone's pixels that makes motion", GCV_PROPERTY_DOUBLE,
     AT(min_fraction), 0.005, 0, 1},
    {"hold", "Nanoseconds without motion before it ends", GCV_PROPERTY_TIME, AT(hold), GST_SECOND},
    {"output", "What leaves the element", GCV_PROPERTY_ENUM, AT(output), OUTPUT_VIDEO,
     .type_name = "GcvMotionOutput", .choices = outputs, .changes_caps = TRUE},
    {0}};

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *types) {
  if (((const Settings *)settings)->output == OUTPUT_MASK)
    gcv_list_mask_outputs(settings, in, types);
  else
    gcv_type_list_add(types, in);
}

static gboolean build_motion(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvType *type = build->in.format->type;
  const gboolean is_average = settings->method == GCV_MODEL_AVERAGE;
  double threshold = settings->threshold, rate = settings->learning_rate;
  if (threshold < 0 && threshold != -1)
    return gcv_build_refuse(build, "threshold takes -1, or a number from 0 up.");
  if (rate < 0 && rate != -1)
    return gcv_build_refuse(build, "learning-rate takes -1, or a number from 0 to 1.");
  if (rate == 1 && !is_average)
    return gcv_build_refuse(build, "method=mog2 takes a learning-rate below 1.");
  if (threshold < 0)
    threshold = is_average ? 25 * gcv_depths[type->depth].full_scale / 255 : 16;
  if (rate < 0 && is_average)
    rate = 0.05;

  const GcvRoutine *routine =
      gcv_routine_motion(build->in.channels, gcv_count_telling_channels(build, type),
                         build->inside[0], settings->method, threshold, rate);
  build->reduction.routines[0] = routine;
  build->is_confined = TRUE;
  if (settings->output == OUTPUT_MASK)
    gcv_build_output_mask(build, routine->outputs[0]);
  else
    gcv_build_output_unchanged(build);
  return TRUE;
}

static gboolean vary(GcvSettings *shared, int number) {
  Settings *settings = (Settings *)shared;
  settings->output = settings->output == OUTPUT_MASK ? OUTPUT_VIDEO : OUTPUT_MASK;
  return number == 0;
}

static gboolean is_held(const Alarm *alarm, GstClockTime now, guint64 hold) {
  return alarm->is_moving && now - alarm->last_moved + GST_USECOND < hold;
}

static void report(const GcvFrameContext *context, GstStructure *message) {
  const Settings *settings = (const Settings *)context->settings;
  const GcvMotionCounts *counts = context->results->of_routines[0];
  Alarm *alarm = context->stream_state;
  const double fraction = (double)counts->n_moved / (double)MAX(counts->n_watched, 1);
  const gboolean moves = fraction > 0 && fraction >= settings->min_fraction;
  const gboolean is_moving = moves || is_held(alarm, context->time, settings->hold);
  gst_structure_set(message, "fraction", G_TYPE_DOUBLE, fraction, "moving", G_TYPE_BOOLEAN,
                    is_moving, NULL);
  if (is_moving != alarm->is_moving)
    gst_structure_set(message, "event", G_TYPE_STRING, is_moving ? "begin" : "end", NULL);
  *alarm = (Alarm){is_moving, moves ? context->time : alarm->last_moved};
}

static gboolean conclude(const GcvFrameContext *context, GstStructure *message) {
  const gboolean was_moving = ((const Alarm *)context->stream_state)->is_moving;
  gst_structure_set(message, "fraction", G_TYPE_DOUBLE, 0., "moving", G_TYPE_BOOLEAN, FALSE, NULL);
  if (was_moving)
    gst_structure_set(message, "event", G_TYPE_STRING, "end", NULL);
  return was_moving;
}

const GcvElement gcv_motion_element = {
    .name = "cudamotion",
    .type_name = "GcvMotion",
    .title = "Motion",
    .description = "Learns the background, and posts how much differs from it",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_REDUCTION,
    .properties = properties,
    .build = build_motion,
    .list_outputs = list_outputs,
    .vary = vary,
    .analysis = &(const GcvAnalysis){report, conclude},
    .stream_state = {sizeof(Alarm)},
};
