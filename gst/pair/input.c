#include "gst/pair/input.h"

/* Containers round timestamps, some to 1/600 s, so one moment may have two. */
#define TIMESTAMP_ROUNDING (2 * GST_MSECOND)
/* "One frame" for a stream with no frame rate. */
#define FALLBACK_FRAME_DURATION (GST_SECOND / 30)
/* By default a live frame lasts for the longer of these. */
#define SHORTEST_LIFE (200 * GST_MSECOND)
#define LIFE_IN_PERIODS 2
/* The times of frames in other laps. Differences between them cannot overflow. */
#define LONG_AGO (G_MININT64 / 4)
#define FAR_AHEAD (G_MAXINT64 / 4)
#define UNLIMITED G_MAXUINT

static GstClockTimeDiff running_time(const GstSegment *segment, GstClockTime timestamp) {
  guint64 magnitude = 0;
  int sign = gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, timestamp, &magnitude);
  return sign ? sign * (GstClockTimeDiff)magnitude : GST_CLOCK_STIME_NONE;
}

static GcvTimeSpan span_of(const GcvPairInput *input, GstClockTime timestamp,
                           GstClockTime duration) {
  const GstSegment *segment = &input->segment;
  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(timestamp))
    return (GcvTimeSpan){GST_CLOCK_STIME_NONE, GST_CLOCK_STIME_NONE, input->lap};
  GstClockTimeDiff first = running_time(segment, timestamp);
  GstClockTimeDiff last =
      GST_CLOCK_TIME_IS_VALID(duration) ? running_time(segment, timestamp + duration) : first;
  /* Played backwards, a frame starts at its end. */
  return (GcvTimeSpan){MIN(first, last), MAX(first, last), input->lap};
}

void gcv_pair_input_reset(GcvPairInput *input) {
  *input = (GcvPairInput){.pad = input->pad};
  gst_segment_init(&input->segment, GST_FORMAT_UNDEFINED);
}

static void note_segment(GcvPairInput *input, GstEvent *event) {
  const GstSegment *segment = &input->segment;
  gst_event_copy_segment(event, &input->segment);
  if (gst_event_get_seqnum(event) == input->lap.seqnum)
    return;
  GstClockTimeDiff start =
      span_of(input, segment->rate > 0 ? segment->start : segment->stop, 0).start;
  if (!GST_CLOCK_STIME_IS_VALID(start))
    start = 0;
  if (input->lap.seqnum == GST_SEQNUM_INVALID)
    input->first_lap_start = start;
  input->lap = (GcvLap){gst_event_get_seqnum(event), input->has_finished_lap,
                        start - input->first_lap_start};
  input->has_finished_lap = FALSE;
}

static GstClockTime period_in(GstEvent *caps_event) {
  GstCaps *caps = NULL;
  int frames = 0, seconds = 1;
  gst_event_parse_caps(caps_event, &caps);
  gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &frames, &seconds);
  return frames > 0 ? gst_util_uint64_scale_int(GST_SECOND, seconds, frames) : 0;
}

GcvTimeSpan gcv_pair_input_note_event(GcvPairInput *input, GstEvent *event) {
  GstClockTime timestamp = GST_CLOCK_TIME_NONE, duration = GST_CLOCK_TIME_NONE;
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_STREAM_START:
    input->origin = gst_event_get_seqnum(event);
    break;
  case GST_EVENT_SEGMENT:
    note_segment(input, event);
    input->thread = g_thread_self();
    break;
  case GST_EVENT_SEGMENT_DONE:
    /* Laps cannot be told apart in a stream that does not keep its seqnums. */
    input->has_finished_lap = gst_event_get_seqnum(event) == input->lap.seqnum;
    break;
  case GST_EVENT_FLUSH_STOP:
    input->lap = (GcvLap){GST_SEQNUM_INVALID};
    input->has_finished_lap = FALSE;
    break;
  case GST_EVENT_CAPS:
    input->period = period_in(event);
    break;
  case GST_EVENT_GAP:
    gst_event_parse_gap(event, &timestamp, &duration);
    break;
  default:
    break;
  }
  return span_of(input, timestamp, duration);
}

