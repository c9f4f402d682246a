/* What to hide in a frame: its boxes, those of the frames around it, fixed zones, or all of it. */
#pragma once

#include "common/metas/detections.h"
#include "gst/base/element.h"

typedef enum { GCV_REGIONS_NONE, GCV_REGIONS_META } GcvRegionsChoice;
typedef enum { GCV_MISSING_HOLD, GCV_MISSING_PASS, GCV_MISSING_BLUR_ALL } GcvMissingChoice;

#define GCV_DEFAULT_HOLD (500 * GST_MSECOND)
#define GCV_MAX_LOOKAHEAD (10 * GST_SECOND)

typedef struct {
  int regions; /* GcvRegionsChoice */
  char *labels, *zones;
  double margin;
  int on_missing; /* GcvMissingChoice */
  guint64 hold, lookahead;
} GcvRegionSettings;

/* What the detector has said so far. */
typedef struct {
  GArray *sightings; /* GcvSighting, oldest first */
  gboolean has_result;
  GstClockTime result_time;
  int width, height;        /* of the frames that all this is about */
  gboolean had_other_boxes; /* which were held when the frame's size changed */
} GcvRegionState;

/* Whether there are boxes to work in. With none, the work covers the frame. */
gboolean gcv_regions_are_used(const GcvRegionSettings *settings);
gboolean gcv_regions_check(GcvBuild *build, const GcvRegionSettings *settings);

/* The hooks of an element whose stream state is a GcvRegionState. Frame data is for
 * common/ops/boxes/boxes.h. */
gpointer gcv_regions_prepare(const GcvRegionSettings *settings);
GBytes *gcv_regions_find(const GcvRegionSettings *settings, const GcvFrameContext *context,
                         GstBuffer *input);
void gcv_regions_revise(const GcvRegionSettings *settings, const GcvFrameContext *context,
                        GcvEarlierFrame *earlier);
void gcv_region_state_clear(gpointer state);

/* Where each object was last seen, and where it may be at another time. */

typedef struct {
  GcvDetection detection;
  GstClockTime time;
  GstClockTime unseen_for; /* before that time; GST_CLOCK_TIME_NONE for a new object */
  double velocity[2];      /* pixels a second */
} GcvSighting;

/* Drops the sightings that are older than `hold`, and those whose objects are detected again. Then
 * appends one for each detection. */
void gcv_sightings_update(GArray *sightings, const GArray *detections, GstClockTime now,
                          GstClockTime hold);
void gcv_sightings_scale(GArray *sightings, double across, double down);
/* The x, y, width and height that hide the object at an earlier or later time. */
void gcv_sighting_cover(const GcvSighting *sighting, GstClockTime time, double rect[4]);
