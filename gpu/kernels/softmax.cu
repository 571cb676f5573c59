// Each warp keeps one row in registers.
#include "kernel.h"

KERNEL(softmax, 128, float, float) {
  int start = THREAD / 32 * 768 + threadIdx.x % 32;
  float row[24], most = -1e30f, sum = 0;
  for (int i = 0; i < 24; i++) most = fmaxf(most, row[i] = in[start + i * 32]);
  for (int lanes = 16; lanes; lanes /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, lanes));
  for (int i = 0; i < 24; i++) sum += row[i] = __expf(row[i] - most);
  for (int lanes = 16; lanes; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
  float scale = 1 / sum;
  for (int i = 0; i < 24; i++) out[start + i * 32] = row[i] * scale;
}
