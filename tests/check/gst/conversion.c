/* An element converts what downstream cannot take, as cudacvtcolor after it would. */
#include "support/pipeline.h"
#include "support/support.h"

#define RAW(format) "video/x-raw,format=" format

static const struct {
  const char *description, *type, *downstream;
} links[] = {
    {"cudablur", "I420", RAW("{RGBA,RGB,GRAY8}")},
    {"cudablur roi=3,2,20,9", "RGB", RAW("NV12")},
    {"cudablur zones=3,2,20,9", "NV12,colorimetry=bt601", RAW("NV12,colorimetry=bt709")},
    {"cudablur", "P010_10LE", RAW("I420")},
    {"cudablur", "u8c3,space=hsv", "video/x-raw"},
    {"cudablur", "f32c3,space=rgb", "video/x-matrix,depth=f32,space=lab"},
    {"cudalut colormap=jet", "I420", RAW("I420")},
    {"cudalut", "BGR", RAW("RGB16")},
    {"cudaresize", "NV12", RAW("RGB,width=20,height=10")},
    {"cudaresize width=30 height=30 fit=letterbox", "NV12", RAW("BGRx")},
    {"cudaflip video-direction=90r", "YUY2", RAW("P010_10LE")},
    {"cudacanny", "NV12", RAW("BGRx")},
    {"cudaarith op=not", "RGBA", "video/x-matrix,space=hsv"},
    {"cudacvtcolor to=gray", "RGB", RAW("I420")},
    {"cudastats", "NV12", RAW("RGB")},
    {"cudahistogram", "RGB", RAW("NV12")},
    {"cudamotion", "RGB", RAW("NV12")},
    {"cudaequalize", "GRAY16_LE", RAW("GRAY8")},
    /* Each of these would give other pixels on the format that downstream asks for. */
    {"cudablur ! cudaarith op=not ! cudathreshold", "NV12", RAW("RGB")},
    {"cudaarith op=not ! identity ! cudalut gamma=2", "RGB", RAW("NV12")},
};

static void converts_as_cvtcolor_would(int variant) {
  FOR_EACH (link, links) {
    TEST_SCOPE;
    const Frame *frame = frame_random(link->type, 38, 20);
    const Setup setup = {.downstream = link->downstream};
    const Frame *expected =
        run_frame(test_format("%s ! cudacvtcolor", link->description), frame, &setup);
    const Frame *got = run_frame(link->description, frame, &setup);
    test_expect(gst_caps_is_equal(got->caps, expected->caps), "%s, not %s", caps_text(got),
                caps_text(expected));
    expect_frame_equal(got, expected);
  }
}

static void reductions_measure_their_input(int variant) {
  const Frame *frame = frame_random("NV12", 38, 20);
  Rig *plain = rig_new("cudastats", NULL);
  Rig *converting = rig_new("cudastats", &(Setup){.downstream = RAW("RGB")});
  rig_process(plain, frame);
  rig_process(converting, frame);
  test_expect(
      gst_structure_is_equal(rig_pop_element_message(plain), rig_pop_element_message(converting)),
      "the results differ");
}

static void a_converter_upstream_does_the_work(int variant) {
  const char *const converters[] = {"cudacvtcolor", "videoconvert"};
  const Frame *frame = frame_random("NV12", 38, 20);
  const Setup setup = {.downstream = RAW("RGB")};
  expect_frame_equal(run_frame(test_format("%s ! %s ! cudalut gamma=2 ! cudablur",
                                           converters[variant], "identity"),
                               frame, &setup),
                     run_frame(test_format("%s ! %s ! cudalut gamma=2 ! cudablur",
                                           converters[variant], RAW("RGB")),
                               frame, &setup));
}

/* The caps of both pads stay, so only the element can know. */
static void settings_begin_and_end_a_conversion(int variant) {
  const Frame *frame = frame_random("I420,colorimetry=bt601", 38, 20);
  const Setup setup = {.downstream = caps_text(frame)};
  Rig *rig = rig_new("cudalut name=lut", &setup);
  const char *const colormaps[] = {"none", "jet", "none"};
  FOR_EACH (colormap, colormaps) {
    gst_util_set_object_arg(G_OBJECT(rig_element(rig, "lut")), "colormap", *colormap);
    expect_frame_equal(
        rig_process(rig, frame),
        run_frame(test_format("cudalut colormap=%s ! cudacvtcolor", *colormap), frame, &setup));
  }
}

static void derived_sizes_suit_the_conversion(int variant) {
  const Frame *got = run_frame("cudaresize width=50", frame_random("RGB", 64, 42),
                               &(Setup){.downstream = RAW("I420")});
  test_expect(got->width == 50 && got->height % 2 == 0, "%s", caps_text(got));
}

static void branches_of_a_tee_may_differ(int variant) {
  const GError *error =
      run_pipeline("videotestsrc num-buffers=2 ! video/x-raw,width=32,height=24 ! tee name=t "
                   "t. ! queue ! cudablur ! " RAW("RGB") " ! fakesink t. ! queue ! cudaflip ! " RAW(
                       "I420") " ! fakesink t. ! queue ! " RAW("NV12") " ! fakesink");
  test_expect(!error, "%s", error->message);
}

