#include "rig.h"

#include "case.h"

#define FRAME_RATE 30
#define POLL_MICROSECONDS 200

const GError *message_error(GstMessage *message) {
  GError *error = NULL;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    gst_message_parse_error(message, &error, NULL);
  else
    gst_message_parse_warning(message, &error, NULL);
  return test_keep_as(error, g_error_free);
}

static gboolean is_fallback_warning(GstMessage *message) {
  TEST_SCOPE;
  const char *backend = g_getenv("GST_CUDAVISION_BACKEND");
  return (!backend || strcmp(backend, "auto") == 0) &&
         strstr(message_error(message)->message, "CPU");
}

static GstBusSyncReply sort_message(GstBus *bus, GstMessage *message, gpointer data) {
  Rig *rig = data;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    g_async_queue_push(rig->errors, message);
  else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING && !is_fallback_warning(message))
    g_async_queue_push(rig->warnings, message);
  else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT)
    g_async_queue_push(rig->element_messages, message);
  else
    gst_message_unref(message);
  return GST_BUS_DROP;
}

static GstPadProbeReturn offer_pool(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Rig *rig = data;
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_clear_object(&rig->offered_pool);
  rig->offered_pool = padded_pool_new();
  gst_query_add_allocation_pool(query, rig->offered_pool, 0, 0, 0);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static void rig_free(gpointer data) {
  Rig *rig = data;
  gst_clear_buffer(&rig->input);
  gst_clear_buffer(&rig->output);
  g_clear_pointer(&rig->input_bytes, g_bytes_unref);
  g_clear_pointer(&rig->operand_harness, gst_harness_teardown);
  g_clear_pointer(&rig->mask_harness, gst_harness_teardown);
  gst_harness_teardown(rig->harness);
  gst_object_unref(rig->bin);
  gst_clear_object(&rig->offered_pool);
  g_async_queue_unref(rig->errors);
  g_async_queue_unref(rig->warnings);
  g_async_queue_unref(rig->element_messages);
  g_free(rig);
}

GstElement *rig_element(Rig *rig, const char *name) {
  return test_keep(gst_bin_get_by_name(GST_BIN(rig->bin), name), gst_object_unref);
}

static void expose_side_pad(Rig *rig, const char *name) {
  g_autoptr(GstElement) pair = gst_bin_get_by_name(GST_BIN(rig->bin), "pair");
  g_autoptr(GstPad) pad = gst_element_request_pad_simple(pair, name);
  gst_element_add_pad(rig->bin, gst_ghost_pad_new(name, pad));
}

static GstHarness *attach_harness(Rig *rig, const char *sink_pad, const char *src_pad) {
  GstHarness *harness = gst_harness_new_with_element(rig->bin, sink_pad, src_pad);
  gst_harness_set_live(harness, FALSE);
  return harness;
}

static GAsyncQueue *new_message_queue(void) {
  return g_async_queue_new_full((GDestroyNotify)gst_message_unref);
}

Rig *rig_new(const char *description, const Setup *setup) {
  Rig *rig = g_new0(Rig, 1);
  if (setup)
    rig->setup = *setup;
  setup = &rig->setup;
  rig->description =
      setup->operand || setup->mask
          ? test_format("cudapair name=pair %s ! %s",
                        setup->pair_settings ? setup->pair_settings : "", description)
          : description;
  test_describe("%s", rig->description);
  GError *error = NULL;
  rig->bin = gst_parse_bin_from_description(rig->description, TRUE, &error);
  if (error)
    test_abort("%s", error->message);
  gst_object_ref_sink(rig->bin);

  rig->errors = new_message_queue();
  rig->warnings = new_message_queue();
  rig->element_messages = new_message_queue();
  g_autoptr(GstBus) bus = gst_bus_new();
  gst_bus_set_sync_handler(bus, sort_message, rig, NULL);
  gst_element_set_bus(rig->bin, bus);
  if (setup->operand)
    expose_side_pad(rig, "operand");
  if (setup->mask)
    expose_side_pad(rig, "mask");
  /* GstHarness would only assert, without the reason. */
  if (gst_element_set_state(rig->bin, GST_STATE_READY) == GST_STATE_CHANGE_FAILURE) {
    GstMessage *reason = rig_pop_error(rig);
    test_abort("cannot start: %s", reason ? message_error(reason)->message : "no error message");
  }

  rig->harness = attach_harness(rig, "sink", "src");
  rig->operand_harness = setup->operand ? attach_harness(rig, "operand", NULL) : NULL;
  rig->mask_harness = setup->mask ? attach_harness(rig, "mask", NULL) : NULL;
  if (setup->downstream)
    gst_harness_set_sink_caps_str(rig->harness, setup->downstream);
  if (setup->layout != LAYOUT_DEFAULT)
    gst_pad_add_probe(rig->harness->sinkpad,
                      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, offer_pool,
                      rig, NULL);
  return test_keep(rig, rig_free);
}

static void stamp(Rig *rig, GstBuffer *buffer) {
  GST_BUFFER_PTS(buffer) = gst_util_uint64_scale(rig->n_pushed, GST_SECOND, FRAME_RATE);
  GST_BUFFER_DURATION(buffer) = GST_SECOND / FRAME_RATE;
}

static GstFlowReturn send(Rig *rig, GstHarness *harness, const Frame *frame, GstBuffer *buffer) {
  GstCaps *caps = buffer_caps(frame, rig->setup.layout);
  g_autoptr(GstCaps) current = gst_pad_get_current_caps(harness->srcpad);
  if (!current)
    gst_harness_set_src_caps(harness, gst_caps_ref(caps));
  else if (!gst_caps_is_equal(caps, current))
    gst_harness_push_event(harness, gst_event_new_caps(caps));
  return gst_harness_push(harness, buffer);
}

static void send_side(Rig *rig, GstHarness *harness, const Frame *frame) {
  if (!frame)
    return;
  GstBuffer *buffer = buffer_from_frame(frame, rig->setup.layout);
  stamp(rig, buffer);
  send(rig, harness, frame, buffer);
}

static GBytes *copy_bytes(GstBuffer *buffer) {
  gpointer data = NULL;
  gsize size = 0;
  gst_buffer_extract_dup(buffer, 0, gst_buffer_get_size(buffer), &data, &size);
  return g_bytes_new_take(data, size);
}

void rig_push_buffer(Rig *rig, const Frame *frame, GstBuffer *buffer) {
  test_describe("%s %dx%d, %s layout, frame %d%s%s%s%s: %s", frame_type(frame), frame->width,
                frame->height, layout_names[rig->setup.layout], rig->n_pushed,
                rig->setup.operand ? ", with operand" : "", rig->setup.mask ? ", with mask" : "",
                rig->setup.downstream ? ", into " : "",
                rig->setup.downstream ? rig->setup.downstream : "", rig->description);
  stamp(rig, buffer);
  gst_buffer_replace(&rig->input, buffer);
  g_clear_pointer(&rig->input_bytes, g_bytes_unref);
  rig->input_bytes = copy_bytes(buffer);
  send_side(rig, rig->operand_harness, rig->setup.operand);
  send_side(rig, rig->mask_harness, rig->setup.mask);
  rig->flow = send(rig, rig->harness, frame, buffer);
  rig->n_pushed++;
}

void rig_push(Rig *rig, const Frame *frame) {
  rig_push_buffer(rig, frame, buffer_from_frame(frame, rig->setup.layout));
}

static void expect_no_stray_writes(Rig *rig, const Frame *output) {
  g_autoptr(GBytes) input_now = copy_bytes(rig->input);
  test_expect(g_bytes_equal(input_now, rig->input_bytes), "the input buffer was written to");
  if (rig->offered_pool && rig->output->pool == rig->offered_pool)
    buffer_expect_padding(rig->output, output, TRUE, POISON);
  else if (rig->setup.layout == LAYOUT_DEFAULT &&
           gst_buffer_peek_memory(rig->output, 0) != gst_buffer_peek_memory(rig->input, 0))
    buffer_expect_padding(rig->output, output, FALSE, 0);
}

Frame *rig_try_pull(Rig *rig) {
  gst_clear_buffer(&rig->output);
  while (!(rig->output = gst_harness_try_pull(rig->harness))) {
    if (rig->flow != GST_FLOW_OK || g_async_queue_length(rig->errors) > 0)
      return NULL;
    g_usleep(POLL_MICROSECONDS);
  }
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
  Frame *frame = buffer_to_frame(rig->output, caps, rig->setup.layout != LAYOUT_DEFAULT);
  test_expect(!gst_buffer_get_video_crop_meta(rig->output), "downstream did not ask for crop meta");
  expect_no_stray_writes(rig, frame);
  return frame;
}

Frame *rig_pull(Rig *rig) {
  Frame *output = rig_try_pull(rig);
  GstMessage *error = rig_pop_error(rig);
  if (error || !output)
    test_abort("%s", error ? message_error(error)->message : gst_flow_get_name(rig->flow));
  return output;
}

Frame *rig_process(Rig *rig, const Frame *frame) {
  rig_push(rig, frame);
  return rig_pull(rig);
}

void rig_flush(Rig *rig) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(rig->harness, gst_event_new_flush_start());
  gst_harness_push_event(rig->harness, gst_event_new_flush_stop(TRUE));
  gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
}

