#include "gst/filter.h"

#include "common/cpu/backend.h"
#include "common/gpu.h"
#include "common/pool.h"
#include "gst/caps.h"
#include "gst/choose-backend.h"
#include "gst/negotiation.h"
#include "gst/process.h"
#include "gst/properties.h"
#include "gst/publishing.h"
#include "gst/refusal.h"

G_DEFINE_ABSTRACT_TYPE(GcvFilter, gcv_filter, GST_TYPE_BASE_TRANSFORM)

#define FILTER(object) ((GcvFilter *)(object))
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
      !g_atomic_int_compare_and_exchange(&FILTER(element)->has_failed, FALSE, TRUE)) {
    gst_message_unref(message);
    return TRUE;
  }
  return GST_ELEMENT_CLASS(gcv_filter_parent_class)->post_message(element, message);
}

/* The back end */

static void advertise_fusion(GcvFilter *self) {
  g_atomic_pointer_set(&self->takes_plans_for,
                       self->runner && self->settings->fuse ? gcv_filter_runner_key(self) : NULL);
}

static void replace_pool(GcvFilter *self, GstBufferPool *pool) {
  GstBufferPool *old = self->pool;
  GST_OBJECT_LOCK(self);
  self->pool = pool;
  GST_OBJECT_UNLOCK(self);
  if (old && old != pool)
    gcv_pool_stop(old);
}

/* The streaming thread may be waiting for a buffer of downstream's pool. */
static void set_pool_flushing(GcvFilter *self, gboolean flushing) {
  GST_OBJECT_LOCK(self);
  g_autoptr(GstBufferPool) pool = self->pool ? gst_object_ref(self->pool) : NULL;
  GST_OBJECT_UNLOCK(self);
  if (pool)
    gst_buffer_pool_set_flushing(pool, flushing);
}

static void drop_runner(GcvFilter *self) {
  gcv_process_reset(self, FALSE);
  replace_pool(self, NULL);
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
  self->settings = gcv_publishing_ref(self);
  g_clear_pointer(&self->operation, gcv_operation_unref);
  if (gcv_settings_differ_in_caps(old, self->settings))
    gst_base_transform_reconfigure_src(&self->parent);
  if (old->backend != self->settings->backend || old->device_id != self->settings->device_id) {
    drop_runner(self);
    GST_OBJECT_LOCK(self);
    self->is_open = FALSE;
    GST_OBJECT_UNLOCK(self);
  }
  advertise_fusion(self);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GcvFilter *self = FILTER(element);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    set_pool_flushing(self, TRUE);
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
  adopt_settings(FILTER(transform));
  return ensure_runner(FILTER(transform));
}

static void set_crop_size(GcvFilter *self, int width, int height) {
  GST_OBJECT_LOCK(self);
  self->crop_width = width;
  self->crop_height = height;
  GST_OBJECT_UNLOCK(self);
}

static gboolean stop(GstBaseTransform *transform) {
  GcvFilter *self = FILTER(transform);
  gcv_process_reset(self, TRUE);
  drop_runner(self);
  g_clear_pointer(&self->operation, gcv_operation_unref);
  self->caps_format.type = NULL;
  gst_clear_caps(&self->refused_caps);
  set_crop_size(self, 0, 0);
  return TRUE;
}

/* Caps and pools */

static GcvNegotiation negotiation_with(GcvFilter *self, const GcvSettings *settings) {
  GST_OBJECT_LOCK(self);
  const GcvNegotiation negotiation = {self->element, settings,
                                      self->is_open ? self->runs_on_gpu
                                                    : settings->backend != GCV_BACKEND_CPU,
                                      self->crop_width, self->crop_height};
  GST_OBJECT_UNLOCK(self);
  return negotiation;
}

static GstCaps *filtered(GstCaps *caps, GstCaps *filter) {
  g_autoptr(GstCaps) all = caps;
  return filter ? gst_caps_intersect_full(filter, all, GST_CAPS_INTERSECT_FIRST)
                : g_steal_pointer(&all);
}

/* A caps query transforms caps there and back, and both ways must see the same settings. */
typedef struct {
  const GcvFilter *filter;
  GcvSettings *settings;
} Answering;

static _Thread_local Answering answering;

static gboolean answer_caps_query(GcvFilter *self, GstPadDirection direction, GstQuery *query) {
  g_autoptr(GcvSettings) settings = gcv_publishing_ref(self);
  const Answering outer = answering;
  answering = (Answering){self, settings};
  const gboolean ok = PARENT_CLASS->query(&self->parent, direction, query);
  answering = outer;
  return ok;
}

