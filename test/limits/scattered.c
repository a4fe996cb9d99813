// A remainder that scatters elements, as a hash does, ends the analysis soon. Simulation still works.
// RUN: footprint analyze %s --machine zen3 | FileCheck %s --check-prefix=SKIPPED
// SKIPPED: skipped a loop in look_up: it takes more work than the limit allows
// RUN: footprint simulate %s --machine zen3 | FileCheck %s --check-prefix=SIMULATED
// SIMULATED: total 360000 

// With no limit on isl, the scan for misses has one of its own.
// RUN: %if !sanitizers %{ footprint optimize %s --machine zen3 --time-limit none -o %t.c 2>&1 | \
// RUN:   FileCheck %s --check-prefix=SCANNED %}
// SCANNED: misses are not predicted: the lines that its subscripts touch take too much work
float table[250000], sums[30000];

void look_up(void)
{
  for (int round = 0; round < 4; round++)
    for (int i = 0; i < 30000; i++)
      sums[i] += table[(i * 13 + round) % 250000];
}
