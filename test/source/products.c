// A size such as w * h is not taken to fit in a row of w: each loop gets a model that holds.
// RUN: footprint analyze %s --cache L1=32K:8 | FileCheck %s

void clear_and_fill(int w, int h, double *a)
{
  // CHECK: [[@LINE+2]]:3: region in clear_and_fill
  // CHECK: footprint (bytes) 8*w_times_h
  for (int i = 0; i < w * h; i++)
    a[i] = 0;
  // CHECK: [[@LINE+2]]:3: region in clear_and_fill
  // CHECK: footprint (bytes) 8*w*h
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      a[y * w + x] += x;
}
