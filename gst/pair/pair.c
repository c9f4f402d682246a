/* cudapair's pads, properties and negotiation. GcvMatcher does the pairing. */
#include "gst/pair/pair.h"

#include "gst/base/negotiation.h"
#include "gst/pair/input.h"
#include "gst/pair/matcher.h"

#define MAX_MASK_THRESHOLD 255

G_DECLARE_FINAL_TYPE(GcvPair, gcv_pair, GCV, PAIR, GstElement)

struct _GcvPair {
  GstElement parent;
  GstPad *sink, *src;
  GcvMatcher *matcher;
  GcvPairSettings settings;  /* under the object lock */
  gboolean has_checked_next; /* under the sink pad's stream lock */
  GcvMaskReader mask_reader; /* under the mask pad's stream lock */
};

G_DEFINE_FINAL_TYPE(GcvPair, gcv_pair, GST_TYPE_ELEMENT)

enum { PROP_LATENCY = 1, PROP_MAX_AGE, PROP_MASK_THRESHOLD };

/* A side's pad has been asked for its caps, and has been linked. */
#define PAD_FLAG_QUERIED (GST_PAD_FLAG_LAST << 0)
#define PAD_FLAG_WAS_LINKED (GST_PAD_FLAG_LAST << 1)

static GcvSide side_of(GstPad *pad) {
  const char *name = GST_PAD_TEMPLATE_NAME_TEMPLATE(GST_PAD_PAD_TEMPLATE(pad));
  GcvSide side = 0;
  while (side + 1 < GCV_N_PADS && !g_str_equal(name, gcv_side_names[side]))
    side++;
  return side;
}

static void set_pad_flag(GstPad *pad, guint flag) {
  GST_OBJECT_LOCK(pad);
  GST_OBJECT_FLAG_SET(pad, flag);
  GST_OBJECT_UNLOCK(pad);
}

static GcvPairSettings get_settings(GcvPair *self) {
  GST_OBJECT_LOCK(self);
  GcvPairSettings settings = self->settings;
  GST_OBJECT_UNLOCK(self);
  return settings;
}

/* The main stream */

static gboolean check_next_element(GcvPair *self) {
  if (self->has_checked_next)
    return TRUE;
  GST_OBJECT_LOCK(self);
  gboolean has_sides = FALSE;
  for (const GList *pad = GST_ELEMENT(self)->sinkpads; pad; pad = pad->next)
    has_sides |= pad->data != self->sink && side_of(pad->data) != GCV_SIDE_BOXES;
  GST_OBJECT_UNLOCK(self);
  if (!has_sides || (self->has_checked_next = gcv_pad_leads_to_our_element(self->src)))
    return TRUE;
  GST_ELEMENT_ERROR(self, CORE, NEGOTIATION,
                    ("The next element cannot use paired frames. Put a cudavision element, such "
                     "as cudaarith or cudastats, right after cudapair."),
                    (NULL));
  return FALSE;
}

static gboolean check_settings(GcvPair *self, const GcvPairSettings *settings) {
  if (settings->mask_threshold >= -1 && settings->mask_threshold <= MAX_MASK_THRESHOLD)
    return TRUE;
  GST_ELEMENT_ERROR(self, LIBRARY, SETTINGS,
                    ("mask-threshold is %d, but must be from 0 to %d, or -1 for black.",
                     settings->mask_threshold, MAX_MASK_THRESHOLD),
                    (NULL));
  return FALSE;
}

static void sync_controlled_properties(GcvPair *self, GstClockTime timestamp) {
  if (!gst_object_has_active_control_bindings(GST_OBJECT(self)))
    return;
  g_autoptr(GstEvent) event = gst_pad_get_sticky_event(self->sink, GST_EVENT_SEGMENT, 0);
  const GstSegment *segment = NULL;
  if (event)
    gst_event_parse_segment(event, &segment);
  if (!segment || segment->format != GST_FORMAT_TIME)
    return;
  GstClockTime stream_time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, timestamp);
  if (GST_CLOCK_TIME_IS_VALID(stream_time))
    gst_object_sync_values(GST_OBJECT(self), stream_time);
}

