/* What the threads of a warp, or the blocks of a grid, work out together. */
#pragma once

/* Shares the turns of a loop among a block's threads. */
#define GCV_EACH_OF_BLOCK(i, count) for (gcv_u32 i = GCV_THREAD; i < (count); i += GCV_THREADS)

GCV_INLINE gcv_u32 gcv_warp_sum(gcv_u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(GCV_ALL_LANES, value);
#else
  GCV_EACH (bit, 5)
    value += __shfl_xor_sync(GCV_ALL_LANES, value, 1 << bit);
  return value;
#endif
}

GCV_INLINE gcv_u32 gcv_warp_max(gcv_u32 value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(GCV_ALL_LANES, value);
#else
  GCV_EACH (bit, 5)
    value = max(value, __shfl_xor_sync(GCV_ALL_LANES, value, 1 << bit));
  return value;
#endif
}

GCV_INLINE gcv_u32 gcv_warp_min(gcv_u32 value) {
  return ~gcv_warp_max(~value);
}

/* Of the lanes up to and including this one. */
GCV_INLINE gcv_u32 gcv_warp_running_sum(gcv_u32 value) {
  GCV_EACH (bit, 5) {
    const gcv_u32 earlier = __shfl_up_sync(GCV_ALL_LANES, value, 1 << bit);
    value += threadIdx.x % 32 >= 1 << bit ? earlier : 0;
  }
  return value;
}

/* By one thread of each block, after the block's writes. The last one sees those of all blocks, and
 * leaves the counter at 0 for the next frame. */
GCV_INLINE bool gcv_arrives_last(gcv_u32 *n_arrived, gcv_u32 n_blocks) {
  __threadfence();
  const bool is_last = atomicInc(n_arrived, n_blocks - 1) == n_blocks - 1;
  __threadfence();
  return is_last;
}
