// Prints the resident blocks that cuda_occupancy.h finds for a device, given as its compute capability, threads and
// KiB of shared memory: one number for each line of registers, block size and shared memory on standard input.
#include <stdio.h>
#include <stdlib.h>

#include <cuda_occupancy.h>

int main(int, char **arguments) {
  cudaOccDeviceProp device;
  device.computeMajor = atoi(arguments[1]) / 10;
  device.computeMinor = atoi(arguments[1]) % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = atoi(arguments[2]);
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = 48 * 1024;
  device.sharedMemPerMultiprocessor = atoi(arguments[3]) * 1024;
  device.reservedSharedMemPerBlock = device.computeMajor >= 8 ? 1024 : 0;
  device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numBlockBarriers = 1;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  cudaOccDeviceState state;
  int threads;
  while (scanf("%d %d %zu", &kernel.numRegs, &threads, &kernel.maxDynamicSharedSizeBytes) == 3) {
    cudaOccResult result;
    size_t shared = kernel.maxDynamicSharedSizeBytes;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, shared)) return 1;
    printf("%d\n", result.activeBlocksPerMultiprocessor);
  }
}
