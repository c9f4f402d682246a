/* Elements in a running stream: metadata, changes between frames, bad buffers, neighbours. */
#include <gst/controller/controller.h>
#include <locale.h>

#include "support/support.h"

static Frame *blurred(const Frame *frame, int size, double sigma) {
  return frame_from_mat(frame_type(frame),
                        opencv_gaussian(frame_to_mat(frame), &(Window){size, size}, sigma, sigma));
}

static void metadata_passes_through(int variant) {
  const char *const descriptions[] = {"cudablur",
                                      "cudaarith",
                                      "cudaarith depth=f32",
                                      "cudastats",
                                      "cudatensor",
                                      "cudaequalize",
                                      "cudahistogram",
                                      "cudacanny",
                                      "cudamotion",
                                      "cudamotion output=mask",
                                      "cudablur type=median",
                                      "cudablur regions=meta",
                                      "cudablur ! cudasobel"};
  const Frame *frame = frame_random("GRAY8", 37, 19);
  g_autoptr(GstCaps) clock = gst_caps_new_empty_simple("timestamp/x-ntp");
  FOR_EACH (description, descriptions) {
    Rig *rig = rig_new(*description, NULL);
    rig_process(rig, frame);
    GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
    GST_BUFFER_OFFSET(buffer) = 42;
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_MARKER);
    gst_buffer_add_reference_timestamp_meta(buffer, clock, 1234, 1);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", 3, 5, 11, 7);
    rig_push_buffer(rig, frame, buffer);
    rig_pull(rig);

    GstBuffer *got = rig->output;
    test_expect(GST_BUFFER_PTS(got) == GST_BUFFER_PTS(rig->input) &&
                    GST_BUFFER_DURATION(got) == GST_BUFFER_DURATION(rig->input) &&
                    GST_BUFFER_OFFSET(got) == 42 &&
                    GST_BUFFER_FLAG_IS_SET(got, GST_BUFFER_FLAG_MARKER),
                "times or flags changed");
    const GstReferenceTimestampMeta *stamp = gst_buffer_get_reference_timestamp_meta(got, clock);
    test_expect(stamp && stamp->timestamp == 1234, "the reference timestamp is lost");
    const GstVideoRegionOfInterestMeta *box = gst_buffer_get_video_region_of_interest_meta(got);
    test_expect(box && box->x == 3 && box->y == 5 && box->w == 11 && box->h == 7 &&
                    gst_buffer_get_n_meta(got, box->meta.info->api) == 1,
                "the box is lost, moved or doubled");
  }
}

static void short_buffer_is_dropped(int variant) {
  const Frame *frame = frame_random("RGB", 37, 19);
  for (Layout layout = LAYOUT_DEFAULT; layout <= LAYOUT_PADDED; layout++) {
    Rig *rig = rig_new(variant ? "cudastats" : "cudablur", &(Setup){layout});
    const Frame *expected = variant ? frame : blurred(frame, 5, 0);
    expect_frame_equal(rig_process(rig, frame), expected);

    /* Memory of its own, so that a sanitizer sees a read past its end. */
    GstBuffer *buffer = buffer_from_frame(frame, layout);
    gst_buffer_replace_all_memory(buffer,
                                  gst_allocator_alloc(NULL, gst_buffer_get_size(buffer) / 2, NULL));
    gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer));
    rig_push_buffer(rig, frame, buffer);
    test_expect(rig->flow == GST_FLOW_OK, "the stream stopped");
    test_expect(rig_pop_warning(rig), "no warning");

    expect_frame_equal(rig_process(rig, frame), expected);
    test_expect(GST_BUFFER_PTS(rig->output) == GST_BUFFER_PTS(rig->input), "it was not dropped");
  }
}

static void late_frames_are_measured(int variant) {
  Rig *rig = rig_new("cudacvtcolor to=gray ! cudastats", NULL);
  const Frame *frame = frame_random("RGB", 37, 19);
  for (int i = 0; i < 3; i++) {
    rig_push(rig, frame);
    test_expect(rig_pop_element_message(rig), "frame %d was not measured", i);
    gst_harness_push_upstream_event(rig->harness,
                                    gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 1, 0, GST_SECOND));
  }
}

static void caps_and_crop_change(int variant) {
  Rig *rig = rig_new("cudablur", &(Setup){variant ? LAYOUT_CODED : LAYOUT_DEFAULT});
  const Frame *frames[] = {frame_random("GRAY8", 37, 19), frame_random("GRAY8", 301, 75),
                           frame_random("BGRA", 301, 75), frame_random("u16c2", 9, 9),
                           frame_random("GRAY8", 37, 19)};
  FOR_EACH (frame, frames)
    for (int repeat = 0; repeat < 2; repeat++)
      expect_frame_equal(rig_process(rig, *frame), blurred(*frame, 5, 0));
}

