/* Runs the receivers and senders of docs/scaling.md against each other, on the loopback address. */
#include <unistd.h>

#include "tests/check/docs/clips.h"
#include "tests/check/docs/examples.h"
#include "tests/check/support/pipeline.h"
#include "tests/check/support/support.h"

static gboolean has_element(const char *name) {
  return test_keep(gst_element_factory_find(name), gst_object_unref) != NULL;
}

static Pipeline *start(const char *element, const char *clip) {
  g_autoptr(GPtrArray) examples = examples_of_page("docs/scaling.md");
  for (guint i = 0; i < examples->len; i++) {
    const Example *example = examples->pdata[i];
    if (!strstr(example->command, element))
      continue;
    g_assert_nonnull(strstr(example->command, "127.0.0.1"));
    g_autoptr(GString) text = g_string_new(example->command + strlen("gst-launch-1.0"));
    g_string_replace(text, " -m ", "", 1);
    g_string_replace(text, "in.mp4", clip, 1);
    /* Below the ports that Linux hands out, and apart from other runs of this test. */
    g_string_replace(text, "5004", test_format("%d", 20000 + getpid() % 10000), 1);
    if (!has_element("nvh264dec"))
      g_string_replace(text, "nvh264dec", "avdec_h264", 1);
    Pipeline *pipeline = pipeline_new(text->str);
    gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
    return pipeline;
  }
  test_abort("the page has no command with %s", element);
}

static void receiver_measures_what_is_sent(int variant) {
  const char *protocol = variant ? "srt" : "udp";
  const char *needs[] = {test_format("%ssrc", protocol), "rtph264pay", "avdec_h264"};
  FOR_EACH (need, needs)
    if (!has_element(*need))
      test_skip(test_format("needs the element %s", *need));
  const char *clip = test_format("%s/in.mp4", clips_directory_new());
  clip_write(clip);

  Pipeline *receiver = start(needs[0], clip);
  Pipeline *sender = start(test_format("%ssink", protocol), clip);
  GstMessage *message = NULL;
  do
    message = pipeline_wait(receiver, GST_MESSAGE_ELEMENT);
  while (message && !gst_message_has_name(message, "cudastats"));
  if (!message)
    test_abort("%s", pipeline_stop(receiver)->message);
  const GValue *mean = gst_structure_get_value(gst_message_get_structure(message), "mean");
  test_expect(g_value_get_double(gst_value_array_get_value(mean, 0)) == 128,
              "the clip is not grey");
  pipeline_stop(sender);
  pipeline_stop(receiver);
}

static const TestCase cases[] = {
    {"receiver_measures_what_is_sent", receiver_measures_what_is_sent, 2},
};
TEST_MAIN(cases)
