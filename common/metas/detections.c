#include "common/metas/detections.h"

#include <math.h>
#include <string.h>

#include "common/metas/copy.h"

#define SEPARATORS ",; \t\r\n[](){}'\""
/* A region has no field for its score or its track. These parameters are DL Streamer's. */
#define SCORE_PARAMETER "detection"
#define TRACK_PARAMETER "object_id"
#define CLASS_PARAMETER "classification"

static void add_detection(GArray *detections, GcvDetection detection) {
  if (detection.box.width > 0 && detection.box.height > 0)
    g_array_append_val(detections, detection);
}

static GcvClass read_region_class(const GstVideoRegionOfInterestMeta *region) {
  GcvClass class = {0};
  for (const GList *link = region->params; link; link = link->next) {
    double score = -1;
    if (!gst_structure_has_name(link->data, CLASS_PARAMETER))
      continue;
    gst_structure_get_double(link->data, "confidence", &score);
    class = (GcvClass){g_quark_from_string(gst_structure_get_string(link->data, "label")),
                       (float)score};
  }
  return class;
}

static GcvDetectorState read_region(GstVideoRegionOfInterestMeta *region, GArray *detections) {
  /* A detector's negative corner arrives as a huge unsigned one. */
  const GcvRect box = {(int)region->x, (int)region->y, (int)MIN(region->w, G_MAXINT),
                       (int)MIN(region->h, G_MAXINT)};
  const GstStructure *scored = gst_video_region_of_interest_meta_get_param(region, SCORE_PARAMETER);
  const GstStructure *tracked =
      gst_video_region_of_interest_meta_get_param(region, TRACK_PARAMETER);
  double score = -1;
  int track = 0;
  if (scored)
    gst_structure_get_double(scored, "confidence", &score);
  const gboolean is_tracked = tracked && gst_structure_get_int(tracked, "id", &track);
  add_detection(detections, (GcvDetection){box, region->roi_type, is_tracked, track, (float)score,
                                           -1, read_region_class(region), &region->meta});
  return GCV_DETECTOR_ANSWERED;
}

#ifdef GCV_HAVE_ANALYTICS

gboolean gcv_detections_have_blank(GstAnalyticsRelationMeta *meta) {
  gpointer state = NULL;
  GstAnalyticsMtd record;
  while (gst_analytics_relation_meta_iterate(meta, &state, GST_ANALYTICS_MTD_TYPE_ANY, &record))
    if (!gst_analytics_mtd_get_mtd_type(&record))
      return TRUE;
  return FALSE;
}

static GcvClass read_class(const GstAnalyticsClsMtd *record) {
  GcvClass best = {0, -1};
  for (gsize i = 0; i < gst_analytics_cls_mtd_get_length((GstAnalyticsClsMtd *)record); i++) {
    const float score = gst_analytics_cls_mtd_get_level((GstAnalyticsClsMtd *)record, i);
    if (score > best.score)
      best = (GcvClass){gst_analytics_cls_mtd_get_quark((GstAnalyticsClsMtd *)record, i), score};
  }
  return best;
}

static gboolean has_records(GstAnalyticsRelationMeta *meta, GstAnalyticsMtdType type) {
  gpointer state = NULL;
  GstAnalyticsMtd record;
  return gst_analytics_relation_meta_iterate(meta, &state, type, &record);
}

static GcvDetection read_record(GstAnalyticsODMtd *record, gboolean has_tracks,
                                gboolean has_classes) {
  GcvDetection found = {.label = gst_analytics_od_mtd_get_obj_type(record),
                        .record = (int)record->id,
                        .meta = (GstMeta *)record->meta};
  gst_analytics_od_mtd_get_location(record, &found.box.x, &found.box.y, &found.box.width,
                                    &found.box.height, &found.score);
  GstAnalyticsTrackingMtd track;
  GstClockTime first_seen = 0, last_seen = 0;
  gboolean is_lost = FALSE;
  found.is_tracked =
      has_tracks &&
      gst_analytics_relation_meta_get_direct_related(
          record->meta, record->id, GST_ANALYTICS_REL_TYPE_ANY,
          gst_analytics_tracking_mtd_get_mtd_type(), NULL, &track) &&
      gst_analytics_tracking_mtd_get_info(&track, &found.track, &first_seen, &last_seen, &is_lost);
  gpointer state = NULL;
  GstAnalyticsClsMtd class;
  while (has_classes && gst_analytics_relation_meta_get_direct_related(
                            record->meta, record->id, GST_ANALYTICS_REL_TYPE_ANY,
                            gst_analytics_cls_mtd_get_mtd_type(), &state, &class))
    found.class = read_class(&class);
  return found;
}

