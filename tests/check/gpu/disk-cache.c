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

static const TestCase cases[] = {
    {"is_reused_and_private", is_reused_and_private},   {"damage_is_repaired", damage_is_repaired},
    {"need_not_be_writable", need_not_be_writable},     {"processes_may_race", processes_may_race},
    {"oldest_files_make_room", oldest_files_make_room},
};
TEST_MAIN(cases)
