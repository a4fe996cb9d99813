// A size that goes into the model as a number may still be given.
// RUN: footprint simulate %s --param w=21 --param h=7 --cache L1=1K:full --format json | FileCheck %s
// CHECK: "fixed_parameters"
// CHECK: "accesses": 294,
// RUN: not footprint simulate %s --param w=21 --param h=7 --param d=1 2>&1 | grep "no region has a parameter 'd'"

void brighten(int w, int h, float *pixels)
{
  for (int i = 0; i < w * h; i++)
    pixels[i] += 1;
}
