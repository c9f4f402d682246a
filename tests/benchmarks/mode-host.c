/* What an element costs the streaming thread. A shared host's speed drifts by more than these
 * differences, so the three are timed in turns. */
#include <math.h>

#include "feeder.h"
#include "floor.h"
#include "gpu.h"
#include "modes.h"

#define TURNS 101
#define STEP "cudaarith op=not"
#define MORE_STEPS 7
#define AND_STEP " ! " STEP

gboolean measure_host(const Options *options) {
  static const Row rows[] = {{STEP, "GRAY8", .view = {.width = 64, .height = 64}},
                             {STEP AND_STEP AND_STEP AND_STEP AND_STEP AND_STEP AND_STEP AND_STEP,
                              "GRAY8", .view = {.width = 64, .height = 64}}};
  g_autoptr(Feeder) one = feeder_new(&rows[0], &gpu.device);
  g_autoptr(Feeder) many = feeder_new(&rows[1], &gpu.device);
  const Work works[] = {floor_empty_launches(), feeder_work(one), feeder_work(many)};

  double bare[TURNS], launching[TURNS], fused[TURNS];
  for (int turn = 0; turn < TURNS; turn++) {
    double times[G_N_ELEMENTS(works)];
    for (gsize i = 0; i < G_N_ELEMENTS(works); i++)
      times[i] = stopwatch_measure_host(&works[i]);
    if (isnan(times[1]) || isnan(times[2])) {
      g_print("FAILED: %s\n", feeder_error(isnan(times[1]) ? one : many));
      return FALSE;
    }
    bare[turn] = times[0];
    launching[turn] = times[1] - times[0];
    fused[turn] = (times[2] - times[1]) / MORE_STEPS;
  }
  g_print("%s. Host time a frame, in microseconds: a bare launch takes %.2f, an element that "
          "launches %.2f more (with the source's pool and the sink), and each fused one %.2f.\n",
          gpu.name, stopwatch_median(bare, TURNS), stopwatch_median(launching, TURNS),
          stopwatch_median(fused, TURNS));
  return TRUE;
}
