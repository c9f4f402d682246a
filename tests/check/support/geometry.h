/* Checks that resizing and warping share. */
#pragma once

#include "chain.h"
#include "support.h"

/* Where a region-of-interest meta ends up. */
static inline Rect moved_box(const char *description, const Frame *frame, Rect box) {
  Rig *rig = rig_new(description, NULL);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", box.x, box.y, box.width, box.height);
  rig_push_buffer(rig, frame, buffer);
  rig_pull(rig);
  const GstVideoRegionOfInterestMeta *meta =
      gst_buffer_get_video_region_of_interest_meta(rig->output);
  if (!meta)
    test_abort("the box is lost");
  return (Rect){(int)meta->x, (int)meta->y, (int)meta->w, (int)meta->h};
}

/* On YUV, the corner of an 8x4 frame's output must have the R,G,B of border-value. */
static inline void expect_colours_around(const char *description) {
  static const struct {
    const char *type, *value;
    double yuv[3];
  } rows[] = {{"NV12", "", {16, 128, 128}},
              {"NV12", "0,0,0", {16, 128, 128}},
              {"YUY2", "255", {235, 128, 128}},
              {"I420,colorimetry=bt601", "255,0,0", {81, 90, 240}},
              {"Y444,colorimetry=bt709", "255,0,0", {63, 102, 240}},
              {"NV21,colorimetry=1:4:0:0", "0,0,255", {29, 255, 107}},
              {"P010_10LE", "255,255,255", {940 << 6, 512 << 6, 512 << 6}}};
  FOR_EACH (row, rows) {
    const Frame *got = run_frame(test_format("%s border-value=\"%s\"", description, row->value),
                                 frame_random(row->type, 8, 4), NULL);
    for (int c = 0; c < 3; c++)
      test_expect(mat_get(got->channels[c], 0) == row->yuv[c], "channel %d is %g, expected %g", c,
                  mat_get(got->channels[c], 0), row->yuv[c]);
  }
  expect_error_with("0 to 255", test_format("%s border-value=4096", description),
                    frame_new("P010_10LE", 8, 4), NULL);
}

#define N_SURROUNDINGS 7

/* Between other elements, it must give the same with fusion as without. */
static inline void expect_fuses_around(const char *description, int surrounding) {
  static const char *const chains[N_SURROUNDINGS][3] = {
      {"NV12", "cudacvtcolor to=rgb", "cudaarith depth=f32 scale=0.01"},
      {"I420", "cudaflip video-direction=180 ! cudacvtcolor to=bgra", "cudalut gamma=2"},
      {"YUY2", "cudalut gamma=0.5", "cudacvtcolor to=rgb"},
      {"RGB", "cudaflip video-direction=horiz", "cudacvtcolor to=gray ! cudablur ksize=3"},
      {"RGBA", "cudacvtcolor ! video/x-raw,format=NV12", "cudaflip video-direction=vert"},
      {"GRAY16_LE", "cudablur ksize=3", "cudaresize width=21 height=13"},
      {"u8c1", "cudaarith op=add scalar=9 roi=3,3,40,9", "cudathreshold roi=1,1,5,2 ! cudastats"},
  };
  TEST_SCOPE;
  const char *const *chain = chains[surrounding];
  const char *whole = test_format("%s ! %s ! %s", chain[1], description, chain[2]);
  const Frame *frame = frame_random(chain[0], 77, 23);
  const Setup setup = {random_between(0, N_LAYOUTS - 1)};
  expect_frame_equal(run_frame(whole, frame, &setup),
                     run_frame(with_settings(whole, "fuse=false"), frame, &setup));
}

/* On an 8x8 frame of RGB. */
static inline void expect_refusal(const char *description, const char *words, const Setup *setup) {
  const GError *error = run_to_error(description, frame_random("RGB", 8, 8), setup);
  test_expect(!error || (g_error_matches(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS) &&
                         strstr(error->message, words)),
              "\"%s\" is no settings error with \"%s\"", error->message, words);
}
