/* What the warps and blocks of the statistics pass do together. */
#pragma once

#include "together.cuh"

#define GCV_WARP ((int)threadIdx.y)
#define GCV_LANE ((int)threadIdx.x)
/* The blocks that share out a tile. */
#define GCV_SHARES (GCV_IS_ONE_PASS ? (gcv_u32)a->parameters.n_shares : gridDim.x)

/* Of the blocks with one y. The last sees all that the others have written. */
GCV_INLINE bool gcv_is_last_block(const GcvArguments *a) {
  gcv_u32 *finished = (gcv_u32 *)((gcv_u8 *)a->routine.workspace + a->parameters.finished_offset);
  __syncthreads();
  return __syncthreads_or(GCV_THREAD == 0 && gcv_arrives_last(&finished[blockIdx.y], GCV_SHARES));
}

GCV_INLINE gcv_u64 gcv_least_of_warp(gcv_u64 key) {
  const gcv_u32 high = gcv_warp_min((gcv_u32)(key >> 32));
  return (gcv_u64)high << 32 | gcv_warp_min(key >> 32 == high ? (gcv_u32)key : ~0U);
}

GCV_INLINE gcv_u64 gcv_least_of_block(gcv_u64 key) {
  __shared__ gcv_u64 of_warps[GCV_WARPS];
  key = gcv_least_of_warp(key);
  __syncthreads();
  of_warps[GCV_WARP] = key;
  __syncthreads();
  return gcv_least_of_warp(of_warps[GCV_LANE % GCV_WARPS]);
}
