// Ten conditions stay live around a loop, which is more than the predicate registers hold, and guard its writes.
#include "kernel.h"

#define EACH(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9)
#define TEST(i) asm volatile("setp.gt.f32 condition" #i ", %0, 1.0;" ::"f"(in[i * 256 + THREAD]));
#define APPLY(i) asm volatile("@condition" #i " fma.rn.f32 %0, %0, %1, " #i ".5;" : "+f"(sum) : "f"(factor));

KERNEL(predicates, 64, float, float) {
  asm volatile(".reg .pred condition<10>;");
  EACH(TEST)
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    float factor = in[4096 + i] / 4;
    EACH(APPLY)
  }
  out[THREAD] = sum;
}
