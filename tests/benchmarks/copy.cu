/* Kernels that do nothing but move bytes. Each thread has several loads in flight before it stores.
 */
template <int VECTORS>
__device__ void copy(const uint4 *__restrict__ in, uint4 *__restrict__ out, unsigned count) {
  const unsigned first = blockIdx.x * blockDim.x * VECTORS + threadIdx.x;
  /* Threads past the end repeat the last vector: a branch would put loads behind stores. */
  uint4 vectors[VECTORS];
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    vectors[i] = in[min(first + i * blockDim.x, count - 1)];
#pragma unroll
  for (int i = 0; i < VECTORS; i++)
    out[min(first + i * blockDim.x, count - 1)] = vectors[i];
}

#define COPY_KERNEL(VECTORS)                                                                       \
  extern "C" __global__ void copy_##VECTORS(const uint4 *in, uint4 *out, unsigned count) {         \
    copy<VECTORS>(in, out, count);                                                                 \
  }

COPY_KERNEL(1)
COPY_KERNEL(2)
COPY_KERNEL(4)

extern "C" __global__ void empty(const uint4 *in, uint4 *out, unsigned count) {}
