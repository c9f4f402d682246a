/* Runs a stage row by row, in bands that threads share: stores its results and measures them. */
#pragma once

#include "common/cpu/cursor.h"
#include "common/image/depth.h"
#include "common/image/format.h"
#include "common/plan/binding.h"
#include "kernels/shared/accumulator.h"

typedef struct GcvCpuStage GcvCpuStage;

/* Returns NULL if memory has run out. */
GcvCpuStage *gcv_cpu_stage_new(const GcvSchedule *schedule, const GcvStage *stage, int n_threads);
void gcv_cpu_stage_free(GcvCpuStage *stage);
void gcv_cpu_stage_run(GcvCpuStage *stage, const GcvBinding *binding, GcvAccumulator *accumulators);

/* Gives a routine its inputs, and runs it. */

typedef struct GcvCpuRoutine GcvCpuRoutine;

GcvCpuRoutine *gcv_cpu_routine_new(const GcvStage *stage, GcvRowContext *context, int n_threads);
/* Call before the cursors are asked for any of its outputs. */
void gcv_cpu_routine_add_thread(GcvCpuRoutine *self, int thread, GcvRowCursors *cursors,
                                int band_height);
void gcv_cpu_routine_free(GcvCpuRoutine *self);
/* Needs the context's wholes. */
void gcv_cpu_routine_start_frame(GcvCpuRoutine *self);
/* An output plane goes straight to its destination, if that has data: the band's first row. */
void gcv_cpu_routine_make_band(GcvCpuRoutine *self, int thread, int top, int bottom,
                               const GcvPlane *destinations);

/* Adds a row to an accumulator. */

/* subtracted and where may be NULL. position is that of the row's first sample. */
void gcv_cpu_measure(GcvAccumulator *accumulator, int wants, GcvDepth depth, const void *samples,
                     const void *subtracted, const guint8 *where, int n, int position);

/* The statistics of whole rows of interleaved bytes, with a loop for each thing wanted. */

/* Rows are cut into blocks, and each byte of a block has totals of its own. This is a whole number
 * of vectors, and of pixels of any size. */
#define GCV_ACCUMULATOR_BLOCK 96

typedef struct {
  int wants, lanes;
  int position; /* of the first sample */
  int n_blocks; /* in the narrow totals */
  gcv_u16 sums[GCV_ACCUMULATOR_BLOCK], nonzero[GCV_ACCUMULATOR_BLOCK];
  gcv_u32 squares[GCV_ACCUMULATOR_BLOCK];
  gcv_u8 lows[GCV_ACCUMULATOR_BLOCK], highs[GCV_ACCUMULATOR_BLOCK];
  GcvAccumulator accumulators[GCV_MAX_CHANNELS];
} GcvByteAccumulator;

void gcv_byte_accumulator_start(GcvByteAccumulator *self, int wants, int lanes, int position);
void gcv_byte_accumulator_add_row(GcvByteAccumulator *self, const guint8 *row, int width);
/* Brings the accumulators up to date. */
void gcv_byte_accumulator_finish(GcvByteAccumulator *self);
