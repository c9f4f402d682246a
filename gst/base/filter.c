#include "gst/base/filter.h"

#include "common/plan/gpu.h"
#include "common/plan/runner.h"
#include "gst/base/filter-private.h"
#include "gst/base/settings.h"

G_DEFINE_ABSTRACT_TYPE(GcvFilter, gcv_filter, GST_TYPE_BASE_TRANSFORM)

#define PARENT_CLASS GST_BASE_TRANSFORM_CLASS(gcv_filter_parent_class)

void gcv_filter_post(GcvFilter *self, GstMessageType type, GError *error) {
  gst_element_message_full(GST_ELEMENT(self), type, error->domain, error->code,
                           g_strdup(error->message), NULL, __FILE__, G_STRFUNC, __LINE__);
  g_error_free(error);
}

/* Memory also posts here, from whichever thread maps it. A broken GPU fails every later call, but
 * only the first error names the cause. */
static gboolean post_message(GstElement *element, GstMessage *message) {
  g_autoptr(GError) error = NULL;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    gst_message_parse_error(message, &error, NULL);
  if (error && error->domain == GST_RESOURCE_ERROR &&
      !g_atomic_int_compare_and_exchange(&GCV_FILTER(element)->has_failed, FALSE, TRUE)) {
    gst_message_unref(message);
    return TRUE;
  }
  return GST_ELEMENT_CLASS(gcv_filter_parent_class)->post_message(element, message);
}

/* The back end */

static void advertise_fusion(GcvFilter *self) {
  /* A frame may be needed for several batches. */
  const gboolean fuses =
      self->settings->fuse && !gcv_element_max_batch(self->element, self->settings);
  g_atomic_pointer_set(&self->takes_plans_for,
                       self->runner && fuses ? gcv_filter_runner_key(self) : NULL);
}

static void drop_runner(GcvFilter *self) {
  gcv_process_reset(self, FALSE);
  gcv_filter_replace_pool(self, NULL);
  g_clear_pointer(&self->runner, gcv_runner_free);
  advertise_fusion(self);
  GST_OBJECT_LOCK(self);
  g_autoptr(GstObject) device = g_steal_pointer(&self->device);
  GST_OBJECT_UNLOCK(self);
}

static void run_on(GcvFilter *self, GstObject *device) {
  drop_runner(self);
  self->runner = device ? gcv_gpu_runner_new(device) : gcv_cpu_backend.new_runner(NULL, NULL);
  self->runner->owner = GST_ELEMENT(self);
  GST_OBJECT_LOCK(self);
  self->device = device ? gst_object_ref(device) : NULL;
  GST_OBJECT_UNLOCK(self);
  advertise_fusion(self);
  gst_base_transform_reconfigure_src(&self->parent);
}

static gboolean choose_backend(GcvFilter *self) {
  gboolean on_gpu = FALSE;
  const gboolean ok = gcv_backend_choose(self, &on_gpu);
  GST_OBJECT_LOCK(self);
  self->is_open = ok;
  self->runs_on_gpu = on_gpu;
  GST_OBJECT_UNLOCK(self);
  return ok;
}

static gboolean ensure_runner(GcvFilter *self) {
  if (self->runner)
    return TRUE;
  if (!self->is_open && !choose_backend(self))
    return FALSE;
  GError *error = NULL;
  g_autoptr(GstObject) device =
      self->runs_on_gpu ? gcv_gpu_find(GST_ELEMENT(self), self->settings->device_id, &error) : NULL;
  if (error)
    gcv_filter_post(self, GST_MESSAGE_ERROR, error);
  else
    run_on(self, device);
  return self->runner != NULL;
}

/* Takes up the published settings. The thread that streams or changes state calls this. */
static void adopt_settings(GcvFilter *self) {
  if (g_atomic_pointer_get(&self->published) == self->settings)
    return;
  g_autoptr(GcvSettings) old = self->settings;
  self->settings = gcv_filter_ref_settings(self);
  g_clear_pointer(&self->operation, gcv_operation_retire);
  if (gcv_settings_differ_in_caps(old, self->settings))
    gst_base_transform_reconfigure_src(&self->parent);
  if (gcv_lookahead_of(self, old) != gcv_lookahead_of(self, self->settings))
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
  if (gcv_element_turns(self->element))
    gcv_filter_restate_orientation(self, old);
  if (old->backend != self->settings->backend || old->device_id != self->settings->device_id) {
    drop_runner(self);
    GST_OBJECT_LOCK(self);
    self->is_open = FALSE;
    GST_OBJECT_UNLOCK(self);
  }
  advertise_fusion(self);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GcvFilter *self = GCV_FILTER(element);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gcv_filter_set_pool_flushing(self, TRUE);
  if (transition == GST_STATE_CHANGE_NULL_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    g_atomic_int_set(&self->has_failed, FALSE);
  if (transition == GST_STATE_CHANGE_NULL_TO_READY) {
    adopt_settings(self);
    if (!choose_backend(self))
      return GST_STATE_CHANGE_FAILURE;
  }
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gcv_filter_parent_class)->change_state(element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL) {
    GST_OBJECT_LOCK(self);
    self->is_open = FALSE;
    GST_OBJECT_UNLOCK(self);
  }
  return result;
}

