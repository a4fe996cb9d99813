// Sampling counts the accesses of two branches that the optimiser would like to merge.
// RUN: footprint cc -O2 %s -o %t && footprint profile --mode sampled --cache L1=32K:8 -o %t.profile -- %t
// RUN: footprint report %t.profile --format json | python3 %S/Inputs/field.py \
// RUN:   "r['mode']" "[round(a['accesses'] / 2e6) for a in r['caches'][0]['arrays']]" | grep -x 'sampled .5, 5.'

int large[1 << 16], small[1 << 10];

int main(void)
{
  unsigned random = 1;
  int sum = 0;
  for (int i = 0; i < 20000000; i++) {
    random = random * 1664525 + 1013904223;
    if (random >> 31)
      sum += large[random >> 8 & 0xffff];
    else
      sum += small[random >> 8 & 0x3ff];
  }
  return sum;
}
