/* What compiling kernels costs a user: each measured in a new process, with an empty kernel cache
 * and then with what that process left in it. */
#include <math.h>

#include "gpu.h"
#include "modes.h"

#define RAMP_FRAMES 90
#define FIRST_SIGMA 1.0
#define LAST_SIGMA 10.0

static gboolean run_command(const char *const *command, char **environment) {
  g_autoptr(GError) error = NULL;
  int status;
  if (g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                   &status, &error) &&
      g_spawn_check_wait_status(status, &error))
    return TRUE;
  g_printerr("%s: %s\n", command[0], error->message);
  return FALSE;
}

static gboolean run_cold_and_warm(const Options *options, const char *mode) {
  g_autofree char *cache = g_dir_make_tmp("cudavision-benchmark-XXXXXX", NULL);
  if (!cache) {
    g_printerr("No folder for a kernel cache can be made in %s\n", g_get_tmp_dir());
    return FALSE;
  }
  g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "XDG_CACHE_HOME", cache, TRUE);
  /* NVRTC has a cache of its own, which would hide the cost of compiling. */
  environment = g_environ_setenv(environment, "CUDA_CACHE_DISABLE", "1", TRUE);
  const char *const child[] = {options->program, "--child", mode, options->quick ? "--quick" : NULL,
                               NULL};
  g_print("%s\nCold cache: ", gpu.name);
  gboolean ok = run_command(child, environment);
  g_print("Warm cache: ");
  ok &= run_command(child, environment);
  return run_command((const char *const[]){"rm", "-r", cache, NULL}, NULL) && ok;
}

static gboolean report_failure(Feeder *feeder) {
  g_print("FAILED: %s\n", feeder_error(feeder));
  return FALSE;
}

static double time_one_frame(Feeder *feeder) {
  const Work work = feeder_work(feeder);
  return stopwatch_run(&work, 1);
}

/* A chain with two kernels, or with --quick one element. */
gboolean measure_startup(const Options *options) {
  static const Row edges = {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel ! cudastats",
                            "NV12", .view = {.width = 1920, .height = 1080}};
  static const Row blur = {"cudablur ksize=5", "RGBA", .view = {.width = 1920, .height = 1080}};
  const Row *row = options->quick ? &blur : &edges;
  if (!options->is_child)
    return run_cold_and_warm(options, "--mode=startup");

  const double start = stopwatch_now();
  g_autoptr(Feeder) feeder = feeder_new(row, &gpu.device);
  const double setting_up = stopwatch_now() - start, first_frame = time_one_frame(feeder);
  if (isnan(first_frame))
    return report_failure(feeder);
  g_print("%.1f ms to the first frame after CUDA has started (%.1f to load and negotiate): %s\n",
          (setting_up + first_frame) / 1e3, setting_up / 1e3, row->pipeline);
  return TRUE;
}

gboolean measure_ramp(const Options *options) {
  static const Row blur = {"cudablur name=blur sigma=" G_STRINGIFY(FIRST_SIGMA), "RGBA",
                           .view = {.width = 1920, .height = 1080}};
  if (!options->is_child)
    return run_cold_and_warm(options, "--mode=ramp");

  g_autoptr(Feeder) feeder = feeder_new(&blur, &gpu.device);
  feeder_fill(feeder, 2);
  if (isnan(time_one_frame(feeder)))
    return report_failure(feeder);
  g_autoptr(GstElement) element = gst_bin_get_by_name(feeder_bin(feeder), "blur");
  double slowest = 0, slowest_sigma = 0;
  int late_frames = 0;
  for (int frame = 1; frame <= RAMP_FRAMES; frame++) {
    const double sigma = FIRST_SIGMA + (LAST_SIGMA - FIRST_SIGMA) * frame / RAMP_FRAMES;
    g_object_set(element, "sigma", sigma, NULL);
    const double time = time_one_frame(feeder);
    if (isnan(time))
      return report_failure(feeder);
    late_frames += time > (double)G_USEC_PER_SEC / FEEDER_FRAME_RATE;
    if (time > slowest) {
      slowest = time;
      slowest_sigma = sigma;
    }
  }
  g_print("sigma from %g to %g on 1080p RGBA: the slowest frame took %.2f ms, at %.1f; %d of %d "
          "would be late at %d fps\n",
          FIRST_SIGMA, LAST_SIGMA, slowest / 1e3, slowest_sigma, late_frames, RAMP_FRAMES,
          FEEDER_FRAME_RATE);
  return TRUE;
}
