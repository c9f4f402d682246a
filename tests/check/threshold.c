/* cudathreshold against threshold. */
#include "support/support.h"

typedef struct {
  const char *type;
  double threshold;
  double max_value; /* 0 leaves it unset */
} Threshold;

static Mat *reference(const void *parameters, const Channel *channel) {
  const Threshold *threshold = parameters;
  return opencv_threshold(channel->samples, threshold->type, threshold->threshold,
                          threshold->max_value != 0 ? threshold->max_value
                                                    : depths[channel->depth].full_scale);
}

static void check(Threshold threshold, const char *type) {
  TEST_SCOPE;
  const Operation operation = {test_format("cudathreshold type=%s threshold=%g%s", threshold.type,
                                           threshold.threshold,
                                           number_settings("max-value", threshold.max_value)),
                               SCOPE_MEASURE, reference, &threshold, BIT_EXACT};
  expect_on_type(&operation, type);
  Frame *near_the_threshold = frame_new(type, 33, 9);
  frame_randomize(near_the_threshold, threshold.threshold - 2, threshold.threshold + 2);
  mat_set(near_the_threshold->channels[0], 0, threshold.threshold);
  expect_operation(&operation, near_the_threshold, NULL);
}

static void every_depth(int depth) {
  const char *const types[] = {"binary", "binary-inv", "trunc", "to-zero", "to-zero-inv"};
  const double levels[] = {100, 20.7, 0, -3.5, 255, 70000};
  FOR_EACH (type, types) {
    const char *matrix = matrix_type(depth, 1 + (depth + (int)(type - types)) % MAX_CHANNELS);
    FOR_EACH (level, levels)
      check((Threshold){*type, *level}, matrix);
    if (g_str_has_prefix(*type, "binary"))
      check((Threshold){*type, 50, 77.6}, matrix);
  }
}

static void rules(int variant) {
  const Threshold binary = {"binary", 127};
  expect_rules(&(Operation){"cudathreshold", SCOPE_MEASURE, reference, &binary, BIT_EXACT},
               variant);
}

static const TestCase cases[] = {
    {"every_depth", every_depth, N_DEPTHS},
    {"rules", rules, N_RULE_VARIANTS},
};
TEST_MAIN(cases)
