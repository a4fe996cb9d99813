// Data is named by variable, or by the path of calls that allocated it.
// RUN: rm -rf "%t dir" && mkdir "%t dir" && cd "%t dir" && sed 's/$/\r/' %s > "é objects.c"
// RUN: for flags in -O0 -O2 "-O2 -flto=thin" "-O1 -static"; do \
// RUN:   footprint cc $flags -Werror -c "é objects.c" -o objects.o && footprint cc $flags objects.o -o program && \
// RUN:   footprint profile -- ./program && footprint report footprint.profile --format json \
// RUN:   | python3 %S/Inputs/field.py "sorted((o['name'], o['accesses']) for o in r['caches'][0]['arrays'])" \
// RUN:   | FileCheck %s || exit 1; done
// CHECK: [('aligned', 7), ('first', 20000), ('grown', 9), ('left.values', 30), ('local', 40), ('node', 1023), ('other_rows', 3), ('right.values', 50), ('rows', 2), ('second', 10), ('table', 100), ('varying', 60)]

#include <stdlib.h>

typedef struct {
  double *values;
} vector;

double table[100];

__attribute__((noinline)) static void fill(volatile double *array, int count)
{
  for (int i = 0; i < count; i++)
    array[i] = i;
}

static void *checked(size_t bytes)
{
  void *block = malloc(bytes);
  if (!block)
    abort();
  return block;
}

static vector make(int count)
{
  vector made;
  made.values = checked(count * sizeof(double));
  return made;
}

static void grow(int depth)
{
  double *node = calloc(1, sizeof *node);
  fill(node, 1);
  if (depth > 1) {
    grow(depth - 1);
    grow(depth - 1);
  }
}

int main(int argc, char **argv)
{
  double local[40], varying[60 * argc];
  double *first = checked(20000 * sizeof(double));
  fill(first, 20000);
  free(first);
  double *second = checked(80);
  fill(second, 10);
  double *grown = realloc(second, 4096);
  double (*rows)[2] = malloc(16), (*other_rows)[3] = malloc(24);
  vector left = make(30);
  vector right = make(50);
  double *aligned = aligned_alloc(64, 64);
  fill(table, 100), fill(local, 40), fill(varying, 60), fill(grown, 9), fill(aligned, 7);
  fill(*rows, 2), fill(*other_rows, 3), fill(left.values, 30), fill(right.values, 50);
  grow(10);
  return 0;
}
