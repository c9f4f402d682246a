/* What holds for every element in every format. */
#include "support/support.h"

static const char *const need_no_setting[] = {
    "cudaarith", "cudalut",     "cudathreshold",        "cudaflip",
    "cudablur",  "cudasobel",   "cudalaplacian",        "cudamorphology",
    "cudastats", "cudainrange", "cudaequalize",         "cudahistogram",
    "cudablobs", "cudamotion",  "cudaresize width=101", "cudawarp matrix=1,0.1,0;0,1,0"};

static void test_source_to_converter(int variant) {
  for (int i = 0; i < N_VIDEO_FORMATS; i++) {
    const gboolean is_refused = strcmp(need_no_setting[variant], "cudalut") == 0 &&
                                frame_new(video_formats[i], 1, 1)->depth != U8;
    const GError *error = run_pipeline(test_format(
        "videotestsrc num-buffers=2 ! video/x-raw,format=%s ! %s ! videoconvert ! fakesink",
        video_formats[i], need_no_setting[variant]));
    if (is_refused)
      test_expect(error && strstr(error->message, "cudacvtcolor"),
                  "no advice to convert to 8 bits");
    else
      test_expect(!error, "%s", error->message);
  }
}

static void test_source_with_free_caps(int variant) {
  FOR_EACH (element, need_no_setting) {
    const GError *error = run_pipeline(
        test_format("videotestsrc num-buffers=2 ! %s ! videoconvert ! fakesink", *element));
    test_expect(!error, "%s", error->message);
  }
}

static void nothing_turns_green(int variant) {
  const char *const formats[] = {"NV12", "I420", "YUY2", "P010_10LE"};
  const char *const descriptions[] = {
      "cudaarith op=not",
      "cudaarith op=multiply scalar=0.5",
      "cudaarith op=absdiff scalar=100",
      "cudathreshold",
      "cudablur border=constant",
      "cudablur type=box ksize=7 border=constant border-value=16",
      "cudasobel",
      "cudasobel dx=1",
      "cudamorphology op=gradient",
      "cudamorphology border-value=0",
      "cudafilter2d kernel=-1,0,1",
      "cudawarp matrix=1,0.3,5.5;0,1,3",
      "cudafilter2d kernel=1,1,1 delta=30 border=constant",
  };
  const Frame *grey = frame_random(formats[variant], 37, 19);
  mat_fill(grey->channels[1], neutral_chroma(grey->depth));
  mat_fill(grey->channels[2], neutral_chroma(grey->depth));
  FOR_EACH (description, descriptions) {
    const Frame *got = run_frame(*description, grey, &(Setup){.downstream = caps_text(grey)});
    expect_mat_near(got->channels[1], grey->channels[1], 0, "U");
    expect_mat_near(got->channels[2], grey->channels[2], 0, "V");
  }
}

static void odd_sizes_stay_uniform(int variant) {
  const char *const formats[] = {"NV12", "I420", "YUY2"};
  const char *const descriptions[] = {"cudablur", "cudamorphology", "cudaflip video-direction=180",
                                      "cudafilter2d kernel=1,2,1 normalize=true"};
  const Point sizes[] = {{3, 3}, {321, 241}};
  FOR_EACH (size, sizes) {
    const Frame *solid = frame_solid(formats[variant], size->x, size->y, (double[]){81, 90, 240});
    FOR_EACH (description, descriptions)
      expect_frame_equal(run_frame(*description, solid, NULL), solid);
  }
}

static void p010_keeps_its_low_bits_clear(int variant) {
  const char *const descriptions[] = {"cudablur sigma=3",
                                      "cudablur type=box ksize=3",
                                      "cudasobel scale=0.1",
                                      "cudathreshold",
                                      "cudawarp matrix=1,0.3,5.5;0,1,3",
                                      "cudaarith op=not",
                                      "cudaarith scale=0.7 delta=1",
                                      "cudalaplacian delta=33",
                                      "cudafilter2d kernel=0.3,0.3,0.3"};
  const Frame *frame = frame_random("P010_10LE", 37, 19);
  FOR_EACH (description, descriptions) {
    const Frame *got = run_frame(*description, frame, &(Setup){.downstream = caps_text(frame)});
    Frame *quantized = frame_copy(got);
    frame_quantize(quantized);
    expect_frame_equal(got, quantized);
  }
}

