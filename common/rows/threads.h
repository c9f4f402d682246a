/* Shares rows among the calling thread and one pool, which serves every pipeline. */
#pragma once

#include "common/graph/routine.h"

/* The threads that a value of n-threads stands for. */
int gcv_count_threads(int wanted);

/* The rows that are worth handing to a thread. */
static inline int gcv_band_height(int width) {
  return gcv_divide_up(1 << 14, width);
}

/* `thread` is below n_threads, and no two calls at once have the same. */
typedef void (*GcvBandFunc)(gpointer data, int thread, int top, int bottom);

/* Calls a function for every band of rows, and returns when all are done. The bands are the same
 * for any number of threads, and a thread mostly goes on with the one below its last. */
void gcv_share_bands(int n_threads, int height, int band_height, GcvBandFunc func, gpointer data);

/* `run` is the thread's own copy, with its number and its workspace. */
typedef void (*GcvRowsFunc)(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                            gpointer data);

/* The same for a routine. The rows may be any items: tiles, say, in bands of one. */
void gcv_split_rows(const GcvRoutine *routine, const GcvCpuRun *run, int height, int band_height,
                    GcvRowsFunc func, gpointer data);

static inline void *gcv_thread_workspace(const GcvCpuRun *run, int thread) {
  return run->thread_workspaces + thread * run->thread_workspace_pitch;
}

static inline GcvCpuRun gcv_run_of_thread(const GcvCpuRun *run, int thread) {
  GcvCpuRun own = *run;
  own.thread = thread;
  own.thread_workspace = gcv_thread_workspace(run, thread);
  return own;
}
