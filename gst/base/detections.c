#include "gst/base/detections.h"

static void add_detection(GArray *detections, GcvDetection detection) {
  if (detection.box.width > 0 && detection.box.height > 0)
    g_array_append_val(detections, detection);
}

static GcvDetectorState read_region(const GstVideoRegionOfInterestMeta *region,
                                    GArray *detections) {
  /* A detector's negative corner arrives as a huge unsigned one. */
  const GcvRect box = {(int)region->x, (int)region->y, (int)MIN(region->w, G_MAXINT),
                       (int)MIN(region->h, G_MAXINT)};
  add_detection(detections, (GcvDetection){box, region->roi_type});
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

static GcvDetection read_record(GstAnalyticsODMtd *record, gboolean has_tracks) {
  GcvDetection found = {.label = gst_analytics_od_mtd_get_obj_type(record)};
  float confidence = 0;
  gst_analytics_od_mtd_get_location(record, &found.box.x, &found.box.y, &found.box.width,
                                    &found.box.height, &confidence);
  GstAnalyticsTrackingMtd track;
  GstClockTime first_seen = 0, last_seen = 0;
  gboolean is_lost = FALSE;
  found.is_tracked =
      has_tracks &&
      gst_analytics_relation_meta_get_direct_related(
          record->meta, record->id, GST_ANALYTICS_REL_TYPE_ANY,
          gst_analytics_tracking_mtd_get_mtd_type(), NULL, &track) &&
      gst_analytics_tracking_mtd_get_info(&track, &found.track, &first_seen, &last_seen, &is_lost);
  return found;
}

static GcvDetectorState read_analytics(GstAnalyticsRelationMeta *meta, GArray *detections) {
  gpointer tracks = NULL, boxes = NULL;
  GstAnalyticsMtd record;
  const gboolean has_tracks = gst_analytics_relation_meta_iterate(
      meta, &tracks, gst_analytics_tracking_mtd_get_mtd_type(), &record);
  /* A tracker goes on listing its tracks when the detector has stopped. */
  GcvDetectorState state = has_tracks ? GCV_DETECTOR_SILENT : GCV_DETECTOR_ANSWERED;
  while (gst_analytics_relation_meta_iterate(meta, &boxes, gst_analytics_od_mtd_get_mtd_type(),
                                             &record)) {
    add_detection(detections, read_record(&record, has_tracks));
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

void gcv_detections_add_empty(GstBuffer *buffer) {
#ifdef GCV_HAVE_ANALYTICS
  if (!gst_buffer_get_analytics_relation_meta(buffer))
    gst_buffer_add_analytics_relation_meta(buffer);
#else
  gst_buffer_add_video_region_of_interest_meta(buffer, "nothing", 0, 0, 0, 0);
#endif
}