static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  GcvFilter *self = FILTER(transform);
  g_autoptr(GcvSettings) settings = answering.filter == self
                                        ? g_atomic_rc_box_acquire(answering.settings)
                                        : gcv_publishing_ref(self);
  const GcvNegotiation negotiation = negotiation_with(self, settings);
  g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(transform->sinkpad);
  const GstPadDirection pad = direction == GST_PAD_SRC ? GST_PAD_SINK : GST_PAD_SRC;
  GstCaps *other = gst_caps_is_any(caps) ? template : caps;

  if (direction == GST_PAD_SRC && GST_STATE(self) > GST_STATE_NULL) {
    GstCaps *exact =
        filtered(gcv_negotiation_inputs_for(&negotiation, other, &self->caps_memo), filter);
    if (!gst_caps_is_empty(exact))
      return exact;
    gst_caps_unref(exact);
  }
  return filtered(gcv_negotiation_any_type(&negotiation, pad, other), filter);
}

/* Whatever else is wrong with the caps gets an error of its own when they arrive. */
static gboolean accept_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps) {
  GcvFilter *self = FILTER(transform);
  g_autoptr(GcvSettings) settings = gcv_publishing_ref(self);
  if (!gst_caps_is_fixed(caps) ||
      (gcv_caps_is_cuda(caps, 0) && !negotiation_with(self, settings).offers_cuda))
    return FALSE;
  g_autoptr(GstCaps) loose = gst_caps_copy(caps);
  gst_structure_remove_fields(gst_caps_get_structure(loose, 0), "width", "height", "depth", NULL);
  g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(
      direction == GST_PAD_SINK ? transform->sinkpad : transform->srcpad);
  return gst_caps_can_intersect(loose, template);
}

static GstCaps *fixate_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps,
                            GstCaps *other) {
  g_autoptr(GstCaps) allowed = other;
  /* Those came from settings that another thread has published since we took ours. */
  if (g_atomic_pointer_get(&FILTER(transform)->published) != FILTER(transform)->settings)
    gst_caps_take(&allowed, gst_pad_peer_query_caps(transform->srcpad, NULL));
  const GcvNegotiation negotiation =
      negotiation_with(FILTER(transform), FILTER(transform)->settings);
  GstCaps *chosen = gcv_negotiation_choose(&negotiation, transform->srcpad, caps,
                                           gst_pad_is_linked(transform->srcpad) ? allowed : NULL);
  return chosen ? chosen : gst_caps_new_empty();
}

/* Negotiation fails then too, but that is no error. In stopping, the sink pad is the last. */
static gboolean is_output_flushing(GcvFilter *self) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(self->parent.srcpad);
  return GST_PAD_IS_FLUSHING(self->parent.srcpad) || (peer && GST_PAD_IS_FLUSHING(peer));
}

static void explain_negotiation(GcvFilter *self, GstCaps *in) {
  /* Upstream offers refused caps again before each buffer. */
  if (in == self->refused_caps)
    return;
  GstPad *pad = self->parent.srcpad;
  const GcvNegotiation negotiation = negotiation_with(self, self->settings);
  g_autoptr(GstCaps) allowed = gst_pad_peer_query_caps(pad, NULL);
  g_autoptr(GstCaps) possible = gcv_negotiation_choose(&negotiation, pad, in, allowed);
  /* Otherwise the fault lies further down, and is reported there. */
  if (possible)
    return;
  gst_caps_replace(&self->refused_caps, in);
  gcv_filter_post(self, GST_MESSAGE_ERROR, gcv_explain_caps(&negotiation, pad, in));
}

static void update_input_format(GcvFilter *self) {
  GcvFormat in = self->caps_format;
  if (self->crop_width)
    gcv_format_resize(&in, self->crop_width, self->crop_height);
  if (!self->in.type || !gcv_format_equal(&in, &self->in)) {
    gcv_process_reset(self, FALSE);
    g_clear_pointer(&self->operation, gcv_operation_unref);
  }
  self->in = in;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *in, GstCaps *out) {
  GcvFilter *self = FILTER(transform);
  if (!gcv_format_from_caps(&self->caps_format, in, NULL) ||
      !gcv_format_from_caps(&self->out, out, NULL))
    return FALSE;
  self->out.is_contiguous = self->element->makes_tensors;
  self->output_is_cuda = gcv_caps_is_cuda(out, 0);
  gst_clear_caps(&self->refused_caps);
  g_clear_pointer(&self->operation, gcv_operation_unref);
  update_input_format(self);
  return TRUE;
}