GstClockTime gcv_pair_input_frame_duration(const GcvPairInput *input) {
  return input->period ? input->period : FALLBACK_FRAME_DURATION;
}

GcvTimeSpan gcv_pair_input_note_frame(GcvPairInput *input, GstBuffer *buffer) {
  input->thread = g_thread_self();
  return span_of(input, GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
}

static GcvTimedFrame *upcoming_frame(const GcvSideStream *side, guint index) {
  return &g_array_index(side->upcoming, GcvTimedFrame, index);
}

static gboolean has_frame(const GcvSideStream *side) {
  return side->current.frame.buffer || side->upcoming->len;
}

/* Forgets all times. One frame stays, in case no other follows. */
static void flush(GcvSideStream *side) {
  while (side->upcoming->len)
    gcv_side_stream_step(side, GCV_NO_SPAN);
  side->latest = GCV_NO_SPAN;
  side->aged_from = (GcvTimeSpan){0};
  side->is_stale = TRUE;
  side->has_ended = side->is_eos = side->missed_start = FALSE;
}

void gcv_side_stream_init(GcvSideStream *side, const GcvPairInput *main) {
  side->main = main;
  side->upcoming = g_array_new(FALSE, FALSE, sizeof(GcvTimedFrame));
  gcv_side_stream_reset(side);
}

void gcv_side_stream_clear(GcvSideStream *side) {
  gcv_side_stream_reset(side);
  g_array_unref(side->upcoming);
}

void gcv_side_stream_reset(GcvSideStream *side) {
  flush(side);
  gst_clear_buffer(&side->current.frame.buffer);
  *side = (GcvSideStream){.input = side->input,
                          .main = side->main,
                          .upcoming = side->upcoming,
                          .latest = GCV_NO_SPAN,
                          .is_promised = side->is_promised};
  gcv_pair_input_reset(&side->input);
}

gboolean gcv_side_stream_note_event(GcvSideStream *side, GstEvent *event, GError **error) {
  GcvTimeSpan gap = gcv_pair_input_note_event(&side->input, event);
  GstCaps *caps = NULL;
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START:
    side->input.is_flushing = TRUE;
    break;
  case GST_EVENT_FLUSH_STOP:
    side->input.is_flushing = FALSE;
    flush(side);
    break;
  case GST_EVENT_STREAM_START:
  case GST_EVENT_SEGMENT:
    side->has_ended = side->is_eos = side->is_promised = FALSE;
    break;
  case GST_EVENT_CAPS:
    gst_event_parse_caps(event, &caps);
    return gcv_format_from_caps(&side->format, caps, error);
  case GST_EVENT_GAP:
    side->latest = gap;
    break;
  case GST_EVENT_EOS:
  case GST_EVENT_SEGMENT_DONE:
    side->has_ended = TRUE;
    side->is_eos = GST_EVENT_TYPE(event) == GST_EVENT_EOS;
    if (has_frame(side))
      break;
    g_set_error_literal(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, "it ended with no frame");
    return FALSE;
  default:
    break;
  }
  return TRUE;
}

static guint loan_limit_of(GstBuffer *buffer) {
  if (!buffer->pool) {
    /* A hardware decoder's surfaces are few, and need not come in a pool. */
    gboolean is_plain = !gst_buffer_n_memory(buffer) ||
                        gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), GST_ALLOCATOR_SYSMEM);
    return is_plain ? UNLIMITED : GCV_SIDE_POOL_MIN - 1;
  }
  guint max_buffers = 0;
  g_autoptr(GstStructure) config = gst_buffer_pool_get_config(buffer->pool);
  gst_buffer_pool_config_get_params(config, NULL, NULL, NULL, &max_buffers);
  return max_buffers ? MIN(max_buffers, GCV_SIDE_POOL_MIN) - 1 : UNLIMITED;
}

/* What the stream declares, or else what it shows. One long interval is a stall, not a period. */
static GstClockTime period_of(const GcvSideStream *side, GcvTimeSpan span) {
  GstClockTime declared =
      MAX(side->input.period, (GstClockTime)span.end - (GstClockTime)span.start);
  return declared ? declared : MIN(side->intervals[0], side->intervals[1]);
}

