// Sector pragmas keep the values of __LINE__, and a second run changes nothing.
// DEFINE: %{partition} = footprint partition --cache L2=12K:12:64 --pragmas k-computer
// RUN: %{partition} %s -o %t.c 2>&1 | grep 'Pragmas: written'
// RUN: clang -w %s -o %t.before && %t.before > %t.expected
// RUN: clang -w %t.c -o %t.after && %t.after | cmp - %t.expected
// RUN: %{partition} %t.c -o %t.again.c && cmp %t.c %t.again.c

// Another target has its own caches, and not the host's.
// RUN: footprint corun %s %s -- --target=riscv64-linux-gnu | grep '2 programs in L2 (512 KiB, 8-way'
// clang-format off
int printf(const char *, ...);
double a[64][1024], x[1024];

int main(void)
{
  for (int t = 0; t < 64; t++)
    for (int j = 0; j < 1024; j++)
      x[j] += a[t][j] + __LINE__;
  printf("%g %d\n", x[5], __LINE__);
}
