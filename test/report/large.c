// A large function fits two screens, and --details has the rest. Neither is over 100 columns wide.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s large.c
// DEFINE: %{analyze} = footprint analyze large.c --cache L1=32K:8 --cache L2=1M:16 \
// DEFINE:   --param cells_from_west_to_east=700 --param cells_from_north_to_south=900
// RUN: %{analyze} > short && %{analyze} --details > long
// RUN: FileCheck %s < short
// RUN: awk 'END { exit NR > 90 }' short
// RUN: not grep '.\{101\}' short long
// RUN: grep -c 'region in phases' long | grep -x 6
// RUN: grep -c 'span  *bytes' long | grep -x 6

// CHECK:      large.c: 6 regions of phases
// CHECK-NEXT: misses in L1, {{.*}} in L2
// CHECK-NEXT: line L1 L2 main cause next cliff
// CHECK:      region in phases
// CHECK:      next cliff: temperature_before stops fitting
// CHECK-NOT:  working set
// CHECK:      This function is large: --details
void exchange(void);

#define SWEEP(reach)                                                                               \
  for (int i = reach; i < cells_from_north_to_south - reach; i++)                                  \
    for (int j = 1; j < cells_from_west_to_east - 1; j++)                                          \
      temperature_after[i][j] = temperature_before[i - reach][j] + temperature_before[i + reach][j]

void phases(int cells_from_north_to_south, int cells_from_west_to_east,
            double temperature_after[][cells_from_west_to_east],
            double temperature_before[][cells_from_west_to_east])
{
  SWEEP(1);
  exchange();
  SWEEP(2);
  exchange();
  SWEEP(3);
  exchange();
  SWEEP(4);
  exchange();
  SWEEP(5);
  exchange();
  SWEEP(6);
}