/* The device is looked for only now, when a decoder upstream has made its choice. */
static gboolean start(GstBaseTransform *transform) {
  adopt_settings(GCV_FILTER(transform));
  return ensure_runner(GCV_FILTER(transform));
}

static gboolean stop(GstBaseTransform *transform) {
  GcvFilter *self = GCV_FILTER(transform);
  /* An allocation query can still arrive, and uses the runner. */
  GST_PAD_STREAM_LOCK(transform->sinkpad);
  gst_clear_buffer(&transform->queued_buf);
  gcv_interlacing_stop(self);
  gcv_lookahead_discard(self);
  gcv_late_reports_stop(self);
  gcv_process_reset(self, TRUE);
  drop_runner(self);
  gcv_outbox_clear(&self->outbox);
  self->warnings = 0;
  self->has_streamed = FALSE;
  self->n_frames = 0;
  self->timeline = (GcvTimeline){0};
  g_clear_pointer(&self->prepared, g_free);
  g_clear_pointer(&self->operation, gcv_operation_retire);
  self->caps_format.type = NULL;
  gst_clear_caps(&self->refused_caps);
  gcv_filter_set_crop_size(self, 0, 0);
  GST_PAD_STREAM_UNLOCK(transform->sinkpad);
  return TRUE;
}

/* Events, queries and frames */

static gboolean take_caps(GcvFilter *self, GstEvent *event) {
  g_autoptr(GstEvent) held = event;
  GstCaps *caps = NULL;
  gst_event_parse_caps(event, &caps);
  adopt_settings(self);
  if (!ensure_runner(self))
    return FALSE;
  gcv_filter_set_crop_size(self, 0, 0);
  if (PARENT_CLASS->sink_event(&self->parent, gst_event_ref(event)))
    return TRUE;
  if (gcv_filter_is_output_flushing(self)) {
    gst_base_transform_reconfigure_src(&self->parent);
    return TRUE;
  }
  gcv_filter_explain_negotiation(self, caps);
  return FALSE;
}

static void finish_stream(GcvFilter *self) {
  GError *error = NULL;
  gcv_process_reset(self, TRUE);
  if (self->runner && !self->runner->backend->drain(self->runner, &error))
    gcv_filter_post(self, GST_MESSAGE_ERROR, error);
}

/* A seek need not flush, and running time then goes on as if the picture had not jumped. */
static void begin_segment(GcvFilter *self, GstEvent *event) {
  const GstSegment *segment = NULL;
  gst_event_parse_segment(event, &segment);
  GstSegment current = self->parent.segment;
  current.position = segment->position;
  if (self->element->stream_state.outlasts_caps && !gst_segment_is_equal(segment, &current))
    gcv_hooks_forget(self);
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  GcvFilter *self = GCV_FILTER(transform);
  gcv_interlacing_before_event(self, event);
  if (gcv_lookahead_take_event(self, event))
    return TRUE;
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_STREAM_START:
    if (self->element->stream_state.outlasts_caps)
      gcv_hooks_forget(self);
    if (gcv_element_turns(self->element))
      event = gcv_filter_follow_orientation(self, event);
    break;
  case GST_EVENT_SEGMENT:
    g_atomic_int_set(&self->liveness, GCV_LIVENESS_UNKNOWN);
    begin_segment(self, event);
    break;
  case GST_EVENT_CAPS:
    return take_caps(self, event);
  case GST_EVENT_TAG:
    if (gcv_element_turns(self->element))
      event = gcv_filter_follow_orientation(self, event);
    break;
  case GST_EVENT_FLUSH_START:
    gcv_filter_set_pool_flushing(self, TRUE);
    break;
  case GST_EVENT_FLUSH_STOP:
    gcv_filter_set_pool_flushing(self, FALSE);
    g_atomic_int_set(&self->has_failed, FALSE);
    finish_stream(self);
    break;
  case GST_EVENT_EOS:
    finish_stream(self);
    break;
  default:
    break;
  }
  /* While stopping, the source pad closes first, and FALSE would reach upstream as an error. */
  const gboolean is_sticky = GST_EVENT_IS_STICKY(event) != 0;
  return PARENT_CLASS->sink_event(transform, event) ||
         (is_sticky && GST_PAD_IS_FLUSHING(transform->srcpad));
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    return gcv_filter_answer_caps_query(GCV_FILTER(transform), direction, query);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT)
    return gcv_filter_answer_context_query(GCV_FILTER(transform), direction, query);
  if (!PARENT_CLASS->query(transform, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY && direction == GST_PAD_SRC) {
    g_atomic_int_set(&GCV_FILTER(transform)->liveness, GCV_LIVENESS_UNKNOWN);
    gcv_lookahead_add_latency(GCV_FILTER(transform), query);
  }
  return TRUE;
}

