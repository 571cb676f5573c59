// Values that live across direct, recursive and indirect calls.
#include "kernel.h"

static __device__ __noinline__ float2 rotate(float2 point, float cosine, double sine) {
  return {point.x * cosine - point.y * (float)sine, point.x * (float)sine + point.y * cosine};
}

static __device__ __noinline__ unsigned fibonacci(unsigned i) {
  return i < 2 ? i : fibonacci(i - 1) + 3 * fibonacci(i - 2);
}

static __device__ __noinline__ float halve(float x) { return x / 2; }
static __device__ __noinline__ float square(float x) { return x * x; }
__device__ float (*steps[])(float) = {halve, square};

KERNEL(call, 64, float, float) {
  float kept[12];
  for (int i = 0; i < 12; i++) kept[i] = in[i * 256 + THREAD];
  float2 point = {kept[0], kept[1]};
#pragma unroll 1
  for (int i = 0; i < n; i++) point = rotate(point, 0.6f, 0.8 + i / 1024.0);
  float sum = steps[threadIdx.x & 1](point.x) + point.y + fibonacci(threadIdx.x % 8);
  for (int i = 0; i < 12; i++) sum = sum * 0.5f + kept[i];
  out[THREAD] = sum;
}
