/* Compiled kernels on disk. Each run is a process of its own, since a process also remembers. */
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#include "support/pipeline.h"
#include "support/stand-in.h"
#include "support/support.h"

/* A run that works exits with this plus the number of kernels that it compiled. */
#define EXIT_WORKED 64
#define N_RACERS 6
/* The trial that shows whether NVRTC works, and the blur. */
#define N_KERNELS 2

static const char *set_up(void) {
  stand_in_for(WORKING_MACHINE);
  return test_format("%s/cudavision", g_get_user_cache_dir());
}

static pid_t start_run(gboolean can_write) {
  fflush(NULL);
  const pid_t child = fork();
  if (child != 0)
    return child;
  /* Unlike permissions, this holds for root too. */
  if (!can_write) {
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
  }
  pipeline_expect_end(
      pipeline_new("videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! cudablur ! fakesink"));
  _exit(EXIT_WORKED + stand_in_count_compilations());
}

static int finish_run(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFEXITED(status) ||
      WEXITSTATUS(status) < EXIT_WORKED)
    test_abort("a run ended with status %#x", status);
  return WEXITSTATUS(status) - EXIT_WORKED;
}

static void expect_compilations(int expected, const char *when) {
  const int count = finish_run(start_run(TRUE));
  test_expect(count == expected, "%d compilations %s", count, when);
}

static const char *one_file(const char *directory) {
  g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
  const char *path = NULL;
  int count = 0;
  for (const char *name; listing && (name = g_dir_read_name(listing)); count++)
    path = test_format("%s/%s", directory, name);
  if (count != N_KERNELS)
    test_abort("the cache holds %d files", count);
  return path;
}

static void is_reused_and_private(int variant) {
  const char *directory = set_up();
  umask(0);
  expect_compilations(N_KERNELS, "at first");
  expect_compilations(0, "the second time");
  const char *const paths[] = {directory, one_file(directory)};
  FOR_EACH (path, paths) {
    GStatBuf status;
    test_expect(g_stat(*path, &status) == 0 && !(status.st_mode & (S_IRWXG | S_IRWXO)),
                "others have access to %s", *path);
  }
  g_chmod(directory, 0777);
  expect_compilations(N_KERNELS, "with a cache that others can write");
}

static void damage_is_repaired(int variant) {
  const char *directory = set_up();
  expect_compilations(N_KERNELS, "at first");
  const char *path = one_file(directory);
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_file_get_contents(path, &bytes, &size, NULL);
  const struct {
    gsize length, flipped;
  } damages[] = {{0, 0},    {1, 0},          {size / 2, size - 1}, {size - 1, size - 1},
                 {size, 9}, {size, size - 1}};
  FOR_EACH (damage, damages) {
    test_describe("%zu of %zu bytes, byte %zu changed", damage->length, size, damage->flipped);
    bytes[damage->flipped] ^= 1;
    g_file_set_contents(path, bytes, (gssize)damage->length, NULL);
    bytes[damage->flipped] ^= 1;
    expect_compilations(1, "after the damage");
    expect_compilations(0, "after the repair");
  }
}

static void need_not_be_writable(int variant) {
  const char *directory = set_up();
  g_file_set_contents(directory, "a file in its place", -1, NULL);
  expect_compilations(N_KERNELS, "with no directory");
  g_unlink(directory);

  test_expect(finish_run(start_run(FALSE)) == N_KERNELS, "nothing was compiled");
  expect_compilations(N_KERNELS, "after a run that could not write");
  one_file(directory);
  g_chmod(directory, 0500);
  test_expect(finish_run(start_run(FALSE)) == 0, "a read-only cache is not read");
  g_chmod(directory, 0700);
}

static void processes_may_race(int variant) {
  const char *directory = set_up();
  for (int round = 0; round < 4; round++) {
    pid_t racers[N_RACERS];
    FOR_EACH (racer, racers)
      *racer = start_run(TRUE);
    FOR_EACH (racer, racers)
      finish_run(*racer);
    expect_compilations(0, "after the race");
    g_unlink(one_file(directory));
  }
}

