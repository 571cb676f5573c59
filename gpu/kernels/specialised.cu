// Not for launching: one warpgroup gives up registers, so that two others can hold 192 accumulators each.

#define EIGHT(at) "+f"(sum[at]), "+f"(sum[at + 1]), "+f"(sum[at + 2]), "+f"(sum[at + 3]), \
                  "+f"(sum[at + 4]), "+f"(sum[at + 5]), "+f"(sum[at + 6]), "+f"(sum[at + 7])

extern "C" __global__ void __launch_bounds__(384, 1) specialised(volatile float *data, long long descriptor, int n) {
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    float row[28];
    for (int i = 0; i < 28; i++) row[i] = data[i * 128 + threadIdx.x];
    for (int i = 0; i < 28; i++) data[i * 128 + threadIdx.x] = row[27 - i];
    return;
  }
  asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
  float sum[192] = {};
#pragma unroll 1
  for (int k = 0; k < n; k++) {
    asm volatile("wgmma.fence.sync.aligned;");
    for (int at = 0; at < 192; at += 24)
      asm volatile("wgmma.mma_async.sync.aligned.m64n48k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,"
                   "%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23}, %24, %24, 1, 1, 1, 0, 0;"
                   : EIGHT(at), EIGHT(at + 8), EIGHT(at + 16) : "l"(descriptor + k + at));
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 1;");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  for (int i = 0; i < 192; i++) data[i * 512 + threadIdx.x] = sum[i];
}