static GcvDetectorState read_analytics(GstAnalyticsRelationMeta *meta, GArray *detections) {
  gpointer boxes = NULL;
  GstAnalyticsMtd record;
  const gboolean has_tracks = has_records(meta, gst_analytics_tracking_mtd_get_mtd_type());
  const gboolean has_classes = has_records(meta, gst_analytics_cls_mtd_get_mtd_type());
  /* A tracker goes on listing its tracks when the detector has stopped, and a classifier is none.
   */
  GcvDetectorState state = has_tracks || has_classes ? GCV_DETECTOR_SILENT : GCV_DETECTOR_ANSWERED;
  while (gst_analytics_relation_meta_iterate(meta, &boxes, gst_analytics_od_mtd_get_mtd_type(),
                                             &record)) {
    add_detection(detections, read_record(&record, has_tracks, has_classes));
    state = GCV_DETECTOR_ANSWERED;
  }
  return gcv_detections_have_blank(meta) ? GCV_DETECTOR_GARBLED : state;
}

#endif

static GcvDetectorState read_meta(GstMeta *meta, GArray *detections) {
  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return read_region((GstVideoRegionOfInterestMeta *)meta, detections);
#ifdef GCV_HAVE_ANALYTICS
  if (meta->info->api == GST_ANALYTICS_RELATION_META_API_TYPE)
    return read_analytics((GstAnalyticsRelationMeta *)meta, detections);
#endif
  return GCV_DETECTOR_SILENT;
}

GcvDetectorState gcv_detections_read(GstBuffer *buffer, GArray *detections) {
  GcvDetectorState state = GCV_DETECTOR_SILENT;
  gpointer position = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(buffer, &position));) {
    const GcvDetectorState of_meta = read_meta(meta, detections);
    state = MAX(state, of_meta);
  }
  return state;
}

void gcv_detections_add_region(GstBuffer *buffer, const GcvDetection *detection) {
  const GcvRect box = detection->box;
  GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta_id(
      buffer, detection->label, box.x, box.y, box.width, box.height);
  if (detection->score >= 0)
    gst_video_region_of_interest_meta_add_param(
        region, gst_structure_new(SCORE_PARAMETER, "confidence", G_TYPE_DOUBLE,
                                  (double)detection->score, NULL));
  if (detection->is_tracked)
    gst_video_region_of_interest_meta_add_param(
        region, gst_structure_new(TRACK_PARAMETER, "id", G_TYPE_INT, (int)detection->track, NULL));
}

#ifdef GCV_HAVE_ANALYTICS

static void add_record(GstAnalyticsRelationMeta *meta, const GcvDetection *detection,
                       GstClockTime time) {
  const GcvRect box = detection->box;
  GstAnalyticsMtd found, track;
  gst_analytics_relation_meta_add_od_mtd(meta, detection->label, box.x, box.y, box.width,
                                         box.height, detection->score, &found);
  if (detection->is_tracked &&
      gst_analytics_relation_meta_add_tracking_mtd(meta, detection->track, time, &track))
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, found.id,
                                             track.id);
}

void gcv_detections_add(GstBuffer *buffer, const GcvDetection *detections, guint count) {
  /* Its table of relations would otherwise be copied at every fifth record. */
  GstAnalyticsRelationMetaInitParams room = {count, 64 * (gsize)count};
  for (guint i = 0; i < count; i++)
    room.initial_relation_order += detections[i].is_tracked;
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (!meta)
    meta = count ? gst_buffer_add_analytics_relation_meta_full(buffer, &room)
                 : gst_buffer_add_analytics_relation_meta(buffer);
  for (guint i = 0; i < count; i++)
    add_record(meta, &detections[i], GST_BUFFER_PTS(buffer));
  if (count > 0)
    gcv_analytics_guard(buffer);
}

