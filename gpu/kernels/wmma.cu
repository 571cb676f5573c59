// A 16 by 16 product with fragments of eight registers.
#include "kernel.h"

#define LOAD(matrix, fragment, address)                                                                                \
  asm("wmma.load." matrix ".sync.aligned.m16n16k16.global.f16 {%0,%1,%2,%3,%4,%5,%6,%7}, [%8], %9;"                    \
      : FOUR("=r", fragment, 0), FOUR("=r", fragment, 4) : "l"(address), "r"(n))

KERNEL(wmma, 32, short, float) {
  float sum[8] = {};
#pragma unroll 1
  for (int k = 0; k < n; k += 16) {
    unsigned a[8], b[8];
    LOAD("a.row", a, in + blockIdx.x * 16 * n + k);
    LOAD("b.col", b, in + 8192 + k);
    asm("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 {%0,%1,%2,%3,%4,%5,%6,%7},"
        "{%8,%9,%10,%11,%12,%13,%14,%15}, {%16,%17,%18,%19,%20,%21,%22,%23}, {%0,%1,%2,%3,%4,%5,%6,%7};"
        : FOUR("+f", sum, 0), FOUR("+f", sum, 4) : FOUR("r", a, 0), FOUR("r", a, 4), FOUR("r", b, 0), FOUR("r", b, 4));
  }
  asm volatile("wmma.store.d.sync.aligned.row.m16n16k16.global.f32 [%8], {%0,%1,%2,%3,%4,%5,%6,%7}, 16;"
               :: FOUR("f", sum, 0), FOUR("f", sum, 4), "l"(out + blockIdx.x * 256) : "memory");
}
