// DEFINE: %{partition} = footprint partition --cache L2=12K:12:64 "%s"
// RUN: %{partition} --simulate | FileCheck "%s"
// RUN: %{partition} --format json | FileCheck "%s" --check-prefix JSON
// RUN: %{partition} --format html -o "%t.html" && FileCheck "%s" --check-prefix HTML < "%t.html"

// A profile of the same code gives the same advice.
// RUN: footprint cc -O1 "%s" -o "%t"
// RUN: footprint profile --cache L2=12K:12:64 -o "%t.profile" -- "%t"
// RUN: footprint partition "%t.profile" | FileCheck "%s" --check-prefix PROFILE
// PROFILE: a ~2,{{.*}} streams
// PROFILE: Best: {{a in sector 1 with [1-4] way|x in sector 1 with (8|9|10|11) ways}}
// PROFILE-NEXT: ~4{{[5-8]}}.{{.*}} fewer

_Alignas(64) double a[16][1024], x[1024];

// x has 8 lines a set. With a row of a, that is more than the 12 ways.
// CHECK: region in scale
// CHECK: undivided: ~4,096 +/- {{[0-9]+}} (simulated 4,096) misses
// CHECK: a ~2,048 {{.*}} streams
// CHECK-NEXT: x ~2,048 +/- {{[0-9]+$}}
// CHECK: sector 1 1 2 3 4 5 6 7 8 9 10 11 +/-
// CHECK-NEXT: a *53 53 53 53 100 100 100 100 100 100 100
// CHECK-NEXT: simulated *53 53 53 53 100 100 100 100 100 100 100
// CHECK: Best: a in sector 1 with 1 way, and the rest in 11.
// CHECK-NEXT: (simulated 2,176) misses: ~46.9% +/- {{.*}} (simulated 46.9%) fewer
// JSON: "best": {
// JSON-NEXT: "arrays": [
// JSON-NEXT: "a"
// JSON: "ways": 1,
// JSON: "value": 2176,
// JSON-NEXT: "error":
// JSON-NEXT: "exact": false
// HTML: <tr><td>a</td><td class="n">*53</td>
__attribute__((noinline)) void scale(void)
{
  for (int t = 0; t < 16; t++)
    for (int j = 0; j < 1024; j++)
      x[j] *= a[t][j];
}

// CHECK: region in copy
// CHECK: Nothing gains: no division has
// JSON: "best": null
void copy(void)
{
  for (int j = 0; j < 1024; j++)
    x[j] = a[0][j];
}

// CHECK: region in clear
// CHECK: Nothing gains: there is no way to divide
void clear(void)
{
  for (int j = 0; j < 1024; j++)
    x[j] = 0;
}

int main(void)
{
  scale();
  return 0;
}
