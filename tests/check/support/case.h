/* Test cases: their table, seed, memory and verdict. */
#pragma once

#include <gst/check/gstcheck.h>

typedef struct {
  const char *name;
  void (*run)(int variant);
  /* Splits a grid into the cases name.0, name.1 and so on. With 0, there is one, of variant 0. */
  int n_variants;
} TestCase;

int test_main(int argc, char **argv, const TestCase *cases, int n_cases);

#define TEST_MAIN(cases)                                                                           \
  int main(int argc, char **argv) {                                                                \
    return test_main(argc, argv, cases, G_N_ELEMENTS(cases));                                      \
  }

/* Loops over an array, with item pointing at each entry. */
#define FOR_EACH(item, array)                                                                      \
  for (__typeof__(&(array)[0]) item = (array); item < (array) + G_N_ELEMENTS(array); item++)

/* Seeded from the case's name and CUDAVISION_TEST_SEED. */
GRand *test_random(void);

/* What the support library returns lives until the innermost TEST_SCOPE, or the case, ends. */
#define TEST_SCOPE                                                                                 \
  __attribute__((cleanup(test_scope_end), unused)) const guint test_scope = test_scope_begin()
guint test_scope_begin(void);
void test_scope_end(const guint *scope);
gpointer test_keep(gpointer object, GDestroyNotify destroy);
#define test_keep_as(object, destroy) test_keep(object, (GDestroyNotify)(void (*)(void))(destroy))
const char *test_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Sets the parameters that a failure prints. Pushing a frame through a rig does this. */
void test_describe(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Fails the case but goes on, so that one run shows which part of a grid is wrong. */
void test_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define test_expect(condition, ...) ((condition) ? (void)0 : test_fail(__VA_ARGS__))
G_NORETURN void test_abort(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Ends the process with the status that the runner counts as skipped. */
G_NORETURN void test_skip(const char *reason);
/* For a case that changes the environment or needs CUDA not to have started. Call it first. */
void test_take_process(void);
/* Whether the elements run on a GPU, as GST_CUDAVISION_BACKEND and this machine decide. */
gboolean test_has_gpu(void);
void test_skip_without_gpu(void);
void test_skip_without_element(const char *name);
/* How many random trials to make. A GPU compiles kernels for most of them, so it makes fewer,
 * unless CUDAVISION_TEST_LONG is set. */
int test_count_trials(int usual, int on_gpu);
