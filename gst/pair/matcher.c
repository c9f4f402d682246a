#include "gst/pair/matcher.h"

#include <string.h>

#include "gst/base/metas.h"

/* How many frames an input may queue if it must not be blocked: it is live, or its thread feeds
 * the input that it waits for. */
#define DETECTOR_LATENCY (200 * GST_MSECOND)
#define DEEP_QUEUE 32
#define LIMITED_RANGE_BLACK 16

#define FOR_EACH_SIDE(side, self)                                                                  \
  for (GcvSideStream *side = (self)->sides; side < (self)->sides + GCV_N_PADS; side++)             \
    if (side->input.pad)

/* A frame or a serialised event of the main stream. */
typedef struct {
  GstMiniObject *data;
  GcvTimeSpan span;
  GcvPairSettings settings;
  GstClockTimeDiff deadline; /* in running time, if live */
  gboolean waits_no_more;
} Item;

struct GcvMatcher {
  GstElement *element;
  GstPad *src;

  GMutex lock;    /* guards all below; never held while pushing or posting */
  GCond changed;  /* for the inputs' threads */
  GCond has_work; /* for the task */
  int n_waiting;  /* on changed */
  GstClockID timer;

  GcvPairInput main;
  GcvSideStream sides[GCV_N_PADS];
  GArray *queue;            /* of Item */
  GcvTimeSpan position;     /* no main frame will be earlier */
  GstFlowReturn flow;       /* a failed push that upstream has not heard of */
  int n_seeks;              /* flushing seeks that have not reached every input */
  guint32 finished_segment; /* the seqnum of the last segment-done event */
  gboolean is_running, is_playing, is_pushing, main_is_waiting;
  gboolean is_eos, has_failed, has_misplaced_boxes;
  guint warned[GCV_N_PADS]; /* a bit for each Outcome */

  gboolean knows_latency, is_live;
  GstClockTime upstream_latency;
};

static Item *head(const GcvMatcher *self) {
  return &g_array_index(self->queue, Item, 0);
}

static void clear_queue(GcvMatcher *self) {
  for (guint i = 0; i < self->queue->len; i++)
    gst_mini_object_unref(g_array_index(self->queue, Item, i).data);
  g_array_set_size(self->queue, 0);
  self->position = GCV_NO_SPAN;
  self->flow = GST_FLOW_OK;
  self->finished_segment = GST_SEQNUM_INVALID;
  self->is_eos = self->has_failed = FALSE;
}

static void wait_for_change(GcvMatcher *self) {
  self->n_waiting++;
  g_cond_wait(&self->changed, &self->lock);
  self->n_waiting--;
}

static void wait_on_main_thread(GcvMatcher *self) {
  self->main_is_waiting = TRUE;
  wait_for_change(self);
  self->main_is_waiting = FALSE;
}

static void wake_inputs(GcvMatcher *self) {
  /* A broadcast is a system call even when nobody waits. */
  if (self->n_waiting)
    g_cond_broadcast(&self->changed);
}

static void wake_task(GcvMatcher *self) {
  if (self->timer)
    gst_clock_id_unschedule(self->timer);
  g_cond_signal(&self->has_work);
}

static gboolean accepts_data(const GcvMatcher *self, const GcvPairInput *input) {
  return self->is_running && !input->is_flushing;
}

/* Deciding when a frame leaves */

static void advance_sides(GcvMatcher *self, GcvTimeSpan span) {
  self->position = span;
  FOR_EACH_SIDE(side, self) {
    /* A side's thread sleeps until half of its queue has been used. */
    if (gcv_side_stream_advance(side, span) &&
        (side->input.is_live || side->upcoming->len <= GCV_SIDE_QUEUE / 2))
      wake_inputs(self);
  }
}

/* Whether the first frame waits for a side that this thread feeds, or for any if it is NULL. */
static gboolean awaits_side(const GcvMatcher *self, const GThread *thread) {
  for (int i = 0; i < GCV_N_PADS; i++) {
    const GcvSideStream *side = &self->sides[i];
    if (side->is_promised && !thread)
      return TRUE;
    if (side->input.pad && (!thread || side->input.thread == thread) &&
        !gcv_side_stream_is_settled(side, head(self)->span) && gst_pad_is_linked(side->input.pad))
      return TRUE;
  }
  return FALSE;
}

