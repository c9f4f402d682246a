/* Where each object was last seen, and where it may be at another time. */
#pragma once

#include "gst/base/detections.h"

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
