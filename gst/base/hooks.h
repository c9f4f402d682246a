/* Shows an element each frame, and passes on its messages and metas. */
#pragma once

#include "gst/base/filter.h"

GcvView gcv_hooks_view(const GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings);
GstClockTime gcv_hooks_running_time(const GcvFilter *self, GstClockTime timestamp);
void gcv_hooks_prepare(GcvFilter *self);
/* Call once for each frame that arrives. It also revises those that wait. */
GBytes *gcv_hooks_inspect(GcvFilter *self, GstBuffer *input);
/* Lets the element post its last message, and zeroes its memo. */
void gcv_hooks_forget(GcvFilter *self);
/* Whether to measure the frame of this time, which it then remembers. */
gboolean gcv_hooks_is_due(GcvFilter *self, GstClockTime time);
/* These take the buffer, and return it or a writable copy. */
GstBuffer *gcv_hooks_report(GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings);
GstBuffer *gcv_hooks_annotate(GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings);