static GstClockTimeDiff current_running_time(const GcvMatcher *self) {
  GstClockTime now =
      self->is_playing ? gst_element_get_current_running_time(self->element) : GST_CLOCK_TIME_NONE;
  return GST_CLOCK_TIME_IS_VALID(now) ? (GstClockTimeDiff)now : 0;
}

static gboolean may_push(const GcvMatcher *self) {
  return self->queue->len && !self->is_pushing && !self->n_seeks && accepts_data(self, &self->main);
}

static gboolean has_deadline(const GcvMatcher *self) {
  return may_push(self) && self->is_playing && GST_CLOCK_STIME_IS_VALID(head(self)->deadline);
}

/* A timer that is already set is for an earlier frame, and the task sets the next one itself. */
static void start_timer(GcvMatcher *self) {
  if (has_deadline(self) && !self->timer)
    g_cond_signal(&self->has_work);
}

/* Each frame that followed an error would only post it again. */
static gboolean discards_frames(const GcvMatcher *self) {
  return self->has_failed || self->flow == GST_FLOW_ERROR || self->flow == GST_FLOW_NOT_NEGOTIATED;
}

static gboolean head_is_ready(GcvMatcher *self) {
  if (!may_push(self))
    return FALSE;
  const Item *item = head(self);
  if (!GST_IS_BUFFER(item->data) || discards_frames(self))
    return TRUE;
  advance_sides(self, item->span);
  return item->waits_no_more || !awaits_side(self, NULL) ||
         (has_deadline(self) && current_running_time(self) >= item->deadline);
}

/* Pushing */

typedef enum { PAIRED, SIDE_UNLINKED, SIDE_MISSING, SIDE_TOO_OLD } Outcome;

static gboolean is_too_old(const GcvMatcher *self, GcvSideStream *side, const Item *item) {
  if (!self->is_live)
    return FALSE;
  GcvTimeSpan now = item->span;
  if (!GST_CLOCK_STIME_IS_VALID(now.start))
    now.start = now.end = current_running_time(self);
  return gcv_side_stream_has_expired(side, now, item->settings.max_age);
}

static Outcome check_side(const GcvMatcher *self, GcvSideStream *side, const Item *item) {
  if (side->is_promised)
    return SIDE_MISSING;
  if (!side->input.pad)
    return PAIRED;
  if (side->current.frame.buffer)
    return is_too_old(self, side, item) ? SIDE_TOO_OLD : PAIRED;
  if (gst_pad_is_linked(side->input.pad))
    return SIDE_MISSING;
  return side->joined_late ? PAIRED : SIDE_UNLINKED;
}

static GcvPairMeta *writable_meta(GstBuffer **buffer) {
  *buffer = gcv_metas_make_writable(*buffer);
  GcvPairMeta *meta = gcv_buffer_get_pair_meta(*buffer);
  return meta ? meta : gcv_buffer_add_pair_meta(*buffer);
}

/* Once only: on a later frame they would pass for a new result, and hide what has moved since. */
static void attach_boxes(GcvMatcher *self, GstBuffer **buffer, const Item *item) {
  GcvSideStream *side = &self->sides[GCV_SIDE_BOXES];
  if (!side->current.frame.buffer || side->is_used || side->is_stale ||
      gcv_side_stream_is_ahead(side, item->span))
    return;
  side->is_used = TRUE;
  side->used_at = item->span.start;
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(self->src);
  if (caps && !is_too_old(self, side, item))
    self->has_misplaced_boxes |= !gcv_boxes_attach(buffer, caps, side);
}

