/* Runs each calibration kernel once. */
#include "calibrate/kernels.h"

#include <stdio.h>

static _Alignas(4096) char data[FP_KERNEL_SCRATCH];

static int run(fp_kernel *kernel)
{
  fp_probed buffer = {.data = data, .bytes = sizeof data, .line = 64, .stride = 5, .columns = 2};
  if (kernel)
    kernel(&buffer, 2);
  return kernel != NULL;
}

int main(void)
{
  const fp_kernels *k = &fp_plain_kernels;
  int count = run(k->sums) + run(k->flush);
  for (int i = 0; i < FP_OPERATIONS; i++)
    count += run(k->operations[i].latency) + run(k->operations[i].scalar) + run(k->operations[i].vector);
  for (int i = 0; i <= FP_PROBE_CHASE; i++)
    count += run(k->streams[i]) + run(k->strided[i]);
  printf("%d kernels ran\n", count);
}
