/* What caps and flags say of fields, on their way through an element. */
#include "gst/base/deinterlacing.h"
#include "gst/base/filter-private.h"
#include "gst/base/metas.h"

/* Half a frame, for a stream that states no rate. */
#define USUAL_FIELD_PERIOD (GST_SECOND / 50)

static gboolean is_at_field_rate(const GcvElement *element, const GcvSettings *settings) {
  return element->deinterlaces &&
         ((const GcvDeinterlaceSettings *)settings)->rate == GCV_RATE_FIELD;
}

static gboolean doubles_rate(const GcvFilter *self, const GstStructure *in) {
  return is_at_field_rate(self->element, self->settings) &&
         (gcv_structure_is_interlaced(in) ||
          ((const GcvDeinterlaceSettings *)self->settings)->mode == GCV_DEINTERLACE_ALL);
}

/* Whether the last row, which becomes the first, is in the bottom field. */
static gboolean mirror_swaps_fields(const GcvFilter *self, int height) {
  return gcv_element_turns(self->element) && height % 2 == 0 &&
         self->element->geometry->orient(self->settings).mirror_y;
}

static void remove_labels(GstStructure *structure) {
  gst_structure_remove_fields(structure, "interlace-mode", "field-order", NULL);
}

static void label_as_progressive(GstStructure *structure) {
  remove_labels(structure);
  gst_structure_set(structure, "interlace-mode", G_TYPE_STRING, "progressive", NULL);
}

static gboolean scale_rate(const GstStructure *structure, int by, int over, GValue *scaled) {
  int frames = 0, seconds = 0;
  if (!gst_structure_get_fraction(structure, "framerate", &frames, &seconds) ||
      !gst_util_fraction_multiply(frames, seconds, by, over, &frames, &seconds))
    return FALSE;
  gst_value_set_fraction(g_value_init(scaled, GST_TYPE_FRACTION), frames, seconds);
  return TRUE;
}

static void swap_order(GstStructure *structure) {
  const char *name = gst_structure_get_string(structure, "field-order");
  const GstVideoFieldOrder order = name ? gst_video_field_order_from_string(name) : 0;
  if (order)
    gst_structure_set(structure, "field-order", G_TYPE_STRING,
                      gst_video_field_order_to_string(order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                                                          ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                                                          : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST),
                      NULL);
}

GstCaps *gcv_interlacing_relabel(GcvFilter *self, const GstCaps *in) {
  GstCaps *caps = gcv_caps_weave(in);
  GstStructure *structure = gst_caps_get_structure(caps, 0);
  /* Which gcv_format_from_caps() refuses. */
  if (g_strcmp0(gst_structure_get_string(structure, "interlace-mode"), "fields") == 0 ||
      g_strcmp0(gst_structure_get_string(structure, "interlace-mode"), "alternate") == 0)
    return caps;
  int height = self->crop_height;
  if (!height)
    gst_structure_get_int(structure, "height", &height);
  GValue rate = G_VALUE_INIT;
  if (doubles_rate(self, structure) && scale_rate(structure, 2, 1, &rate))
    gst_structure_take_value(structure, "framerate", &rate);

  if (self->element->gives & GCV_ONLY_TENSORS)
    remove_labels(structure);
  else if (self->element->deinterlaces && gcv_structure_is_interlaced(structure))
    label_as_progressive(structure);
  else if (self->fields.is_crop_odd != mirror_swaps_fields(self, height))
    swap_order(structure);
  return caps;
}

/* Progressive frames keep their rate. */
static void offer_both_rates(GstStructure *structure, GstPadDirection pad) {
  g_auto(GValue) scaled = G_VALUE_INIT;
  GValue both = G_VALUE_INIT;
  if (scale_rate(structure, pad == GST_PAD_SRC ? 2 : 1, pad == GST_PAD_SRC ? 1 : 2, &scaled) &&
      gst_value_union(&both, &scaled, gst_structure_get_value(structure, "framerate")))
    gst_structure_take_value(structure, "framerate", &both);
  else
    gst_structure_remove_field(structure, "framerate");
}