static void attach_sides(GcvMatcher *self, GstBuffer **buffer, const Item *item) {
  int mask_threshold = item->settings.mask_threshold;
  attach_boxes(self, buffer, item);
  for (int i = 0; i < GCV_N_SIDES; i++) {
    const GcvSideFrame *frame = &self->sides[i].current.frame;
    if (!frame->buffer)
      continue;
    self->sides[i].is_used = TRUE;
    self->sides[i].used_at = item->span.start;
    GcvPairMeta *meta = writable_meta(buffer);
    gst_buffer_replace(&meta->sides[i].buffer, frame->buffer);
    meta->sides[i] = *frame;
    if (i == GCV_SIDE_MASK) {
      gboolean is_limited = frame->format.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
      int black = is_limited ? LIMITED_RANGE_BLACK : 0;
      meta->mask_threshold = mask_threshold < 0 ? black : mask_threshold;
    }
  }
}

/* Called without the lock. Takes the buffer. */
static GstFlowReturn refuse_frame(GcvMatcher *self, GstBuffer *buffer, Outcome outcome,
                                  const char *pad_name, gboolean warns) {
  GstClockTime timestamp = GST_BUFFER_PTS(buffer), duration = GST_BUFFER_DURATION(buffer);
  gst_buffer_unref(buffer);
  if (outcome == SIDE_UNLINKED) {
    GST_ELEMENT_ERROR(self->element, CORE, PAD,
                      ("The %s pad is not linked. Link a stream to it, or release it.", pad_name),
                      (NULL));
    return GST_FLOW_ERROR;
  }
  if (warns)
    GST_ELEMENT_WARNING(
        self->element, STREAM, FAILED,
        ("Dropping frames while the %s stream %s.", pad_name,
         outcome == SIDE_MISSING ? "has sent no frame" : "has no frame newer than max-age"),
        (NULL));
  if (GST_CLOCK_TIME_IS_VALID(timestamp))
    gst_pad_push_event(self->src, gst_event_new_gap(timestamp, duration));
  return GST_FLOW_OK;
}

static void push_frame(GcvMatcher *self, const Item *item) {
  GstBuffer *buffer = GST_BUFFER(item->data);
  Outcome outcome = PAIRED;
  const char *pad_name = NULL;
  gboolean warns = FALSE;
  for (int i = 0; i < GCV_N_PADS && outcome == PAIRED; i++) {
    outcome = check_side(self, &self->sides[i], item);
    /* The frame goes on with no result, as it would from a silent detector. */
    if (i == GCV_SIDE_BOXES && outcome != SIDE_UNLINKED)
      outcome = PAIRED;
    pad_name = gcv_side_names[i];
    warns = !(self->warned[i] & 1U << outcome);
    self->warned[i] |= 1U << outcome;
  }
  const gboolean had_misplaced_boxes = self->has_misplaced_boxes;
  if (outcome == PAIRED)
    attach_sides(self, &buffer, item);
  const gboolean warns_of_boxes = self->has_misplaced_boxes != had_misplaced_boxes;
  self->has_failed |= outcome == SIDE_UNLINKED;

  g_mutex_unlock(&self->lock);
  if (warns_of_boxes)
    GST_ELEMENT_WARNING(
        self->element, STREAM, FAILED,
        ("Each box covers the whole frame, because only one branch has been "
         "moved by a lens, a map, or a warp within a region. Put that element before the tee."),
        (NULL));
  GstFlowReturn flow = outcome == PAIRED ? gst_pad_push(self->src, buffer)
                                         : refuse_frame(self, buffer, outcome, pad_name, warns);
  g_mutex_lock(&self->lock);
  if (self->flow == GST_FLOW_OK)
    self->flow = flow;
}

static void push_event(GcvMatcher *self, const Item *item) {
  GstEvent *event = GST_EVENT(item->data);
  GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_SEGMENT_DONE)
    self->finished_segment = gst_event_get_seqnum(event);
  else if (type == GST_EVENT_SEGMENT)
    self->position = GCV_NO_SPAN;
  else if (GST_CLOCK_STIME_IS_VALID(item->span.start))
    advance_sides(self, item->span);
  self->is_eos = type == GST_EVENT_EOS;
  wake_inputs(self);
  GstFlowReturn unreported = self->is_eos ? self->flow : GST_FLOW_OK;

  g_mutex_unlock(&self->lock);
  if (unreported == GST_FLOW_NOT_LINKED || unreported == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR(self->element, unreported);
  gst_pad_push_event(self->src, event);
  g_mutex_lock(&self->lock);
}

