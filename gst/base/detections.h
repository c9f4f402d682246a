/* What a detector has said about a frame, in region-of-interest and analytics metas. */
#pragma once

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "common/image/format.h"

typedef struct {
  GcvRect box;
  GQuark label;
  gboolean is_tracked;
  guint64 track;
} GcvDetection;

/* Of a frame's metas, the last in this order counts. */
typedef enum {
  GCV_DETECTOR_SILENT,
  GCV_DETECTOR_ANSWERED, /* perhaps that nobody is there */
  GCV_DETECTOR_GARBLED,  /* it found something, but a copy of the buffer lost the boxes */
} GcvDetectorState;

/* Appends a GcvDetection for each box that has an area. */
GcvDetectorState gcv_detections_read(GstBuffer *buffer, GArray *detections);
/* Says on a writable buffer that a detector has found nothing. */
void gcv_detections_add_empty(GstBuffer *buffer);

#ifdef GCV_HAVE_ANALYTICS
/* GStreamer 1.28.1 leaves a record of no type for each detection that it copies. */
gboolean gcv_detections_have_blank(GstAnalyticsRelationMeta *meta);
#endif
