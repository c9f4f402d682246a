#include "case.h"

#include <stdio.h>

#define DEFAULT_SEED 1
#define MAX_FAILURES 12
#define EXIT_SKIPPED 77
#define EXIT_NEEDS_NEW_PROCESS 78

typedef struct {
  gpointer object;
  GDestroyNotify destroy;
} Kept;

typedef struct {
  const char *name;
  const TestCase *test;
  int variant;
} Variant;

static GArray *variants;
static GRand *generator;
static char *parameters;
static int n_failures, n_started, n_passed;
static gboolean is_last_in_process;

GRand *test_random(void) {
  return generator;
}

/* One list a thread, since pools and probes run on streaming threads. */
static GArray *kept_objects(void) {
  static GPrivate list = G_PRIVATE_INIT((GDestroyNotify)g_array_unref);
  if (!g_private_get(&list))
    g_private_set(&list, g_array_new(FALSE, FALSE, sizeof(Kept)));
  return g_private_get(&list);
}

guint test_scope_begin(void) {
  return kept_objects()->len;
}

void test_scope_end(const guint *scope) {
  GArray *kept = kept_objects();
  while (kept->len > *scope) {
    const Kept last = g_array_index(kept, Kept, kept->len - 1);
    g_array_set_size(kept, kept->len - 1);
    last.destroy(last.object);
  }
}

gpointer test_keep(gpointer object, GDestroyNotify destroy) {
  const Kept entry = {object, destroy};
  if (object)
    g_array_append_val(kept_objects(), entry);
  return object;
}

#define FORMAT_ARGUMENTS(text, format)                                                             \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  char *text = g_strdup_vprintf(format, arguments);                                                \
  va_end(arguments)

const char *test_format(const char *format, ...) {
  FORMAT_ARGUMENTS(text, format);
  return test_keep(text, g_free);
}

void test_describe(const char *format, ...) {
  FORMAT_ARGUMENTS(text, format);
  g_free(parameters);
  parameters = text;
}

static void print_failure(char *text) {
  g_printerr("FAILED: %s\n    in: %.600s\n", text, parameters ? parameters : "");
  g_free(text);
  n_failures++;
}

void test_fail(const char *format, ...) {
  FORMAT_ARGUMENTS(text, format);
  print_failure(text);
  if (n_failures >= MAX_FAILURES)
    ck_abort_msg("too many failures");
}

void test_abort(const char *format, ...) {
  FORMAT_ARGUMENTS(text, format);
  print_failure(text);
  ck_abort_msg("cannot go on");
  abort();
}

/* A case that ends early leaves elements running, for which gst_deinit() would wait forever. */
static G_NORETURN void exit_at_once(int status) {
  fflush(NULL);
  _Exit(status);
}

void test_skip(const char *reason) {
  g_print("SKIP: %s\n", reason);
  exit_at_once(n_failures ? EXIT_FAILURE : EXIT_SKIPPED);
}

gboolean test_has_gpu(void) {
  const char *backend = g_getenv("GST_CUDAVISION_BACKEND");
  if (g_strcmp0(backend, "cpu") == 0)
    return FALSE;
  /* A run that asks for the GPU must fail without one, not skip. */
  if (g_strcmp0(backend, "cuda") == 0)
    return TRUE;

  GstElement *element = gst_element_factory_make("cudablur", NULL);
  if (!element)
    test_abort("the plugin is not on GST_PLUGIN_PATH");
  gst_util_set_object_arg(G_OBJECT(element), "backend", "cuda");
  const gboolean starts =
      gst_element_set_state(element, GST_STATE_READY) == GST_STATE_CHANGE_SUCCESS;
  gst_element_set_state(element, GST_STATE_NULL);
  gst_object_unref(element);
  return starts;
}

void test_skip_without_gpu(void) {
  if (!test_has_gpu())
    test_skip("needs the CUDA back end and a GPU");
}

void test_skip_without_element(const char *name) {
  if (!test_keep(gst_element_factory_find(name), gst_object_unref))
    test_skip(test_format("needs the element %s", name));
}

int test_count_trials(int usual, int on_gpu) {
  return g_getenv("CUDAVISION_TEST_LONG") || !test_has_gpu() ? usual : on_gpu;
}

void test_take_process(void) {
  if (n_passed > 0)
    exit(EXIT_NEEDS_NEW_PROCESS);
  is_last_in_process = TRUE;
}

static void run_in_scope(const Variant *variant, guint32 seed) {
  TEST_SCOPE;
  generator = test_keep_as(g_rand_new_with_seed(seed ^ g_str_hash(variant->name)), g_rand_free);
  variant->test->run(variant->variant);
}

GST_START_TEST(run_variant) {
  /* What a failed case left running could fail the next one too. */
  if (n_started++ > n_passed)
    return;
  if (is_last_in_process)
    exit(EXIT_NEEDS_NEW_PROCESS);

  const Variant *variant = &g_array_index(variants, Variant, __i__);
  const char *seed_text = g_getenv("CUDAVISION_TEST_SEED");
  const guint32 seed = seed_text ? g_ascii_strtoull(seed_text, NULL, 0) : DEFAULT_SEED;
  g_print("%s: CUDAVISION_TEST_SEED=%u\n", variant->name, seed);
  const gint64 start = g_get_monotonic_time();
  run_in_scope(variant, seed);
  fail_unless(n_failures == 0, "%d comparisons failed", n_failures);
  g_print("PASSED in %d ms\n", (int)((g_get_monotonic_time() - start) / 1000));
  n_passed++;
}
GST_END_TEST

int test_main(int argc, char **argv, const TestCase *cases, int n_cases) {
  gst_check_init(&argc, &argv);
  variants = g_array_new(FALSE, FALSE, sizeof(Variant));

  const char *program = test_keep(g_path_get_basename(argv[0]), g_free);
  Suite *suite = suite_create(program);
  TCase *group = tcase_create("general");
  /* The runner keeps the time, since it knows whether a sanitizer slows the program. */
  tcase_set_timeout(group, 0);
  suite_add_tcase(suite, group);
  for (const TestCase *test = cases; test < cases + n_cases; test++) {
    for (int i = 0; i < MAX(test->n_variants, 1); i++) {
      const char *name = test->n_variants ? test_format("%s.%d", test->name, i) : test->name;
      const Variant variant = {name, test, i};
      const int index = (int)variants->len;
      g_array_append_val(variants, variant);
      _tcase_add_test(group, run_variant, name, 0, 0, index, index + 1);
    }
  }
  if (gst_check_run_suite(suite, program, argv[0]) != 0)
    exit_at_once(EXIT_FAILURE);
  return EXIT_SUCCESS;
}
