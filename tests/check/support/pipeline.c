#include "pipeline.h"

#include "case.h"
#include "rig.h"

static void pipeline_free(gpointer data) {
  Pipeline *pipeline = data;
  gst_element_set_state(pipeline->element, GST_STATE_NULL);
  gst_bus_set_flushing(pipeline->bus, TRUE);
  g_ptr_array_unref(pipeline->errors);
  gst_object_unref(pipeline->bus);
  gst_object_unref(pipeline->element);
  g_free(pipeline);
}

Pipeline *pipeline_new(const char *description) {
  test_describe("%s", description);
  GError *error = NULL;
  Pipeline *pipeline = g_new(Pipeline, 1);
  pipeline->element = gst_parse_launch(description, &error);
  if (error)
    test_abort("%s", error->message);
  gst_pipeline_set_auto_flush_bus(GST_PIPELINE(pipeline->element), FALSE);
  pipeline->bus = gst_element_get_bus(pipeline->element);
  pipeline->errors = g_ptr_array_new_with_free_func((GDestroyNotify)gst_message_unref);
  return test_keep(pipeline, pipeline_free);
}

GstElement *pipeline_element(Pipeline *pipeline, const char *name) {
  return test_keep(gst_bin_get_by_name(GST_BIN(pipeline->element), name), gst_object_unref);
}

GstPad *pipeline_pad(Pipeline *pipeline, const char *element, const char *pad) {
  return test_keep(gst_element_get_static_pad(pipeline_element(pipeline, element), pad),
                   gst_object_unref);
}

GstMessage *pipeline_wait(Pipeline *pipeline, GstMessageType type) {
  GstMessage *message =
      gst_bus_timed_pop_filtered(pipeline->bus, GST_CLOCK_TIME_NONE, type | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR)
    return test_keep_as(message, gst_message_unref);
  g_ptr_array_add(pipeline->errors, message);
  return NULL;
}

const GError *pipeline_stop(Pipeline *pipeline) {
  gst_element_set_state(pipeline->element, GST_STATE_NULL);
  for (GstMessage *error; (error = gst_bus_pop_filtered(pipeline->bus, GST_MESSAGE_ERROR));)
    g_ptr_array_add(pipeline->errors, error);
  return pipeline->errors->len ? message_error(pipeline->errors->pdata[0]) : NULL;
}

static G_NORETURN void abort_with_error(Pipeline *pipeline) {
  const GError *error = pipeline_stop(pipeline);
  if (!error)
    test_abort("a state change failed with no error message");
  g_autofree char *details = NULL;
  gst_message_parse_error(pipeline->errors->pdata[0], NULL, &details);
  test_abort("%s (%s)", error->message, details);
}

void pipeline_reach(Pipeline *pipeline, GstState state) {
  gst_element_set_state(pipeline->element, state);
  if (gst_element_get_state(pipeline->element, NULL, NULL, GST_CLOCK_TIME_NONE) ==
      GST_STATE_CHANGE_FAILURE)
    abort_with_error(pipeline);
}

const GError *pipeline_run(Pipeline *pipeline) {
  if (gst_element_set_state(pipeline->element, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE)
    pipeline_wait(pipeline, GST_MESSAGE_EOS);
  return pipeline_stop(pipeline);
}

void pipeline_expect_end(Pipeline *pipeline) {
  if (pipeline_run(pipeline))
    abort_with_error(pipeline);
}

static void record(GstElement *sink, GstBuffer *buffer, GstPad *pad, GAsyncQueue *recording) {
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
    return;
  g_autoptr(GstBuffer) copy = gst_buffer_new_memdup(map.data, map.size);
  gst_buffer_unmap(buffer, &map);
  GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  if (meta)
    gst_buffer_add_video_meta_full(copy, meta->flags, meta->format, meta->width, meta->height,
                                   meta->n_planes, meta->offset, meta->stride);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  g_async_queue_push(recording, gst_sample_new(copy, caps, NULL, NULL));
}

static void release_recording(gpointer recording, GClosure *closure) {
  g_async_queue_unref(recording);
}

GAsyncQueue *pipeline_record(Pipeline *pipeline, const char *sink) {
  GAsyncQueue *recording = g_async_queue_new_full((GDestroyNotify)gst_sample_unref);
  GstElement *element = pipeline_element(pipeline, sink);
  g_object_set(element, "signal-handoffs", TRUE, NULL);
  g_signal_connect_data(element, "handoff", G_CALLBACK(record), recording, release_recording, 0);
  return recording;
}

Frame *recording_pop(GAsyncQueue *recording) {
  g_autoptr(GstSample) sample = g_async_queue_try_pop(recording);
  return sample ? buffer_to_frame(gst_sample_get_buffer(sample), gst_sample_get_caps(sample), TRUE)
                : NULL;
}