static GstFlowReturn main_chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  GcvPair *self = GCV_PAIR(parent);
  sync_controlled_properties(self, GST_BUFFER_PTS(buffer));
  GcvPairSettings settings = get_settings(self);
  if (check_settings(self, &settings) && check_next_element(self))
    return gcv_matcher_main_frame(self->matcher, buffer, &settings);
  gst_buffer_unref(buffer);
  return GST_FLOW_ERROR;
}

/* A plain FALSE while stopping would reach upstream as a stream error. */
static GstFlowReturn main_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  GcvPair *self = GCV_PAIR(parent);
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START)
    self->has_checked_next = FALSE;
  if (GST_EVENT_IS_SERIALIZED(event) || GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START)
    return gcv_matcher_main_event(self->matcher, event);
  return gst_pad_push_event(self->src, event) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

/* Adds to the number of buffers that an allocation query asks for. */
static gboolean ask_for_buffers(GstQuery *query, guint count) {
  GstCaps *caps = NULL;
  GcvFormat format;
  gst_query_parse_allocation(query, &caps, NULL);
  if (!gst_query_get_n_allocation_pools(query)) {
    if (!caps || !gcv_format_from_caps(&format, caps, NULL))
      return FALSE;
    gst_query_add_allocation_pool(query, NULL, format.layout.size, 0, 0);
  }
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); i++) {
    GstBufferPool *pool = NULL;
    guint size = 0, min = 0, max = 0;
    gst_query_parse_nth_allocation_pool(query, i, &pool, &size, &min, &max);
    gst_query_set_nth_allocation_pool(query, i, pool, size,
                                      max ? MIN(min + count, max) : min + count, max);
    gst_clear_object(&pool);
  }
  return TRUE;
}

static gboolean main_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  GcvPair *self = GCV_PAIR(parent);
  if (GST_QUERY_IS_SERIALIZED(query) && !gcv_matcher_drain_main(self->matcher))
    return FALSE;
  /* Our template would hide an unsupported format from the element that can name it. */
  if ((GST_QUERY_TYPE(query) == GST_QUERY_CAPS || GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) &&
      gcv_pad_leads_to_our_element(self->src) && gst_pad_peer_query(self->src, query))
    return TRUE;
  gboolean answered = gst_pad_query_default(pad, parent, query);
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION)
    answered |= ask_for_buffers(
        query, gcv_matcher_count_held_frames(self->matcher, get_settings(self).latency));
  return answered;
}

static gboolean push_to_side(GstElement *element, GstPad *pad, gpointer event) {
  if (pad != GCV_PAIR(element)->sink)
    gst_pad_push_event(pad, gst_event_ref(event));
  return TRUE;
}

static gboolean src_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  GcvPair *self = GCV_PAIR(parent);
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK)
    return gcv_matcher_seek(self->matcher, event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_LATENCY || GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
    gst_element_foreach_sink_pad(GST_ELEMENT(self), push_to_side, event);
  return gst_pad_push_event(self->sink, event);
}

static gboolean src_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  GcvPair *self = GCV_PAIR(parent);
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
    return gcv_matcher_query_latency(self->matcher, query, get_settings(self).latency);
  return gst_pad_query_default(pad, parent, query);
}

/* Makes the default handlers of the source pad leave the sides out. */
static GstIterator *iterate_main_pad(GstPad *pad, GstObject *parent) {
  g_auto(GValue) sink = G_VALUE_INIT;
  g_value_set_object(g_value_init(&sink, GST_TYPE_PAD), GCV_PAIR(parent)->sink);
  return gst_iterator_new_single(GST_TYPE_PAD, &sink);
}

