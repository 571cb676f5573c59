// A tiled single-precision product, with 8 by 4 results in each thread's registers.
#include "kernel.h"

KERNEL(sgemm, 128, float4, float4) {
  __shared__ float4 a[8][16], b[8][16];
  int column = threadIdx.x % 16, row = threadIdx.x / 16;
  float sum[8][4] = {};
#pragma unroll 1
  for (int step = 0; step < n; step += 8) {
    a[row][column] = in[(step + row) * 64 + blockIdx.x * 16 + column];
    b[row][column] = in[8192 + (step + row) * 16 + column];
    __syncthreads();
#pragma unroll 2
    for (int k = 0; k < 8; k++) {
      float4 low = a[k][row * 2], high = a[k][row * 2 + 1], right = b[k][column];
      float x[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
      float y[] = {right.x, right.y, right.z, right.w};
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += x[i] * y[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; i++)
    out[(blockIdx.x * 64 + row * 8 + i) * 16 + column] = {sum[i][0], sum[i][1], sum[i][2], sum[i][3]};
}