/* Pushes what can leave. It drops the lock meanwhile. */
static void push_ready(GcvMatcher *self) {
  while (head_is_ready(self)) {
    Item item = *head(self);
    g_array_remove_index(self->queue, 0);
    self->is_pushing = TRUE;
    if (!GST_IS_BUFFER(item.data))
      push_event(self, &item);
    else if (discards_frames(self))
      gst_mini_object_unref(item.data);
    else
      push_frame(self, &item);
    self->is_pushing = FALSE;
    if (self->main_is_waiting)
      wake_inputs(self);
  }
  start_timer(self);
}

/* After a change on a thread that must not block downstream: has another push what can leave. */
static void hand_over(GcvMatcher *self) {
  if (self->main_is_waiting)
    wake_inputs(self);
  else if (head_is_ready(self))
    wake_task(self);
  start_timer(self);
}

void gcv_matcher_run(GcvMatcher *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  for (push_ready(self); self->is_running; push_ready(self)) {
    g_autoptr(GstClock) clock = has_deadline(self) ? gst_element_get_clock(self->element) : NULL;
    if (!clock) {
      g_cond_wait(&self->has_work, &self->lock);
      continue;
    }
    GstClockID timer = gst_clock_new_single_shot_id(
        clock, gst_element_get_base_time(self->element) + head(self)->deadline);
    self->timer = timer;
    g_mutex_unlock(&self->lock);
    gst_clock_id_wait(timer, NULL);
    g_mutex_lock(&self->lock);
    g_clear_pointer(&self->timer, gst_clock_id_unref);
  }
  gst_pad_pause_task(self->src);
}

/* Latency */

static GstClockTime own_latency(const GcvMatcher *self, GstClockTime setting) {
  if (GST_CLOCK_TIME_IS_VALID(setting))
    return MIN(setting, G_MAXINT64 / 2);
  const GstClockTime frame = gcv_pair_input_frame_duration(&self->main);
  return self->sides[GCV_SIDE_BOXES].input.pad ? MAX(frame, DETECTOR_LATENCY) : frame;
}

guint gcv_matcher_count_held_frames(GcvMatcher *self, GstClockTime latency) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  guint64 n_parked = gst_util_uint64_scale_ceil(own_latency(self, latency), 1,
                                                gcv_pair_input_frame_duration(&self->main));
  return CLAMP(n_parked, 1, DEEP_QUEUE) + 1;
}

/* Asks every input, and drops the lock meanwhile. Fails if the main stream does not answer. */
static gboolean learn_latency(GcvMatcher *self, GstClockTime *max_latency) {
  GcvPairInput *inputs[1 + GCV_N_PADS] = {&self->main};
  for (int i = 0; i < GCV_N_PADS; i++)
    inputs[1 + i] = &self->sides[i].input;
  gboolean main_answered = FALSE, any_is_live = FALSE;
  GstClockTime min_latency = 0;
  *max_latency = GST_CLOCK_TIME_NONE;
  self->knows_latency = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS(inputs); i++) {
    if (!inputs[i]->pad)
      continue;
    g_autoptr(GstPad) pad = gst_object_ref(inputs[i]->pad);
    g_autoptr(GstQuery) query = gst_query_new_latency();
    g_mutex_unlock(&self->lock);
    gboolean answered = gst_pad_peer_query(pad, query);
    g_mutex_lock(&self->lock);

    GstClockTime min = 0, max = 0;
    gst_query_parse_latency(query, &inputs[i]->is_live, &min, &max);
    main_answered |= answered && inputs[i] == &self->main;
    if (inputs[i]->is_live) {
      any_is_live = TRUE;
      min_latency = MAX(min_latency, min);
      *max_latency = MIN(*max_latency, max);
    }
  }
  self->is_live = any_is_live;
  self->upstream_latency = min_latency;
  return main_answered;
}

