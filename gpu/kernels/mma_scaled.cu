// Block-scaled mma in fp8 and fp4.
#include "kernel.h"

#define SCALED(shape_and_kind, types, sum)                                                                             \
  asm("mma.sync.aligned." shape_and_kind ".f32." types ".f32.ue8m0"                                                    \
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3}, {%10}, {0, %12}, %11, {%12, 0};"                          \
      : FOUR("+f", sum, 0)                                                                                             \
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w), "h"((short)0))

KERNEL(mma_scaled, 32, uint4, float4) {
  float sum[4][4] = {};
#pragma unroll 1
  for (int k = 0; k < n; k += 32) {
    uint4 a = in[k * 512 + THREAD];
    for (int i = 0; i < 2; i++) {
      uint4 b = in[k * 512 + 128 * (i + 1) + THREAD];
      b.z = b.z & 0x03030303 | 0x7C7C7C7C;
      b.w = b.w & 0x03030303 | 0x7C7C7C7C;
      SCALED("m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X", "e4m3.e4m3", sum[i]);
      SCALED("m16n8k64.row.col.kind::mxf4.block_scale.scale_vec::2X", "e2m1.e2m1", sum[i + 2]);
    }
  }
  for (int i = 0; i < 4; i++) out[THREAD * 4 + i] = {sum[i][0], sum[i][1], sum[i][2], sum[i][3]};
}
