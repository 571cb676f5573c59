// Stands in for the driver of an sm_90, to test the comparison without a GPU. It runs no device code: a launch copies
// the input, and if the kernel is the one that FAULTY names and its cubin is not ORIGINAL, flips one bit.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cuda.h>

static char cubin[1 << 22];
static size_t cubin_size;
static const char *cubin_path;

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return CUDA_SUCCESS; }
CUresult cuMemAlloc(CUdeviceptr *to, size_t size) { return *to = (CUdeviceptr)malloc(size), CUDA_SUCCESS; }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) { return memcpy((void *)to, from, size), 0; }
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) { return memcpy(to, (void *)from, size), 0; }
CUresult cuMemsetD8(CUdeviceptr to, unsigned char byte, size_t size) { return memset((void *)to, byte, size), 0; }
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute name, CUfunction kernel) { return *value = 32, 0; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute name, CUdevice device) {
  return *value = name == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0, CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
  FILE *file = fopen(cubin_path = path, "rb");
  cubin_size = file ? fread(cubin, 1, sizeof cubin, file) : 0;
  return memcmp(cubin, "\177ELF", 4) ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name) {
  char section[100];
  size_t length = snprintf(section, sizeof section, ".text.%s", name) + 1;
  *kernel = (CUfunction)name;
  return memmem(cubin, cubin_size, section, length) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
                                const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  return (size_t)map % 64 || strides[0] % 16 || box[0] * 4 % 16 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned x, unsigned y, unsigned z, unsigned threads_x, unsigned threads_y,
                        unsigned threads_z, unsigned shared, CUstream stream, void **parameters, void **extra) {
  char *in = *(char **)parameters[0], *out = *(char **)parameters[1];
  memcpy(out, in, 4096);
  out[1001] ^= !strcmp((char *)kernel, getenv("FAULTY")) && strcmp(cubin_path, getenv("ORIGINAL"));
  return CUDA_SUCCESS;
}
