/* What a detector has said about a frame, in region-of-interest and analytics metas. */
#pragma once

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include "common/image/format.h"

/* What a classifier has said. */
typedef struct {
  GQuark name; /* 0 if none has */
  float score;
} GcvClass;

typedef struct {
  GcvRect box;
  GQuark label;
  gboolean is_tracked;
  guint64 track;
  float score; /* negative if there is none */
  int record;  /* its id in the analytics meta, or -1 */
  GcvClass class;
  GstMeta *meta; /* that it was read from */
} GcvDetection;

/* Of a frame's metas, the last in this order counts. */
typedef enum {
  GCV_DETECTOR_SILENT,
  GCV_DETECTOR_ANSWERED, /* perhaps that nobody is there */
  GCV_DETECTOR_GARBLED,  /* it found something, but a copy of the buffer lost the boxes */
} GcvDetectorState;

/* Appends a GcvDetection for each box that has an area. */
GcvDetectorState gcv_detections_read(GstBuffer *buffer, GArray *detections);
/* To a writable buffer. With none, it says that a detector has found nothing. */
void gcv_detections_add(GstBuffer *buffer, const GcvDetection *detections, guint count);
/* As a region-of-interest meta. */
void gcv_detections_add_region(GstBuffer *buffer, const GcvDetection *detection);
/* A region of no area, which also says that a detector has found nothing. */
void gcv_detections_add_nothing(GstBuffer *buffer);
void gcv_detections_remove(GstBuffer *buffer);

/* Whether a list as users write it, such as "person, traffic light", has no label. */
gboolean gcv_labels_are_blank(const char *list);
gboolean gcv_labels_hold(const char *list, GQuark label);

/* Widens x, y, width, height by a margin: a share of the box's sides if below 1, else pixels. */
void gcv_box_add_margin(GcvRect box, double margin, double rect[4]);

/* The latest that belongs to no box. */
GcvClass gcv_detections_read_frame_class(GstBuffer *buffer);

#ifdef GCV_HAVE_ANALYTICS
/* Gives its class to a box that was read from this buffer, or else to the whole frame. */
void gcv_detections_add_class(GstBuffer *buffer, const GcvDetection *detection);
/* GStreamer 1.28.1 leaves a record of no type for each detection that it copies. */
gboolean gcv_detections_have_blank(GstAnalyticsRelationMeta *meta);
#endif
