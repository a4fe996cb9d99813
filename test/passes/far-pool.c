// The pool is within reach after any amount of static data.
// RUN: clang -O2 -c %s -o %t.o -fplugin=%plugin -fplugin-arg-footprint-machine=zen3
// RUN: llvm-nm %t.o | grep __footprint_buffers
// RUN: echo 'char huge[3ul << 30]; int main(void) { return huge[7]; }' | clang -c -xc - -o %t.main.o
// RUN: clang %t.main.o %t.o -o %t

// Two files share it without a word from the linker, and it takes no room on disk.
// RUN: clang -O2 -c %s -o %t.2.o -Dproduct=other -fplugin=%plugin -fplugin-arg-footprint-machine=zen3
// RUN: clang %t.main.o %t.o %t.2.o -Wl,--warn-common,--fatal-warnings -o %t
// RUN: test $(stat -c %%s %t) -lt 1000000
void product(int n, double c[n][n], double a[n][n], double b[n][n])
{
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}