static void properties_change_between_frames(int variant) {
  const Frame *frame = frame_random("GRAY8", 37, 19);
  Rig *rig = rig_new("cudablur name=blur ! cudaarith name=convert", NULL);
  const int sizes[] = {3, 1, 15, 1, 5};
  FOR_EACH (size, sizes) {
    g_object_set(rig_element(rig, "blur"), "ksize", *size, NULL);
    expect_frame_equal(rig_process(rig, frame), blurred(frame, *size, 0));
  }
  gst_util_set_object_arg(G_OBJECT(rig_element(rig, "convert")), "depth", "f32");
  expect_frame_equal(rig_process(rig, frame),
                     frame_from_mat("f32c1", mat_convert(blurred(frame, 5, 0)->channels[0], F32)));
}

static void numbers_are_controllable(int variant) {
  const double sigmas[] = {0.5, 2, 2.5, 6};
  const Frame *frame = frame_random("GRAY8", 37, 19);
  Rig *rig = rig_new("cudablur name=blur", NULL);
  GstControlSource *source = test_keep(gst_interpolation_control_source_new(), gst_object_unref);
  for (gsize i = 0; i < G_N_ELEMENTS(sigmas); i++)
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), i * GST_SECOND / 30,
                                       sigmas[i]);
  GstObject *blur = GST_OBJECT(rig_element(rig, "blur"));
  gst_object_add_control_binding(blur,
                                 gst_direct_control_binding_new_absolute(blur, "sigma", source));
  FOR_EACH (sigma, sigmas)
    expect_frame_equal(rig_process(rig, frame), blurred(frame, 0, *sigma));
}

static void controlled_size_rounds_up(int variant) {
  const Frame *frame = frame_random("GRAY8", 37, 19);
  const struct {
    const char *description;
    int size;
  } elements[] = {{"cudablur", 5},          {"cudablur type=median", 5},
                  {"cudasobel", 5},         {"cudalaplacian", 5},
                  {"cudacanny", 5},         {"cudathreshold method=adaptive-mean", 5},
                  {"cudablur type=box", 4}, {"cudamorphology", 4}};
  FOR_EACH (element, elements) {
    Rig *rig = rig_new(test_format("%s name=it", element->description), NULL);
    GstControlSource *source = test_keep(gst_interpolation_control_source_new(), gst_object_unref);
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), 0, 4);
    GstObject *it = GST_OBJECT(rig_element(rig, "it"));
    gst_object_add_control_binding(it,
                                   gst_direct_control_binding_new_absolute(it, "ksize", source));
    expect_frame_equal(
        rig_process(rig, frame),
        run_frame(test_format("%s ksize=%d", element->description, element->size), frame, NULL));
  }
  expect_error_with("only odd sizes", "cudablur ksize=4", frame, NULL);
}

/* Few machines have such a locale installed, so this compiles one. */
static void use_decimal_commas(void) {
  g_autofree char *directory = g_dir_make_tmp("cudavision-XXXXXX", NULL);
  const char *source = test_format("%s/source", directory);
  const char *locale = test_format("%s/comma", directory);
  g_file_set_contents(source,
                      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                      "END LC_NUMERIC\n",
                      -1, NULL);
  const char *commands[][6] = {{"localedef", "-c", "-i", source, locale}, {"rm", "-r", directory}};
  const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL;
  g_spawn_sync(NULL, (char **)commands[0], NULL, flags, NULL, NULL, NULL, NULL, NULL, NULL);
  g_setenv("LOCPATH", directory, TRUE);
  const gboolean is_set = setlocale(LC_NUMERIC, "comma") != NULL;
  g_spawn_sync(NULL, (char **)commands[1], NULL, flags, NULL, NULL, NULL, NULL, NULL, NULL);
  if (!is_set)
    test_skip("needs localedef and its character maps");
  test_expect(strcmp(test_format("%.1f", 0.5), "0,5") == 0, "the locale has no effect");
}

static void lists_ignore_the_locale(int variant) {
  test_take_process();
  const Frame *frame = frame_random("f32c1", 37, 19);
  const Mat *kernel = frame_of_values("f32c1", 3, 1, (double[]){0.25, 0.5, 0.25})->channels[0];
  const Mat *expected = opencv_filter2d(frame->channels[0], &(Window){3, 1}, kernel, 0, F32);
  use_decimal_commas();
  expect_result(run_frame("cudafilter2d kernel=\"0.25,0.5,0.25\"", frame, NULL),
                frame_from_mat("f32c1", expected), 0, frame_largest(frame));
}

