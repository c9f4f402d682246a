/* The colour maps of cudalut. */
#include "support/color.h"

static Frame *ramp(void) {
  Frame *frame = frame_new("GRAY8", 16, 16);
  for (int i = 0; i < 256; i++)
    mat_set(frame->channels[0], i, i);
  return frame;
}

static const char *description(int map, const char *settings) {
  return test_format("cudalut colormap=%s %s",
                     (char *)test_keep(g_ascii_strdown(opencv_colormap_name(map), -1), g_free),
                     settings);
}

static Frame *opencv_painted(const Frame *frame, int map) {
  const Mat *bgr = opencv_apply_colormap(frame_to_mat(frame), map);
  return frame_from_mat("RGB", opencv_convert(bgr, "BGR2RGB"));
}

static void every_map_from_gray(int variant) {
  for (int map = 0; opencv_colormap_name(map); map++)
    expect_frame_equal(run_frame(description(map, ""), ramp(), NULL), opencv_painted(ramp(), map));
}

static void color_goes_to_gray_first(int variant) {
  const int map = 4;
  const Frame *bgr = frame_random("BGR", 67, 31);
  expect_frame_equal(run_frame(description(map, ""), bgr, NULL),
                     frame_from_mat("BGR", opencv_apply_colormap(frame_to_mat(bgr), map)));

  const Frame *hsv = frame_random("u8c3,space=hsv", 67, 31);
  expect_frame_equal(run_frame(description(map, ""), hsv, &(Setup){0, caps_text_of_type("RGB")}),
                     opencv_painted(run_frame("cudacvtcolor to=gray", hsv, NULL), map));
}

static void yuv_gives_its_luma(int variant) {
  const Frame *yuv = frame_random("YUY2", 67, 31);
  expect_frame_equal(
      run_frame(description(0, ""), yuv, NULL),
      opencv_painted(frame_from_mat("GRAY8", luma_expanded(yuv, yuv->channels[0])), 0));
}

static void alpha_is_kept(int variant) {
  const Frame *frame = frame_random("ARGB", 67, 31);
  const Frame *got = run_frame(description(0, ""), frame, &(Setup){0, caps_text_of_type("BGRA")});
  expect_mat_near(got->channels[3], frame->channels[0], 0, "alpha");
}

static void curve_comes_before_the_map(int variant) {
  g_autoptr(GString) table = g_string_new("table=255");
  for (int i = 254; i >= 0; i--)
    g_string_append_printf(table, ",%d", i);
  const char *const curves[] = {"gamma=2.2", table->str};
  FOR_EACH (curve, curves) {
    const Frame *curved = run_frame(test_format("cudalut %s", *curve), ramp(), NULL);
    expect_frame_equal(run_frame(description(0, *curve), ramp(), NULL), opencv_painted(curved, 0));
  }
}

static void needs_whole_colors(int variant) {
  const char *const types[] = {"f32c1", "u8c2"};
  FOR_EACH (type, types) {
    test_expect(run_to_error(description(0, ""), frame_new(*type, 4, 4), NULL), "no error");
  }
}

static const TestCase cases[] = {
    {"every_map_from_gray", every_map_from_gray},
    {"color_goes_to_gray_first", color_goes_to_gray_first},
    {"yuv_gives_its_luma", yuv_gives_its_luma},
    {"alpha_is_kept", alpha_is_kept},
    {"curve_comes_before_the_map", curve_comes_before_the_map},
    {"needs_whole_colors", needs_whole_colors},
};
TEST_MAIN(cases)
