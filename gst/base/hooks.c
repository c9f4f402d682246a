#include "gst/base/filter-private.h"

#include <string.h>

#include "gst/base/metas.h"

/* For frames with neither timestamps nor durations. */
#define USUAL_PERIOD (GST_SECOND / 30)

GstClockTime gcv_hooks_running_time(const GcvFilter *self, GstClockTime timestamp) {
  const GstSegment *segment = &self->parent.segment;
  return segment->format == GST_FORMAT_TIME
             ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, timestamp)
             : GST_CLOCK_TIME_NONE;
}

GstClockTime gcv_hooks_stream_time(const GcvFilter *self, GstClockTime timestamp) {
  const GstSegment *segment = &self->parent.segment;
  return segment->format == GST_FORMAT_TIME
             ? gst_segment_to_stream_time(segment, GST_FORMAT_TIME, timestamp)
             : GST_CLOCK_TIME_NONE;
}

static GcvFrameContext context_at(const GcvFilter *self, GstClockTime running_time,
                                  const GcvResults *results) {
  return (GcvFrameContext){.settings = self->settings,
                           .in = &self->in,
                           .out = self->natural.type ? &self->natural : &self->out,
                           .stream_state = self->stream_state,
                           .running_time = running_time,
                           .results = results,
                           .time = self->timeline.now,
                           .prepared = self->prepared,
                           .element = GST_ELEMENT_CAST(self),
                           .stream_time = self->timeline.stream_time,
                           .first_item = self->first_item};
}

GcvFrameContext gcv_hooks_frame_context(const GcvFilter *self, GstBuffer *buffer,
                                        const GcvResults *results) {
  return context_at(self, gcv_hooks_running_time(self, GST_BUFFER_PTS(buffer)), results);
}

gboolean gcv_frame_context_should_warn(const GcvFrameContext *context, GcvWarning warning) {
  GcvFilter *self = GCV_FILTER(context->element);
  const guint before = self->warnings;
  self->warnings |= 1U << warning;
  return self->warnings != before;
}

void gcv_frame_context_warn_of_lost_boxes(const GcvFrameContext *context) {
  if (gcv_frame_context_should_warn(context, GCV_WARNING_LOST_BOXES))
    GST_ELEMENT_WARNING(context->element, STREAM, FAILED,
                        ("Some boxes are missing, because GStreamer 1.28.1 lost them in copying a "
                         "buffer. Put a cudavision element right after the detector, or update "
                         "GStreamer."),
                        (NULL));
}

void gcv_hooks_prepare(GcvFilter *self) {
  const GcvFrameContext context = context_at(self, GST_CLOCK_TIME_NONE, NULL);
  gcv_late_reports_flush(self);
  g_free(self->prepared);
  self->prepared = self->element->prepare ? self->element->prepare(&context) : NULL;
}

/* Where timestamps are missing or stand still, each frame takes its duration. */
static void advance_timeline(GcvFilter *self, GstBuffer *input) {
  const GcvTimeline last = self->timeline;
  const GstSegment *segment = &self->parent.segment;
  const GstClockTime timestamp = GST_BUFFER_PTS(input), duration = GST_BUFFER_DURATION(input);
  const GstClockTime time = gcv_hooks_running_time(self, timestamp);
  GstClockTime step = last.now ? last.period : USUAL_PERIOD;
  if (last.now && GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(last.running_time) &&
      time != last.running_time)
    step = MAX(time, last.running_time) - MIN(time, last.running_time);
  /* One long step is a dropout, and two are a slow stream. */
  GstClockTime period = last.now ? MIN(step, last.step) : step;
  if (GST_CLOCK_TIME_IS_VALID(duration) && duration > 0)
    period = (GstClockTime)ceil((double)duration / fabs(segment->rate));
  self->timeline = (GcvTimeline){
      last.now + step, step, period, timestamp, gcv_hooks_stream_time(self, timestamp), time};
}

GBytes *gcv_hooks_inspect(GcvFilter *self, GstBuffer *input) {
  const GcvElement *element = self->element;
  if (element->inspection || element->analysis)
    advance_timeline(self, input);
  if (!element->inspection)
    return NULL;
  const GcvFrameContext context = context_at(self, self->timeline.running_time, NULL);
  GBytes *data = element->inspection->inspect(&context, input);
  for (GList *link = self->waiting.head; link; link = link->next)
    element->inspection->revise(&context, &((GcvWaitingFrame *)link->data)->seen);
  return data;
}

