// Without arguments, prints the first GPU's SM. With a cubin and the name of a kernel in it, launches that as
// gpu/kernels/kernel.h describes and writes the output buffer to standard output.
#include <stdio.h>
#include <stdlib.h>

#include <cuda.h>

#define CHECK(call)                                                                                                    \
  do {                                                                                                                 \
    CUresult result = call;                                                                                            \
    if (result != CUDA_SUCCESS) return fprintf(stderr, "%s gave CUDA error %d\n", #call, result), 1;                   \
  } while (0)

static unsigned words[1 << 20];

int main(int count, char **arguments) {
  CUdevice device;
  int major, minor;
  CHECK(cuInit(0));
  CHECK(cuDeviceGet(&device, 0));
  CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  if (count != 3) return printf("%d%d", major, minor) < 0;

  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  int threads;
  CHECK(cuDevicePrimaryCtxRetain(&context, device));
  CHECK(cuCtxSetCurrent(context));
  CHECK(cuModuleLoad(&module, arguments[1]));
  CHECK(cuModuleGetFunction(&kernel, module, arguments[2]));
  CHECK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel));

  // Each word is a finite number, whether it is read as fp8, half, float or a part of a double.
  unsigned state = 1;
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    state = state * 1664525 + 1013904223;
    words[i] = 0x3F003800 | (state >> 8 & 0x00BF03BF);
  }
  CUdeviceptr in, out, map;
  CHECK(cuMemAlloc(&in, sizeof words));
  CHECK(cuMemAlloc(&out, sizeof words));
  CHECK(cuMemAlloc(&map, sizeof(CUtensorMap)));
  CHECK(cuMemcpyHtoD(in, words, sizeof words));
  CHECK(cuMemsetD8(out, 0, sizeof words));
  if (major >= 9) {
    _Alignas(128) CUtensorMap tiles;
    CHECK(cuTensorMapEncodeTiled(&tiles, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, (void *)in, (cuuint64_t[]){64, 64},
                                 (cuuint64_t[]){256}, (cuuint32_t[]){16, 16}, (cuuint32_t[]){1, 1},
                                 CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                                 CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    CHECK(cuMemcpyHtoD(map, &tiles, sizeof tiles));
  }

  int n = 64;
  CHECK(cuLaunchKernel(kernel, 4, 1, 1, threads, 1, 1, 0, NULL, (void *[]){&in, &out, &n, &map}, NULL));
  CHECK(cuMemcpyDtoH(words, out, sizeof words));
  return fwrite(words, sizeof words, 1, stdout) != 1 || fflush(stdout);
}
