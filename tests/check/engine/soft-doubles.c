/* The integers that stand in for doubles on ordinary cards give the bits of real ones. */
#include "support/support.h"

#define GCV_SOFT_DOUBLES 1
#include "kernels/shared/accumulator.h"

#define TRIALS 60000

static guint64 random_bits(int count) {
  const guint64 bits = (guint64)g_rand_int(test_random()) << 32 | g_rand_int(test_random());
  return count ? bits >> (64 - count) : 0;
}

static int random_below(int end) {
  return g_rand_int_range(test_random(), 0, end);
}

/* Short fractions make ties, and close exponents make sums cancel. */
static double random_number(void) {
  static const double edges[] = {0,   1,        INFINITY,    NAN,        0x1p-1074,    0x1p-1022,
                                 0.5, 0x1p-149, G_MAXDOUBLE, G_MAXFLOAT, 2147483647.5, 0x1p31,
                                 0.1, 0x1p-150, 0x1p52,      3};
  const int length = random_below(2) ? 52 : random_below(53), kind = random_below(8);
  const guint64 fraction = random_bits(length) << (52 - length);
  const guint64 exponent = kind == 0   ? random_below(2047)
                           : kind == 1 ? 1023 - 160 + random_below(320)
                           : kind == 2 ? 1023 - 60 + random_below(120)
                           : kind == 3 ? random_below(3)
                                       : 1023 - 2 + random_below(5);
  const double size = kind == 4 ? edges[random_below(G_N_ELEMENTS(edges))]
                                : gcv_f64_of_bits((exponent << 52 | fraction) - random_below(2));
  return random_below(2) ? size : -size;
}

#define EXPECT_SAME(got, expected)                                                                 \
  if (isnan((double)(expected)) ? !isnan((double)(got))                                            \
                                : gcv_bits_of_f64(got) != gcv_bits_of_f64(expected))               \
  test_abort(#got " is %a, not %a, for %a, %a, %a", (double)(got), (double)(expected), a, b, c)

static void arithmetic_is_exact(int variant) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double a = random_number(), b = random_number();
    const double c = trial % 4 ? random_number() : -a * b;
    EXPECT_SAME(gcv_f64_add(a, b), a + b);
    EXPECT_SAME(gcv_f64_subtract(a, b), a - b);
    EXPECT_SAME(gcv_f64_multiply(a, b), a * b);
    EXPECT_SAME(gcv_f64_divide(a, b), a / b);
    EXPECT_SAME(gcv_f64_divide(a * b, b), a * b / b);
    EXPECT_SAME(gcv_f64_fma(a, b, c), fma(a, b, c));
    EXPECT_SAME(gcv_f64_sqrt(a), sqrt(a));
    EXPECT_SAME(gcv_f64_sqrt(a * a), sqrt(a * a));
    EXPECT_SAME(gcv_f64_floor(a), floor(a));
    EXPECT_SAME(gcv_f64_is_less(a, b), a < b);
    EXPECT_SAME(gcv_f64_is_at_most(a, b), a <= b);
    EXPECT_SAME(gcv_f64_is_equal(a, b), a == b);
  }
}

static void conversions_are_exact(int variant) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const gint64 whole = (gint64)random_bits(64) >> random_below(64);
    const double a = random_number(), b = (double)whole, c = ldexp(b, -random_below(4));
    EXPECT_SAME(gcv_f64_from_s64(whole), b);
    EXPECT_SAME(gcv_f64_from_s32((gcv_s32)whole), (gcv_s32)whole);
    EXPECT_SAME(gcv_s64_from_whole_f64((double)(whole >> 11)), whole >> 11);
    EXPECT_SAME(gcv_f32_from_f64(a), (float)a);
    EXPECT_SAME(gcv_f64_from_f32((float)a), (float)a);
    EXPECT_SAME(gcv_s32_from_f64(a), isnan(a) ? 0 : (int)rint(CLAMP(a, G_MININT32, G_MAXINT32)));
    EXPECT_SAME(gcv_s32_from_f64(c), (int)rint(CLAMP(c, G_MININT32, G_MAXINT32)));
    EXPECT_SAME(gcv_f64_of_rank(gcv_rank_of_f64(a)), a + 0);
  }
}

static void sums_round_alike(int variant) {
  const int all = GCV_ACCUMULATOR_SUM | GCV_ACCUMULATOR_ABS_SUM | GCV_ACCUMULATOR_SQR_SUM;
  GcvRealSums got = {0}, expected = {0};
  for (int trial = 0; trial < TRIALS / 4; trial++) {
    if (trial % 4 == 0)
      got = expected = (GcvRealSums){0};
    double samples[4];
    GcvRealSums run = {0};
    for (int i = 0; i < 4; i++) {
      samples[i] = (double)(float)random_number() - (trial % 2 ? (float)random_number() : 0);
      run = (GcvRealSums){run.sum + samples[i], run.abs_sum + fabs(samples[i]),
                          run.sqr_sum + samples[i] * samples[i]};
    }
    expected = (GcvRealSums){expected.sum + run.sum, expected.abs_sum + run.abs_sum,
                             expected.sqr_sum + run.sqr_sum};
    const double a = samples[0], b = samples[1], c = samples[2];
    got = gcv_add_four_reals(got, all, a, b, c, samples[3]);
    EXPECT_SAME(got.sum, expected.sum);
    EXPECT_SAME(got.abs_sum, expected.abs_sum);
    EXPECT_SAME(got.sqr_sum, expected.sqr_sum);
  }
}

static const TestCase cases[] = {{"arithmetic_is_exact", arithmetic_is_exact},
                                 {"conversions_are_exact", conversions_are_exact},
                                 {"sums_round_alike", sums_round_alike}};
TEST_MAIN(cases)
