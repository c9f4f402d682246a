/* Shows an element each frame, and passes on its messages and metas. */
#pragma once

#include "gst/filter.h"

GcvView gcv_hooks_view(const GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings);
GBytes *gcv_hooks_inspect(const GcvFilter *self, GstBuffer *input);
/* Whether to measure the frame of this time, which it then remembers. */
gboolean gcv_hooks_is_due(GcvFilter *self, GstClockTime time);
/* These take the buffer, and return it or a writable copy. */
GstBuffer *gcv_hooks_report(GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings);
GstBuffer *gcv_hooks_annotate(GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings);
