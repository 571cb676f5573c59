// What the test kernels share, so that one program can launch them all.
//
// `in` and `out` have 4 MiB each, `n` is 64, and the grid has 4 blocks of the size that the kernel names.
// `map` describes `in` as 64 by 64 floats in tiles of 16 by 16. No result depends on the order in which threads run.

#pragma once

#define KERNEL(name, threads, In, Out)                                                                                 \
  extern "C" __global__ void __launch_bounds__(threads)                                                                \
      name(const In *__restrict__ in, Out *__restrict__ out, int n, const void *map)

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

#define FOUR(constraint, array, at)                                                                                    \
  constraint(array[at]), constraint(array[at + 1]), constraint(array[at + 2]), constraint(array[at + 3])

static __device__ inline unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

static __device__ inline void init_barrier(unsigned barrier) {
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(barrier) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
}

static __device__ inline void wait_for(unsigned barrier, unsigned phase) {
  asm volatile("{\n.reg .pred done;\nagain:\n"
               "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
               "@!done bra again;\n}" ::"r"(barrier), "r"(phase) : "memory");
}

// A matrix in shared memory without swizzling, whose 8 by 8 cores lie 128 and 256 bytes apart.
static __device__ inline unsigned long long matrix_descriptor(const void *tile) {
  return (shared_address(tile) & 0x3FFFF) >> 4 | 8ull << 16 | 16ull << 32;
}
