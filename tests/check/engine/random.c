/* Random settings on random frames give a result or a clear refusal, and the result depends on
 * neither the layout in memory nor the frames before. */
#include "support/elements.h"
#include "support/support.h"

#define N_BATCHES 4

static int below(int limit) {
  return g_rand_int_range(test_random(), 0, limit);
}

#define ANY_OF(array) (array)[below(G_N_ELEMENTS(array))]

static const char *random_number(gboolean is_whole) {
  const char *const whole[] = {"0", "1", "1", "2", "3", "3", "5", "7", "31", "255", "-1", "65536"};
  const char *const real[] = {"0.5", "1.5", "-0.25", "41.9", "1e-30", "1e-320", "3e38", "-3e38"};
  return is_whole || below(2) ? ANY_OF(whole) : ANY_OF(real);
}

static const char *random_list(void) {
  const int shapes[][2] = {{1, 1}, {1, 1}, {1, 2}, {1, 3},  {1, 4},
                           {1, 4}, {3, 3}, {2, 5}, {1, 256}};
  const int *shape = ANY_OF(shapes);
  const gboolean is_whole = below(3);
  GString *text = g_string_new(NULL);
  for (int i = 0; i < shape[0] * shape[1]; i++)
    g_string_append_printf(text, "%s%c", below(200) ? random_number(is_whole) : "1e300",
                           (i + 1) % shape[1] ? ',' : ';');
  return test_format("\"%s\"", (char *)test_keep(g_string_free(text, FALSE), g_free));
}

static const char *random_value(GParamSpec *spec) {
  if (G_IS_PARAM_SPEC_ENUM(spec)) {
    const GEnumClass *choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    return choices->values[below((int)choices->n_values)].value_nick;
  }
  if (G_IS_PARAM_SPEC_FLAGS(spec))
    return test_format("%u",
                       g_rand_int(test_random()) & G_PARAM_SPEC_FLAGS(spec)->flags_class->mask);
  if (G_IS_PARAM_SPEC_STRING(spec))
    return random_list();
  if (G_IS_PARAM_SPEC_INT(spec) || G_IS_PARAM_SPEC_DOUBLE(spec))
    return random_number(G_IS_PARAM_SPEC_INT(spec));
  return below(2) ? "1" : "0";
}

static const char *random_element(const char *const *names) {
  const char *description = names[below((int)g_strv_length((char **)names))];
  const char *const left_alone[] = {"backend", "cuda-device-id", "file", NULL};
  const char *const often_needed[] = {"op", "to", "scalar", "kernel", "select", NULL};
  for (GParamSpec *const *spec = filter_properties(description); *spec; spec++) {
    const char *name = (*spec)->name;
    if (!g_strv_contains(left_alone, name) &&
        below(8) < (g_strv_contains(often_needed, name) ? 6 : 1))
      description = test_format("%s %s=%s", description, name, random_value(*spec));
  }
  return description;
}

static const Frame *random_frame(void) {
  const char *const colorimetries[] = {"", ",colorimetry=bt709", ",colorimetry=bt2020",
                                       ",colorimetry=1:4:0:0", ",chroma-site=dv"};
  const int sides[] = {1, 2, 3, 4, 5, 17, 32, 33, 70};
  const char *type = matrix_type(below(N_DEPTHS), 1 + below(MAX_CHANNELS));
  if (below(2))
    type = ANY_OF(video_formats);
  if (frame_is_yuv(frame_new(type, 2, 2)))
    type = test_format("%s%s", type, ANY_OF(colorimetries));
  const int width = ANY_OF(sides);
  return frame_random(type, width, ANY_OF(sides));
}

static gboolean is_clear(const GError *error) {
  return g_error_matches(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS) ||
         g_error_matches(error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION);
}

/* Returns whether the settings were taken. */
static gboolean run_trial(const char *const *names) {
  TEST_SCOPE;
  const char *description = random_element(names);
  const Frame *frame = random_frame();
  Rig *rig = rig_new(description, NULL);
  rig_push(rig, frame);
  const Frame *result = rig_try_pull(rig);
  GstMessage *error = rig_pop_error(rig);
  if (!result || error) {
    test_expect(!result && error && is_clear(message_error(error)), "%s",
                error ? message_error(error)->message : "neither a frame nor an error");
    return FALSE;
  }
  Rig *other = rig_new(description, &(Setup){1 + below(N_LAYOUTS - 1)});
  Frame *before = frame_copy(frame);
  frame_randomize(before, 0, 100);
  rig_process(other, before);
  if (g_regex_match_simple("previous|cuda(motion|deinterlace|flow)", description, 0, 0))
    rig_flush(other);
  expect_frame_equal(rig_process(other, frame), result);
  return TRUE;
}

static void settings_work_or_are_refused(int batch) {
  const char *const *names = filter_names();
  const int n_trials = test_count_trials(100, 4);
  int n_taken = 0;
  /* Refusals are cheap, and do not count. */
  for (int attempt = 0; n_taken < n_trials && attempt < 20 * n_trials; attempt++)
    n_taken += run_trial(names);
  test_expect(n_taken == n_trials, "only %d trials gave a frame", n_taken);
}

static const TestCase cases[] = {
    {"settings_work_or_are_refused", settings_work_or_are_refused, N_BATCHES}};
TEST_MAIN(cases)
