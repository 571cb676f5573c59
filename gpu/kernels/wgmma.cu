// Two warpgroup products in flight at once, one of them with its A in registers.
#include "kernel.h"

#define SIXTEEN(array) FOUR("+f", array, 0), FOUR("+f", array, 4), FOUR("+f", array, 8), FOUR("+f", array, 12)
#define PRODUCT                                                                                                        \
  "wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15}, "

KERNEL(wgmma, 128, uint4, float) {
  __shared__ __align__(128) uint4 a[128], b[128];
  float first[16] = {}, second[16] = {};
#pragma unroll 1
  for (int k = 0; k < n; k += 16) {
    uint4 own = a[threadIdx.x] = in[k * 64 + THREAD];
    b[threadIdx.x] = in[k * 64 + 512 + THREAD];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    asm volatile("wgmma.fence.sync.aligned;" : SIXTEEN(first), SIXTEEN(second), "+r"(own.x) :: "memory");
    asm volatile(PRODUCT "%16, %17, 1, 1, 1, 0, 0;"
                 : SIXTEEN(first) : "l"(matrix_descriptor(a)), "l"(matrix_descriptor(b)));
    asm volatile("wgmma.commit_group.sync.aligned;");
    asm volatile(PRODUCT "{%16,%17,%18,%19}, %20, 1, 1, 1, 0;"
                 : SIXTEEN(second) : "r"(own.x), "r"(own.y), "r"(own.z), "r"(own.w), "l"(matrix_descriptor(b)));
    asm volatile("wgmma.commit_group.sync.aligned;");
    asm volatile("wgmma.wait_group.sync.aligned 1;" : SIXTEEN(first) :: "memory");
    out[65536 + k * 512 + THREAD] = first[0] * first[15] + k;
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SIXTEEN(second) :: "memory");
    __syncthreads();
  }
  for (int i = 0; i < 16; i++) out[i * 512 + THREAD] = first[i] - second[i];
}
