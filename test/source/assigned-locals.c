// A local that the code has just set is read as its value.
// RUN: footprint analyze %s --cache L1=32K:8 --param n=10 --format json > %t.json
// RUN: python3 -c "import json, sys; [print(r['function'], *r['parameters'], r.get('accesses')) for r in json.load(sys.stdin)['regions']]" < %t.json | FileCheck %s

void wait(void);
int pick(void);

// CHECK: again n 21
void again(int n, double *a)
{
  int last, next;
  last = 2;
  for (int i = 0; i < last; i++)
    a[i] = 0;
  last = n - 1;
  next = last + 1;
  for (int i = 0; i < next; i++)
    a[i] = 1;
  last--;
  for (int i = 0; i <= last; i++)
    a[i] = 2;
}

// CHECK-NEXT: outside n 7
void outside(int n, double *a)
{
  int edge;
  edge = n - 4;
  const int end = edge + 1;
  while (pick()) {
    for (int i = 0; i < end; i++)
      a[i] = 0;
    wait();
  }
}

// CHECK-NEXT: loaded sizes_1 None
void loaded(const int *sizes, double *a)
{
  int end;
  end = sizes[1] - 1;
  for (int i = 0; i < end; i++)
    a[i] = 0;
  end = sizes[1] - 2;
  for (int i = 0; i < end; i++)
    a[i] = 1;
}

// These have no one value.
// CHECK-NEXT: changed end None
void changed(int n, double *a)
{
  int end;
  end = n;
  while (pick()) {
    for (int i = 0; i < end; i++)
      a[i] = 0;
    end = pick();
  }
}

// CHECK-NEXT: stale end None
void stale(int k, double *a)
{
  int end;
  end = k;
  k = pick();
  for (int i = 0; i < end; i++)
    a[i] = k;
}

// CHECK-NEXT: halved k None
void halved(int k, double *a)
{
  k = k / 2;
  for (int i = 0; i < k; i++)
    a[i] = 0;
}
