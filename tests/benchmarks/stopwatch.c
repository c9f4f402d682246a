#include "stopwatch.h"

#include <math.h>
#include <stdlib.h>

#define WARM_UP_FRAMES 4
#define MAX_FRAMES 4000
#define BURSTS 8
#define BURST_FRAMES 3

double stopwatch_read(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_times(const void *a, const void *b) {
  const double first = *(const double *)a, second = *(const double *)b;
  return (first > second) - (first < second);
}

double stopwatch_median(double *times, int n_times) {
  qsort(times, n_times, sizeof *times, compare_times);
  return times[n_times / 2];
}

double stopwatch_run(const Work *work, int frames) {
  const double start = stopwatch_now();
  for (int i = 0; i < frames; i++)
    work->start_frame(work->data);
  return work->finish(work->data) ? (stopwatch_now() - start) / frames : NAN;
}

static int frames_in(const Work *work, double length, double frame_time) {
  return (int)fmin(fmax(length / frame_time, MAX(work->min_frames, WARM_UP_FRAMES)), MAX_FRAMES);
}

double stopwatch_measure(const Work *work, Effort effort) {
  /* A few frames overstate the time a frame, so a short run refines the estimate. */
  double estimate = stopwatch_run(work, WARM_UP_FRAMES);
  estimate = stopwatch_run(work, frames_in(work, effort.run_length / 2, estimate));
  g_autofree double *times = g_new(double, effort.runs);
  for (int run = 0; run < effort.runs; run++) {
    times[run] = stopwatch_run(work, frames_in(work, effort.run_length, estimate));
    if (isnan(times[run]))
      return NAN;
  }
  return stopwatch_median(times, effort.runs);
}

double stopwatch_measure_frames(const Work *work, Effort effort) {
  const clockid_t clock = g_get_num_processors() > 1 ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
  double times[MAX_FRAMES];
  int n_times = 0;
  if (isnan(stopwatch_run(work, 2)))
    return NAN;
  for (double spent = 0;
       n_times < effort.runs || (n_times < MAX_FRAMES && spent < effort.runs * effort.run_length);
       spent += times[n_times++]) {
    const double start = stopwatch_read(clock);
    if (isnan(stopwatch_run(work, 1)))
      return NAN;
    times[n_times] = stopwatch_read(clock) - start;
  }
  return stopwatch_median(times, n_times);
}

double stopwatch_measure_host(const Work *work) {
  double times[BURSTS * BURST_FRAMES];
  for (int i = 0; i < BURSTS * BURST_FRAMES; i++) {
    const double start = stopwatch_now();
    work->start_frame(work->data);
    times[i] = stopwatch_now() - start;
    if ((i + 1) % BURST_FRAMES == 0 && !work->finish(work->data))
      return NAN;
  }
  return stopwatch_median(times, G_N_ELEMENTS(times));
}

void print_number(double number, int decimals) {
  if (isnan(number))
    g_print("%6s ", "-");
  else
    g_print("%6.*f ", decimals, number);
}