gboolean gcv_matcher_query_latency(GcvMatcher *self, GstQuery *query, GstClockTime latency) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  GstClockTime max = 0;
  if (!learn_latency(self, &max))
    return FALSE;
  GstClockTime own = self->is_live ? own_latency(self, latency) : 0;
  /* The queues make up the difference between a quick input and a slow one. */
  max = GST_CLOCK_TIME_IS_VALID(max) ? MAX(max, self->upstream_latency) + own : max;
  gst_query_set_latency(query, self->is_live, self->upstream_latency + own, max);
  return TRUE;
}

static GstClockTimeDiff deadline_of(const GcvMatcher *self, const Item *item) {
  if (!self->is_live)
    return GST_CLOCK_STIME_NONE;
  gboolean has_time = GST_CLOCK_STIME_IS_VALID(item->span.start);
  GstClockTimeDiff due = MAX(item->span.start, 0) + (GstClockTimeDiff)self->upstream_latency;
  /* A live frame that comes late still waits, since its side frame is likely to be as late. */
  if (self->main.is_live || !has_time) {
    GstClockTimeDiff now = current_running_time(self);
    due = MAX(due, now);
  }
  return due + (GstClockTimeDiff)own_latency(self, item->settings.latency);
}

/* The main stream */

/* Waits until fewer than limit items are queued, or fewer than own_limit if only this thread can
 * bring the side frame that they wait for. FALSE when flushing. */
static gboolean wait_for_room(GcvMatcher *self, guint limit, guint own_limit) {
  for (push_ready(self); accepts_data(self, &self->main); push_ready(self)) {
    if (!self->is_pushing && self->queue->len < limit)
      return TRUE;
    if (may_push(self) && awaits_side(self, g_thread_self())) {
      if (self->queue->len < own_limit)
        return TRUE;
      head(self)->waits_no_more = TRUE;
      continue;
    }
    wait_on_main_thread(self);
  }
  return FALSE;
}

static gboolean enqueue(GcvMatcher *self, const Item *item, guint limit) {
  if (!wait_for_room(self, limit, DEEP_QUEUE)) {
    gst_mini_object_unref(item->data);
    return FALSE;
  }
  g_array_append_vals(self->queue, item, 1);
  push_ready(self);
  return TRUE;
}

GstFlowReturn gcv_matcher_main_frame(GcvMatcher *self, GstBuffer *buffer,
                                     const GcvPairSettings *settings) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  GstClockTime max_latency = 0;
  if (!self->knows_latency)
    learn_latency(self, &max_latency);
  Item item = {GST_MINI_OBJECT(buffer), gcv_pair_input_note_frame(&self->main, buffer), *settings};
  item.deadline = deadline_of(self, &item);
  if (!enqueue(self, &item, self->main.is_live ? DEEP_QUEUE : 1))
    return GST_FLOW_FLUSHING;
  GstFlowReturn flow = self->has_failed ? GST_FLOW_ERROR : self->flow;
  self->flow = GST_FLOW_OK;
  return flow;
}

static gboolean store_sticky_event(GstPad *sink, GstEvent **event, gpointer src) {
  gst_pad_store_sticky_event(src, *event);
  return TRUE;
}

static gboolean flush_main(GcvMatcher *self, GstEvent *event) {
  gboolean starts = GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START;
  g_mutex_lock(&self->lock);
  if (!starts) {
    while (self->is_pushing)
      wait_on_main_thread(self);
    clear_queue(self);
    gcv_pair_input_note_event(&self->main, event);
  }
  self->main.is_flushing = starts;
  wake_inputs(self);
  wake_task(self);
  g_mutex_unlock(&self->lock);

  gboolean pushed = gst_pad_push_event(self->src, event);
  /* Caps and tags may have gone with the queue, and upstream will not send them again. */
  if (!starts)
    gst_pad_sticky_events_foreach(self->main.pad, store_sticky_event, self->src);
  return pushed;
}