static GstMessage *pop_message(GAsyncQueue *queue) {
  return test_keep_as(g_async_queue_try_pop(queue), gst_message_unref);
}

GstMessage *rig_pop_error(Rig *rig) {
  return pop_message(rig->errors);
}

GstMessage *rig_pop_warning(Rig *rig) {
  return pop_message(rig->warnings);
}

const GstStructure *rig_pop_element_message(Rig *rig) {
  GstMessage *message = pop_message(rig->element_messages);
  return message ? gst_message_get_structure(message) : NULL;
}

Frame *run_frame(const char *description, const Frame *frame, const Setup *setup) {
  Rig *rig = rig_new(description, setup);
  Frame *output = rig_process(rig, frame);
  GstMessage *warning = rig_pop_warning(rig);
  test_expect(!warning, "warning: %s", message_error(warning)->message);
  return output;
}

const GError *run_to_error(const char *description, const Frame *frame, const Setup *setup) {
  Rig *rig = rig_new(description, setup);
  rig_push(rig, frame);
  const Frame *output = rig_try_pull(rig);
  GstMessage *error = rig_pop_error(rig);
  test_expect(error && !output, "expected only an error message, got %s",
              output ? "a frame" : gst_flow_get_name(rig->flow));
  return error ? message_error(error) : NULL;
}

const GError *expect_error_with(const char *words, const char *description, const Frame *frame,
                                const Setup *setup) {
  const GError *error = run_to_error(description, frame, setup);
  if (error)
    test_expect(strstr(error->message, words), "'%s' does not mention %s", error->message, words);
  return error;
}

const GError *run_pipeline(const char *description) {
  test_describe("%s", description);
  GError *error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(description, &error);
  if (error)
    return test_keep_as(error, g_error_free);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR ? message_error(end) : NULL;
}