static gboolean src_activate(GstPad *pad, GstObject *parent, GstPadMode mode, gboolean active) {
  GcvMatcher *matcher = GCV_PAIR(parent)->matcher;
  if (!active) {
    gcv_matcher_stop(matcher);
    return gst_pad_stop_task(pad);
  }
  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;
  gcv_matcher_start(matcher);
  return gst_pad_start_task(pad, (GstTaskFunction)gcv_matcher_run, matcher, NULL);
}

/* The side streams */

static GstFlowReturn side_chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  GcvPair *self = GCV_PAIR(parent);
  GcvSide side = side_of(pad);
  if (side == GCV_SIDE_MASK && !(buffer = gcv_mask_reader_frame(&self->mask_reader, buffer))) {
    GST_ELEMENT_WARNING(self, STREAM, FORMAT,
                        ("Dropping a mask whose buffer cannot be read as its caps say."), (NULL));
    return GST_FLOW_OK;
  }
  return gcv_matcher_side_frame(self->matcher, side,
                                side == GCV_SIDE_BOXES ? gcv_boxes_keep(buffer) : buffer);
}

static gboolean side_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  GcvPair *self = GCV_PAIR(parent);
  if (side_of(pad) == GCV_SIDE_MASK && GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
    event = gcv_mask_reader_caps(&self->mask_reader, pad, event);
  return gcv_matcher_side_event(self->matcher, side_of(pad), event);
}

static GstPadLinkReturn side_link(GstPad *pad, GstObject *parent, GstPad *peer) {
  set_pad_flag(pad, PAD_FLAG_WAS_LINKED);
  return GST_PAD_LINK_OK;
}

static gboolean next_takes_cuda(GcvPair *self) {
  g_autoptr(GstCaps) caps = gst_pad_peer_query_caps(self->src, NULL);
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    if (gcv_caps_is_cuda(caps, i))
      return TRUE;
  }
  return gst_caps_is_any(caps);
}

static void answer_side_caps(GcvPair *self, GstPad *pad, GstQuery *query) {
  g_autoptr(GstCaps) caps = gst_caps_make_writable(gst_pad_get_pad_template_caps(pad));
  if (side_of(pad) != GCV_SIDE_BOXES && !next_takes_cuda(self)) {
    for (guint i = gst_caps_get_size(caps); i-- > 0;) {
      if (gcv_caps_is_cuda(caps, i))
        gst_caps_remove_structure(caps, i);
    }
  }
  GstCaps *filter = NULL;
  gst_query_parse_caps(query, &filter);
  if (filter && side_of(pad) == GCV_SIDE_MASK)
    gcv_mask_caps_prefer_direct(&caps, filter);
  if (filter)
    gst_caps_take(&caps, gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST));
  gcv_pad_admit_unsupported(pad, &caps, filter, FALSE);
  gst_query_set_caps_result(query, caps);
}

static gboolean answer_side_allocation(GcvPair *self, GstPad *pad, GstQuery *query) {
  if (side_of(pad) != GCV_SIDE_BOXES)
    ask_for_buffers(query, GCV_SIDE_POOL_MIN);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  if (side_of(pad) != GCV_SIDE_MASK || !self->mask_reader.converter)
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean side_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  GcvPair *self = GCV_PAIR(parent);
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_CAPS:
    set_pad_flag(pad, PAD_FLAG_QUERIED);
    answer_side_caps(self, pad, query);
    return TRUE;
  case GST_QUERY_ALLOCATION:
    return answer_side_allocation(self, pad, query);
  case GST_QUERY_DRAIN:
    gcv_matcher_drain_side(self->matcher, side_of(pad));
    return TRUE;
  default:
    return !GST_QUERY_IS_SERIALIZED(query) && gst_pad_query_default(pad, parent, query);
  }
}

