/* What comes before the generated part of a kernel.
 *
 * The generator defines a walk's constants, includes this, writes GcvArguments and the functions
 * below, and includes the walk, which holds the kernel itself.
 *
 *   gcv_tabulate(a, value)                    fills one entry of each table in shared memory
 *   gcv_fetch(a, x, y, fetched)               starts the loads for GCV_RUN pixels from x, y
 *   gcv_finish(a, x, y, fetched, exchange)    runs their steps and stores them
 *   gcv_fetch_tile(), gcv_finish_tile()       the same for GCV_TILE_RUN pixels of a window's input
 */
#pragma once

#include "instructions.cuh"
#include "launch.h"
#include "steps.h"
#include "tally.h"
#include "window.h"
#include "words.cuh"

#define GCV_THREADS (GCV_BLOCK_X * GCV_BLOCK_Y)
#define GCV_THREAD ((int)threadIdx.y * GCV_BLOCK_X + (int)threadIdx.x)

/* What passes between a walk and gcv_finish(). */
typedef struct {
#ifdef GCV_WINDOWS
  /* An 8-bit result lies in byte GCV_RESULT_BYTE(i) of its word. */
  GCV_RESULT results[GCV_WINDOWS][GCV_RUN];
#endif
#ifdef GCV_MEASURES
  GCV_MEASURED samples[GCV_MEASURES][GCV_RUN];
  gcv_s32 counted[GCV_MEASURES][GCV_RUN];
#endif
} GcvExchange;

GCV_INLINE gcv_s32 gcv_region(const GcvValues *edges, int x, int y) {
  return x >= edges->s32[0] && y >= edges->s32[1] && x < edges->s32[2] && y < edges->s32[3] ? 255
                                                                                            : 0;
}

/* How many blocks must fit a multiprocessor, which caps the registers. 0 leaves it open. */
#ifndef GCV_MIN_BLOCKS
#define GCV_MIN_BLOCKS 0
#endif

#define GCV_KERNEL                                                                                 \
  extern "C" __global__ void __launch_bounds__(GCV_THREADS, GCV_MIN_BLOCKS)                        \
      gcv_kernel(const __grid_constant__ GcvArguments arguments)

/* How every kernel starts. */
#define GCV_BEGIN(a)                                                                               \
  const GcvArguments *a = &arguments;                                                              \
  if (GCV_TABLES) {                                                                                \
    _Pragma("unroll 1") for (int value = GCV_THREAD; value < 256; value += GCV_THREADS)            \
        gcv_tabulate(a, value);                                                                    \
    __syncthreads();                                                                               \
  }                                                                                                \
  gcv_await_frames()
