/* What the tests of cudacanny, cudablobs and cudamotion share. */
#pragma once

#include "opencv-detect.h"
#include "support.h"

/* Luma, or all channels but alpha and padding, interleaved. Colours come as red, green, blue. */
static inline Mat *telling_channels(const Frame *frame) {
  const int alpha = frame_alpha_channel(frame);
  const int count = frame_is_yuv(frame) ? 1 : frame->n_channels - (alpha >= 0);
  const gboolean is_bgr = frame->video && GST_VIDEO_FORMAT_INFO_IS_RGB(frame->video) &&
                          frame->video->poffset[0] > frame->video->poffset[2];
  Mat *mat = mat_new(frame->depth, count, frame->width, frame->height);
  for (int c = 0; c < count; c++)
    samples_copy(mat_samples(mat, is_bgr ? 2 - c : c, 0, 0),
                 mat_samples(frame->channels[c + (alpha == 0)], 0, 0, 0), depths[frame->depth].size,
                 frame->width, frame->height);
  return mat;
}

/* One line that winds inwards, `thickness` wide and as far from itself. */
static inline Frame *spiral_frame(int width, int height, int thickness, double value) {
  Frame *frame = frame_new("GRAY8", width, height);
  const int columns = width / thickness, rows = height / thickness;
  for (int i = 0; i < width * height; i++) {
    const int x = i % width / thickness, y = i / width / thickness;
    const int ring = MIN(MIN(x, columns - 1 - x), MIN(y, rows - 1 - y));
    const gboolean is_turn = x == ring && y == ring + 1;
    mat_set(frame->channels[0], i, ring >= 0 && (ring % 2 == 0) != is_turn ? value : 0);
  }
  return frame;
}

static inline Frame *mask_of(const Frame *input, const Mat *mask) {
  return frame_from_mat(input->video ? "GRAY8" : "u8c1", mask);
}

static inline void clear_outside(Mat *mat, const Mat *region) {
  for (gsize i = 0; i < mat_length(mat); i++)
    if (mat_get(region, i) == 0)
      mat_set(mat, i, 0);
}

static inline void expect_refusal(const char *description, const char *type, const char *words) {
  const GError *error = run_to_error(description, frame_random(type, 16, 16), NULL);
  test_expect(error && strstr(error->message, words), "The error does not say '%s'", words);
}