static GstPad *gcv_pair_request_new_pad(GstElement *element, GstPadTemplate *pad_template,
                                        const char *name, const GstCaps *caps) {
  GcvPair *self = GCV_PAIR(element);
  name = GST_PAD_TEMPLATE_NAME_TEMPLATE(pad_template);
  g_autoptr(GstPad) existing = gst_element_get_static_pad(element, name);
  if (existing)
    return NULL;

  GstPad *pad = gst_pad_new_from_template(pad_template, name);
  gst_pad_set_chain_function(pad, side_chain);
  gst_pad_set_event_function(pad, side_event);
  gst_pad_set_query_function(pad, side_query);
  gst_pad_set_link_function(pad, side_link);
  g_signal_connect_swapped(pad, "unlinked", G_CALLBACK(gcv_matcher_side_unlinked), self->matcher);
  gcv_matcher_set_side(self->matcher, side_of(pad), pad, gst_pad_is_active(self->src));
  gst_element_add_pad(element, pad);
  return pad;
}

static void gcv_pair_release_pad(GstElement *element, GstPad *pad) {
  GcvMatcher *matcher = GCV_PAIR(element)->matcher;
  gcv_matcher_stop_side(matcher, side_of(pad));
  gst_pad_set_active(pad, FALSE);
  g_signal_handlers_disconnect_by_data(pad, matcher);
  gcv_matcher_set_side(matcher, side_of(pad), NULL, FALSE);
  /* gst_parse_launch() tries a link from decodebin, gives the pad back, and links when the stream
   * appears. Until then frames would leave without their side. */
  if (GST_STATE(element) == GST_STATE_NULL && GST_OBJECT_FLAG_IS_SET(pad, PAD_FLAG_QUERIED) &&
      !GST_OBJECT_FLAG_IS_SET(pad, PAD_FLAG_WAS_LINKED))
    gcv_matcher_promise_side(matcher, side_of(pad));
  gst_element_remove_pad(element, pad);
}

/* The element */

static gboolean await_late_link(GstElement *element, GstPad *pad, gpointer unused) {
  GcvPair *self = GCV_PAIR(element);
  if (pad != self->sink && !gst_pad_is_linked(pad) && gcv_pipeline_links_late(element))
    gcv_matcher_promise_side(self->matcher, side_of(pad));
  return TRUE;
}

static GstStateChangeReturn gcv_pair_change_state(GstElement *element, GstStateChange transition) {
  GcvMatcher *matcher = GCV_PAIR(element)->matcher;
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_element_foreach_sink_pad(element, await_late_link, NULL);
  gcv_matcher_set_playing(matcher, GST_STATE_TRANSITION_NEXT(transition) == GST_STATE_PLAYING);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gcv_pair_parent_class)->change_state(element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gcv_matcher_reset(matcher);
  return result;
}

static void gcv_pair_set_property(GObject *object, guint id, const GValue *value,
                                  GParamSpec *spec) {
  GcvPair *self = GCV_PAIR(object);
  GST_OBJECT_LOCK(self);
  if (id == PROP_LATENCY)
    self->settings.latency = g_value_get_uint64(value);
  else if (id == PROP_MAX_AGE)
    self->settings.max_age = g_value_get_uint64(value);
  else
    self->settings.mask_threshold = g_value_get_int(value);
  GST_OBJECT_UNLOCK(self);
  if (id == PROP_LATENCY)
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

static void gcv_pair_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GcvPairSettings settings = get_settings(GCV_PAIR(object));
  if (id == PROP_MASK_THRESHOLD)
    g_value_set_int(value, settings.mask_threshold);
  else
    g_value_set_uint64(value, id == PROP_LATENCY ? settings.latency : settings.max_age);
}

static void gcv_pair_finalize(GObject *object) {
  gcv_matcher_free(GCV_PAIR(object)->matcher);
  gcv_mask_reader_clear(&GCV_PAIR(object)->mask_reader);
  G_OBJECT_CLASS(gcv_pair_parent_class)->finalize(object);
}

static GstPad *add_main_pad(GstElement *element, const char *name) {
  GstPad *pad = gst_pad_new_from_template(gst_element_get_pad_template(element, name), name);
  GST_PAD_SET_PROXY_CAPS(pad);
  GST_PAD_SET_PROXY_ALLOCATION(pad);
  gst_element_add_pad(element, pad);
  return pad;
}