static void stock_branches_that_differ_get_advice(int variant) {
  const GError *error = run_pipeline("videotestsrc num-buffers=2 ! " RAW(
      "I420,width=32,height=24") " ! decodebin ! cudablur ! tee name=t "
                                 "t. ! queue ! pngenc ! fakesink t. ! queue ! " RAW(
                                     "I420") " ! fakesink");
  test_expect(error && strstr(error->message, "tee"), "%s", error ? error->message : "no error");
}

/* Each element of a chain asks those after it, so start-up is linear only if they do no new work.
 */
static void repeated_queries_are_not_worked_out_again(int variant) {
  Rig *rig = rig_new("cudablur name=first ! cudaresize ! identity ! cudaflip",
                     &(Setup){.downstream = RAW("RGB")});
  g_autoptr(GstPad) pad = gst_element_get_static_pad(rig_element(rig, "first"), "sink");
  g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(pad);
  GstCaps *const filters[] = {NULL, template};
  FOR_EACH (filter, filters) {
    g_autoptr(GstCaps) first = gst_pad_query_caps(pad, *filter);
    g_autoptr(GstCaps) second = gst_pad_query_caps(pad, *filter);
    test_expect(first == second && !gst_caps_is_empty(first), "the answer is new");
  }
}

/* These pass on a filter with formats that they cannot give. */
static void upstream_may_lack_the_preferred_format(int variant) {
  const char *const heads[] = {"interlace", "interlace ! queue ! videorate"};
  const GError *error = run_pipeline(test_format(
      "videotestsrc num-buffers=4 ! video/x-raw,width=32,height=24 ! %s ! cudablur ! " RAW(
          "RGB") " ! fakesink",
      heads[variant]));
  test_expect(!error, "%s", error->message);
}

static void a_free_source_gives_what_downstream_prefers(int variant) {
  const char *const tails[][2] = {{"cudablur", "NV12"},
                                  {"cudablur ! jpegenc", "I420"},
                                  {"cudaresize ! video/x-raw,width=64,height=48", "width=(int)64"}};
  FOR_EACH (tail, tails) {
    Pipeline *pipeline =
        pipeline_new(test_format("videotestsrc name=source ! %s ! fakesink", (*tail)[0]));
    pipeline_reach(pipeline, GST_STATE_PAUSED);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pipeline_pad(pipeline, "source", "src"));
    g_autofree char *text = gst_caps_to_string(caps);
    test_expect(strstr(text, (*tail)[1]), "the source gives %s", text);
    pipeline_stop(pipeline);
  }
}

static void signed_and_real_data_need_a_scale(int variant) {
  const char *const descriptions[] = {"cudasobel depth=s16", "cudasobel depth=f32",
                                      "cudaarith depth=f32 ! cudablur"};
  FOR_EACH (description, descriptions)
    expect_error_with("cudaarith depth=u8", *description, frame_random("GRAY8", 16, 12),
                      &(Setup){.downstream = "video/x-raw"});
}

/* decodebin links its pad only once it has caps, and gives up silently if that fails. */
static void unsupported_formats_are_named(int variant) {
  const char *const tails[] = {"cudablur", "queue ! cudacvtcolor ! cudablur", "cudapair ! cudablur",
                               "videorate ! cudatensor"};
  FOR_EACH (tail, tails) {
    const GError *error =
        run_pipeline(test_format("videotestsrc num-buffers=2 ! " RAW(
                                     "NV12_4L4,width=32,height=24") " ! decodebin ! %s ! fakesink",
                                 *tail));
    test_expect(error && strstr(error->message, "NV12_4L4") &&
                    strstr(error->message, "videoconvert"),
                "%s", error ? error->message : "no error");
  }
}

static void second_streams_are_pointed_to_cudapair(int variant) {
  const char *const names[] = {"cudaarith", "cudablend", "cudablobs", "cudachannels", "cudastats"};
  FOR_EACH (name, names) {
    g_autoptr(GstElementFactory) factory = gst_element_factory_find(*name);
    test_expect(strstr(gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_DESCRIPTION),
                       "cudapair"),
                "%s does not say so", *name);
  }
}

static const TestCase cases[] = {
    {"converts_as_cvtcolor_would", converts_as_cvtcolor_would},
    {"reductions_measure_their_input", reductions_measure_their_input},
    {"a_converter_upstream_does_the_work", a_converter_upstream_does_the_work, 2},
    {"settings_begin_and_end_a_conversion", settings_begin_and_end_a_conversion},
    {"derived_sizes_suit_the_conversion", derived_sizes_suit_the_conversion},
    {"branches_of_a_tee_may_differ", branches_of_a_tee_may_differ},
    {"stock_branches_that_differ_get_advice", stock_branches_that_differ_get_advice},
    {"repeated_queries_are_not_worked_out_again", repeated_queries_are_not_worked_out_again},
    {"upstream_may_lack_the_preferred_format", upstream_may_lack_the_preferred_format, 2},
    {"a_free_source_gives_what_downstream_prefers", a_free_source_gives_what_downstream_prefers},
    {"signed_and_real_data_need_a_scale", signed_and_real_data_need_a_scale},
    {"unsupported_formats_are_named", unsupported_formats_are_named},
    {"second_streams_are_pointed_to_cudapair", second_streams_are_pointed_to_cudapair},
};
TEST_MAIN(cases)
