/* What compiling kernels costs a user: measured in a new process, with an empty kernel cache and
 * then with what that process left in it. */
#include <math.h>

#include "gpu.h"
#include "modes.h"

static gboolean run_command(const char *const *command, char **environment, char **output) {
  g_autoptr(GError) error = NULL;
  int status;
  if (g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, output,
                   NULL, &status, &error))
    return g_spawn_check_wait_status(status, NULL);
  g_printerr("%s: %s\n", command[0], error->message);
  return FALSE;
}

char *make_empty_cache(void) {
  char *cache = g_dir_make_tmp("cudavision-benchmark-XXXXXX", NULL);
  if (!cache)
    g_printerr("No folder for a kernel cache can be made in %s\n", g_get_tmp_dir());
  return cache;
}

void remove_cache(const char *cache) {
  if (cache)
    run_command((const char *const[]){"rm", "-r", cache, NULL}, NULL, NULL);
}

gboolean run_child(const Options *options, const char *mode, const char *row, const char *cache,
                   char **output) {
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "XDG_CACHE_HOME", cache, TRUE);
  /* NVRTC has a cache of its own, which would hide the cost of compiling. */
  environment = g_environ_setenv(environment, "CUDA_CACHE_DISABLE", "1", TRUE);
  const char *const child[] = {
      options->program, "--child", mode, options->quick ? "--quick" : "--child", row, NULL};
  return run_command(child, environment, output);
}

static gboolean run_cold_and_warm(const Options *options) {
  g_autofree char *cache = make_empty_cache();
  if (!cache)
    return FALSE;
  g_print("%s\nCold cache: ", gpu.name);
  gboolean ok = run_child(options, "--mode=startup", NULL, cache, NULL);
  g_print("Warm cache: ");
  ok &= run_child(options, "--mode=startup", NULL, cache, NULL);
  remove_cache(cache);
  return ok;
}

/* A chain with two kernels, or with --quick one element. */
gboolean measure_startup(const Options *options) {
  static const Row edges = {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel ! cudastats",
                            "NV12", .view = {.width = 1920, .height = 1080}};
  static const Row blur = {"cudablur ksize=5", "RGBA", .view = {.width = 1920, .height = 1080}};
  const Row *row = options->quick ? &blur : &edges;
  if (!options->is_child)
    return run_cold_and_warm(options);

  const double start = stopwatch_now();
  g_autoptr(Feeder) feeder = feeder_new(row, &gpu.device);
  const Work work = feeder_work(feeder);
  const double setting_up = stopwatch_now() - start, first_frame = stopwatch_run(&work, 1);
  if (isnan(first_frame)) {
    g_print("FAILED: %s\n", feeder_error(feeder));
    return FALSE;
  }
  g_print("%.1f ms to the first frame after CUDA has started (%.1f to load and negotiate): %s\n",
          (setting_up + first_frame) / 1e3, setting_up / 1e3, row->pipeline);
  return TRUE;
}
