/* What to hide in a frame: its boxes, those of the frames around it, fixed zones, or all of it. */
#pragma once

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
} GcvRegionMemo;

/* Whether there are boxes to work in. With none, the work covers the frame. */
gboolean gcv_regions_are_used(const GcvRegionSettings *settings);
gboolean gcv_regions_check(GcvBuild *build, const GcvRegionSettings *settings);

/* The hooks of an element whose memo is a GcvRegionMemo. Frame data is for common/blur/boxes.h. */
gpointer gcv_regions_prepare(const GcvRegionSettings *settings);
GBytes *gcv_regions_find(const GcvRegionSettings *settings, const GcvView *view, GstBuffer *input);
void gcv_regions_revise(const GcvRegionSettings *settings, const GcvView *view,
                        GcvEarlierFrame *earlier);
void gcv_region_memo_clear(gpointer memo);
