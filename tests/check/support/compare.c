#include "compare.h"

#include "case.h"

gboolean numbers_near(double got, double expected, double tolerance) {
  return got == expected || fabs(got - expected) <= tolerance || (isnan(got) && isnan(expected));
}

void expect_near(const char *name, double got, double expected, double tolerance) {
  test_expect(numbers_near(got, expected, tolerance), "%s is %.17g, expected %.17g", name, got,
              expected);
}

gboolean expect_mat_near(const Mat *got, const Mat *expected, double tolerance, const char *name) {
  if (got->depth != expected->depth || got->channels != expected->channels ||
      got->width != expected->width || got->height != expected->height) {
    test_fail("%s is %s %dx%d, expected %s %dx%d", name, matrix_type(got->depth, got->channels),
              got->width, got->height, matrix_type(expected->depth, expected->channels),
              expected->width, expected->height);
    return FALSE;
  }
  const gsize length = mat_length(got);
  if (memcmp(got->data, expected->data, length * depths[got->depth].size) == 0)
    return TRUE;

  gsize first = 0, n_wrong = 0;
  double worst = 0;
  for (gsize i = 0; i < length; i++) {
    if (numbers_near(mat_get(got, i), mat_get(expected, i), tolerance))
      continue;
    if (n_wrong++ == 0)
      first = i;
    worst = fmax(worst, fabs(mat_get(got, i) - mat_get(expected, i)));
  }
  const gsize pixel = first / got->channels;
  test_expect(n_wrong == 0,
              "%s at x=%zu y=%zu is %.10g, expected %.10g within %g; %zu of %zu samples differ, "
              "by up to %g",
              name, pixel % got->width, pixel / got->width, mat_get(got, first),
              mat_get(expected, first), tolerance, n_wrong, length, worst);
  return n_wrong == 0;
}

gboolean expect_frame_near(const Frame *got, const Frame *expected, double tolerance) {
  if (strcmp(frame_type(got), frame_type(expected)) != 0) {
    test_fail("the output is %s, expected %s", frame_type(got), frame_type(expected));
    return FALSE;
  }
  for (int c = 0; c < got->n_channels; c++)
    if (!expect_mat_near(got->channels[c], expected->channels[c], tolerance,
                         test_format("channel %d", c)))
      return FALSE;
  return TRUE;
}

gboolean expect_frame_equal(const Frame *got, const Frame *expected) {
  return expect_frame_near(got, expected, 0);
}

double frame_largest(const Frame *frame) {
  double largest = 0;
  for (int c = 0; c < frame->n_channels; c++)
    largest = fmax(largest, mat_largest(frame->channels[c]));
  return largest;
}

gboolean expect_result(const Frame *got, const Frame *expected, int steps, double largest_input) {
  if (depth_is_real(expected->depth))
    return expect_frame_near(got, expected,
                             REAL_TOLERANCE * fmax(largest_input, frame_largest(expected)));
  const int unused_bits =
      frame_is_yuv(expected) && expected->depth == U16 ? 16 - (int)expected->video->depth[0] : 0;
  return expect_frame_near(got, expected, steps << unused_bits);
}
