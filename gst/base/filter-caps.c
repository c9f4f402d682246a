#include "gst/base/filter-private.h"

#include "gst/base/caps.h"
#include "gst/base/negotiation.h"
#include "gst/base/settings.h"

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

gboolean gcv_filter_answer_caps_query(GcvFilter *self, GstPadDirection direction, GstQuery *query) {
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
  /* Linking asks for caps, and is the last that we hear before other elements start. */
  if (GST_STATE(self) == GST_STATE_NULL && settings->backend != GCV_BACKEND_CPU)
    gcv_filter_watch_for_askers(self);
  const Answering outer = answering;
  answering = (Answering){self, settings};
  const gboolean ok = GST_BASE_TRANSFORM_CLASS(g_type_class_peek(GST_TYPE_BASE_TRANSFORM))
                          ->query(&self->parent, direction, query);
  answering = outer;
  return ok;
}

static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  GcvFilter *self = GCV_FILTER(transform);
  g_autoptr(GcvSettings) settings = answering.filter == self
                                        ? g_atomic_rc_box_acquire(answering.settings)
                                        : gcv_filter_ref_settings(self);
  const GcvNegotiation negotiation = negotiation_with(self, settings);
  g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(transform->sinkpad);
  const GstPadDirection pad = direction == GST_PAD_SRC ? GST_PAD_SINK : GST_PAD_SRC;
  GstCaps *other = gst_caps_is_any(caps) ? template : caps;

  if (direction == GST_PAD_SRC && GST_STATE(self) > GST_STATE_NULL) {
    GstCaps *exact =
        filtered(gcv_negotiation_inputs_for(&negotiation, other, &self->caps_cache), filter);
    if (!gst_caps_is_empty(exact))
      return exact;
    gst_caps_unref(exact);
  }
  return filtered(gcv_negotiation_any_type(&negotiation, pad, other), filter);
}

/* Whatever else is wrong with the caps gets an error of its own when they arrive. */
static gboolean accept_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps) {
  GcvFilter *self = GCV_FILTER(transform);
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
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
  if (g_atomic_pointer_get(&GCV_FILTER(transform)->published) != GCV_FILTER(transform)->settings)
    gst_caps_take(&allowed, gst_pad_peer_query_caps(transform->srcpad, NULL));
  const GcvNegotiation negotiation =
      negotiation_with(GCV_FILTER(transform), GCV_FILTER(transform)->settings);
  GstCaps *chosen = gcv_negotiation_choose(&negotiation, transform->srcpad, caps,
                                           gst_pad_is_linked(transform->srcpad) ? allowed : NULL);
  return chosen ? chosen : gst_caps_new_empty();
}

gboolean gcv_filter_is_output_flushing(GcvFilter *self) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(self->parent.srcpad);
  return GST_PAD_IS_FLUSHING(self->parent.srcpad) || (peer && GST_PAD_IS_FLUSHING(peer));
}

void gcv_filter_explain_negotiation(GcvFilter *self, GstCaps *in) {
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
    g_clear_pointer(&self->operation, gcv_operation_retire);
  }
  self->in = in;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *in, GstCaps *out) {
  GcvFilter *self = GCV_FILTER(transform);
  if (!gcv_format_from_caps(&self->caps_format, in, NULL) ||
      !gcv_format_from_caps(&self->out, out, NULL))
    return FALSE;
  self->out.is_contiguous = (self->element->gives & GCV_ONLY_TENSORS) != 0;
  self->output_is_cuda = gcv_caps_is_cuda(out, 0);
  gst_clear_caps(&self->refused_caps);
  g_clear_pointer(&self->operation, gcv_operation_retire);
  update_input_format(self);
  return TRUE;
}

void gcv_filter_set_crop_size(GcvFilter *self, int width, int height) {
  GST_OBJECT_LOCK(self);
  self->crop_width = width;
  self->crop_height = height;
  GST_OBJECT_UNLOCK(self);
}

void gcv_filter_follow_crop(GcvFilter *self, GstBuffer *buffer) {
  const GcvFormat *full = &self->caps_format;
  const GcvRect crop = gcv_frame_crop(buffer, full);
  const gboolean is_valid =
      MIN(crop.width, crop.height) > 0 && MAX(crop.width, crop.height) <= GCV_MAX_SIDE;
  if (!is_valid || (crop.width == self->in.width && crop.height == self->in.height))
    return;
  const gboolean is_full = crop.width == full->width && crop.height == full->height;
  gcv_filter_set_crop_size(self, is_full ? 0 : crop.width, is_full ? 0 : crop.height);
  update_input_format(self);
  gst_base_transform_reconfigure_src(&self->parent);
}

void gcv_filter_class_init_caps(GstBaseTransformClass *transform) {
  transform->transform_caps = transform_caps;
  transform->accept_caps = accept_caps;
  transform->fixate_caps = fixate_caps;
  transform->set_caps = set_caps;
}
