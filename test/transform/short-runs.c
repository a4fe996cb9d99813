// A short inner loop waits for the sums of its last run, so the new loops do not take narrow images.
// RUN: footprint optimize %s --machine zen3 -o %t.c 2>&1 | FileCheck %s
// CHECK: x is innermost{{.*}}runs if
// CHECK-NOT: width >= {{[1-3] }}

// A walk down columns costs what the machine's TLB makes it.
// RUN: footprint machine --machine zen3 \
// RUN:   | python3 -c 'import json, sys; m = json.load(sys.stdin); m.update(tlbs=[], tlb_entries=65536); json.dump(m, sys.stdout)' > %t.json
// RUN: footprint machine --machine %t.json | grep '"tlb_entries": 65536'
// RUN: footprint optimize %s --machine zen3 -o %t.c -- -DCOLUMNS 2>&1 | FileCheck %s --check-prefix=SMALL
// RUN: footprint optimize %s --machine %t.json -o %t.c -- -DCOLUMNS 2>&1 | FileCheck %s --check-prefix=LARGE
// SMALL: predicted {{[2-9][0-9]\.[0-9]}} times
// LARGE: predicted {{1?[0-9]\.[0-9]}} times

#ifndef COLUMNS
void filter(int height, int width, int taps, const double in[height + taps][width + taps],
            const double weight[taps][taps], double out[height][width])
{
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      double sum = 0;
      for (int p = 0; p < taps; p++)
        for (int q = 0; q < taps; q++)
          sum += weight[p][q] * in[y + p][x + q];
      out[y][x] = sum;
    }
}
#else
float a[3001][2999], sums[2999];

void columns(void)
{
  for (int j = 0; j < 2999; j++)
    for (int i = 0; i < 3001; i++)
      sums[j] += a[i][j];
}
#endif
