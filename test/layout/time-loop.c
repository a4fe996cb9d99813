// A time loop that logs a value a step is not taken to be as long as the log could be.
// RUN: footprint analyze %s --cache L1=32K:8 --cache L2=1M:16 --format json > %t.json
// RUN: python3 -c "import json, sys; [change] = json.load(sys.stdin)['layouts']; \
// RUN:   assert change['guessed_sizes'] and 1e6 < change['caches'][1]['before']['fetched_bytes'] < 1e10" < %t.json

static double a[400000], b[400000];

void simulate(int steps, const int *p, double *log)
{
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < 400000; i++)
      a[p[i]] += b[p[i]];
    log[t] = a[0];
  }
}
