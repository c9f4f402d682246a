/* Copies of detections that lose none. GStreamer 1.28.1 blanks those in an analytics meta that it
 * copies. */
#pragma once

#include <gst/gst.h>

/* Whether gcv_analytics_copy() looks after this meta. */
gboolean gcv_meta_is_analytics(const GstMeta *meta);
/* Adds one buffer's analytics to another's. FALSE if GStreamer cannot merge them. */
gboolean gcv_analytics_copy(GstBuffer *to, GstBuffer *from);
/* Makes the buffer's analytics survive copies by anyone. */
void gcv_analytics_guard(GstBuffer *buffer);
/* A writable buffer with the same memory and metas. */
GstBuffer *gcv_buffer_share(GstBuffer *buffer);