/* GstBaseTransform gets no pool: it would free and refill it at every reconfigure. */
static gboolean decide_allocation(GstBaseTransform *transform, GstQuery *query) {
  GcvFilter *self = FILTER(transform);
  GstBufferPool *pool = self->runner->backend->decide_pool(self->runner, &self->out,
                                                           self->output_is_cuda, query, self->pool);
  replace_pool(self, pool);
  self->output_has_video_meta =
      gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
  return TRUE;
}

static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  GcvFilter *self = FILTER(transform);
  GstCaps *caps = NULL;
  GcvFormat format;
  gst_query_parse_allocation(query, &caps, NULL);
  if (!self->runner || !caps || !gcv_format_from_caps(&format, caps, NULL))
    return FALSE;
  self->runner->backend->propose_pool(self->runner, &format, gcv_caps_is_cuda(caps, 0), query);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  return TRUE;
}

/* Events, queries and frames */

static void follow_orientation_tag(GcvFilter *self, GstEvent *event) {
  GstTagList *tags = NULL;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  gst_event_parse_tag(event, &tags);
  if (!gst_video_orientation_from_tag(tags, &direction))
    return;
  GST_OBJECT_LOCK(self);
  self->staged->tagged_direction = direction;
  self->is_staged = TRUE;
  GST_OBJECT_UNLOCK(self);
  g_object_notify(G_OBJECT(self), "video-direction");
}

static gboolean take_caps(GcvFilter *self, GstEvent *event) {
  g_autoptr(GstEvent) held = event;
  GstCaps *caps = NULL;
  gst_event_parse_caps(event, &caps);
  adopt_settings(self);
  if (!ensure_runner(self))
    return FALSE;
  set_crop_size(self, 0, 0);
  if (PARENT_CLASS->sink_event(&self->parent, gst_event_ref(event)))
    return TRUE;
  if (is_output_flushing(self)) {
    gst_base_transform_reconfigure_src(&self->parent);
    return TRUE;
  }
  explain_negotiation(self, caps);
  return FALSE;
}

static void finish_stream(GcvFilter *self) {
  GError *error = NULL;
  gcv_process_reset(self, TRUE);
  if (self->runner && !self->runner->backend->drain(self->runner, &error))
    gcv_filter_post(self, GST_MESSAGE_ERROR, error);
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  GcvFilter *self = FILTER(transform);
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_CAPS:
    return take_caps(self, event);
  case GST_EVENT_TAG:
    if (self->element->orient)
      follow_orientation_tag(self, event);
    break;
  case GST_EVENT_FLUSH_START:
    set_pool_flushing(self, TRUE);
    break;
  case GST_EVENT_FLUSH_STOP:
    set_pool_flushing(self, FALSE);
    g_atomic_int_set(&self->has_failed, FALSE);
    finish_stream(self);
    break;
  case GST_EVENT_EOS:
    finish_stream(self);
    break;
  default:
    break;
  }
  return PARENT_CLASS->sink_event(transform, event);
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    return answer_caps_query(FILTER(transform), direction, query);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT) {
    GST_OBJECT_LOCK(transform);
    GstObject *current = FILTER(transform)->device;
    g_autoptr(GstObject) device = current ? gst_object_ref(current) : NULL;
    GST_OBJECT_UNLOCK(transform);
    if (device && gcv_gpu_answer_query(GST_ELEMENT(transform), query, device))
      return TRUE;
  }
  return PARENT_CLASS->query(transform, direction, query);
}

