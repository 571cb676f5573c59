// The tensor memory accelerator brings tiles in, and a bulk copy takes the sums out.
#include "kernel.h"

KERNEL(tma, 256, float, float) {
  __shared__ __align__(128) float tile[256];
  __shared__ unsigned long long arrived;
  unsigned barrier = shared_address(&arrived);
  init_barrier(barrier);
  float sum = 0;
#pragma unroll 1
  for (int step = 0; step < n / 16; step++) {
    if (threadIdx.x == 0) {
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], 1024;" ::"r"(barrier) : "memory");
      asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                   "[%0], [%1, {%2, %3}], [%4];"
                   :: "r"(shared_address(tile)), "l"(map), "r"(step * 16), "r"(blockIdx.x * 16), "r"(barrier)
                   : "memory");
    }
    wait_for(barrier, step & 1);
    sum += tile[threadIdx.x];
    __syncthreads();
  }
  tile[threadIdx.x] = sum;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0)
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 1024;\n"
                 "cp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;"
                 :: "l"(out + blockIdx.x * 256), "r"(shared_address(tile)) : "memory");
}