void gcv_side_stream_add(GcvSideStream *side, GstBuffer *buffer, GcvTimeSpan span) {
  if (has_frame(side))
    side->has_moved |= !GST_BUFFER_PTS_IS_VALID(buffer) || GST_BUFFER_PTS(buffer) != side->last_pts;
  if (GST_CLOCK_STIME_IS_VALID(side->latest.start) && span.start > side->latest.start) {
    side->intervals[0] = side->intervals[1];
    side->intervals[1] = span.start - side->latest.start;
  }
  side->last_pts = GST_BUFFER_PTS(buffer);
  side->latest = span;
  GcvTimedFrame timed = {{buffer, side->format, gst_util_seqnum_next()},
                         span,
                         period_of(side, span),
                         loan_limit_of(buffer)};
  g_array_append_val(side->upcoming, timed);
}

/* Comparing times */

gboolean gcv_side_stream_shares_source(const GcvSideStream *side) {
  return side->input.origin && side->input.origin == side->main->origin;
}

/* Whether both the side and the main stream play this lap. */
static gboolean is_common(const GcvSideStream *side, GcvLap lap) {
  return lap.is_gapless && (gcv_side_stream_shares_source(side) ||
                            (side->followed_seek != GST_SEQNUM_INVALID &&
                             gst_util_seqnum_compare(lap.seqnum, side->followed_seek) <= 0));
}

/* Negative if the side's lap comes before the main stream's, and positive if after. */
static int compare_laps(const GcvSideStream *side, GcvLap own, GcvLap main) {
  int order = gst_util_seqnum_compare(own.seqnum, main.seqnum);
  return is_common(side, order > 0 ? own : main) ? order : 0;
}

/* A span of the side, in the running time of a main frame. */
static GcvTimeSpan seen_from(const GcvSideStream *side, GcvTimeSpan span, GcvTimeSpan main) {
  int order = compare_laps(side, span.lap, main.lap);
  if (order) {
    span.start = span.end = order < 0 ? LONG_AGO : FAR_AHEAD;
  } else if (GST_CLOCK_STIME_IS_VALID(span.start) && span.lap.is_gapless &&
             span.lap.seqnum == main.lap.seqnum && !side->missed_start) {
    span.start += main.lap.elapsed - span.lap.elapsed;
    span.end += main.lap.elapsed - span.lap.elapsed;
  }
  return span;
}

void gcv_side_stream_step(GcvSideStream *side, GcvTimeSpan now) {
  gst_clear_buffer(&side->current.frame.buffer);
  side->current = *upcoming_frame(side, 0);
  g_array_remove_index(side->upcoming, 0);
  side->aged_from = GST_CLOCK_STIME_IS_VALID(side->current.span.start) ? side->current.span : now;
  side->is_used = side->is_stale = FALSE;
}

static gboolean is_same_moment(GstClockTimeDiff a, GstClockTimeDiff b) {
  return GST_CLOCK_STIME_IS_VALID(a) && ABS(a - b) <= (GstClockTimeDiff)TIMESTAMP_ROUNDING;
}

/* What is left of the frame before, when a seek lands in its last moments. */
static gboolean is_sliver(const GcvTimedFrame *timed) {
  GstClockTime duration = timed->span.end - timed->span.start;
  return duration && duration < timed->period / 2;
}

static gboolean next_is_due(const GcvSideStream *side, GcvTimeSpan main) {
  if (!side->current.frame.buffer || side->is_stale)
    return TRUE;
  GstClockTimeDiff current = seen_from(side, side->current.span, main).start;
  GstClockTimeDiff next = seen_from(side, upcoming_frame(side, 0)->span, main).start;
  if (next == FAR_AHEAD || current == LONG_AGO)
    return next != FAR_AHEAD;
  /* Without timestamps, frames pair off in order. */
  if (!GST_CLOCK_STIME_IS_VALID(main.start) || !GST_CLOCK_STIME_IS_VALID(next))
    return side->is_used;
  /* So do frames that share one. */
  if (next == current && is_same_moment(next, main.start) && !is_sliver(&side->current))
    return side->is_used;
  GstClockTimeDiff lead = next - main.start;
  return lead <= 0 || (lead <= (GstClockTimeDiff)TIMESTAMP_ROUNDING && current < main.start - lead);
}

