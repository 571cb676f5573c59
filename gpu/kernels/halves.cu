// Bytes, halves alone and in pairs, a carry chain and a jump table.
#include "kernel.h"

KERNEL(halves, 64, ushort4, ushort4) {
  ushort4 h = in[THREAD];
  uchar4 bytes = ((const uchar4 *)in)[4096 + THREAD];
  unsigned low = bytes.x, high = bytes.y;
#pragma unroll 1
  for (int i = 0; i < n; i++) {
    asm("{\n.reg .b32 pair;\n.reg .f16 first, second;\nmov.b32 pair, {%0, %1};\nmul.f16x2 pair, pair, pair;\n"
        "mov.b32 {first, second}, pair;\nsub.f16 %0, first, %2;\nsub.f16 %1, second, %3;\n}"
        : "+h"(h.x), "+h"(h.y) : "h"(h.z), "h"(h.w));
    asm("add.cc.u32 %0, %0, %2;\naddc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(h.x * 0x9E3779B9));
    asm("{\ntargets: .branchtargets swap, flip, done;\nbrx.idx %2, targets;\n"
        "swap: prmt.b32 %0, %0, %1, 0x4123;\nbra done;\nflip: not.b32 %1, %1;\ndone:\n}"
        : "+r"(low), "+r"(high) : "r"((bytes.z + i) % 3));
  }
  out[THREAD] = {h.y, h.x, (unsigned short)low, (unsigned short)(high + bytes.w)};
}
