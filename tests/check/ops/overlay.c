/* cudablend's mode=overlay, against the "over" operator in double precision. */
#include "support/support.h"

/* The picture has the frame's channels, at every pixel. */
static Frame *over(const Frame *frame, const Frame *picture, const Mat *alpha, int left, int top,
                   double opacity) {
  Frame *expected = frame_copy(frame);
  const double full = depths[alpha->depth].full_scale;
  for (int c = 0; c < frame->n_channels; c++) {
    Mat *samples = expected->channels[c];
    const int across = 1 << frame_x_shift(frame, c), down = 1 << frame_y_shift(frame, c);
    for (int i = 0; i < samples->width * samples->height; i++) {
      double change = 0;
      for (int k = 0; k < across * down; k++) {
        const int x = MIN(i % samples->width * across + k % across, frame->width - 1) - left;
        const int y = MIN(i / samples->width * down + k / across, frame->height - 1) - top;
        if (x < 0 || y < 0 || x >= alpha->width || y >= alpha->height)
          continue;
        const gsize at = y * alpha->width + x;
        const double color =
            c == frame_alpha_channel(frame) ? full : mat_get(picture->channels[c], at);
        change += opacity * mat_get(alpha, at) / full * (color - mat_get(samples, i));
      }
      mat_set(samples, i, mat_get(samples, i) + change / (across * down));
    }
  }
  return expected;
}

static const char *const pairs[][2] = {
    {"RGBA", "RGBA"}, {"RGB", "RGBA"},  {"NV12", "AYUV"},           {"I420", "A444"},
    {"YUY2", "AYUV"}, {"Y41B", "AYUV"}, {"RGBA64_LE", "RGBA64_LE"}, {"P016_LE", "AYUV64"}};

static void lays_it_over_by_its_alpha(int variant) {
  if (gst_video_format_from_string(pairs[variant][1]) == GST_VIDEO_FORMAT_UNKNOWN)
    test_skip("This GStreamer lacks the format.");
  const Frame *frame = frame_random(pairs[variant][0], 141, 37);
  const Frame *logo = frame_random(pairs[variant][1], 33, 21);
  const Point places[] = {{0, 0}, {7, 3}, {-5, -9}, {120, 24}, {141, 0}, {-40, 5}};
  FOR_EACH (place, places) {
    const int turn = (int)(place - places);
    const double weight = turn == 1 ? 0.25 : 0;
    expect_frame_near(
        run_frame(test_format("cudablend mode=overlay x=%d y=%d%s", place->x, place->y,
                              number_settings("weight", weight)),
                  frame, &(Setup){turn % 2 ? LAYOUT_PADDED : LAYOUT_DEFAULT, .operand = logo}),
        over(frame, logo, logo->channels[3], place->x, place->y, 1 - weight), 1);
  }
}

/* Clear pixels are black, as editors save them. */
static void edges_have_no_dark_fringe(int variant) {
  const char *const types[] = {"NV12", "P010_10LE", "YUY2", "BGRx", "GRAY8", "v210"};
  Frame *logo = frame_new("RGBA", 9, 9);
  const double orange[] = {240, 160, 40, 255};
  for (int i = 0; i < 81; i += 1 + i % 3)
    for (int c = 0; c < 4; c++)
      mat_set(logo->channels[c], i, c == 3 ? 1 + 3 * i : orange[c]);
  const Frame *frame =
      run_frame("cudacvtcolor", frame_solid("RGBA", 24, 16, orange),
                &(Setup){.downstream = test_format("video/x-raw,format=%s", types[variant])});
  expect_frame_near(run_frame("cudablend mode=overlay x=3 y=1", frame, &(Setup){.operand = logo}),
                    frame, frame->depth == U8 ? 1 : 64);
}

static void takes_any_format(int variant) {
  const char *const types[][2] = {{"NV12", "GRAY8"}, {"RGB", "NV12"},  {"f32c3,space=rgb", "BGRA"},
                                  {"GRAY8", "A420"}, {"A420", "v210"}, {"I420_10LE", "RGB10A2_LE"}};
  const Frame *frame = frame_random(types[variant][0], 50, 30);
  const Setup setup = {.operand = frame_random(types[variant][1], 60, 8)};
  const Frame *got = run_frame("cudablend mode=overlay x=-3 y=5", frame, &setup);
  expect_frame_equal(got, run_frame("cudablend mode=overlay x=-3 y=5 backend=cpu", frame, &setup));
  test_expect(memcmp(got->channels[0]->data, frame->channels[0]->data,
                     mat_length(got->channels[0]) * depths[got->depth].size) != 0,
              "nothing shows");
}

static void opaque_picture_replaces_the_frame(int variant) {
  const Frame *inset = frame_random("NV12", 40, 20);
  expect_frame_equal(
      run_frame("cudablend mode=overlay x=8 y=4 ! cudaresize roi=8,4,40,20 interpolation=nearest",
                frame_random("NV12", 64, 48), &(Setup){.operand = inset}),
      inset);
}

static void bad_settings(int variant) {
  const Setup setup = {.operand = frame_new("RGB", 4, 4)};
  expect_error_with("The operand is 4x4", "cudablend", frame_new("RGB", 8, 8), &setup);
  expect_error_with("need mode=overlay", "cudablend x=1", frame_new("RGB", 4, 4), &setup);
  expect_error_with("grey, RGB or YUV", "cudablend mode=overlay", frame_new("s16c2", 8, 8), &setup);
  expect_error_with("with colours", "cudablend mode=overlay", frame_new("RGB", 8, 8),
                    &(Setup){.operand = frame_new("u8c2", 4, 4)});
}

static const TestCase cases[] = {
    {"lays_it_over_by_its_alpha", lays_it_over_by_its_alpha, G_N_ELEMENTS(pairs)},
    {"edges_have_no_dark_fringe", edges_have_no_dark_fringe, 6},
    {"takes_any_format", takes_any_format, 6},
    {"opaque_picture_replaces_the_frame", opaque_picture_replaces_the_frame},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
