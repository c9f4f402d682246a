/* The image-orientation tag of an element that turns pictures. */
#include "gst/filter.h"

GstEvent *gcv_filter_follow_orientation(GcvFilter *self, GstEvent *event) {
  GstTagList *tags = NULL;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_event_parse_tag(event, &tags);
  if (!gst_video_orientation_from_tag(tags, &direction))
    return event;
  GST_OBJECT_LOCK(self);
  self->staged->tagged_direction = direction;
  self->is_staged = TRUE;
  GST_OBJECT_UNLOCK(self);
  g_object_notify(G_OBJECT(self), "video-direction");
  return event;
}
