/* Fields that come in buffers of their own are woven into interleaved frames as they arrive. They
 * are in system memory, so this is the copy that an upload would need anyway. */
#include "gst/base/filter-private.h"

#include <string.h>

#include "common/memory/pool.h"
#include "gst/base/metas.h"

static void set_mode(GstStructure *structure, const char *mode) {
  gst_structure_set(structure, "interlace-mode", G_TYPE_STRING, mode, NULL);
}

GstCaps *gcv_caps_weave(const GstCaps *caps) {
  GstCaps *woven = gst_caps_copy(caps);
  for (guint i = 0; i < gst_caps_get_size(woven); i++) {
    if (gcv_caps_is_alternate(woven, i)) {
      gst_caps_set_features(woven, i, NULL);
      set_mode(gst_caps_get_structure(woven, i), "interleaved");
    }
  }
  return woven;
}

void gcv_weaver_clear(GcvWeaver *weaver) {
  gst_clear_buffer(&weaver->frame);
  g_clear_pointer(&weaver->pool, gcv_pool_stop);
  weaver->field_format.type = NULL;
}

void gcv_weaver_set_caps(GcvFilter *self, const GstCaps *in) {
  GcvWeaver *weaver = &self->fields.weaver;
  weaver->field_format.type = NULL;
  if (!gcv_caps_is_alternate(in, 0))
    return;
  g_autoptr(GstCaps) caps = gcv_caps_weave(in);
  gst_caps_set_simple(caps, "height", G_TYPE_INT,
                      gcv_field_rows(self->caps_format.height, GCV_TOP_FIELD), NULL);
  gcv_format_from_caps(&weaver->field_format, caps, NULL);
}

static GstBuffer *acquire_frame(GcvFilter *self, GError **error) {
  GcvWeaver *weaver = &self->fields.weaver;
  if (!gcv_pool_has_format(weaver->pool, &self->caps_format)) {
    const GcvBackend *backend = self->runner->backend;
    GcvRunner *runner = backend->new_runner(self->runner->device, self->runner);
    g_clear_pointer(&weaver->pool, gcv_pool_stop);
    weaver->pool = backend->decide_pool(runner, &self->caps_format, FALSE, NULL, NULL);
    gcv_runner_free(runner);
  }
  GstBuffer *frame = NULL;
  if (gst_buffer_pool_acquire_buffer(weaver->pool, &frame, NULL) != GST_FLOW_OK)
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                "Out of memory for a frame of two fields.");
  return frame;
}

/* Into one field's rows, or into all. */
static gboolean copy_field(GcvFilter *self, const GcvFrame *field, GcvField rows, GError **error) {
  const GcvFormat *format = &self->caps_format;
  GcvFrame frame;
  GcvHostMap from, to;
  if (!gcv_frame_init(&frame, self->fields.weaver.frame, format, format, error) ||
      !gcv_frame_map(field, GST_MAP_READ, &from, error))
    return FALSE;
  const gboolean ok = gcv_frame_map(&frame, GST_MAP_READWRITE, &to, error);
  for (int p = 0; ok && p < format->n_planes; p++)
    for (gsize y = rows == GCV_BOTTOM_FIELD; y < (gsize)format->rows[p]; y += rows ? 2 : 1)
      memcpy(to.planes.data[p] + y * to.planes.stride[p],
             from.planes.data[p] + y / 2 * from.planes.stride[p], format->row_bytes[p]);
  gcv_frame_unmap(&frame, &to);
  gcv_frame_unmap(field, &from);
  return ok;
}

static GcvField field_of(GstBuffer *buffer) {
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF) ? GCV_TOP_FIELD
                                                                   : GCV_BOTTOM_FIELD;
}

GstFlowReturn gcv_weaver_drain(GcvFilter *self) {
  GcvWeaver *weaver = &self->fields.weaver;
  return weaver->frame ? weaver->chain(self->parent.sinkpad, GST_OBJECT_CAST(self),
                                       g_steal_pointer(&weaver->frame))
                       : GST_FLOW_OK;
}

/* It fills the frame, in case the second never comes. */
static GstFlowReturn take_first(GcvFilter *self, const GcvFrame *field, GError **error) {
  GcvWeaver *weaver = &self->fields.weaver;
  weaver->frame = acquire_frame(self, error);
  if (!weaver->frame || !copy_field(self, field, GCV_WHOLE_FRAME, error))
    return GST_FLOW_ERROR;
  gcv_metas_copy(weaver->frame, field->buffer);
  GST_BUFFER_FLAG_SET(weaver->frame,
                      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  const GstVideoFieldOrder order = self->caps_format.field_order;
  const gboolean is_second = order && (order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST) !=
                                          (field_of(field->buffer) == GCV_TOP_FIELD);
  return is_second ? gcv_weaver_drain(self) : GST_FLOW_OK;
}

static GstFlowReturn take_second(GcvFilter *self, const GcvFrame *field, GError **error) {
  GstBuffer *frame = self->fields.weaver.frame;
  if (!copy_field(self, field, field_of(field->buffer), error))
    return GST_FLOW_ERROR;
  GST_BUFFER_FLAG_UNSET(frame, GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  GST_BUFFER_DURATION(frame) =
      GST_BUFFER_DURATION_IS_VALID(frame) && GST_BUFFER_DURATION_IS_VALID(field->buffer)
          ? GST_BUFFER_DURATION(frame) + GST_BUFFER_DURATION(field->buffer)
          : GST_CLOCK_TIME_NONE;
  return gcv_weaver_drain(self);
}

static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  GcvFilter *self = GCV_FILTER(parent);
  GcvWeaver *weaver = &self->fields.weaver;
  if (!weaver->field_format.type || !self->runner)
    return weaver->chain(pad, parent, buffer);

  g_autoptr(GstBuffer) input = buffer;
  GError *error = NULL;
  GcvFrame field;
  if (!gcv_frame_init(&field, input, &weaver->field_format, &weaver->field_format, &error)) {
    g_prefix_error(&error, "Dropping a field. ");
    gcv_outbox_post(&self->outbox, pad, gst_message_new_warning(parent, error, NULL));
    g_error_free(error);
    return GST_FLOW_OK;
  }
  GstFlowReturn flow = GST_FLOW_OK;
  if (weaver->frame && (GST_BUFFER_IS_DISCONT(input) || field_of(input) == field_of(weaver->frame)))
    flow = gcv_weaver_drain(self);
  if (flow == GST_FLOW_OK)
    flow = (weaver->frame ? take_second : take_first)(self, &field, &error);
  if (error) {
    gst_clear_buffer(&weaver->frame);
    gcv_filter_post(self, GST_MESSAGE_ERROR, error);
  }
  return flow;
}

void gcv_weaver_init(GcvFilter *self) {
  self->fields.weaver.chain = GST_PAD_CHAINFUNC(self->parent.sinkpad);
  gst_pad_set_chain_function(self->parent.sinkpad, chain);
}
