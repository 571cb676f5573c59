// A 2:4 sparse mma, whose metadata takes a register of its own.
#include "kernel.h"

KERNEL(mma_sparse, 32, uint4, float4) {
  float sum[4][4] = {};
#pragma unroll 1
  for (int k = 0; k < n; k += 32) {
    uint4 a = in[k * 512 + THREAD];
    unsigned metadata = a.x & 1 ? 0x44444444 : 0xE4E4E4E4;
    for (int i = 0; i < 4; i++) {
      uint4 b = in[k * 512 + 128 * (i + 1) + THREAD];
      asm("mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32"
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9,%10,%11}, {%0,%1,%2,%3}, %12, 0;"
          : FOUR("+f", sum[i], 0)
          : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w), "r"(metadata));
    }
  }
  for (int i = 0; i < 4; i++) out[THREAD * 4 + i] = {sum[i][0], sum[i][1], sum[i][2], sum[i][3]};
}
