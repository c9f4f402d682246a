/* Comparisons of every sample. They report the first that differs, and let the case go on. */
#pragma once

#include "frame.h"

/* Real results may be off by this fraction of the largest value involved. */
#define REAL_TOLERANCE 1e-5

/* NaN matches only NaN. */
gboolean numbers_near(double got, double expected, double tolerance);
void expect_near(const char *name, double got, double expected, double tolerance);
#define EXPECT_NEAR(got, expected, tolerance) expect_near(#got, got, expected, tolerance)
#define EXPECT_EQUAL(got, expected) expect_near(#got, got, expected, 0)
gboolean expect_mat_near(const Mat *got, const Mat *expected, double tolerance, const char *name);
/* Compares type and size too. */
gboolean expect_frame_near(const Frame *got, const Frame *expected, double tolerance);
gboolean expect_frame_equal(const Frame *got, const Frame *expected);
/* Integers may be off by steps. Reals may be off by REAL_TOLERANCE of the largest expected value,
 * or of largest_input. */
gboolean expect_result(const Frame *got, const Frame *expected, int steps, double largest_input);
double frame_largest(const Frame *frame);