static void follow_crop(GcvFilter *self, GstBuffer *buffer) {
  const GcvFormat *full = &self->caps_format;
  const GcvRect crop = gcv_frame_crop(buffer, full);
  const gboolean is_valid =
      MIN(crop.width, crop.height) > 0 && MAX(crop.width, crop.height) <= GCV_MAX_SIDE;
  if (!is_valid || (crop.width == self->in.width && crop.height == self->in.height))
    return;
  const gboolean is_full = crop.width == full->width && crop.height == full->height;
  set_crop_size(self, is_full ? 0 : crop.width, is_full ? 0 : crop.height);
  update_input_format(self);
  gst_base_transform_reconfigure_src(&self->parent);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform, gboolean is_discont,
                                         GstBuffer *buffer) {
  GcvFilter *self = FILTER(transform);
  if (GST_OBJECT_CAST(self)->control_bindings && GST_BUFFER_PTS_IS_VALID(buffer)) {
    const GstClockTime time =
        gst_segment_to_stream_time(&transform->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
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
    follow_crop(self, buffer);

  g_autoptr(GstBuffer) held = self->element->inspect ? gst_buffer_ref(buffer) : NULL;
  const GstFlowReturn flow = PARENT_CLASS->submit_input_buffer(transform, is_discont, buffer);
  if (held && flow == GST_BASE_TRANSFORM_FLOW_DROPPED)
    gcv_process_skip(self, held);
  if (flow == GST_FLOW_NOT_NEGOTIATED) {
    if (is_output_flushing(self))
      return GST_FLOW_FLUSHING;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(transform->sinkpad);
    if (caps)
      explain_negotiation(self, caps);
  }
  return flow;
}

static GstFlowReturn generate_output(GstBaseTransform *transform, GstBuffer **output) {
  GstBuffer *input = g_steal_pointer(&transform->queued_buf);
  return input ? gcv_process(FILTER(transform), input, output) : GST_FLOW_OK;
}

/* Never called, but without it GstBaseTransform would choose its own passthrough. */
static GstFlowReturn transform_frame(GstBaseTransform *transform, GstBuffer *in, GstBuffer *out) {
  g_return_val_if_reached(GST_FLOW_ERROR);
}

/* Types */

static void finalize(GObject *object) {
  GcvFilter *self = FILTER(object);
  gcv_caps_memo_clear(&self->caps_memo);
  g_mutex_clear(&self->caps_memo.lock);
  g_free(self->memo);
  gcv_settings_unref(self->staged);
  gcv_settings_unref(self->published);
  gcv_settings_unref(self->settings);
  G_OBJECT_CLASS(gcv_filter_parent_class)->finalize(object);
}

static void gcv_filter_class_init(GcvFilterClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  G_OBJECT_CLASS(klass)->dispatch_properties_changed = gcv_publishing_dispatch;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  GST_ELEMENT_CLASS(klass)->post_message = post_message;
  GstBaseTransformClass *transform = &klass->parent;
  transform->start = start;
  transform->stop = stop;
  transform->transform_caps = transform_caps;
  transform->accept_caps = accept_caps;
  transform->fixate_caps = fixate_caps;
  transform->set_caps = set_caps;
  transform->decide_allocation = decide_allocation;
  transform->propose_allocation = propose_allocation;
  transform->sink_event = sink_event;
  transform->query = query;
  transform->submit_input_buffer = submit_input_buffer;
  transform->generate_output = generate_output;
  transform->transform = transform_frame;
  gst_type_mark_as_plugin_api(GCV_TYPE_FILTER, 0);
}

static void gcv_filter_init(GcvFilter *self) {
  g_mutex_init(&self->caps_memo.lock);
}

static void add_pad_template(GcvFilterClass *klass, const char *name, GstPadDirection direction) {
  const GcvTypeSet types = gcv_types_of_pad(klass->element, direction);
  g_autoptr(GstCaps) caps = gcv_caps_new_for_pad(&types);
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(GST_ELEMENT_CLASS(klass),
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
}

static void init_element_class(gpointer klass, gpointer data) {
  GcvFilterClass *filter_class = klass;
  const GcvElement *element = filter_class->element = data;
  G_OBJECT_CLASS(klass)->set_property = gcv_publishing_set;
  G_OBJECT_CLASS(klass)->get_property = gcv_publishing_get;
  filter_class->properties = gcv_properties_install(klass, element);

  const char *kind = element->report           ? "Filter/Analyzer/Video/Hardware"
                     : element->converts_color ? "Filter/Converter/Video/Colorspace/Hardware"
                                               : "Filter/Effect/Video/Hardware";
  gst_element_class_set_static_metadata(klass, element->title, kind, element->description,
                                        "The cudavision authors");
  add_pad_template(klass, "sink", GST_PAD_SINK);
  add_pad_template(klass, "src", GST_PAD_SRC);
}

static void init_element(GTypeInstance *instance, gpointer klass) {
  GcvFilter *self = FILTER(instance);
  const GcvFilterClass *filter_class = klass;
  self->element = filter_class->element;
  self->memo = g_malloc0(self->element->memo_size);
  self->staged = gcv_settings_new(self->element, filter_class->properties);
  self->staged->backend = gcv_backend_default();
  self->published = gcv_settings_copy(self->staged);
  self->settings = g_atomic_rc_box_acquire(self->published);
  gst_base_transform_set_qos_enabled(&self->parent, !self->element->report);
}

gboolean gcv_filter_register(GstPlugin *plugin, const GcvElement *element) {
  const GTypeInfo info = {.class_size = sizeof(GcvFilterClass),
                          .class_init = init_element_class,
                          .class_data = element,
                          .instance_size = sizeof(GcvFilter),
                          .instance_init = init_element};
  const GType type = g_type_register_static(GCV_TYPE_FILTER, element->type_name, &info, 0);
  if (element->get_interface)
    g_type_add_interface_static(type, element->get_interface(), &(GInterfaceInfo){0});
  return gst_element_register(plugin, element->name, GST_RANK_NONE, type);
}
