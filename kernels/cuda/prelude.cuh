/* What comes before the generated part of a kernel.
 *
 * The generator includes this and writes GcvArguments. For each part it then defines a walk's
 * constants, writes the functions below, and includes the walk, which holds the kernel itself.
 *
 *   gcv_tabulate(a, value)                    fills one entry of each table in shared memory
 *   gcv_fetch(a, x, y, fetched)               starts the loads for GCV_RUN pixels from x, y
 *   gcv_finish(a, x, y, fetched, exchange)    runs their steps and stores them
 *   gcv_prefetch_run(a, x, y)                 brings what gcv_fetch() will load into the cache
 *   gcv_fetch_tile(), gcv_finish_tile(),      the same for GCV_TILE_RUN pixels of a window's input
 *   gcv_prefetch_tile()
 *
 * A routine's kernel takes the walk's place. Its inputs are the tiles, its outputs the exchange's
 * results, and it also has a->routine, a->parameters and a->lookups.
 */
#pragma once

#include "accumulator.h"
#include "instructions.cuh"
#include "launch.h"
#include "parts.cuh"
#include "steps.h"
#include "window.h"
#include "words-v210.cuh"
#include "words.cuh"

#define GCV_THREADS (GCV_BLOCK_X * GCV_BLOCK_Y)
#define GCV_THREAD ((int)threadIdx.y * GCV_BLOCK_X + (int)threadIdx.x)
#define GCV_WARPS (GCV_THREADS / 32)
#define GCV_ALL_LANES 0xffffffff

/* Where a lane keeps its run of a channel between two parts. */
#define GCV_KEPT(channel, n_channels, y, bytes)                                                    \
  ((gcv_u8 *)gcv_shared +                                                                          \
   (((threadIdx.y * GCV_KEPT_ROWS + ((y) & (GCV_KEPT_ROWS - 1))) * (n_channels) + (channel)) *     \
        32 +                                                                                       \
    threadIdx.x) *                                                                                 \
       (bytes))

/* Whether `count` pixels from x, y are all in a rectangle. */
GCV_INLINE bool gcv_region_holds(const GcvValues *edges, int x, int y, int count) {
  return (x >= edges->s32[0]) & (y >= edges->s32[1]) & (x + count <= edges->s32[2]) &
         (y < edges->s32[3]);
}

/* GCV_MIN_BLOCKS must fit a multiprocessor, which caps the registers. 0 leaves them open. */
#define GCV_KERNEL                                                                                 \
  extern "C" __global__ void __launch_bounds__(GCV_THREADS, GCV_MIN_BLOCKS)                        \
      gcv_kernel(const __grid_constant__ GcvArguments arguments)

/* How every kernel starts. One that starts early may prefetch, and then calls gcv_await_frames().
 */
#define GCV_BEGIN_EARLY(a)                                                                         \
  const GcvArguments *a = &arguments;                                                              \
  if (GCV_TABLES) {                                                                                \
    _Pragma("unroll 1") for (int value = GCV_THREAD; value < 256; value += GCV_THREADS)            \
        gcv_tabulate(a, value);                                                                    \
    __syncthreads();                                                                               \
  }

#define GCV_BEGIN(a)                                                                               \
  GCV_BEGIN_EARLY(a);                                                                              \
  gcv_await_frames()
