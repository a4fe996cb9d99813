// Each time follows from the round numbers of the machine: 2 GHz, vectors of 4 doubles, and 1 ns
// to read a line from L2 or 4 ns from memory, which is doubled if the line is written.
// DEFINE: %{time} = footprint analyze "%s" --machine "%S/../machine/Inputs/calibrated.json" --function

void daxpy(int n, double *x, double *y)
{
  for (int i = 0; i < n; i++)
    y[i] += 3 * x[i];
}
// 256 vectors at one cycle for the store. Cold, 128 lines of each array are invalid.
// RUN: %{time} daxpy --param n=1024 | FileCheck "%s" --check-prefix IN-L1
// IN-L1:      estimated time of a run
// IN-L1:      1 ~128 ns L1 ~1.02 us memory
// IN-L1:      bytes/flop program machine
// IN-L1-NEXT: L1 12 4 allows 33% of the peak
// IN-L1-NEXT: L2 0 2{{$}}
// IN-L1:      ~16 of its peak of 32 Gflop/s, which assumes doubles and <made up>
// The lines take 6.14 us, and the 2.05 us in the core add a little to that.
// RUN: %{time} daxpy --param n=16384 | FileCheck "%s" --check-prefix IN-L2
// IN-L2: 1 ~6.16 us L2 ~16.4 us memory
// RUN: %{time} daxpy --param n=1048576 --time --format json | FileCheck "%s" --check-prefix JSON
// JSON:      "time": {
// JSON-NEXT:   "seconds": 0.00157288
// JSON-NEXT:   "exact": false,
// JSON-NEXT:   "error":
// JSON-NEXT:   "bound": "memory",
// JSON:        "level": "memory",
// JSON:        "program_bytes_per_flop": 12.0,
// JSON-NEXT:   "machine_bytes_per_flop": 0.5

// RUN: %{time} daxpy --param n=1048576 --format html > "%t.html"
// RUN: env PYTHONUTF8=1 python3 "%S/../report/Inputs/outline.py" < "%t.html" | FileCheck "%s" --check-prefix PAGE
// PAGE: 1 | ~1.57 ms | memory |
// PAGE: assumes doubles and <made up>.
// PAGE: Roofline
// PAGE: memory: 0.0833 flops a byte, about 1.33 Gflop/s

double dot(int n, double *x, double *y)
{
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}
// Four cycles for each term, unless the compiler may reorder them.
// RUN: %{time} dot --param n=1024 | FileCheck "%s" --check-prefix ORDERED
// RUN: %{time} dot --param n=1024 -- -ffast-math -fno-associative-math | FileCheck "%s" --check-prefix ORDERED
// ORDERED: 1 ~2.05 us dependences ~2.08 us dependences
// RUN: %{time} dot --param n=1024 -- -ffast-math | FileCheck "%s" --check-prefix REORDERED
// REORDERED: 1 ~128 ns

void recur(double *x, double *y)
{
  for (int i = 2; i < 1002; i++) {
    double t = x[i - 2] / y[i];
    x[i] = t + 1;
  }
}
// A division and an addition take 19 cycles, and two iterations overlap.
// RUN: %{time} recur | FileCheck "%s" --check-prefix RECUR
// RECUR: 1 ~4.75 us dependences

void forward(double *x, double *y)
{
  for (int i = 0; i < 1000; i++)
    x[i] = x[i + 4] / y[i];
}
// Reading ahead is no recurrence: 250 vectors at 8 cycles.
// RUN: %{time} forward | FileCheck "%s" --check-prefix FORWARD
// FORWARD: 1 ~1 us arithmetic

void tangle(int k, double *x)
{
  for (int i = 0; i < 1000; i++)
    x[i] = x[k] / 3;
}
// Vectors would be wrong only if the loop reaches x[k].
// RUN: %{time} tangle --param k=1000 | FileCheck "%s" --check-prefix FORWARD
// RUN: %{time} tangle --param k=500 | FileCheck "%s" --check-prefix TANGLE
// TANGLE: 1 ~2 us arithmetic

void third(double *x)
{
  for (int i = 0; i < 1000; i++)
    x[i] *= 1.0 / 3;
}
// The compiler does that division.
// RUN: %{time} third | FileCheck "%s" --check-prefix THIRD
// THIRD: 1 ~125 ns L1

void column(double a[32768][512], double *x)
{
  for (int i = 0; i < 32768; i++)
    x[0] = a[i][0];
}
// A line that no prefetcher expects takes 32 ns.
// RUN: %{time} column | FileCheck "%s" --check-prefix COLUMN
// COLUMN: 1 ~1.05 ms memory

// RUN: %{time} daxpy | FileCheck "%s" --check-prefix SIZES
// SIZES: no time: it needs the misses

// DEFINE: %{status} = "%S/../tool/Inputs/status" footprint analyze "%s" --param n=8
// RUN: %{status} --machine "%S/../machine/Inputs/before-calibration.json" > "%t.plain"
// RUN: FileCheck "%s" --check-prefix PLAIN --implicit-check-not "estimated time" < "%t.plain"
// PLAIN: status 0
// RUN: %{status} --machine "%S/../machine/Inputs/before-calibration.json" --time | FileCheck "%s" --check-prefix HOW
// RUN: %{status} --machine zen3 --threads 2 --format html | FileCheck "%s" --check-prefix HOW
// HOW:      is not calibrated, so it gives no time: run 'footprint machine --calibrate -o machine.json'
// HOW-NEXT: status 1
// RUN: %{status} --machine "%S/../machine/Inputs/calibrated.json" --threads 5 | FileCheck "%s" --check-prefix MANY
// MANY: threads '5': machine 'round numbers' was calibrated with at most 4

// IR hides too much for a time.
// RUN: clang -S -emit-llvm -g -w "%s" -o "%t.ll" && cp "%S/../machine/Inputs/calibrated.json" "%t.json"
// DEFINE: %{opt} = opt -load-pass-plugin "%plugin" -disable-output "%t.ll"
// RUN: %{opt} -passes="print<footprint;function=third;machine=%t.json>" | FileCheck "%s" --check-prefix IR --implicit-check-not "estimated time"
// IR: Misses at these sizes
// RUN: not %{opt} -passes="print<footprint;time>" 2>&1 | FileCheck "%s" --check-prefix IR-TIME
// IR-TIME: time is predicted from C source