/* The same ten bits at the other end of their words. */
static Frame *shifted_down(const Frame *p010) {
  Frame *frame = frame_new("I420_10LE", p010->width, p010->height);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < mat_length(frame->channels[c]); i++)
      ((guint16 *)frame->channels[c]->data)[i] = ((guint16 *)p010->channels[c]->data)[i] >> 6;
  return frame;
}

static void ten_bits_mean_the_same_anywhere(int variant) {
  const char *const descriptions[] = {
      "cudablur sigma=3 roi=3,3,20,9",
      "cudaarith scale=0.7 delta=900 ! cudaflip video-direction=90r",
      "cudathreshold",
      "cudaresize width=20 ! cudamorphology",
      "cudaequalize method=clahe",
      "cudastats",
      "cudacvtcolor to=rgb",
      "cudasobel depth=f32",
      "cudatensor layout=interleaved"};
  const Frame *p010 = frame_random("P010_10LE", 37, 19), *i420 = shifted_down(p010);
  FOR_EACH (description, descriptions) {
    const Frame *expected = run_frame(*description, p010, NULL);
    expect_frame_equal(run_frame(*description, i420, NULL),
                       frame_is_yuv(expected) ? shifted_down(expected) : expected);
  }
  expect_frame_equal(run_frame("cudacvtcolor", p010, &(Setup){.downstream = caps_text(i420)}),
                     i420);
  expect_frame_equal(run_frame("cudacvtcolor", i420, &(Setup){.downstream = caps_text(p010)}),
                     p010);
}

static void neutral_settings_change_nothing(int variant) {
  const char *const descriptions[] = {"cudaarith",  "cudalut",
                                      "cudaflip",   "cudablur ksize=1",
                                      "cudaresize", "cudaarith op=add scalar=0"};
  const char *const types[] = {"RGB", "I420", "u8c2"};
  FOR_EACH (description, descriptions) {
    FOR_EACH (type, types) {
      for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
        TEST_SCOPE;
        const Frame *frame = frame_random(*type, 37, 19);
        expect_frame_equal(run_frame(*description, frame, &(Setup){layout}), frame);
      }
      /* This downstream knows no video meta, so it must get the default layout. */
      const Frame *frame = frame_random(*type, 37, 19);
      Rig *rig = rig_new(*description, NULL);
      rig_push_buffer(rig, frame, buffer_from_frame(frame, LAYOUT_PADDED));
      expect_frame_equal(rig_pull(rig), frame);
    }
  }
}

static void matrices_negotiate_as_video(int variant) {
  const char *const equals[][2] = {{"GRAY8", "u8c1"},           {"GRAY16_LE", "u16c1"},
                                   {"RGB", "u8c3,space=rgb"},   {"BGR", "u8c3,space=bgr"},
                                   {"BGRA", "u8c4,space=bgra"}, {"RGBA64_LE", "u16c4,space=rgba"}};
  const char *const descriptions[] = {"cudaarith", "cudastats"};
  FOR_EACH (equal, equals) {
    const Frame *video = frame_random((*equal)[0], 37, 19);
    const Frame *matrix = frame_from_mat((*equal)[1], frame_to_mat(video));
    FOR_EACH (description, descriptions) {
      expect_frame_equal(run_frame(*description, video, &(Setup){.downstream = "video/x-matrix"}),
                         matrix);
      expect_frame_equal(run_frame(*description, matrix, &(Setup){.downstream = "video/x-raw"}),
                         video);
    }
  }
}

static Mat *gaussian(const void *parameters, const Channel *channel) {
  return opencv_gaussian(channel->samples, &(Window){5, 5}, 0, 0);
}

static void longest_sides(int variant) {
  const Operation blur = {"cudablur", SCOPE_ALL, gaussian};
  expect_operation(&blur, frame_random("RGB", 16384, 3), NULL);
  expect_operation(&blur, frame_random("RGB", 3, 16384), NULL);
}

static const TestCase cases[] = {
    {"test_source_to_converter", test_source_to_converter, G_N_ELEMENTS(need_no_setting)},
    {"test_source_with_free_caps", test_source_with_free_caps},
    {"nothing_turns_green", nothing_turns_green, 4},
    {"odd_sizes_stay_uniform", odd_sizes_stay_uniform, 3},
    {"p010_keeps_its_low_bits_clear", p010_keeps_its_low_bits_clear},
    {"ten_bits_mean_the_same_anywhere", ten_bits_mean_the_same_anywhere},
    {"neutral_settings_change_nothing", neutral_settings_change_nothing},
    {"matrices_negotiate_as_video", matrices_negotiate_as_video},
    {"longest_sides", longest_sides},
};
TEST_MAIN(cases)