/* Each branch of a tee ends in a sink that compares every frame on its own thread. */
typedef struct {
  const char *description;
  const Frame *expected;
  int n_right;
} Branch;

static void count_if_right(GstElement *sink, GstBuffer *buffer, GstPad *pad, Branch *branch) {
  TEST_SCOPE;
  const Mat *got = buffer_to_frame(buffer, branch->expected->caps, FALSE)->channels[0];
  branch->n_right += memcmp(got->data, branch->expected->channels[0]->data, mat_length(got)) == 0;
}

static void expect_branches(Branch branches[2], const Frame *frame, int n_frames) {
  Rig *rig = rig_new(test_format("tee name=t  t. ! queue ! %s ! fakesink name=sink0 async=false "
                                 "t. ! queue ! %s ! fakesink name=sink1 async=false  t. ! identity",
                                 branches[0].description, branches[1].description),
                     NULL);
  for (int i = 0; i < 2; i++) {
    GstElement *sink = rig_element(rig, test_format("sink%d", i));
    g_object_set(sink, "signal-handoffs", TRUE, NULL);
    g_signal_connect(sink, "handoff", G_CALLBACK(count_if_right), &branches[i]);
  }
  for (int i = 0; i < n_frames; i++) {
    TEST_SCOPE;
    expect_frame_equal(rig_process(rig, frame), frame);
  }
  /* A serialized query returns once the queues have delivered everything before it. */
  g_autoptr(GstQuery) drain = gst_query_new_drain();
  for (int i = 0; i < 2; i++) {
    g_autoptr(GstPad) pad =
        gst_element_get_static_pad(rig_element(rig, "t"), test_format("src_%d", i));
    gst_pad_peer_query(pad, drain);
  }
  for (int i = 0; i < 2; i++)
    test_expect(branches[i].n_right == n_frames, "%s: %d of %d frames are right",
                branches[i].description, branches[i].n_right, n_frames);
}

static void branches_share_no_state(int variant) {
  const Frame *frame = frame_random("GRAY8", 67, 35);
  Branch branches[] = {{"cudablur ksize=9 sigma=1", blurred(frame, 9, 1)},
                       {"cudablur ksize=9 sigma=3", blurred(frame, 9, 3)}};
  expect_branches(branches, frame, 1000);
}

static void region_leaves_other_branches_alone(int variant) {
  const Frame *frame = frame_random("GRAY8", 67, 35);
  const char *description = "cudablur roi=4,4,40,20";
  Branch branches[] = {{description, run_frame(description, frame, NULL)}, {"identity", frame}};
  expect_branches(branches, frame, 20);
}

static void fallback_warns_once(int variant) {
  test_take_process();
  const Frame *frame = frame_random("GRAY8", 37, 19);
  /* With this set, the rig keeps the warning. */
  g_setenv("GST_CUDAVISION_BACKEND", "cpu", TRUE);
  /* Hides any GPU from this process. */
  g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
  Rig *rig = rig_new("cudablur backend=auto", NULL);
  for (int i = 0; i < 3; i++)
    expect_frame_equal(rig_process(rig, frame), blurred(frame, 5, 0));
  GstMessage *warning = rig_pop_warning(rig);
  test_expect(warning && strstr(message_error(warning)->message, "CPU"), "no warning");
  test_expect(!rig_pop_warning(rig), "a second warning");
  test_expect(run_pipeline("videotestsrc num-buffers=1 ! cudablur backend=cuda ! fakesink"),
              "backend=cuda fell back");
}

static const TestCase cases[] = {
    {"metadata_passes_through", metadata_passes_through},
    {"short_buffer_is_dropped", short_buffer_is_dropped, 2},
    {"late_frames_are_measured", late_frames_are_measured},
    {"caps_and_crop_change", caps_and_crop_change, 2},
    {"properties_change_between_frames", properties_change_between_frames},
    {"numbers_are_controllable", numbers_are_controllable},
    {"controlled_size_rounds_up", controlled_size_rounds_up},
    {"lists_ignore_the_locale", lists_ignore_the_locale},
    {"branches_share_no_state", branches_share_no_state},
    {"region_leaves_other_branches_alone", region_leaves_other_branches_alone},
    {"fallback_warns_once", fallback_warns_once},
};
TEST_MAIN(cases)