void gcv_detections_add_class(GstBuffer *buffer, const GcvDetection *detection) {
  const GcvClass class = detection->class;
  if (detection->meta && detection->record < 0) {
    gst_video_region_of_interest_meta_add_param(
        (GstVideoRegionOfInterestMeta *)detection->meta,
        gst_structure_new(CLASS_PARAMETER, "label", G_TYPE_STRING, g_quark_to_string(class.name),
                          "confidence", G_TYPE_DOUBLE, (double)class.score, NULL));
    return;
  }
  GstAnalyticsRelationMeta *meta = detection->meta ? (GstAnalyticsRelationMeta *)detection->meta
                                                   : gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsClsMtd record;
  if (gst_analytics_relation_meta_add_one_cls_mtd(
          meta ? meta : gst_buffer_add_analytics_relation_meta(buffer), class.score, class.name,
          &record) &&
      detection->meta)
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                                             detection->record, record.id);
}

static gboolean belongs_to_box(GstAnalyticsRelationMeta *meta, guint id) {
  gpointer state = NULL;
  GstAnalyticsMtd box;
  while (
      gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(), &box))
    if (gst_analytics_relation_meta_get_relation(meta, box.id, id))
      return TRUE;
  return FALSE;
}

GcvClass gcv_detections_read_frame_class(GstBuffer *buffer) {
  GstAnalyticsRelationMeta *meta = gst_buffer_get_analytics_relation_meta(buffer);
  GcvClass class = {0};
  gpointer state = NULL;
  GstAnalyticsMtd record;
  while (meta && gst_analytics_relation_meta_iterate(meta, &state,
                                                     gst_analytics_cls_mtd_get_mtd_type(), &record))
    if (!belongs_to_box(meta, record.id))
      class = read_class(&record);
  return class;
}

#else

GcvClass gcv_detections_read_frame_class(GstBuffer *buffer) {
  return (GcvClass){0};
}

void gcv_detections_add(GstBuffer *buffer, const GcvDetection *detections, guint count) {
  for (guint i = 0; i < count; i++)
    gcv_detections_add_region(buffer, &detections[i]);
  if (count == 0)
    gcv_detections_add_nothing(buffer);
}

#endif

void gcv_detections_add_nothing(GstBuffer *buffer) {
  gst_buffer_add_video_region_of_interest_meta(buffer, "nothing", 0, 0, 0, 0);
}

static gboolean remove_detection(GstBuffer *buffer, GstMeta **meta, gpointer unused) {
  if ((*meta)->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE ||
      gcv_meta_is_analytics(*meta))
    *meta = NULL;
  return TRUE;
}

void gcv_detections_remove(GstBuffer *buffer) {
  gst_buffer_foreach_meta(buffer, remove_detection, NULL);
}

gboolean gcv_labels_are_blank(const char *list) {
  return !list || !list[strspn(list, SEPARATORS)];
}

/* A label may hold spaces, so it is looked for in the list, between separators. */
gboolean gcv_labels_hold(const char *list, GQuark label) {
  const char *text = label ? g_quark_to_string(label) : "";
  const gsize length = strlen(text);
  for (const char *at = list; length > 0 && *(at += strspn(at, SEPARATORS));
       at += strcspn(at, SEPARATORS))
    if (g_ascii_strncasecmp(at, text, length) == 0 && strchr(SEPARATORS, at[length]))
      return TRUE;
  return FALSE;
}

void gcv_box_add_margin(GcvRect box, double margin, double rect[4]) {
  /* A frame that QoS drops comes before the settings are checked. */
  margin = fmin(fmax(margin, 0), GCV_MAX_SIDE);
  for (int axis = 0; axis < 2; axis++) {
    const double room = ceil(margin < 1 ? margin * (axis ? box.height : box.width) : margin);
    rect[axis] -= room;
    rect[2 + axis] += 2 * room;
  }
}
