#include "gst/base/filter-private.h"

#include "gst/base/settings.h"

#define MAX_FRAMES 1024
#define MAX_GB 2
#define MAX_EVENTS_AFTER_A_FRAME 1024
/* Matroska rounds times to milliseconds. */
#define ROUNDING GST_MSECOND

GstClockTime gcv_lookahead_of(const GcvFilter *self, const GcvSettings *settings) {
  const GcvInspection *inspection = self->element->inspection;
  return inspection && inspection->get_lookahead ? inspection->get_lookahead(settings) : 0;
}

static void free_frame(GcvWaitingFrame *frame) {
  g_bytes_unref(frame->seen.data);
  gst_clear_buffer(&frame->copy);
  gst_clear_buffer(&frame->mask);
  gcv_operation_unref(frame->operation);
  g_free(frame);
}

static GstFlowReturn push_oldest(GcvFilter *self) {
  GcvWaitingFrame *frame = g_queue_pop_head(&self->waiting);
  GstBuffer *output = NULL;
  GstFlowReturn flow = gcv_process_waiting(self, frame, &output);
  if (output)
    flow = gst_pad_push(self->parent.srcpad, output);
  for (GstEvent *event; (event = g_queue_pop_head(&frame->events));)
    gcv_base_transform_class()->sink_event(&self->parent, event);
  free_frame(frame);
  return flow;
}

/* Pushes the frames for which one of this time would come too late. */
static GstFlowReturn push_due(GcvFilter *self, GstClockTime next) {
  const GstClockTime lookahead = gcv_lookahead_of(self, self->settings);
  GstFlowReturn flow = GST_FLOW_OK;
  for (const GcvWaitingFrame *oldest;
       flow == GST_FLOW_OK && (oldest = g_queue_peek_head(&self->waiting)) &&
       (lookahead == 0 || next - oldest->seen.time > lookahead + ROUNDING);)
    flow = push_oldest(self);
  return flow;
}

static gboolean is_overfull(const GcvFilter *self) {
  return self->waiting.length > MIN(MAX_FRAMES, ((guint64)MAX_GB << 30) / self->in.layout.size);
}

/* Nothing is known of what comes after it, so the work covers all of it. */
static GstFlowReturn push_early(GcvFilter *self, const GcvFrameContext *context) {
  if (gcv_frame_context_should_warn(context, GCV_WARNING_LOOKAHEAD))
    GST_ELEMENT_WARNING(self, RESOURCE, NO_SPACE_LEFT,
                        ("lookahead would hold more than %d frames or %d GB, so frames leave "
                         "early, blurred whole. Lower it.",
                         MAX_FRAMES, MAX_GB),
                        (NULL));
  GcvWaitingFrame *oldest = g_queue_peek_head(&self->waiting);
  g_clear_pointer(&oldest->seen.data, g_bytes_unref);
  return push_oldest(self);
}

GstFlowReturn gcv_lookahead_add(GcvFilter *self, const GcvWaitingFrame *frame) {
  const GcvFrameContext context = gcv_hooks_frame_context(self, frame->copy, NULL);
  g_queue_push_tail(&self->waiting, g_memdup2(frame, sizeof *frame));
  const GstFlowReturn flow = push_due(self, self->timeline.now + self->timeline.period);
  return flow == GST_FLOW_OK && is_overfull(self) ? push_early(self, &context) : flow;
}

void gcv_lookahead_drain(GcvFilter *self) {
  while (self->waiting.length > 0)
    push_oldest(self);
}

void gcv_lookahead_discard(GcvFilter *self) {
  for (GcvWaitingFrame *frame; (frame = g_queue_pop_head(&self->waiting)); free_frame(frame)) {
    for (GstEvent *event; (event = g_queue_pop_head(&frame->events)); gst_event_unref(event))
      /* These outlast a flush, and upstream will not send them again. */
      if (GST_EVENT_IS_STICKY(event))
        gst_pad_store_sticky_event(self->parent.srcpad, event);
  }
}

static void wait_out_gap(GcvFilter *self, GstEvent *gap) {
  GstClockTime start = 0, duration = 0;
  gst_event_parse_gap(gap, &start, &duration);
  const GstClockTime end =
      gcv_hooks_running_time(self, start + (GST_CLOCK_TIME_IS_VALID(duration) ? duration : 0));
  const GcvTimeline *timeline = &self->timeline;
  if (!GST_CLOCK_TIME_IS_VALID(end) || !GST_CLOCK_TIME_IS_VALID(timeline->running_time))
    gcv_lookahead_drain(self);
  else if (end > timeline->running_time)
    push_due(self, timeline->now + (end - timeline->running_time));
}

gboolean gcv_lookahead_take_event(GcvFilter *self, GstEvent *event) {
  if (!GST_EVENT_IS_SERIALIZED(event) || self->waiting.length == 0)
    return FALSE;
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_STOP:
    gcv_lookahead_discard(self);
    break;
  case GST_EVENT_STREAM_START:
  case GST_EVENT_CAPS:
  case GST_EVENT_SEGMENT:
  case GST_EVENT_SEGMENT_DONE:
  case GST_EVENT_STREAM_GROUP_DONE:
  case GST_EVENT_EOS:
    gcv_lookahead_drain(self);
    break;
  case GST_EVENT_GAP:
    wait_out_gap(self, event);
    break;
  default:
    break;
  }
  GcvWaitingFrame *newest = g_queue_peek_tail(&self->waiting);
  if (newest && newest->events.length < MAX_EVENTS_AFTER_A_FRAME) {
    g_queue_push_tail(&newest->events, event);
    return TRUE;
  }
  gcv_lookahead_drain(self);
  return FALSE;
}

void gcv_lookahead_add_latency(GcvFilter *self, GstQuery *query) {
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
  const GstClockTime lookahead = gcv_lookahead_of(self, settings) + gcv_interlacing_latency(self);
  gboolean is_live = FALSE;
  GstClockTime min = 0, max = 0;
  gst_query_parse_latency(query, &is_live, &min, &max);
  gst_query_set_latency(query, is_live, min + lookahead,
                        GST_CLOCK_TIME_IS_VALID(max) ? max + lookahead : max);
}
