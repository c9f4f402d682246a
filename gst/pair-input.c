#include "gst/pair-input.h"

/* Containers round timestamps to milliseconds, so a frame may seem to overlap the next. */
#define TIMESTAMP_ROUNDING (2 * GST_MSECOND)

static GstClockTimeDiff running_time(const GstSegment *segment, GstClockTime timestamp) {
  guint64 magnitude = 0;
  int sign = gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, timestamp, &magnitude);
  return sign ? sign * (GstClockTimeDiff)magnitude : GST_CLOCK_STIME_NONE;
}

static GcvSpan span_of(const GstSegment *segment, GstClockTime timestamp, GstClockTime duration) {
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(timestamp))
    return GCV_NO_SPAN;
  GstClockTimeDiff first = running_time(segment, timestamp);
  GstClockTimeDiff last =
      GST_CLOCK_TIME_IS_VALID(duration) ? running_time(segment, timestamp + duration) : first;
  /* Played backwards, a frame starts at its end. */
  return (GcvSpan){MIN(first, last), MAX(first, last)};
}

void gcv_pair_input_reset(GcvPairInput *input) {
  *input = (GcvPairInput){.pad = input->pad};
  gst_segment_init(&input->segment, GST_FORMAT_UNDEFINED);
}

GcvSpan gcv_pair_input_note_event(GcvPairInput *input, GstEvent *event) {
  GstClockTime timestamp = GST_CLOCK_TIME_NONE, duration = GST_CLOCK_TIME_NONE;
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_STREAM_START:
    input->origin = gst_event_get_seqnum(event);
    break;
  case GST_EVENT_SEGMENT:
    gst_event_copy_segment(event, &input->segment);
    input->segment_seqnum = gst_event_get_seqnum(event);
    input->thread = g_thread_self();
    break;
  case GST_EVENT_GAP:
    gst_event_parse_gap(event, &timestamp, &duration);
    break;
  default:
    break;
  }
  return span_of(&input->segment, timestamp, duration);
}

GcvSpan gcv_pair_input_note_frame(GcvPairInput *input, GstBuffer *buffer) {
  input->thread = g_thread_self();
  return span_of(&input->segment, GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
}

static GcvTimedFrame *upcoming_frame(const GcvSideStream *side, guint index) {
  return &g_array_index(side->upcoming, GcvTimedFrame, index);
}

void gcv_side_stream_init(GcvSideStream *side) {
  side->upcoming = g_array_new(FALSE, FALSE, sizeof(GcvTimedFrame));
  gcv_side_stream_reset(side);
}

void gcv_side_stream_clear(GcvSideStream *side) {
  gcv_side_stream_reset(side);
  g_array_unref(side->upcoming);
}

void gcv_side_stream_reset(GcvSideStream *side) {
  gcv_side_stream_flush(side);
  gst_clear_buffer(&side->current.frame.buffer);
  *side = (GcvSideStream){.input = side->input, .upcoming = side->upcoming, .latest = GCV_NO_SPAN};
  gcv_pair_input_reset(&side->input);
}

void gcv_side_stream_flush(GcvSideStream *side) {
  while (side->upcoming->len)
    gcv_side_stream_step(side, GST_CLOCK_STIME_NONE);
  side->latest = GCV_NO_SPAN;
  side->aged_from = 0;
  side->is_stale = TRUE;
  side->has_ended = FALSE;
}

void gcv_side_stream_add(GcvSideStream *side, GstBuffer *buffer, GcvSpan span) {
  if (gcv_side_stream_has_frame(side))
    side->has_moved |= !GST_BUFFER_PTS_IS_VALID(buffer) || GST_BUFFER_PTS(buffer) != side->last_pts;
  side->last_pts = GST_BUFFER_PTS(buffer);
  side->latest = span;
  GcvTimedFrame timed = {{buffer, side->format, gst_util_seqnum_next()}, span.start};
  g_array_append_val(side->upcoming, timed);
}

void gcv_side_stream_step(GcvSideStream *side, GstClockTimeDiff now) {
  gst_clear_buffer(&side->current.frame.buffer);
  side->current = *upcoming_frame(side, 0);
  g_array_remove_index(side->upcoming, 0);
  side->aged_from = GST_CLOCK_STIME_IS_VALID(side->current.time) ? side->current.time : now;
  side->is_used = side->is_stale = FALSE;
}

static gboolean next_is_due(const GcvSideStream *side, GstClockTimeDiff time) {
  if (!side->current.frame.buffer || side->is_stale)
    return TRUE;
  GstClockTimeDiff next = upcoming_frame(side, 0)->time;
  /* Without timestamps, frames pair off in order. */
  return GST_CLOCK_STIME_IS_VALID(time) && GST_CLOCK_STIME_IS_VALID(next) ? next <= time
                                                                          : side->is_used;
}

gboolean gcv_side_stream_advance(GcvSideStream *side, GstClockTimeDiff time) {
  guint length = side->upcoming->len;
  while (side->upcoming->len && next_is_due(side, time))
    gcv_side_stream_step(side, time);
  return side->upcoming->len < length;
}

gboolean gcv_side_stream_is_settled(const GcvSideStream *side, const GcvPairInput *main,
                                    GcvSpan span) {
  if (!side->current.frame.buffer || side->input.is_flushing)
    return FALSE;
  if (side->has_ended || side->upcoming->len)
    return TRUE;
  if (!GST_CLOCK_STIME_IS_VALID(span.start) || !GST_CLOCK_STIME_IS_VALID(side->latest.start))
    return !side->is_used && !side->is_stale;

  /* A slight overlap does not count as cover. Behind a tee the frame's twin is on its way, so
   * there even a camera's jitter must not. */
  GstClockTimeDiff slack = (span.end - span.start) / 2;
  if (side->input.origin != main->origin)
    slack = MIN(slack, (GstClockTimeDiff)TIMESTAMP_ROUNDING);
  return side->latest.start >= span.start || side->latest.end > span.start + slack;
}

gboolean gcv_side_stream_has_frame(const GcvSideStream *side) {
  return side->current.frame.buffer || side->upcoming->len;
}

gboolean gcv_side_stream_is_still(const GcvSideStream *side) {
  return side->has_ended && !side->has_moved;
}

static void leave_pool(GstBuffer **buffer) {
  GstBuffer *copy = *buffer && (*buffer)->pool ? gst_buffer_copy_deep(*buffer) : NULL;
  if (copy)
    gst_mini_object_take((GstMiniObject **)buffer, GST_MINI_OBJECT(copy));
}

void gcv_side_stream_leave_pool(GcvSideStream *side) {
  leave_pool(&side->current.frame.buffer);
  for (guint i = 0; i < side->upcoming->len; i++)
    leave_pool(&upcoming_frame(side, i)->frame.buffer);
}

GstBuffer *gcv_side_buffer_make_keepable(GstBuffer *buffer) {
  if (!buffer->pool)
    return buffer;
  guint max_buffers = 0;
  GstStructure *config = gst_buffer_pool_get_config(buffer->pool);
  gst_buffer_pool_config_get_params(config, NULL, NULL, NULL, &max_buffers);
  gst_structure_free(config);
  if (max_buffers && max_buffers < GCV_SIDE_POOL_MIN)
    leave_pool(&buffer);
  return buffer;
}
