// Stated errors hold where conflicts are rare, and known bounds narrow them.
// DEFINE: %{accuracy} = "%root/utils/bench/bench" predict accuracy --footprint footprint "%s"

// A column of "weights" evicts a line of "state" in only a few of the waits before its write.
// RUN: %{accuracy} --function advance --caches 16K:8 | FileCheck %s --check-prefix=COVERED
// Three arrays of one way's size meet in a set only on the diagonal.
// RUN: %{accuracy} --function aligned --caches 64K:2 | FileCheck %s --check-prefix=COVERED
// Many references that differ by constants.
// RUN: %{accuracy} --function cube --caches 32K:8 | FileCheck %s --check-prefix=COVERED
// All the misses are in a thousandth of the trips.
// RUN: %{accuracy} --function diagonal --caches 16K:full | FileCheck %s --check-prefix=COVERED
// COVERED: equal equal {{.*}} covered {{.*}} covered

// One matrix stays in the cache, so only the compulsory misses are left.
// RUN: footprint analyze %s --function resident --cache L1=16M:16 | FileCheck %s --check-prefix=TEXT
// RUN: footprint analyze %s --function resident --cache L1=16M:16 --format json \
// RUN:   | FileCheck %s --check-prefix=JSON
// TEXT: L1 16 MiB 16-way ~375,000 +{{[0-4]\.[0-9]}}%
// JSON:      "misses_low": 375000,
// JSON-NEXT: "misses_high":
// JSON-NEXT: "write_backs_low": 125000,

void advance(float state[90][128], float weights[128][128], float next[128])
{
  for (int row = 0; row < 90; row++) {
    for (int to = 0; to < 128; to++)
      for (int from = 0; from < 128; from++)
        next[to] += weights[from][to] * state[row][from];
    for (int to = 0; to < 128; to++)
      state[row][to] = next[to];
  }
}

void aligned(double sum[64][64], double left[64][64], double right[64][64])
{
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++)
        sum[i][j] += left[i][k] * right[k][j];
}

#define ROW(i, j) u[i][j][k] + u[i][j][k + 1] + u[i][j][k + 2] + u[i][j][k + 3] + u[i][j][k + 4]
#define PLANE(i) ROW(i, j) + ROW(i, j + 1) + ROW(i, j + 2) + ROW(i, j + 3) + ROW(i, j + 4)
void cube(double u[24][44][45], double v[20][40][41])
{
  for (int i = 0; i < 20; i++)
    for (int j = 0; j < 40; j++)
      for (int k = 0; k < 41; k++)
        v[i][j][k] = PLANE(i) + PLANE(i + 1) + PLANE(i + 2) + PLANE(i + 3) + PLANE(i + 4);
}

void resident(double out[1000][1000], double in[1000][1000], double table[1000][1000])
{
  for (int i = 0; i < 1000; i++)
    for (int j = 0; j < 1000; j++)
      for (int k = 0; k < 1000; k++)
        out[i][j] += in[i][k] * table[k][j];
}

void diagonal(double sums[1500], double table[1500][24])
{
  for (int i = 0; i < 1000; i++)
    for (int j = 0; j < 1000; j++)
      for (int k = 0; k < 4; k++)
        if (i == j + 1)
          for (int pass = 0; pass < 3; pass++)
            for (int row = 0; row < 400; row++)
              sums[0] += table[row][k];
        else
          sums[k] += 1;
}
