// The accumulator lies in tensor memory; stores start it and loads fetch it, both asynchronously.
#include "kernel.h"

KERNEL(tcgen05, 128, uint4, float) {
  __shared__ __align__(128) uint4 a[256], b[128];
  __shared__ unsigned long long finished;
  __shared__ unsigned base;
  unsigned barrier = shared_address(&finished);
  if (threadIdx.x < 32)
    asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;\n"
                 "tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;" ::"r"(shared_address(&base)) : "memory");
  uint4 start = a[threadIdx.x] = in[THREAD];
  a[128 + threadIdx.x] = in[512 + THREAD];
  b[threadIdx.x] = in[1024 + THREAD];
  init_barrier(barrier);
  unsigned lanes = base + (threadIdx.x / 32 * 32 << 16);
  asm volatile("tcgen05.st.sync.aligned.32x32b.x8.b32 [%0], {%1, %2, %3, %4, %1, %1, %5, %5};"
               :: "r"(lanes), "r"(start.x), "r"(start.y), "r"(start.z), "r"(start.w), "r"(0) : "memory");
  float bias = __uint_as_float(in[2048 + THREAD].x);
  asm volatile("tcgen05.wait::st.sync.aligned;\ntcgen05.fence::before_thread_sync;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    // f32 results of 128 rows and 8 columns. Bit 46 of a matrix descriptor is its version.
    unsigned shape = 1 << 4 | 8 / 8 << 17 | 128 / 16 << 24;
    asm volatile("{\n.reg .pred add;\nsetp.ne.b32 add, %4, 0;\ntcgen05.fence::after_thread_sync;\n"
                 "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, {%6, %6, %6, %6}, add;\n"
                 "tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%5];\n}"
                 :: "r"(base), "l"(matrix_descriptor(a) | 1ull << 46), "l"(matrix_descriptor(b) | 1ull << 46),
                    "r"(shape), "r"(n), "r"(barrier), "r"(0) : "memory");
  }
  wait_for(barrier, 0);
  float sum[8];
  asm volatile("tcgen05.fence::after_thread_sync;\n"
               "tcgen05.ld.sync.aligned.32x32b.x8.b32 {%0,%1,%2,%3,%4,%5,%6,%7}, [%8];"
               : FOUR("=f", sum, 0), FOUR("=f", sum, 4) : "r"(lanes) : "memory");
  float scale = __uint_as_float(in[4096 + THREAD].y);
  asm volatile("tcgen05.wait::ld.sync.aligned;" : FOUR("+f", sum, 0), FOUR("+f", sum, 4) :: "memory");
  for (int i = 0; i < 7; i++) out[i * 512 + THREAD] = sum[i] * scale + bias;
  __syncthreads();
  if (threadIdx.x < 32) asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" ::"r"(base) : "memory");
}
