// A program gets 14 of the 16 ways of A64FX's L2, in every command.
// RUN: footprint machine --machine a64fx -o %t.json && FileCheck %s --check-prefix FILE < %t.json
// FILE: "bytes": 8388608,
// FILE: "ways": 16,
// FILE-NEXT: "reserved_ways": 2,
// RUN: footprint machine --machine %t.json | diff - %t.json
// RUN: for machine in a64fx %t.json; do for command in analyze simulate partition "corun %s"; do \
// RUN:   footprint $command %s --machine $machine | grep -E '7 MiB,? 14-way' || exit 1; done; done

// RUN: footprint machine --machine a64fx --cache L2=8M:16 | not grep reserved
// RUN: for ways in 16 -1 1.5; do sed "s/\"reserved_ways\": 2/\"reserved_ways\": $ways/" %t.json > %t.bad && \
// RUN:   not footprint machine --machine %t.bad 2>&1 | grep 'reserved_ways.*whole number below' || exit 1; done

double x[1000], y[1000];

void add(void)
{
  for (int i = 0; i < 1000; i++)
    x[i] += y[i];
}
