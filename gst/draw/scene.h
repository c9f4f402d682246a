/* What cudadraw makes of a frame's metas and its own settings. */
#pragma once

#include "common/metas/detections.h"
#include "gst/base/element.h"
#include "gst/draw/lettering.h"

/* The element's stream state. */
typedef struct {
  GcvAtlas atlas;
  GcvLettering lettering;
  char *font;         /* that the lettering has */
  GArray *detections; /* of the last result */
  GstClockTime result_time;
  GString *piece; /* of a caption */
  GcvClass frame_class;
  GstClockTime class_time;
} GcvScene;

void gcv_scene_clear(gpointer scene);
/* The frame's marks. What has been prepared is a GcvStyle. */
GBytes *gcv_scene_draw(const GcvFrameContext *context, GstBuffer *input);
