/* Holds each main frame of cudapair until its side frames are known, and then pushes it.
 *
 * A main frame that cannot leave yet is parked and its thread returns, because behind a tee that
 * thread has yet to deliver the side frame. The main stream's thread does the pushing whenever it
 * is here, on any pad. The source pad's task pushes only when that thread is away.
 *
 * GstAggregator does not fit: unless live, it runs only when every pad has a buffer queued, and it
 * passes a flush on only when every pad has had it. */
#pragma once

#include "gst/pair/input.h"

typedef struct {
  GstClockTime latency; /* GST_CLOCK_TIME_NONE: one frame */
  GstClockTime max_age; /* GST_CLOCK_TIME_NONE: by the side's period */
  int mask_threshold;   /* -1: black */
} GcvPairSettings;

typedef struct GcvMatcher GcvMatcher;

GcvMatcher *gcv_matcher_new(GstElement *element, GstPad *sink, GstPad *src);
void gcv_matcher_free(GcvMatcher *self);

void gcv_matcher_start(GcvMatcher *self);
/* Ends all waiting. */
void gcv_matcher_stop(GcvMatcher *self);
/* Lets go of all frames, once no pad is active. */
void gcv_matcher_reset(GcvMatcher *self);
/* The source pad's task. It returns when stopped. */
void gcv_matcher_run(GcvMatcher *self);
void gcv_matcher_set_playing(GcvMatcher *self, gboolean is_playing);

/* pad is NULL to remove the side. */
void gcv_matcher_set_side(GcvMatcher *self, GcvSide which, GstPad *pad, gboolean joins_late);
/* Makes main frames wait for a side that is yet to be linked. */
void gcv_matcher_promise_side(GcvMatcher *self, GcvSide which);
void gcv_matcher_side_unlinked(GcvMatcher *self);

GstFlowReturn gcv_matcher_main_frame(GcvMatcher *self, GstBuffer *buffer,
                                     const GcvPairSettings *settings);
/* Takes a serialised event or a flush. */
GstFlowReturn gcv_matcher_main_event(GcvMatcher *self, GstEvent *event);
/* Waits until all of the main stream has left. FALSE when flushing. */
gboolean gcv_matcher_drain_main(GcvMatcher *self);
/* How many main frames wait here while the sides keep up. */
guint gcv_matcher_count_held_frames(GcvMatcher *self, GstClockTime latency);

GstFlowReturn gcv_matcher_side_frame(GcvMatcher *self, GcvSide which, GstBuffer *buffer);
gboolean gcv_matcher_side_event(GcvMatcher *self, GcvSide which, GstEvent *event);
void gcv_matcher_drain_side(GcvMatcher *self, GcvSide which);
/* Releases a side's thread if it waits, and refuses its frames from now on. */
void gcv_matcher_stop_side(GcvMatcher *self, GcvSide which);

/* Takes a seek, and sends it to the main stream and to the sides that must follow. */
gboolean gcv_matcher_seek(GcvMatcher *self, GstEvent *seek);
gboolean gcv_matcher_query_latency(GcvMatcher *self, GstQuery *query, GstClockTime latency);
