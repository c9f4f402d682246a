/* Rows in memory, and where a window or a routine gets them. */
#pragma once

#include <glib.h>
#include <stdlib.h>

#include "common/graph/routine.h"

#define GCV_CACHE_LINE 64

/* An odd number of cache lines keeps a column from falling into one set of the cache. */
static inline gsize gcv_rows_pitch(gsize row_size) {
  return (row_size + GCV_CACHE_LINE - 1) / GCV_CACHE_LINE * GCV_CACHE_LINE | GCV_CACHE_LINE;
}

/* Aligned, so that no vector straddles two cache lines. For free(); NULL if memory has run out. */
static inline void *gcv_rows_new(gsize count, gsize row_size) {
  return aligned_alloc(GCV_CACHE_LINE, count * gcv_rows_pitch(row_size));
}

static inline void *gcv_align_to_line(void *memory) {
  return memory ? (guint8 *)memory + (0 - GPOINTER_TO_SIZE(memory)) % GCV_CACHE_LINE : NULL;
}

typedef struct {
  /* Writes row y into room and returns that, or returns where it lies until the next call. */
  const void *(*fetch)(gpointer data, int y, void *room);
  gpointer data;
} GcvRowSource;

/* A routine's rows on the CPU. */

/* The channels in each of its planes. */
static inline int gcv_cpu_lanes(const GcvRoutine *routine) {
  return routine->kind->cpu_rows.interleaves ? routine->n_inputs : 1;
}

/* The bytes in a pixel of those of its input. */
static inline int gcv_cpu_pixel_size(const GcvRoutine *routine) {
  return gcv_cpu_lanes(routine) * gcv_depths[routine->inputs[0]->depth].size;
}

/* If the routine pulls, this lasts until the thread reads any input at another y. */
static inline const void *gcv_input_row(const GcvCpuRun *run, int input, int y) {
  return run->in[input].data ? gcv_plane_row(&run->in[input], y) : run->pull_row(run, input, y);
}

static inline void *gcv_output_row(const GcvCpuRun *run, int output, int y) {
  return gcv_plane_row(&run->out[output], y - run->top);
}

/* Writes the pixel that a constant border has in an input's plane. */
void gcv_border_pixel(const GcvRoutine *routine, int input, void *to);
/* Copies `count` pixels of an input from x, y, any of which may lie outside the frame. */
void gcv_read_padded(const GcvRoutine *routine, const GcvCpuRun *run, int input, int x, int y,
                     int count, void *to);

/* A ring of padded rows at the start of a thread's workspace: those under two rows of windows. They
 * are numbered so that the window of the output at x, y starts at x, y. */

gsize gcv_ring_size(const GcvRoutine *routine);
void *gcv_ring_row(const GcvRoutine *routine, const GcvCpuRun *run, int input, int row);
/* Reads what the windows of `count` rows from y lack, for a band that is made from the top down.
 * Returns the first row that is new. */
int gcv_ring_advance(const GcvRoutine *routine, const GcvCpuRun *run, int y, int count);
