/* Rows in memory, and where a window or a transpose gets them. */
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

typedef struct {
  /* Writes row y into room and returns that, or returns where it lies for the whole frame. */
  const void *(*fetch)(gpointer data, int y, void *room);
  gpointer data;
} GcvRowSource;

/* A routine's input on the CPU, with its border. */

/* Copies `count` samples of an input from x, y, any of which may lie outside the frame. */
void gcv_read_padded(const GcvRoutine *routine, const GcvCpuRun *run, int input, int x, int y,
                     int count, void *to);

/* The bytes that gcv_pad_input() needs. */
gsize gcv_padded_size(const GcvRoutine *routine);
/* A whole input, grown so that the window of the output at x, y starts at x, y. */
GcvPlane gcv_pad_input(const GcvRoutine *routine, const GcvCpuRun *run, int input, void *room);