gboolean gcv_side_stream_advance(GcvSideStream *side, GcvTimeSpan main) {
  guint length = side->upcoming->len;
  while (side->upcoming->len && next_is_due(side, main))
    gcv_side_stream_step(side, main);
  return side->upcoming->len < length;
}

gboolean gcv_side_stream_is_ahead(const GcvSideStream *side, GcvTimeSpan main) {
  const GstClockTimeDiff start = seen_from(side, side->current.span, main).start;
  return GST_CLOCK_STIME_IS_VALID(start) && GST_CLOCK_STIME_IS_VALID(main.start) &&
         start > main.start + (GstClockTimeDiff)TIMESTAMP_ROUNDING;
}

gboolean gcv_side_stream_is_settled(const GcvSideStream *side, GcvTimeSpan main) {
  if (!side->current.frame.buffer || side->input.is_flushing)
    return FALSE;
  if (side->is_eos || side->upcoming->len)
    return TRUE;
  int order = compare_laps(side, side->input.lap, main.lap);
  if (order || side->has_ended)
    return order >= 0;
  GcvTimeSpan latest = seen_from(side, side->latest, main);
  if (!GST_CLOCK_STIME_IS_VALID(main.start) || !GST_CLOCK_STIME_IS_VALID(latest.start))
    return latest.start != LONG_AGO && !side->is_used && !side->is_stale;
  if (side->is_used && side->used_at == main.start && is_same_moment(latest.start, main.start))
    return FALSE;

  /* Behind a tee the frame's twin is on its way, so even a camera's jitter must not count as cover.
   */
  if (gcv_side_stream_shares_source(side))
    return latest.start >= main.start || latest.end > main.start + (main.end - main.start) / 2;
  if (latest.start == latest.end)
    return latest.start >= main.start;
  /* Both the end of this frame and the start of the next may have been rounded. Where waiting costs
   * nothing, a duration that is only the average of a varying rate must not decide either. */
  GstClockTime slack = side->input.is_live ? 0
                                           : MAX((GstClockTime)(main.end - main.start),
                                                 gcv_pair_input_frame_duration(side->main)) /
                                                 2;
  slack = MIN(MAX(slack, 2 * TIMESTAMP_ROUNDING), side->current.period / 2);
  return latest.end > main.start + (GstClockTimeDiff)slack;
}

gboolean gcv_side_stream_is_still(const GcvSideStream *side) {
  return side->has_ended && !side->has_moved;
}

gboolean gcv_side_stream_has_expired(GcvSideStream *side, GcvTimeSpan now, GstClockTime max_age) {
  if (!GST_CLOCK_STIME_IS_VALID(side->aged_from.start))
    side->aged_from = now;
  if (!GST_CLOCK_TIME_IS_VALID(max_age))
    max_age = MAX(SHORTEST_LIFE, LIFE_IN_PERIODS * side->current.period);
  GstClockTimeDiff birth = seen_from(side, side->aged_from, now).start;
  return !gcv_side_stream_is_still(side) && now.start > birth &&
         (GstClockTime)now.start - (GstClockTime)birth > max_age;
}

/* Sparing fixed pools */

void gcv_side_stream_return_loans(GcvSideStream *side, gboolean returns_all) {
  guint n_loans = 0;
  for (guint i = 0; i <= side->upcoming->len; i++) {
    GcvTimedFrame *timed = i ? upcoming_frame(side, i - 1) : &side->current;
    GstBuffer *buffer = timed->frame.buffer;
    if (!buffer || (timed->loan_limit == UNLIMITED && !(returns_all && buffer->pool)))
      continue;
    GstBuffer *copy =
        returns_all || ++n_loans > timed->loan_limit ? gst_buffer_copy_deep(buffer) : NULL;
    if (!copy)
      continue;
    gst_buffer_unref(buffer);
    timed->frame.buffer = copy;
    timed->loan_limit = UNLIMITED;
  }
}
