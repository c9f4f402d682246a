#include "recipe.h"

#include <string.h>

#include "clips.h"
#include "examples.h"
#include "tests/check/support/support.h"

#define FRAME_RATE 30

static const char *find_command(const char *heading) {
  GPtrArray *examples = test_keep_as(examples_of_page(RECIPES), g_ptr_array_unref);
  for (guint i = 0; i < examples->len; i++) {
    const Example *example = examples->pdata[i];
    if (g_str_equal(example->heading, heading))
      return example->command;
  }
  test_abort(RECIPES " has no pipeline under \"%s\"", heading);
}

static const char *replace(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
  return test_keep(g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL), g_free);
}

static void keep_message(GstBus *bus, GstMessage *message, GAsyncQueue *messages) {
  g_async_queue_push(messages, gst_message_ref(message));
}

Recipe *recipe_new(const char *heading) {
  return recipe_new_with(heading, (const char *const[]){NULL});
}

Recipe *recipe_new_with(const char *heading, const char *const *changes) {
  Recipe *recipe = test_keep(g_new0(Recipe, 1), g_free);
  recipe->directory = clips_directory_new();
  recipe->messages =
      test_keep_as(g_async_queue_new_full((GDestroyNotify)gst_message_unref), g_async_queue_unref);
  recipe->buffers = test_keep_as(gst_buffer_list_new(), gst_buffer_list_unref);

  const char *text = replace(find_command(heading), "^gst-launch-1.0( -m)? ", "");
  for (; *changes; changes += 2)
    text = replace(text, changes[0], changes[1]);
  text = replace(text, "v4l2src|filesrc \\S+ ! parsebin ! nvh264dec",
                 "appsrc name=camera format=time");
  g_auto(GStrv) around_model = g_regex_split_simple(" model=(\\S+\\.onnx)", text, 0, 0);
  if (around_model[1]) {
    test_skip_without_element("cudainfer");
    clip_write(test_format("%s/%s", recipe->directory, around_model[1]));
    text = replace(text, "model=", test_format("model=%s/", recipe->directory));
  }
  text = replace(text, "autovideosink", "fakesink name=display");
  text = replace(text, "location=", test_format("location=%s/", recipe->directory));
  recipe->pipeline = pipeline_new(text);
  if (strstr(text, "name=display"))
    recipe->displayed = pipeline_record(recipe->pipeline, "display");
  gst_bus_enable_sync_message_emission(recipe->pipeline->bus);
  g_signal_connect(recipe->pipeline->bus, "sync-message::element", G_CALLBACK(keep_message),
                   recipe->messages);
  return recipe;
}

void recipe_write_still(Recipe *recipe, const char *file, const Frame *frame) {
  Rig *rig = rig_new("videoconvert ! pngenc", NULL);
  rig_push(rig, frame);
  g_autoptr(GstBuffer) png = gst_harness_pull(rig->harness);
  g_autofree gpointer bytes = NULL;
  gsize size = 0;
  gst_buffer_extract_dup(png, 0, gst_buffer_get_size(png), &bytes, &size);
  if (!g_file_set_contents(test_format("%s/%s", recipe->directory, file), bytes, (gssize)size,
                           NULL))
    test_abort("cannot write %s", file);
}

GstBuffer *recipe_add_frame(Recipe *recipe, const Frame *frame) {
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GST_BUFFER_PTS(buffer) = gst_buffer_list_length(recipe->buffers) * GST_SECOND / FRAME_RATE;
  GST_BUFFER_DURATION(buffer) = GST_SECOND / FRAME_RATE;
  gst_buffer_list_add(recipe->buffers, buffer);
  recipe->caps = frame->caps;
  return buffer;
}

void recipe_play(Recipe *recipe) {
  GstElement *camera = pipeline_element(recipe->pipeline, "camera");
  g_object_set(camera, "caps", recipe->caps, NULL);
  /* An appsrc takes frames only once it has started. */
  gst_element_set_state(recipe->pipeline->element, GST_STATE_PAUSED);
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(camera, "push-buffer-list", recipe->buffers, &flow);
  g_signal_emit_by_name(camera, "end-of-stream", &flow);
  pipeline_expect_end(recipe->pipeline);
}

const GstStructure *recipe_pop_message(Recipe *recipe, const char *name) {
  GstMessage *message = g_async_queue_try_pop(recipe->messages);
  if (!message || !gst_message_has_name(test_keep_as(message, gst_message_unref), name))
    test_abort("the next message is not from %s", name);
  return gst_message_get_structure(message);
}

Frame *recipe_pop_displayed(Recipe *recipe) {
  Frame *frame = recording_pop(recipe->displayed);
  if (!frame)
    test_abort("too few frames reached the display");
  return frame;
}

Mat *recipe_read_file(Recipe *recipe, const char *file, Mat *mat) {
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_file_get_contents(test_format("%s/%s", recipe->directory, file), &bytes, &size, NULL);
  if (size != mat_length(mat) * depths[mat->depth].size)
    test_abort("%s has %zu bytes, for %zu samples", file, size, mat_length(mat));
  memcpy(mat->data, bytes, size);
  return mat;
}