static void gcv_pair_init(GcvPair *self) {
  self->settings = (GcvPairSettings){GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, -1};
  self->sink = add_main_pad(GST_ELEMENT(self), "sink");
  gst_pad_set_chain_function(self->sink, main_chain);
  gst_pad_set_event_full_function(self->sink, main_event);
  gst_pad_set_query_function(self->sink, main_query);
  self->src = add_main_pad(GST_ELEMENT(self), "src");
  gst_pad_set_event_function(self->src, src_event);
  gst_pad_set_query_function(self->src, src_query);
  gst_pad_set_iterate_internal_links_function(self->src, iterate_main_pad);
  gst_pad_set_activatemode_function(self->src, src_activate);
  self->matcher = gcv_matcher_new(GST_ELEMENT(self), self->sink, self->src);
}

static void add_pad_templates(GstElementClass *element_class) {
  g_autoptr(GstCaps) frames = gcv_caps_new_for_pad(NULL);
  g_autoptr(GstCaps) masks = gcv_mask_caps_new();
  g_autoptr(GstCaps) any = gcv_caps_new_any_frames(TRUE);
  GstPadTemplate *templates[] = {
      gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, frames),
      gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, frames),
      gst_pad_template_new(gcv_side_names[GCV_SIDE_OPERAND], GST_PAD_SINK, GST_PAD_REQUEST, frames),
      gst_pad_template_new(gcv_side_names[GCV_SIDE_MASK], GST_PAD_SINK, GST_PAD_REQUEST, masks),
      gst_pad_template_new(gcv_side_names[GCV_SIDE_BOXES], GST_PAD_SINK, GST_PAD_REQUEST, any),
  };
  for (gsize i = 0; i < G_N_ELEMENTS(templates); i++)
    gst_element_class_add_pad_template(element_class, templates[i]);
}

static void gcv_pair_class_init(GcvPairClass *pair_class) {
  GObjectClass *object_class = G_OBJECT_CLASS(pair_class);
  object_class->set_property = gcv_pair_set_property;
  object_class->get_property = gcv_pair_get_property;
  object_class->finalize = gcv_pair_finalize;

  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  g_object_class_install_property(
      object_class, PROP_LATENCY,
      g_param_spec_uint64("latency", "Latency",
                          "How long a live frame waits for its side frames, in ns (-1: one frame, "
                          "or 200 ms for boxes)",
                          0, G_MAXUINT64, GST_CLOCK_TIME_NONE, flags));
  g_object_class_install_property(
      object_class, PROP_MAX_AGE,
      g_param_spec_uint64(
          "max-age", "Maximum age",
          "A live frame is dropped if a side frame is older than it by more than "
          "this, in ns (-1: 200 ms or two of the side's periods, whichever is longer)",
          0, G_MAXUINT64, GST_CLOCK_TIME_NONE, flags | GST_PARAM_CONTROLLABLE));
  g_object_class_install_property(
      object_class, PROP_MASK_THRESHOLD,
      g_param_spec_int("mask-threshold", "Mask threshold",
                       "Pixels whose mask is at or below this are left out: 0 to 255, or -1 for "
                       "black (0, or 16 in limited range)",
                       G_MININT, G_MAXINT, -1, flags | GST_PARAM_CONTROLLABLE));

  GstElementClass *element_class = GST_ELEMENT_CLASS(pair_class);
  element_class->request_new_pad = gcv_pair_request_new_pad;
  element_class->release_pad = gcv_pair_release_pad;
  element_class->change_state = gcv_pair_change_state;
  add_pad_templates(element_class);
  gst_element_class_set_static_metadata(
      element_class, "Pair frames", "Filter/Video",
      "Attaches an operand, a mask or another branch's boxes to each frame",
      "The cudavision authors");
}
