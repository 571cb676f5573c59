// A nine-point stencil in double precision that slides its window down a column. The division calls a subroutine.
#include "kernel.h"

KERNEL(stencil, 128, double, double) {
  const double *column = in + THREAD;
  double window[3][3];
  for (int i = 0; i < 6; i++) window[i / 3 + 1][i % 3] = column[i / 3 * 1024 + i % 3];
#pragma unroll 1
  for (int row = 2; row < n; row++) {
    for (int i = 0; i < 3; i++) {
      window[0][i] = window[1][i];
      window[1][i] = window[2][i];
      window[2][i] = column[row * 1024 + i];
    }
    double edges = window[0][1] + window[1][0] + window[1][2] + window[2][1];
    double corners = window[0][0] + window[0][2] + window[2][0] + window[2][2];
    out[row * 1024 + THREAD] = (4 * edges + corners) / (20 + window[1][1]);
  }
}
