/* The support library itself, on stock elements. */
#include "support.h"

static void survives_identity(int variant) {
  const char *const matrices[] = {"s8c2", "s16c3", "f32c3,space=hsv", "f64c4"};
  for (Layout layout = LAYOUT_DEFAULT; layout <= LAYOUT_PADDED; layout++) {
    for (int i = 0; i < N_VIDEO_FORMATS + (int)G_N_ELEMENTS(matrices); i++) {
      const Frame *frame = frame_random(
          i < N_VIDEO_FORMATS ? video_formats[i] : matrices[i - N_VIDEO_FORMATS], 13, 7);
      expect_frame_equal(run_frame("identity", frame, &(Setup){.layout = layout}), frame);
    }
  }
}

/* A round trip alone would hide a channel that is misplaced in both directions. */
static void channels_are_where_gstreamer_puts_them(int variant) {
  const Frame *planar = frame_random("Y444", 1, 1);
  const Frame *frame = frame_new("I420", 6, 4);
  const char *const formats[] = {"YV12", "NV12", "NV21", "YUY2", "UYVY"};
  FOR_EACH (format, formats) {
    Frame *expected = frame_new(*format, frame->width, frame->height);
    for (int c = 0; c < 3; c++) {
      mat_fill(frame->channels[c], mat_get(planar->channels[c], 0));
      mat_fill(expected->channels[c], mat_get(planar->channels[c], 0));
    }
    const Setup setup = {LAYOUT_PADDED, test_format("video/x-raw,format=%s", *format)};
    expect_frame_equal(run_frame("videoconvert", frame, &setup), expected);
  }
}

static void opencv_reads_memory_order(int variant) {
  const int rgb_to_bgr = 4;
  const Frame *frame = frame_random("RGB", 13, 7);
  expect_frame_equal(
      run_frame("videoconvert", frame, &(Setup){LAYOUT_PADDED, "video/x-raw,format=BGR"}),
      frame_from_mat("BGR", opencv_cvt_color(frame_to_mat(frame), rgb_to_bgr)));
}

static void catches_errors(int variant) {
  const GError *error = run_to_error("identity error-after=1", frame_random("RGB", 3, 3), NULL);
  test_expect(g_error_matches(error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED), "another error");
}

static const TestCase cases[] = {
    {"survives_identity", survives_identity},
    {"channels_are_where_gstreamer_puts_them", channels_are_where_gstreamer_puts_them},
    {"opencv_reads_memory_order", opencv_reads_memory_order},
    {"catches_errors", catches_errors},
};
TEST_MAIN(cases)
