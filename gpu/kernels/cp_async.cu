// Double buffering with asynchronous copies, which take addresses and no data registers.
#include "kernel.h"

static __device__ void fetch(float4 *to, const float4 *from, bool inside) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;\ncp.async.commit_group;"
               :: "r"(shared_address(to)), "l"(from), "r"(inside ? 16 : 0) : "memory");
}

KERNEL(cp_async, 128, float4, float4) {
  __shared__ float4 stages[2][128];
  float4 sum = {};
  fetch(&stages[0][threadIdx.x], in + THREAD, true);
#pragma unroll 1
  for (int step = 0; step < n; step++) {
    fetch(&stages[~step & 1][threadIdx.x], in + (step + 1) * 512 + THREAD, step + 1 < n);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    float4 own = stages[step & 1][threadIdx.x], mirrored = stages[step & 1][127 - threadIdx.x];
    sum = {sum.x + own.x * mirrored.w, sum.y + own.y * mirrored.z, sum.z + own.z, sum.w - mirrored.x};
    __syncthreads();
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  out[THREAD] = sum;
}
