// Sums by shuffles and shared memory, then by an atomic.
#include "kernel.h"

KERNEL(reduction, 256, uint4, unsigned long long) {
  __shared__ unsigned long long warps[8];
  unsigned long long sum = 0;
  for (int i = THREAD; i < n * 1024; i += gridDim.x * blockDim.x) {
    uint4 four = in[i];
    sum += (unsigned long long)four.x + four.y + four.z + four.w;
  }
  for (int lanes = 16; lanes; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(out, warps[threadIdx.x]);
}
