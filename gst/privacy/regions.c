#include "gst/privacy/regions.h"

#include <string.h>

#include "common/image/frame.h"

#define MAX_LABELS_TOLD 16

gboolean gcv_regions_are_used(const GcvRegionSettings *settings) {
  return settings->regions == GCV_REGIONS_META || !gcv_labels_are_blank(settings->zones);
}

static gboolean is_visible(const GcvFormat *format, const double rect[4]) {
  const GcvRect visible = gcv_format_clip(format, rect);
  return visible.width > 0 && visible.height > 0;
}

static gboolean check_zones(GcvBuild *build, const char *text) {
  const GcvNumberList *zones = gcv_build_list(build, "zones", text);
  if (!zones)
    return FALSE;
  gboolean is_valid = zones->columns % 4 == 0;
  for (int i = 0; i < gcv_number_list_length(zones); i++)
    is_valid &=
        zones->numbers[i] == floor(zones->numbers[i]) && (i % 4 < 2 || zones->numbers[i] >= 0);
  if (!is_valid)
    return gcv_build_refuse(build, "zones takes x,y,width,height for each zone, split by "
                                   "semicolons: whole numbers, the last two not negative.");
  const GcvFormat *in = build->in.format;
  for (int i = 0; i < gcv_number_list_length(zones); i += 4) {
    const double *zone = &zones->numbers[i];
    if (!is_visible(in, zone))
      return gcv_build_refuse(build,
                              "zones has %.0f,%.0f,%.0f,%.0f, which covers nothing of the %dx%d "
                              "frame. A zone is x,y,width,height, in pixels.",
                              zone[0], zone[1], zone[2], zone[3], in->width, in->height);
  }
  return TRUE;
}

gboolean gcv_regions_check(GcvBuild *build, const GcvRegionSettings *settings) {
  const char *unused = !gcv_labels_are_blank(settings->labels)        ? "labels"
                       : settings->margin > 0                         ? "margin"
                       : settings->on_missing != GCV_MISSING_BLUR_ALL ? "on-missing"
                       : settings->hold != GCV_DEFAULT_HOLD           ? "hold"
                       : settings->lookahead > 0                      ? "lookahead"
                                                                      : NULL;
  if (unused && settings->regions != GCV_REGIONS_META)
    return gcv_build_refuse(build, "%s needs regions=meta.", unused);
  if (settings->lookahead > GCV_MAX_LOOKAHEAD)
    return gcv_build_refuse(build, "lookahead takes nanoseconds, up to %d seconds.",
                            (int)(GCV_MAX_LOOKAHEAD / GST_SECOND));
  return check_zones(build, settings->zones);
}

gpointer gcv_regions_prepare(const GcvRegionSettings *settings) {
  return gcv_number_list_parse(settings->zones, NULL);
}

static void warn_of_labels(const GcvFrameContext *context, const char *labels,
                           const GArray *detections) {
  const char *seen[MAX_LABELS_TOLD + 1] = {NULL};
  for (guint i = 0, count = 0; i < detections->len && count < MAX_LABELS_TOLD; i++) {
    const GQuark quark = g_array_index(detections, GcvDetection, i).label;
    const char *label = quark ? g_quark_to_string(quark) : "(none)";
    if (!g_strv_contains(seen, label))
      seen[count++] = label;
  }
  g_autofree char *list = g_strjoinv(", ", (char **)seen);
  GST_ELEMENT_WARNING(context->element, LIBRARY, SETTINGS,
                      ("labels=%s has matched no box so far, so none is blurred. The labels seen "
                       "are: %s.",
                       labels, list),
                      (NULL));
}

static void keep_wanted(const GcvFrameContext *context, const char *labels, GArray *detections) {
  if (gcv_labels_are_blank(labels) || detections->len == 0)
    return;
  GcvDetection *all = (GcvDetection *)detections->data;
  guint n_kept = 0;
  for (guint i = 0; i < detections->len; i++)
    if (gcv_labels_hold(labels, all[i].label))
      all[n_kept++] = all[i];
  /* A match uses the warning up too. */
  if (gcv_frame_context_should_warn(context, GCV_WARNING_LABELS) && n_kept == 0)
    warn_of_labels(context, labels, detections);
  g_array_set_size(detections, n_kept);
}

/* It is not clipped to the frame, since its whole size decides its strength. */
static void add_if_visible(GArray *rects, const GcvFormat *format, const double rect[4]) {
  if (!is_visible(format, rect))
    return;
  const double x = MAX(rect[0], -GCV_MAX_SIDE), y = MAX(rect[1], -GCV_MAX_SIDE);
  const GcvRect near = {(int)x, (int)y, (int)(MIN(rect[0] + rect[2], 2 * GCV_MAX_SIDE) - x),
                        (int)(MIN(rect[1] + rect[3], 2 * GCV_MAX_SIDE) - y)};
  g_array_append_val(rects, near);
}

static void add_sighting(GArray *rects, const GcvSighting *sighting, double margin,
                         const GcvFormat *format, GstClockTime time, GcvRect crop) {
  double rect[4];
  gcv_sighting_cover(sighting, time, rect);
  gcv_box_add_margin(sighting->detection.box, margin, rect);
  add_if_visible(rects, format, (double[]){rect[0] - crop.x, rect[1] - crop.y, rect[2], rect[3]});
}

/* A picture of another size was most likely scaled, but only a new result makes sure. Boxes lie in
 * the picture before any crop. */