static GstStructure *new_result(const GcvFilter *self, const GcvTimeline *last,
                                GstClockTime duration) {
  return gst_structure_new(self->element->name, "timestamp", G_TYPE_UINT64, last->timestamp,
                           "stream-time", G_TYPE_UINT64, last->stream_time, "running-time",
                           G_TYPE_UINT64, last->running_time, "duration", G_TYPE_UINT64, duration,
                           NULL);
}

static void conclude(GcvFilter *self) {
  const GcvFrameContext context = context_at(self, self->timeline.running_time, NULL);
  g_autoptr(GstStructure) result = new_result(self, &self->timeline, 0);
  if (self->element->analysis->conclude(&context, result) || self->outbox.skipped_event)
    gcv_outbox_post_last(&self->outbox,
                         gst_message_new_element(GST_OBJECT_CAST(self), g_steal_pointer(&result)));
}

void gcv_hooks_forget(GcvFilter *self) {
  gcv_late_reports_flush(self);
  if (!self->stream_state)
    return;
  if (self->element->analysis && self->element->analysis->conclude && self->settings->post_messages)
    conclude(self);
  if (self->element->stream_state.clear)
    self->element->stream_state.clear(self->stream_state);
  memset(self->stream_state, 0, self->element->stream_state.size);
}

gboolean gcv_hooks_is_due(GcvFilter *self, GstClockTime time) {
  const GcvSettings *settings = self->settings;
  if (!self->element->analysis ||
      !(settings->post_messages || settings->attach_meta || self->element->annotate))
    return FALSE;
  /* Timestamps are rounded, so three frames at 30 fps may fall just short of 100 ms. */
  if (GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(self->last_measured) &&
      (GstClockTime)ABS(GST_CLOCK_DIFF(self->last_measured, time)) + GST_USECOND <
          settings->interval)
    return FALSE;
  self->last_measured = time;
  return TRUE;
}

GstMessage *gcv_hooks_begin_report(GcvFilter *self, GstBuffer *input) {
  return gst_message_new_element(GST_OBJECT_CAST(self),
                                 new_result(self, &self->timeline, GST_BUFFER_DURATION(input)));
}

GstBuffer *gcv_hooks_report(GcvFilter *self, GstBuffer *buffer, const GcvResults *results,
                            GstMessage *begun) {
  const GcvFrameContext context = gcv_hooks_frame_context(self, buffer, results);
  g_autoptr(GstMessage) message = begun ? begun : gcv_hooks_begin_report(self, buffer);
  GstStructure *result = gst_message_writable_structure(message);
  self->element->analysis->report(&context, result);

  if (self->settings->attach_meta) {
    buffer = gcv_metas_make_writable(buffer);
    gcv_metas_attach_result(buffer, result);
  }
  if (self->settings->post_messages)
    gcv_outbox_post(&self->outbox, self->parent.sinkpad, g_steal_pointer(&message));
  return buffer;
}

void gcv_hooks_report_late(GcvFilter *self, const GcvOperation *operation,
                           const GcvTimeline *timeline, GstClockTime duration,
                           const GcvResults *results) {
  const GcvFrameContext context = {.settings = operation->settings,
                                   .in = &operation->in,
                                   .out = operation->natural.type ? &operation->natural
                                                                  : &operation->out,
                                   .stream_state = self->stream_state,
                                   .running_time = timeline->running_time,
                                   .results = results,
                                   .time = timeline->now,
                                   .prepared = self->prepared,
                                   .element = GST_ELEMENT_CAST(self)};
  GstStructure *result = new_result(self, timeline, duration);
  self->element->analysis->report(&context, result);
  gcv_outbox_post(&self->outbox, self->parent.sinkpad,
                  gst_message_new_element(GST_OBJECT_CAST(self), result));
}

GstBuffer *gcv_hooks_annotate(GcvFilter *self, GstBuffer *buffer, const GcvResults *results,
                              GBytes *frame_data) {
  GcvFrameContext context = gcv_hooks_frame_context(self, buffer, results);
  context.frame_data = frame_data;
  buffer = gcv_metas_make_writable(buffer);
  self->element->annotate(&context, buffer);
  return buffer;
}