GstCaps *gcv_interlacing_carry_over(const GcvNegotiation *negotiation, GstPadDirection pad,
                                    const GstCaps *other) {
  const GcvElement *element = negotiation->element;
  GstCaps *caps = gcv_caps_weave(other);
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    GstStructure *structure = gst_caps_get_structure(caps, i);
    if (gcv_element_turns(element) || negotiation->crop_width || pad == GST_PAD_SRC)
      gst_structure_remove_field(structure, "field-order");
    if (element->deinterlaces || (element->gives & GCV_ONLY_TENSORS))
      remove_labels(structure);
    if (element->deinterlaces && pad == GST_PAD_SRC)
      label_as_progressive(structure);
    if (is_at_field_rate(element, negotiation->settings))
      offer_both_rates(structure, pad);
  }
  return caps;
}

void gcv_interlacing_set_caps(GcvFilter *self, const GstCaps *in) {
  const GstStructure *structure = gst_caps_get_structure(in, 0);
  int frames = 0, seconds = 0;
  gst_structure_get_fraction(structure, "framerate", &frames, &seconds);
  const GstClockTime period = frames > 0 ? gst_util_uint64_scale(GST_SECOND, seconds, frames) : 0;
  self->fields.frame_period = period;

  const int n_late_fields = gcv_caps_is_alternate(in, 0) + doubles_rate(self, structure);
  const GstClockTime latency = n_late_fields * (period ? (period + 1) / 2 : USUAL_FIELD_PERIOD);
  GST_OBJECT_LOCK(self);
  const gboolean changes = latency != self->fields.latency;
  self->fields.latency = latency;
  GST_OBJECT_UNLOCK(self);
  if (changes)
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

GstClockTime gcv_interlacing_latency(GcvFilter *self) {
  GST_OBJECT_LOCK(self);
  const GstClockTime latency = self->fields.latency;
  GST_OBJECT_UNLOCK(self);
  return latency;
}

void gcv_interlacing_follow_crop(GcvFilter *self, GcvRect crop) {
  if (self->element->deinterlaces &&
      (crop.width != self->in.width || crop.height != self->in.height))
    gcv_deinterlacing_drain(self);
  const gboolean is_odd = self->caps_format.interlace_mode && crop.y % 2;
  if (is_odd != self->fields.is_crop_odd)
    gst_base_transform_reconfigure_src(&self->parent);
  self->fields.is_crop_odd = is_odd;
}

GstFlowReturn gcv_interlacing_process(GcvFilter *self, GstBuffer *input, GstBuffer **output) {
  if (!self->in.interlace_mode && !self->element->deinterlaces)
    return gcv_process(self, input, output);

  /* As gst_video_frame_map() has it. A stream that is not labelled at all is mostly top first. */
  const gboolean was_top_first = self->in.field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
                                 GST_BUFFER_FLAG_IS_SET(input, GST_VIDEO_BUFFER_FLAG_TFF);
  const gboolean has_fields = gcv_format_has_fields(
      &self->in, GST_BUFFER_FLAG_IS_SET(input, GST_VIDEO_BUFFER_FLAG_INTERLACED));
  const gboolean swaps = self->fields.is_crop_odd != mirror_swaps_fields(self, self->in.height);
  if (self->element->deinterlaces)
    return gcv_deinterlacing_process(self, input, (was_top_first || !has_fields) != swaps, output);

  if (has_fields && swaps) {
    input = gcv_metas_make_writable(input);
    GST_BUFFER_FLAG_UNSET(input, GST_VIDEO_BUFFER_FLAG_TFF);
    GST_BUFFER_FLAG_SET(input, was_top_first ? 0 : GST_VIDEO_BUFFER_FLAG_TFF);
  }
  return gcv_process(self, input, output);
}

void gcv_interlacing_before_event(GcvFilter *self, GstEvent *event) {
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_STOP:
    gst_clear_buffer(&self->fields.weaver.frame);
    break;
  case GST_EVENT_STREAM_START:
  case GST_EVENT_CAPS:
  case GST_EVENT_SEGMENT:
  case GST_EVENT_SEGMENT_DONE:
  case GST_EVENT_STREAM_GROUP_DONE:
  case GST_EVENT_GAP:
  case GST_EVENT_EOS:
    gcv_weaver_drain(self);
    if (self->element->deinterlaces)
      gcv_deinterlacing_drain(self);
    break;
  default:
    break;
  }
}

void gcv_interlacing_stop(GcvFilter *self) {
  gcv_weaver_clear(&self->fields.weaver);
  self->fields.is_crop_odd = FALSE;
}
