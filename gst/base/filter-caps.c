#include "gst/base/filter-private.h"

#include "gst/base/caps.h"
#include "gst/base/negotiation.h"
#include "gst/base/pair-meta.h"
#include "gst/base/settings.h"

GcvNegotiation gcv_filter_negotiation(GcvFilter *self, const GcvSettings *settings) {
  GST_OBJECT_LOCK(self);
  const GcvNegotiation negotiation = {self->element,
                                      settings,
                                      self->is_open ? self->runs_on_gpu
                                                    : settings->backend != GCV_BACKEND_CPU,
                                      self->crop_width,
                                      self->crop_height,
                                      self->map_width,
                                      self->map_height};
  GST_OBJECT_UNLOCK(self);
  return negotiation;
}

/* caps-query.c answers queries, so this only begins the search for an output. */
static GstCaps *transform_caps(GstBaseTransform *transform, GstPadDirection direction,
                               GstCaps *caps, GstCaps *filter) {
  return gst_pad_get_pad_template_caps(transform->srcpad);
}

/* Whatever else is wrong with the caps gets an error of its own when they arrive. */
static gboolean accept_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps) {
  GcvFilter *self = GCV_FILTER(transform);
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
  g_autoptr(GstCaps) frames =
      gcv_caps_new_any_frames(gcv_filter_negotiation(self, settings).offers_cuda);
  gcv_caps_append_inputs(frames, self->element);
  return gst_caps_is_fixed(caps) && gst_caps_can_intersect(caps, frames);
}

static GstCaps *fixate_caps(GstBaseTransform *transform, GstPadDirection direction, GstCaps *caps,
                            GstCaps *other) {
  GcvFilter *self = GCV_FILTER(transform);
  g_autoptr(GstCaps) allowed = other;
  const GcvNegotiation negotiation = gcv_filter_negotiation(self, self->settings);
  g_autoptr(GstCaps) relabelled = gcv_interlacing_relabel(self, caps);
  GcvFormat natural = {0};
  GstCaps *chosen =
      gcv_conversion_choose(&negotiation, transform->srcpad, relabelled,
                            gst_pad_is_linked(transform->srcpad) ? allowed : NULL, &natural);
  if (!chosen)
    return gst_caps_new_empty();
  /* It can change while the caps of both pads stay, and set_caps() is not called then. */
  if (natural.type != self->natural.type ||
      (natural.type && !gcv_format_equal(&natural, &self->natural)))
    g_clear_pointer(&self->operation, gcv_operation_retire);
  self->natural = natural;
  return chosen;
}

void gcv_filter_describe_output(const GcvFilter *self, GcvOperation *description) {
  description->out = self->out;
  description->natural = self->natural;
  if (self->natural.type) {
    description->convert = gcv_converter->build;
    description->convert_settings = gcv_conversion_negotiation().settings;
  }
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
  const GcvNegotiation negotiation = gcv_filter_negotiation(self, self->settings);
  g_autoptr(GstCaps) allowed = gst_pad_peer_query_caps(pad, NULL);
  g_autoptr(GstCaps) relabelled = gcv_interlacing_relabel(self, in);
  GcvFormat natural;
  g_autoptr(GstCaps) possible =
      gcv_conversion_choose(&negotiation, pad, relabelled, allowed, &natural);
  /* Otherwise the fault lies further down, and is reported there. */
  if (possible)
    return;
  gst_caps_replace(&self->refused_caps, in);
  gcv_filter_post(self, GST_MESSAGE_ERROR, gcv_explain_caps(&negotiation, pad, relabelled));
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
  g_autoptr(GstCaps) woven = gcv_caps_weave(in);
  if (!gcv_format_from_caps(&self->caps_format, woven, NULL) ||
      !gcv_format_from_caps(&self->out, out, NULL))
    return FALSE;
  self->out.is_contiguous = self->out.is_matrix && (self->element->gives & GCV_ONLY_TENSORS);
  self->output_is_cuda = gcv_caps_is_cuda(out, 0);
  gst_clear_caps(&self->refused_caps);
  g_clear_pointer(&self->operation, gcv_operation_retire);
  update_input_format(self);
  gcv_weaver_set_caps(self, in);
  gcv_interlacing_set_caps(self, in);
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
  if (is_valid)
    gcv_interlacing_follow_crop(self, crop);
  if (!is_valid || (crop.width == self->in.width && crop.height == self->in.height))
    return;
  const gboolean is_full = crop.width == full->width && crop.height == full->height;
  gcv_filter_set_crop_size(self, is_full ? 0 : crop.width, is_full ? 0 : crop.height);
  update_input_format(self);
  gst_base_transform_reconfigure_src(&self->parent);
}

void gcv_filter_follow_map(GcvFilter *self, GstBuffer *buffer) {
  const GcvPairMeta *pair = gcv_buffer_get_pair_meta(buffer);
  const GcvSideFrame *map = pair ? &pair->sides[GCV_SIDE_OPERAND] : NULL;
  const GcvRect size =
      map && map->buffer ? gcv_frame_crop(map->buffer, &map->format) : (GcvRect){0};
  if (size.width == self->map_width && size.height == self->map_height)
    return;
  GST_OBJECT_LOCK(self);
  self->map_width = size.width;
  self->map_height = size.height;
  GST_OBJECT_UNLOCK(self);
  gst_base_transform_reconfigure_src(&self->parent);
}

void gcv_filter_class_init_caps(GstBaseTransformClass *transform) {
  transform->transform_caps = transform_caps;
  transform->accept_caps = accept_caps;
  transform->fixate_caps = fixate_caps;
  transform->set_caps = set_caps;
}