static void oldest_files_make_room(int variant) {
  const char *directory = set_up();
  g_mkdir(directory, 0700);
  /* Sparse files of 100 MB, of which two fit. */
  const char *paths[4];
  for (int age = 0; age < 4; age++) {
    paths[age] = test_format("%s/%d", directory, age);
    g_file_set_contents(paths[age], "", 0, NULL);
    if (truncate(paths[age], 100 << 20) != 0)
      test_abort("cannot grow %s", paths[age]);
    g_utime(paths[age], &(struct utimbuf){1000 - age, 1000 - age});
  }
  expect_compilations(N_KERNELS, "at first");
  expect_compilations(0, "the second time");
  for (int age = 0; age < 4; age++)
    test_expect(g_file_test(paths[age], G_FILE_TEST_EXISTS) == (age < 2), "file %d", age);
}

/* As in a container's build: with no driver, and whatever umask. */
static const char *precompile(const char *cards) {
  const char *directory = test_format("%s/system/kernels", g_get_user_cache_dir());
  g_setenv("GST_CUDAVISION_SYSTEM_CACHE", directory, TRUE);
  fflush(NULL);
  const pid_t child = fork();
  if (child == 0) {
    stand_in_unplug();
    g_setenv("GST_CUDAVISION_BACKEND", "cpu", TRUE);
    g_setenv("GST_CUDAVISION_PRECOMPILE", cards, TRUE);
    umask(077);
    _exit(EXIT_WORKED + finish_run(start_run(TRUE)));
  }
  test_expect(finish_run(child) == 2 * N_KERNELS, "not every kernel was precompiled once");
  return directory;
}

static void precompiled_kernels_serve_all(int variant) {
  const char *own = set_up();
  const char *directory = precompile(" 7.5; sm_90,\r");
  g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
  GPtrArray *files = test_keep_as(g_ptr_array_new(), g_ptr_array_unref);
  for (const char *name; (name = g_dir_read_name(listing));)
    g_ptr_array_add(files, (gpointer)test_format("%s/%s", directory, name));
  GStatBuf status;
  test_expect(g_stat(directory, &status) == 0 && (status.st_mode & 0777) == 0755,
              "a closed folder");
  for (guint i = 0; i < files->len; i++)
    test_expect(g_stat(files->pdata[i], &status) == 0 && (status.st_mode & 0777) == 0644,
                "a closed file");
  test_expect(finish_run(start_run(FALSE)) == 0, "a run that cannot write compiled");
  test_expect(!g_file_test(own, G_FILE_TEST_EXISTS), "the user's cache was needed");

  g_chmod(directory, 0777);
  test_expect(finish_run(start_run(FALSE)) == N_KERNELS, "a folder open to all was trusted");
  g_chmod(directory, 0755);
  for (guint i = 0; i < files->len; i++)
    g_chmod(files->pdata[i], 0666);
  test_expect(finish_run(start_run(FALSE)) == N_KERNELS, "files open to all were trusted");
}

static const struct {
  const char *cards, *directory, *words;
} bad_precompiles[] = {{"T4", "", "has \"T4\""},
                       {"7.5 6.1", "", "has \"6.1\""},
                       {"9.9", "", "has \"9.9\""},
                       {"7.5", "/dev/null/kernels", "cannot go in /dev/null/kernels"}};

static void failing_to_precompile_is_an_error(int index) {
  const char *own = set_up(), *directory = bad_precompiles[index].directory;
  g_setenv("GST_CUDAVISION_PRECOMPILE", bad_precompiles[index].cards, TRUE);
  g_setenv("GST_CUDAVISION_SYSTEM_CACHE", *directory ? directory : own, TRUE);
  expect_error_with(bad_precompiles[index].words, "cudablur backend=cpu",
                    frame_random("GRAY8", 16, 8), NULL);
}

static const TestCase cases[] = {
    {"is_reused_and_private", is_reused_and_private},
    {"damage_is_repaired", damage_is_repaired},
    {"need_not_be_writable", need_not_be_writable},
    {"processes_may_race", processes_may_race},
    {"oldest_files_make_room", oldest_files_make_room},
    {"precompiled_kernels_serve_all", precompiled_kernels_serve_all},
    {"failing_to_precompile_is_an_error", failing_to_precompile_is_an_error,
     G_N_ELEMENTS(bad_precompiles)},
};
TEST_MAIN(cases)
