// ldmatrix feeds a dense half-precision mma with eight accumulators of four registers.
#include "kernel.h"

KERNEL(mma_dense, 32, uint4, float4) {
  __shared__ uint4 tile[96];
  float sum[8][4] = {};
#pragma unroll 1
  for (int k = 0; k < n; k += 16) {
    for (int i = 0; i < 3; i++) tile[i * 32 + threadIdx.x] = in[k * 512 + i * 128 + THREAD];
    __syncwarp();
    unsigned parts[3][4];
    for (int i = 0; i < 3; i++)
      asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                   : FOUR("=r", parts[i], 0) : "r"(shared_address(tile + i * 32 + threadIdx.x)) : "memory");
    for (int i = 0; i < 8; i++) {
#if __CUDA_ARCH__ >= 800
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : FOUR("+f", sum[i], 0) : FOUR("r", parts[i / 4], 0), "r"(parts[2][i & 2]), "r"(parts[2][i & 2 | 1]));
#else
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : FOUR("+f", sum[i], 0) : "r"(parts[i / 4][i & 2]), "r"(parts[i / 4][i & 2 | 1]), "r"(parts[2][i % 4]));
#endif
    }
    __syncwarp();
  }
  for (int i = 0; i < 8; i++) out[THREAD * 8 + i] = {sum[i][0], sum[i][1], sum[i][2], sum[i][3]};
}
