/* Frames that wait until their element has seen the next ones, and the events between them. */
#pragma once

#include "gst/base/filter.h"

typedef struct {
  GcvEarlierFrame seen;
  GstBuffer *copy, *mask;  /* private; the mask may be NULL */
  GcvOperation *operation; /* from the settings at its arrival */
  GQueue events;           /* that came after it */
} GcvWaitingFrame;

GstClockTime gcv_lookahead_of(const GcvFilter *self, const GcvSettings *settings);
/* Takes over the frame that the element has just inspected, and pushes those that are due. */
GstFlowReturn gcv_lookahead_add(GcvFilter *self, const GcvWaitingFrame *frame);
/* Call before handling any event. Returns TRUE if it has taken the event, to pass it on later. */
gboolean gcv_lookahead_take_event(GcvFilter *self, GstEvent *event);
/* Pushes all. */
void gcv_lookahead_drain(GcvFilter *self);
void gcv_lookahead_discard(GcvFilter *self);
void gcv_lookahead_add_latency(GcvFilter *self, GstQuery *query);
