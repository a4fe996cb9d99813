// What the model chooses, declines and advises. The plugin decides alike.
//
// RUN: footprint analyze %s --cache L1=32K:8 --cache L2=1M:16 | FileCheck %s --check-prefixes=CHECK,TEXT
// RUN: clang -O1 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: opt -load-pass-plugin %plugin -passes='footprint-layout<cache=L1=32K:8;cache=L2=1M:16>' \
// RUN:   -pass-remarks=footprint -pass-remarks-missed=footprint -disable-output %t.ll 2>&1 | FileCheck %s
// RUN: footprint analyze %s --cache L1=32K:8 --cache L2=1M:16 --format json > %t.json
// RUN: python3 -m json.tool --compact %t.json | sed 's/{"change"/\n&/g' | FileCheck %s --check-prefix=JSON
// RUN: footprint optimize %s --cache L1=32K:8 --cache L2=1M:16 --regroup off --pad off 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=regroup --implicit-check-not=pad
// RUN: footprint optimize %s --cache L1=32K:8 --cache L2=1M:16 --regroup force --pad force 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=FORCE
// OFF: nests rewritten

#define N 1000000

// A fetched line held 8 useful bytes, and now holds 32. Nearly every pick misses.
// CHECK: {{regroup(ed)?}} x, y, z and w by element, as struct { double x, y, z, w; } x_y_z_w[{{N|1000000}}];
// CHECK-SAME: estimated traffic between L2 and memory: 7{{[0-9]}}% less
// JSON: "change":"regroup by element","verdict":"applicable",{{.*}}"arrays":["x","y","z","w"]
// JSON-SAME: "before":{"fetched_bytes":{{[0-9.e+]*}},"written_back_bytes":0.0}{{.*}}"exact":false
static double x[N], y[N], z[N], w[N];
double gather(const int *p)
{
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += x[p[i]] * y[p[i]] + z[p[i]] * w[p[i]];
  return sum;
}

// CHECK: {{regroup(ed)?}} {{[a-z, ]*}} by row, as struct { double {{at\[3\], speed\[3\], charge|charge, at\[3\], speed\[3\]}}; }
static double at[N][3], speed[N][3], charge[N];
double gather_rows(const int *p)
{
  double sum = 0;
  for (int i = 0; i < N; i++) {
    int other = p[i];
    sum += charge[other];
    for (int k = 0; k < 3; k++)
      sum += at[other][k] * speed[other][k];
  }
  return sum;
}

// The loop that is called often outweighs the gather.
// CHECK: not regroup hot and cold by element: a loop that uses only some of them would fetch the others too (line [[@LINE+6]])
// FORCE: regrouped hot and cold by element (forced)
static double hot[N], cold[N];
static double total(void)
{
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += hot[i];
  return sum;
}
double partly(const int *p)
{
  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += hot[p[i]] * cold[p[i]];
  for (int t = 0; t < 100; t++)
    sum += total();
  return sum;
}

// CHECK: not regroup {{a and b|b and a}} by element: a loop would lose more in vectorisation {{.*}} (line [[@LINE+4]])
static float a[N], b[N];
void stream(void)
{
  for (int i = 0; i < N; i++) {
    a[i] += b[i];
    b[i] *= 2;
  }
}

// CHECK: not regroup {{table and count|count and table}} by element: what is only read would be written back
struct entry {
  double value[7];
};
static struct entry table[N];
static long count[N];
void look(double *out)
{
  for (int i = 0; i < N; i++) {
    struct entry copy = table[i];
    count[i] += out[0] > copy.value[0] + copy.value[6];
  }
}

// CHECK: {{pad(ded)?}} grid, as double grid[1024][1024 + 8]; estimated traffic between L2 and memory
// CHECK: not pad by_rows: its loops, as they will run, lose few lines to conflicts
// FORCE: padded by_rows (forced)
static double grid[1024][1024];
static double by_rows[1024][1024];
double columns(void)
{
  double sum = 0;
  for (int j = 0; j < 1024; j++)
    for (int i = 0; i < 1024 && sum < 1e9; i++)
      sum += grid[i][j];
  for (int i = 0; i < 1024; i++)
    for (int j = 0; j < 1024; j++)
      sum += by_rows[i][j];
  return sum;
}

// These fit L2, and the loop would have to do its arithmetic without vectors.
// CHECK: not regroup {{(near and far|far and near)}} by element: a loop would lose more in vectorisation
static float near[20000], far[20000];
#define STEP(v) (((v) * 0.5F + 1) / (3 + t))
void heavy(const int *p, float *restrict out)
{
  for (int t = 0; t < 100; t++)
    for (int i = 0; i < 20000; i++)
      out[i] = STEP(STEP(STEP(STEP(near[p[i]] + far[p[i]]))));
}

// A gather is not lost among the other loops of a time step.
// CHECK: {{regroup(ed)?}} {{left and right|right and left}} by element, as
static float left[N], right[N];
static double field[64 * N];
double steps(const int *p)
{
  double sum = 0;
  for (int t = 0; t < 10; t++) {
    for (int i = 0; i < N; i++)
      sum += left[p[i]] * right[p[i]];
    for (int i = 0; i < 64 * N; i++)
      field[i] += sum;
  }
  return sum;
}

// Arrays that stay in L1 are not worth a word.
// CHECK-NOT: {{regroup.*small}}
static double small[4], smaller[4];
double tiny(void)
{
  double sum = 0;
  for (int i = 0; i < 4; i++)
    sum += small[i] * smaller[i];
  return sum;
}

// CHECK: advice: regroup {{u and v|v and u}} by element, as struct { double {{.*}}; estimated
// CHECK-SAME: left to you because {{u|v}} has external linkage
// FORCE: advice: regroup u and v
// JSON: "verdict":"manual",{{.*}}"arrays":["u","v"]{{.*}}"reason":"u has external linkage","reason_line":[[@LINE+1]]
double u[N], v[N];
void scatter(const int *p)
{
  for (int i = 0; i < N; i++)
    u[p[i]] = v[p[i]] = i;
}

// TEXT: advice: split bodies, as {height, rate}[], {mass, name}[]; estimated traffic
// JSON: "change":"split"
struct body {
  double height, mass, rate;
  char name[104];
};
void fall(int n, struct body *bodies)
{
  for (int i = 0; i < n; i++)
    bodies[i].height += bodies[i].rate;
}