GstFlowReturn gcv_matcher_main_event(GcvMatcher *self, GstEvent *event) {
  GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
    return flush_main(self, event) ? GST_FLOW_OK : GST_FLOW_ERROR;

  g_mutex_lock(&self->lock);
  GstClockTime old_duration = gcv_pair_input_frame_duration(&self->main);
  self->knows_latency &= type != GST_EVENT_STREAM_START;
  Item item = {GST_MINI_OBJECT(event), gcv_pair_input_note_event(&self->main, event),
               .deadline = GST_CLOCK_STIME_NONE};
  gboolean changes_latency =
      self->is_live && gcv_pair_input_frame_duration(&self->main) != old_duration;
  gboolean queued = enqueue(self, &item, DEEP_QUEUE);
  g_mutex_unlock(&self->lock);
  if (changes_latency)
    gst_element_post_message(self->element, gst_message_new_latency(GST_OBJECT(self->element)));
  return queued ? GST_FLOW_OK : GST_FLOW_FLUSHING;
}

gboolean gcv_matcher_drain_main(GcvMatcher *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  return wait_for_room(self, 1, 1);
}

/* The side streams */

static void side_changed(GcvMatcher *self) {
  if (self->main.thread == g_thread_self())
    push_ready(self);
  else
    hand_over(self);
}

static gboolean outlasts_main(const GcvMatcher *self, const GcvSideStream *side) {
  return self->is_eos || (self->finished_segment != GST_SEQNUM_INVALID &&
                          self->finished_segment == side->input.lap.seqnum);
}

/* FALSE when flushing. */
static gboolean wait_for_side_room(GcvMatcher *self, GcvSideStream *side) {
  gboolean feeds_main = self->main.thread == g_thread_self();
  guint limit = feeds_main || side->input.is_live ? DEEP_QUEUE : GCV_SIDE_QUEUE;
  while (accepts_data(self, &side->input)) {
    if (side->upcoming->len < limit)
      return TRUE;
    if (feeds_main || outlasts_main(self, side))
      gcv_side_stream_step(side, self->position);
    else
      wait_for_change(self);
  }
  return FALSE;
}

GstFlowReturn gcv_matcher_side_frame(GcvMatcher *self, GcvSide which, GstBuffer *buffer) {
  GcvSideStream *side = &self->sides[which];
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  GcvTimeSpan span = gcv_pair_input_note_frame(&side->input, buffer);
  if (!side->format.type || !wait_for_side_room(self, side)) {
    gst_buffer_unref(buffer);
    return side->format.type ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  gcv_side_stream_add(side, buffer, span);
  /* A side that has fallen behind catches up without waiting for main frames. */
  if (GST_CLOCK_STIME_IS_VALID(self->position.start))
    gcv_side_stream_advance(side, self->position);
  side_changed(self);
  gcv_side_stream_return_loans(side, FALSE);
  return self->is_eos ? GST_FLOW_EOS : GST_FLOW_OK;
}

gboolean gcv_matcher_side_event(GcvMatcher *self, GcvSide which, GstEvent *event) {
  GcvSideStream *side = &self->sides[which];
  g_autoptr(GError) error = NULL;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  gboolean applied = gcv_side_stream_note_event(side, event, &error);
  self->knows_latency &= GST_EVENT_TYPE(event) != GST_EVENT_STREAM_START;
  if (side->input.is_flushing)
    wake_inputs(self);
  gboolean is_serialized = GST_EVENT_IS_SERIALIZED(event);
  gst_event_unref(event);
  if (!applied) {
    g_mutex_unlock(&self->lock);
    GST_ELEMENT_ERROR(self->element, STREAM, FAILED,
                      ("The %s stream cannot be used: %s.", gcv_side_names[which], error->message),
                      (NULL));
    g_mutex_lock(&self->lock);
    self->has_failed = TRUE;
  }
  if (is_serialized)
    side_changed(self);
  return applied;
}

void gcv_matcher_drain_side(GcvMatcher *self, GcvSide which) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  gcv_side_stream_return_loans(&self->sides[which], TRUE);
}

void gcv_matcher_stop_side(GcvMatcher *self, GcvSide which) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->sides[which].input.is_flushing = TRUE;
  wake_inputs(self);
}

void gcv_matcher_set_side(GcvMatcher *self, GcvSide which, GstPad *pad, gboolean joins_late) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  GcvSideStream *side = &self->sides[which];
  gcv_side_stream_reset(side);
  side->input.pad = pad;
  side->joined_late = joins_late && !side->is_promised;
  side->missed_start = side->joined_late && GST_CLOCK_STIME_IS_VALID(self->position.start);
  side->is_promised &= joins_late;
  self->knows_latency = FALSE;
  hand_over(self);
}

