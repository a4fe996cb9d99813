// A test of the data keeps the accesses in the array, but all that it might allow would reach past
// the end of a 32-bit memory. The check must still see that the two pointers overlap.
// REQUIRES: i386
// RUN: clang --target=i686-linux-gnu -msse2 -O2 -ffreestanding -nostdlib -static -fno-pic \
// RUN:   -Wl,--section-start=.high=0xc0000000 %s -o %t -fplugin=%plugin \
// RUN:   -fplugin-arg-footprint-machine=zen3 -Rpass=footprint 2>&1 | FileCheck %s
// RUN: qemu-i386 %t
enum { ROWS = 4000, USED = 4, WIDTH = 1 << 17 };
unsigned char wanted[ROWS][64];
__attribute__((section(".high"))) int grid[USED + 1][WIDTH];
volatile int rows = ROWS, columns = 64;

__attribute__((noinline)) void climb(int n, int m, int (*to)[WIDTH], int (*from)[WIDTH])
{
  // CHECK: :[[@LINE+1]]:{{.*}}remark: reordered
  for (int c = 1; c < m; c++)
    for (int r = 0; r < n; r++)
      if (wanted[r][c])
        to[r][c] = from[r + 1][c - 1] + 1;
}

void _start(void)
{
  for (int i = 0; i < USED * 64; i++)
    wanted[i / 64][i % 64] = 1;
  climb(rows, columns, grid, grid);
  __asm__ volatile("int $0x80" : : "a"(1), "b"(grid[0][63] != USED));
}
