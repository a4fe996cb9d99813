// DEFINE: %{html} = footprint analyze --format html --cache L1=32K:full --cache L2=1M:full
// DEFINE: %{outline} = env PYTHONUTF8=1 python3 "%S/Inputs/outline.py"
// RUN: rm -rf "%t" && mkdir -p "%t" && cd "%t"
// RUN: grep -v '^//' "%s" > "<i>&'.c"
// RUN: %{html} "<i>&'.c" --param n=600 > page
// RUN: %{outline} < page > outline
// RUN: FileCheck "%s" < outline
void product(int n, double C[n][n], double A[n][n], double B[n][n])
{
  for (int i = 0; i < n; i++) { /* </td></pre><script>alert("&amp;")</script> %s é */
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        /* é */ C[i][j] += A[i][k] * B[k] [j];
  }
}

void scale(int m, float *x)
{
  for (int i = 0; i < m; i++)
    x[i] *= 2;
}

void gather(int *x, int *index)
{
  for (int i = 0; i < 100; i++)
    x[index[i]] = 0;
}
// CHECK:      Footprint: <i>&'.c
// CHECK:      product<i>&'.c:3:3 | ~{{.*}} | B[k]{{ ?}}[j] | n = 600 |
// CHECK-NEXT: scale{{.*}} | 0% | x[i] | m = 1200? |
// CHECK:      3 | | for (int i = 0; i < n; i++) { /* </td></pre><script>alert("&amp;")</script> %s é */ |
// CHECK:      6 | 100% | /* é */ C[i][j] += {{.*}} * «hot B[k] [j]»; |
// CHECK-NEXT: 7 | | } |
// CHECK:      Misses in 864,000,000 accesses
// CHECK:      L1 | ~24{{.}} M | ±{{.*}}% | 28.{{.}}% | 135,000 |
// CHECK:      Miss ratio against cache size
// CHECK:      L1: 28.{{.}}%
// CHECK:      L2: 3.{{.*}}%
// CHECK:      Misses per access against problem size
// CHECK:      now: 600
// CHECK-NEXT: B stops fitting L1 above 6{{[2-4]}}
// CHECK:      B stops fitting L1 above 45{{[45]}}
// CHECK:      B stops fitting L2 above 36{{[0-2]}}
// CHECK:      n^3/8 | 8*n^2{{[^|]*}} | B | L1 above n = 6{{[2-4]}}, L2 above n = 36{{[0-2]}} | L2 |
// CHECK:      j | A[i][k] → A[i][k] | 16*n + 8 | 3*n | 1 | 16*n{{[^|]*}} | 9*n/8{{[^|]*}} | 42.{{.}} KiB, fits L2 |
// CHECK:      Before and after
// CHECK-NEXT: Line 3, rewritten: tiled
// CHECK-NEXT: cache | misses before | after |
// CHECK-NEXT: L1 | ~24{{.}} M ± {{.*}} | ~{{[0-9]?[0-9](\.[0-9]+)?}} M ±
// CHECK:      {{^}}Before{{$}}
// CHECK-NEXT: </td></pre><script>
// CHECK:      {{^}}After{{$}}
// CHECK:      Rewritten by footprint
// CHECK:      x[i] *= 2;
// CHECK-NEXT: No miss counts: {{.*}} --param m=VALUE
// CHECK:      Misses per access against problem size
// CHECK:      Skipped loops
// CHECK:      gather<i>&'.c:18:3 | a subscript of 'x'

// With CRLF and bytes that are not UTF-8, the page is still UTF-8 and the marks are in place.
// RUN: env LC_ALL=C sed 's/$/\r/; s/\xc3\xa9/\xe9\x01/' "<i>&'.c" > latin.c
// RUN: %{html} latin.c --function product --param n=20 | %{outline} > outline
// RUN: FileCheck "%s" --check-prefix LATIN < outline
// LATIN: /* ?{{.+}} */ «hot C[i][j]» += «hot A[i][k]» * «hot B[k] [j]»; |

// A whole build has the same page, with its failures.
// RUN: echo '[{"directory": "%t", "file": "latin.c", "command": "cc latin.c"},' > compile_commands.json
// RUN: echo ' {"directory": "%t", "file": "<b>.c", "command": "cc <b>.c"}]' >> compile_commands.json
// RUN: %{html} -p . --function scale | %{outline} > outline
// RUN: FileCheck "%s" --check-prefix BUILD < outline
// BUILD: C files analysed: 1.
// BUILD: x[i] *= 2;
// BUILD: Files that failed
// BUILD-NEXT: <b>.c: error: cannot read it

// RUN: clang -g -S -emit-llvm "%s" -o ir.ll
// RUN: opt -load-pass-plugin "%plugin" -disable-output ir.ll \
// RUN:   -passes='print<footprint;format=html;function=product;cache=L1=32K:full>' | %{outline} > outline
// RUN: grep 'B stops fitting L1 above 6[2-4]' outline

// RUN: not footprint simulate --format html latin.c 2>&1 | grep "format 'html' is for analyze"
