// RUN: clang++ -std=c++11 -Wall -Wextra -pedantic -Werror -I "%root/include" "%s" \
// RUN:   "%build/lib/libfootprint-reorder.a" -o "%t" && "%t" | FileCheck "%s"
// CHECK: cadb 0 1 1 2

#include <footprint/reorder.h>

#include <cstdio>

int main()
{
  char names[] = "abcd";
  int edges[] = {2, 0, 0, 3};
  fp_interactions list = {2, 2, sizeof(int), {edges}, 0};
  size_t order[4];
  if (!fp_order_by_first_touch(&list, 4, order, nullptr) ||
      !fp_permute(names, 4, 1, order, nullptr) || !fp_renumber(&list, 4, order, nullptr))
    return 1;
  std::printf("%s %d %d %d %d\n", names, edges[0], edges[1], edges[2], edges[3]);
}