static void follow_size(GcvRegionState *state, const GcvFormat *in, GstBuffer *input) {
  const GstVideoMeta *whole =
      gst_buffer_get_video_crop_meta(input) ? gst_buffer_get_video_meta(input) : NULL;
  const int width = whole ? (int)whole->width : in->width;
  const int height = whole ? (int)whole->height : in->height;
  if (state->width == width && state->height == height)
    return;
  state->had_other_boxes |= state->sightings->len > 0;
  state->has_result = FALSE;
  gcv_sightings_scale(state->sightings, (double)width / MAX(state->width, 1),
                      (double)height / MAX(state->height, 1));
  state->width = width;
  state->height = height;
}

static GcvDetectorState remember(const GcvRegionSettings *settings, const GcvFrameContext *context,
                                 GstBuffer *input) {
  GcvRegionState *state = context->stream_state;
  if (!state->sightings)
    state->sightings = g_array_new(FALSE, FALSE, sizeof(GcvSighting));
  g_autoptr(GArray) detections = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  const GcvDetectorState detector = gcv_detections_read(input, detections);
  keep_wanted(context, settings->labels, detections);
  follow_size(state, context->in, input);
  gcv_sightings_update(state->sightings, detections, context->time,
                       settings->on_missing == GCV_MISSING_PASS ? 0 : settings->hold);
  if (detector == GCV_DETECTOR_ANSWERED) {
    state->has_result = TRUE;
    state->had_other_boxes = FALSE;
    state->result_time = context->time;
  }
  return detector;
}

#define WHAT_TO_SET                                                                                \
  " For a detector that never reports empty frames, set on-missing=hold; for a slow one, raise "   \
  "hold."

/* Why anyone may be anywhere in the frame, or NULL. */
static const char *find_doubt(const GcvRegionSettings *settings, const GcvFrameContext *context,
                              GcvDetectorState detector) {
  const GcvRegionState *state = context->stream_state;
  const gboolean is_recent = context->time - state->result_time <= settings->hold;
  if (settings->on_missing == GCV_MISSING_HOLD && state->had_other_boxes && is_recent)
    return "its size has changed since the last boxes.";
  if (settings->on_missing != GCV_MISSING_BLUR_ALL)
    return NULL;
  if (detector == GCV_DETECTOR_GARBLED)
    return "its detections are blank records, which GStreamer 1.28.1 leaves when it copies a "
           "buffer. Put any tee after cudablur, or use a later GStreamer.";
  if (!state->has_result)
    return "no result has come from a detector since the start, a seek or a change of "
           "size." WHAT_TO_SET;
  return is_recent ? NULL : "the detector has been silent for longer than hold." WHAT_TO_SET;
}

static GBytes *to_frame_data(GArray *rects) {
  const gsize size = rects->len * sizeof(GcvRect);
  return g_bytes_new_take(g_array_free(rects, FALSE), size);
}

GBytes *gcv_regions_find(const GcvRegionSettings *settings, const GcvFrameContext *context,
                         GstBuffer *input) {
  if (!gcv_regions_are_used(settings))
    return NULL;
  const gboolean has_detector = settings->regions == GCV_REGIONS_META;
  const char *doubt =
      has_detector ? find_doubt(settings, context, remember(settings, context, input)) : NULL;
  if (doubt) {
    if (gcv_frame_context_should_warn(context, GCV_WARNING_NO_RESULT))
      GST_ELEMENT_WARNING(context->element, STREAM, FAILED,
                          ("Blurring the whole frame, because %s", doubt), (NULL));
    return NULL;
  }

  GArray *rects = g_array_new(FALSE, FALSE, sizeof(GcvRect));
  const GArray *sightings = ((const GcvRegionState *)context->stream_state)->sightings;
  const GcvRect crop = gcv_frame_crop(input, context->in);
  for (guint i = 0; has_detector && i < sightings->len; i++)
    add_sighting(rects, &g_array_index(sightings, GcvSighting, i), settings->margin, context->in,
                 context->time, crop);
  const GcvNumberList *zones = context->prepared;
  for (int i = 0; zones && i < gcv_number_list_length(zones); i += 4)
    add_if_visible(rects, context->in, &zones->numbers[i]);
  return to_frame_data(rects);
}

/* Each box of the newest frame reaches back to the frame that last had one for its object. */
void gcv_regions_revise(const GcvRegionSettings *settings, const GcvFrameContext *context,
                        GcvEarlierFrame *earlier) {
  const GArray *sightings = ((const GcvRegionState *)context->stream_state)->sightings;
  if (!earlier->data || !sightings)
    return;
  GArray *rects = NULL;
  for (guint i = 0; i < sightings->len; i++) {
    const GcvSighting *sighting = &g_array_index(sightings, GcvSighting, i);
    if (sighting->time != context->time || sighting->unseen_for <= context->time - earlier->time)
      continue;
    if (!rects)
      rects = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(GcvRect)),
                                  g_bytes_get_data(earlier->data, NULL),
                                  g_bytes_get_size(earlier->data) / sizeof(GcvRect));
    add_sighting(rects, sighting, settings->margin, context->in, earlier->time, earlier->crop);
  }
  if (rects) {
    g_bytes_unref(earlier->data);
    earlier->data = to_frame_data(rects);
  }
}

void gcv_region_state_clear(gpointer state) {
  g_clear_pointer(&((GcvRegionState *)state)->sightings, g_array_unref);
}