/* A crop of another size is as new caps. */
static void drain_before_new_size(GcvFilter *self, GstBuffer *buffer) {
  const GcvRect crop = gcv_frame_crop(buffer, &self->caps_format);
  if (crop.width != self->in.width || crop.height != self->in.height)
    gcv_lookahead_drain(self);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform, gboolean is_discont,
                                         GstBuffer *buffer) {
  GcvFilter *self = GCV_FILTER(transform);
  self->first_item = 0;
  if (self->waiting.length > 0)
    drain_before_new_size(self, buffer);
  if (GST_OBJECT_CAST(self)->control_bindings) {
    const GstClockTime time = gcv_hooks_stream_time(self, GST_BUFFER_PTS(buffer));
    if (GST_CLOCK_TIME_IS_VALID(time))
      gst_object_sync_values(GST_OBJECT_CAST(self), time);
  }
  adopt_settings(self);
  if (g_atomic_int_get(&self->has_failed) || !ensure_runner(self)) {
    gst_buffer_unref(buffer);
    return GST_FLOW_ERROR;
  }
  GstObject *device =
      self->device ? gcv_gpu_of_buffer(buffer, self->device, self->settings->device_id) : NULL;
  if (device != self->device)
    run_on(self, device);
  if (self->caps_format.type)
    gcv_filter_follow_crop(self, buffer);
  if (self->element->size_by_operand ||
      (gcv_element_scales(self->element) && (self->element->takes & GCV_ANY_OPERAND_SIZE)))
    gcv_filter_follow_map(self, buffer);

  g_autoptr(GstBuffer) held = self->element->inspection ? gst_buffer_ref(buffer) : NULL;
  const GstFlowReturn flow = PARENT_CLASS->submit_input_buffer(transform, is_discont, buffer);
  if (held && flow == GST_BASE_TRANSFORM_FLOW_DROPPED)
    g_bytes_unref(gcv_hooks_inspect(self, held));
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    if (gcv_filter_is_output_flushing(self))
      return GST_FLOW_FLUSHING;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(transform->sinkpad);
    if (caps)
      gcv_filter_explain_negotiation(self, caps);
  }
  return flow;
}

static GstFlowReturn generate_output(GstBaseTransform *transform, GstBuffer **output) {
  GstBuffer *input = g_steal_pointer(&transform->queued_buf);
  return input ? gcv_interlacing_process(GCV_FILTER(transform), input, output) : GST_FLOW_OK;
}

/* Never called, but without it GstBaseTransform would choose its own passthrough. */
static GstFlowReturn transform_frame(GstBaseTransform *transform, GstBuffer *in, GstBuffer *out) {
  g_return_val_if_reached(GST_FLOW_ERROR);
}

/* Types */

static void finalize(GObject *object) {
  GcvFilter *self = GCV_FILTER(object);
  gcv_caps_cache_clear(&self->caps_cache);
  g_mutex_clear(&self->caps_cache.lock);
  g_free(self->stream_state);
  gcv_settings_unref(self->staged);
  gcv_settings_unref(self->published);
  gcv_settings_unref(self->settings);
  G_OBJECT_CLASS(gcv_filter_parent_class)->finalize(object);
}

static void gcv_filter_class_init(GcvFilterClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  G_OBJECT_CLASS(klass)->dispatch_properties_changed = gcv_filter_dispatch_changes;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  GST_ELEMENT_CLASS(klass)->post_message = post_message;
  GstBaseTransformClass *transform = &klass->parent;
  transform->start = start;
  transform->stop = stop;
  gcv_filter_class_init_caps(transform);
  gcv_filter_class_init_pools(transform);
  transform->sink_event = sink_event;
  transform->query = query;
  transform->submit_input_buffer = submit_input_buffer;
  transform->generate_output = generate_output;
  transform->transform = transform_frame;
  gst_type_mark_as_plugin_api(GCV_TYPE_FILTER, 0);
}

static void gcv_filter_init(GcvFilter *self) {
  g_mutex_init(&self->caps_cache.lock);
  gcv_weaver_init(self);
}
