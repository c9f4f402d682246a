/* Which boxes of a frame to hide: those of its metas, those of a frame before it, and fixed zones.
 */
#pragma once

#include "gst/element.h"

typedef enum { GCV_REGIONS_NONE, GCV_REGIONS_META } GcvRegionsChoice;
typedef enum { GCV_MISSING_HOLD, GCV_MISSING_PASS, GCV_MISSING_BLUR_ALL } GcvMissingChoice;

#define GCV_DEFAULT_HOLD (500 * GST_MSECOND)

typedef struct {
  int regions; /* GcvRegionsChoice */
  char *labels, *zones;
  double margin;
  int on_missing; /* GcvMissingChoice */
  guint64 hold;
} GcvRegionSettings;

/* The last frame that had boxes. */
typedef struct {
  GArray *boxes; /* GcvRect, as in its metas */
  GstClockTime time;
  int width, height;
} GcvHeldBoxes;

/* Whether there are boxes to work in. With none, the work covers the frame. */
gboolean gcv_regions_are_used(const GcvRegionSettings *settings);
gboolean gcv_regions_check(GcvBuild *build, const GcvRegionSettings *settings);
/* Frame data for common/blur/boxes.h. The view's memo is a GcvHeldBoxes. */
GBytes *gcv_regions_find(const GcvRegionSettings *settings, const GcvView *view, GstBuffer *input);
void gcv_held_boxes_clear(gpointer held);
