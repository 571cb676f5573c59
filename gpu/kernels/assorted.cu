// Not for launching: features that the other kernels lack, for the readers to meet.
#include <cstdio>

struct Parameters {
  double scale[3];
  long long count;
  char tag;
};
__constant__ float table[64];
extern __shared__ double dynamic[];

extern "C" __global__ void textures(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float4 *out) {
  float x = threadIdx.x, y = out->y, z = out->z;
  float4 a = tex2D<float4>(texture, x, y), b = tex3DLod<float4>(texture, x, y, z, a.x);
  float4 c = tex2DGrad<float4>(texture, x, y, {a.y, a.z}, {b.x, b.y}), d = tex2Dgather<float4>(texture, c.x, c.w, 1);
  float e = tex1Dfetch<float>(texture, threadIdx.x) + texCubemapLayered<float>(texture, x, y, z, threadIdx.y);
  float2 f = tex2DLayered<float2>(texture, e, y, threadIdx.z);
  surf2Dwrite(d, surface, threadIdx.x * 16, threadIdx.y);
  out[1] = surf3Dread<float4>(surface, threadIdx.x * 16, threadIdx.y, threadIdx.z);
  out[2] = {a.w + b.z, b.w + c.y, c.z + f.x, f.y};
}

extern "C" __global__ void atomics(unsigned long long *wide, unsigned *narrow, double *real) {
  unsigned long long old = atomicCAS(wide, wide[1], wide[2] + threadIdx.x);
  unsigned seen = atomicCAS(narrow, narrow[1], threadIdx.x) + atomicMax(narrow + 2, old);
  atomicAdd(dynamic + seen % 8, atomicAdd(real, 1.5));
  seen += atomicCAS((unsigned *)dynamic + 40, seen, 3) + __syncthreads_count(seen & 1);
  seen += __match_any_sync(~0u, old) + __ballot_sync(__activemask(), seen > 7);
  __threadfence();
  atomicExch(wide + 3, old / (seen + 1) + clock64() + __popcll(old) + __umul64hi(old, old));
}

extern "C" __global__ void library(const __grid_constant__ Parameters parameters, double *out) {
  float local[20];
  for (int i = 0; i < 20; i++) local[i] = table[i + threadIdx.x];
  double x = out[threadIdx.x] * parameters.scale[threadIdx.y];
  switch (parameters.tag) {
  case 0: x = sin(x); break;
  case 1: x = sqrt(x) + (long long)x % parameters.count; break;
  case 2: x = local[(int)x % 20] / (float)x; break;
  case 3: printf("%f %d\n", x, threadIdx.x); break;
  case 4: __trap();
  }
  out[threadIdx.x] = x;
}
