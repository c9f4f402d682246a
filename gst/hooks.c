#include "gst/hooks.h"

#include "gst/metas.h"

GcvView gcv_hooks_view(const GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings) {
  const GstSegment *segment = &self->parent.segment;
  return (GcvView){
      self->settings,
      &self->in,
      &self->out,
      self->memo,
      segment->format == GST_FORMAT_TIME
          ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
          : GST_CLOCK_TIME_NONE,
      findings};
}

GBytes *gcv_hooks_inspect(const GcvFilter *self, GstBuffer *input) {
  if (!self->element->inspect)
    return NULL;
  const GcvView view = gcv_hooks_view(self, input, NULL);
  return self->element->inspect(&view, input);
}

gboolean gcv_hooks_is_due(GcvFilter *self, GstClockTime time) {
  const GcvSettings *settings = self->settings;
  if (!self->element->report ||
      !(settings->post_messages || settings->attach_meta || self->element->annotate))
    return FALSE;
  /* Timestamps are rounded, so three frames at 30 fps may fall just short of 100 ms. */
  if (GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(self->last_measured) &&
      (GstClockTime)ABS(GST_CLOCK_DIFF(self->last_measured, time)) + GST_USECOND <
          settings->interval)
    return FALSE;
  self->last_measured = time;
  return TRUE;
}

GstBuffer *gcv_hooks_report(GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings) {
  const GcvView view = gcv_hooks_view(self, buffer, findings);
  const GstSegment *segment = &self->parent.segment;
  const GstClockTime time = GST_BUFFER_PTS(buffer);
  const gboolean is_timed = segment->format == GST_FORMAT_TIME;
  GstStructure *result = gst_structure_new(
      self->element->name, "timestamp", G_TYPE_UINT64, time, "stream-time", G_TYPE_UINT64,
      is_timed ? gst_segment_to_stream_time(segment, GST_FORMAT_TIME, time) : GST_CLOCK_TIME_NONE,
      "running-time", G_TYPE_UINT64, view.running_time, "duration", G_TYPE_UINT64,
      GST_BUFFER_DURATION(buffer), NULL);
  self->element->report(&view, result);

  if (self->settings->attach_meta) {
    buffer = gcv_metas_make_writable(buffer);
    gcv_metas_attach_result(buffer, result);
  }
  if (self->settings->post_messages)
    gst_element_post_message(GST_ELEMENT_CAST(self),
                             gst_message_new_element(GST_OBJECT_CAST(self), result));
  else
    gst_structure_free(result);
  return buffer;
}

GstBuffer *gcv_hooks_annotate(GcvFilter *self, GstBuffer *buffer, const GcvFindings *findings) {
  const GcvView view = gcv_hooks_view(self, buffer, findings);
  buffer = gcv_metas_make_writable(buffer);
  self->element->annotate(&view, buffer);
  return buffer;
}
