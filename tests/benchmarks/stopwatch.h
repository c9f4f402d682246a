/* Times work that may finish after the call that starts it. All times are microseconds. */
#pragma once

#include <glib.h>
#include <time.h>

typedef struct {
  void (*start_frame)(gpointer data);
  /* Waits for every frame started. FALSE if any failed. */
  gboolean (*finish)(gpointer data);
  gpointer data;
  int min_frames; /* in a run, so that filling and draining a pipeline does not show */
} Work;

typedef struct {
  int runs;
  double run_length;
} Effort;

double stopwatch_read(clockid_t clock);

static inline double stopwatch_now(void) {
  return stopwatch_read(CLOCK_MONOTONIC);
}

/* Sorts the times. */
double stopwatch_median(double *times, int n_times);

/* These give NAN if the work fails. */

/* The time a frame, over one run of frames started back to back. */
double stopwatch_run(const Work *work, int frames);
/* The same, as the median of several runs after a warm-up. */
double stopwatch_measure(const Work *work, Effort effort);
/* The median of frames timed one by one. On one core that is processor time, which other load
 * barely moves. */
double stopwatch_measure_frames(const Work *work, Effort effort);
/* The time that starting a frame takes the caller, in bursts too short to wait for the GPU. */
double stopwatch_measure_host(const Work *work);

/* Prints a column, or a dash for NAN. */
void print_number(double number, int decimals);
