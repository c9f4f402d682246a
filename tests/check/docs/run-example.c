/* Runs a command through gst-launch-1.0's own parser, in this process. */
#include "examples.h"

#include <gst/base/gstbasesink.h>

#include "clips.h"
#include "tests/check/support/elements.h"
#include "tests/check/support/support.h"

#define FEW_FRAMES "num-buffers=5"
#define OPTIONAL_ELEMENTS                                                                          \
  "^(nv|avdec_|x264enc|clockoverlay|textoverlay|cuda(upload|download|convert|scale|infer|detect|"  \
  "classify))"
#define TIMEOUT (120 * GST_SECOND)

static G_NORETURN void skip(const Example *example, const char *need) {
  test_skip(test_format("%s needs %s", example->place, need));
}

static gboolean has_element(const char *name) {
  g_autoptr(GstElementFactory) factory = gst_element_factory_find(name);
  return factory != NULL;
}

/* Stand-ins */

#define ONE_OF(word, ...) g_strv_contains((const char *[]){__VA_ARGS__, NULL}, word)

static const char *stand_in_for(const char *element) {
  if (ONE_OF(element, "v4l2src", "autovideosrc"))
    return "videotestsrc";
  if (ONE_OF(element, "autovideosink", "xvimagesink", "ximagesink", "glimagesink", "waylandsink"))
    return "fakevideosink";
  return g_str_equal(element, "nvh264dec") && !has_element(element) ? "avdec_h264" : element;
}

/* Moves a file into the scratch directory, and makes it if the element reads it. */
static const char *relocate(const Example *example, const char *setting, const char *element,
                            const char *directory) {
  const gboolean is_uri = g_str_has_prefix(setting, "uri=");
  const int name_length = (int)strcspn(setting, "=");
  if (is_uri ? !g_str_has_prefix(setting, "uri=file:")
             : !strstr(element, "file") && !g_str_has_prefix(setting, "file=") &&
                   !g_str_has_prefix(setting, "model="))
    skip(example, "a network");
  g_autofree char *name = g_path_get_basename(strchr(setting, '=') + 1);
  const char *file = test_format("%s/%s", directory, name);
  if (!g_str_has_suffix(element, "sink") && !clip_write(file))
    skip(example, test_format("a stand-in for %s", name));
  return test_format("%.*s=%s%s", name_length, setting, is_uri ? "file://" : "", file);
}

/* The command */

static gboolean ends_pipeline(const char *word) {
  return ONE_OF(word, "|", "&&", "||", ";", "&") || *word == '>' || g_str_has_prefix(word, "2>");
}

/* Applies the variables that the command sets. Returns the pipeline's first word. */
static char **read_preamble(char **word) {
  for (; !g_str_has_suffix(*word, "gst-launch-1.0"); word++) {
    g_auto(GStrv) variable = g_strsplit(*word, "=", 2);
    if (!word[1])
      test_abort("cannot find gst-launch-1.0 among the command's words");
    if (variable[0] && variable[1]) {
      test_take_process();
      g_setenv(variable[0], variable[1], TRUE);
    }
  }
  do
    word++;
  while (*word && **word == '-');
  return word;
}

/* The pipeline's words with their stand-ins, and an end to every source. */
static const char **adapt(const Example *example, char **word, const char *directory) {
  GPtrArray *adapted = test_keep_as(g_ptr_array_new(), g_ptr_array_unref);
  const char *element = "";
  for (; *word && !ends_pipeline(*word); word++) {
    const char *text = *word;
    if (!strpbrk(text, "=!./"))
      text = element = stand_in_for(text);
    else if (g_str_has_prefix(text, "location=") || g_str_has_prefix(text, "uri=") ||
             g_str_has_prefix(text, "file=") || g_str_has_suffix(text, ".onnx"))
      text = relocate(example, text, element, directory);
    else if (g_str_has_prefix(text, "device=") || g_str_has_prefix(text, "num-buffers="))
      continue;
    g_ptr_array_add(adapted, (gpointer)text);
    if (g_str_equal(text, "videotestsrc"))
      g_ptr_array_add(adapted, FEW_FRAMES);
    if (g_str_equal(text, "playbin") || g_str_equal(text, "playbin3"))
      g_ptr_array_add(adapted, "video-sink=fakevideosink");
  }
  g_ptr_array_add(adapted, NULL);
  return (const char **)adapted->pdata;
}

/* Playing */

static void expect_frames(const GValue *item, gpointer unused) {
  GstElement *element = g_value_get_object(item);
  if (!GST_IS_BASE_SINK(element) || !gst_base_sink_is_last_sample_enabled(GST_BASE_SINK(element)))
    return;
  g_autoptr(GstSample) last = gst_base_sink_get_last_sample(GST_BASE_SINK(element));
  test_expect(last, "nothing reached %s", GST_OBJECT_NAME(element));
}

static const GError *play(GstElement *pipeline) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(bus, TIMEOUT, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (!end)
    test_abort("the pipeline does not end");
  const GError *error = GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR ? message_error(end) : NULL;
  if (!error) {
    g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(pipeline));
    gst_iterator_foreach(elements, expect_frames, NULL);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return error;
}

static const GError *launch(const Example *example, const char **words) {
  g_autoptr(GstParseContext) context = gst_parse_context_new();
  GError *error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launchv_full(words, context, 0, &error);
  /* Any other missing element is a misspelling, or is missing from the project's packages. */
  g_auto(GStrv) missing = gst_parse_context_get_missing_elements(context);
  if (missing && !example->expected_error &&
      (g_regex_match_simple(OPTIONAL_ELEMENTS, missing[0], 0, 0) || example->needs_gpu))
    skip(example, missing[0]);
  if (!missing && strstr(example->command, "tensordec"))
    excuse_yolo_decoder();
  return error ? test_keep_as(error, g_error_free) : play(pipeline);
}

static gboolean asks_for_gpu(const Example *example) {
  return !example->expected_error &&
         g_regex_match_simple("backend=cuda|CUDAMemory|cuda(upload|download|convert|scale)",
                              example->command, G_REGEX_CASELESS, 0);
}

static const GError *run_in_scratch(const Example *example, char **words) {
  const char **adapted = adapt(example, words, clips_directory_new());
  test_describe("%s: %s", example->place, example->command);
  return launch(example, adapted);
}

void example_run(const Example *example) {
  test_describe("%s: %s", example->place, example->command);
  if (g_regex_match_simple("\\b(udp|srt)(src|sink)\\b", example->command, 0, 0))
    skip(example, "a network");
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(example->command, NULL, &words, NULL))
    test_abort("a shell could not read this");
  const gboolean needs_gpu = example->needs_gpu || asks_for_gpu(example);
  /* The command's own variables must not decide whether this machine has a GPU. */
  if (needs_gpu && !test_has_gpu())
    skip(example, "a GPU");

  const GError *error = run_in_scratch(example, read_preamble(words));
  if (example->expected_error)
    test_expect(error && strstr(error->message, example->expected_error),
                "expected an error with \"%s\", got: %s", example->expected_error,
                error ? error->message : "none");
  else
    test_expect(!error, "%s", error->message);
}