void gcv_matcher_promise_side(GcvMatcher *self, GcvSide which) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  self->sides[which].is_promised = TRUE;
}

void gcv_matcher_side_unlinked(GcvMatcher *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  hand_over(self);
}

/* Seeking and state */

gboolean gcv_matcher_seek(GcvMatcher *self, GstEvent *seek) {
  GstSeekFlags flags = GST_SEEK_FLAG_NONE;
  gst_event_parse_seek(seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  int flushes = (flags & GST_SEEK_FLAG_FLUSH) != 0;
  GstPad *followers[GCV_N_PADS] = {NULL};
  guint32 earlier_seeks[GCV_N_PADS] = {0};

  g_mutex_lock(&self->lock);
  /* Frames from the new position must not meet side frames from the old one. */
  self->n_seeks += flushes;
  FOR_EACH_SIDE(side, self) {
    if (gcv_side_stream_shares_source(side) || gcv_side_stream_is_still(side))
      continue;
    followers[side - self->sides] = gst_object_ref(side->input.pad);
    earlier_seeks[side - self->sides] = side->followed_seek;
    side->followed_seek = gst_event_get_seqnum(seek);
  }
  g_mutex_unlock(&self->lock);

  gboolean moved = gst_pad_push_event(self->main.pad, gst_event_ref(seek));
  gboolean stayed[GCV_N_PADS];
  for (int i = 0; i < GCV_N_PADS; i++) {
    g_autoptr(GstPad) pad = followers[i];
    stayed[i] = pad && !(moved && gst_pad_push_event(pad, gst_event_ref(seek)));
  }
  gst_event_unref(seek);

  g_mutex_lock(&self->lock);
  for (int i = 0; i < GCV_N_PADS; i++) {
    if (stayed[i])
      self->sides[i].followed_seek = earlier_seeks[i];
  }
  self->n_seeks -= flushes;
  hand_over(self);
  g_mutex_unlock(&self->lock);
  return moved;
}

static void set_state_flag(GcvMatcher *self, gboolean *flag, gboolean value) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  *flag = value;
  wake_inputs(self);
  wake_task(self);
}

void gcv_matcher_set_playing(GcvMatcher *self, gboolean is_playing) {
  set_state_flag(self, &self->is_playing, is_playing);
}

void gcv_matcher_start(GcvMatcher *self) {
  set_state_flag(self, &self->is_running, TRUE);
}

void gcv_matcher_stop(GcvMatcher *self) {
  set_state_flag(self, &self->is_running, FALSE);
}

void gcv_matcher_reset(GcvMatcher *self) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  clear_queue(self);
  gcv_pair_input_reset(&self->main);
  for (int i = 0; i < GCV_N_PADS; i++)
    gcv_side_stream_reset(&self->sides[i]);
  memset(self->warned, 0, sizeof self->warned);
  self->knows_latency = self->is_live = self->has_misplaced_boxes = FALSE;
}

GcvMatcher *gcv_matcher_new(GstElement *element, GstPad *sink, GstPad *src) {
  GcvMatcher *self = g_new0(GcvMatcher, 1);
  self->element = element;
  self->src = src;
  self->main.pad = sink;
  g_mutex_init(&self->lock);
  g_cond_init(&self->changed);
  g_cond_init(&self->has_work);
  self->queue = g_array_new(FALSE, FALSE, sizeof(Item));
  for (int i = 0; i < GCV_N_PADS; i++)
    gcv_side_stream_init(&self->sides[i], &self->main);
  gcv_matcher_reset(self);
  return self;
}

void gcv_matcher_free(GcvMatcher *self) {
  clear_queue(self);
  g_array_unref(self->queue);
  for (int i = 0; i < GCV_N_PADS; i++)
    gcv_side_stream_clear(&self->sides[i]);
  g_cond_clear(&self->has_work);
  g_cond_clear(&self->changed);
  g_mutex_clear(&self->lock);
  g_free(self);
}
