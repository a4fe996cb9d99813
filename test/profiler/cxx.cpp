// C++ with exceptions, a library opened later, and recursion that only tail calls keep shallow.
// RUN: footprint c++ -O2 -DLIBRARY -shared -fPIC %s -o %t.so && footprint c++ -O2 %s -o %t
// RUN: footprint profile -o %t.profile -- %t %t.so | grep -x 'caught 1'
// RUN: footprint report %t.profile --details | FileCheck %s
// CHECK-NOT: 2 threads
// CHECK-DAG: weights{{.*}}heap, {{.*}}cxx.cpp
// CHECK-DAG: shelf{{.*}}global

#ifdef LIBRARY
int shelf[100000];
extern "C" void stock()
{
  for (int &item : shelf)
    item++;
}
#else
#include <cstdio>
#include <dlfcn.h>
#include <vector>

bool odd(long n);
__attribute__((noinline)) bool even(long n) { return n == 0 || odd(n - 1); }
__attribute__((noinline)) bool odd(long n) { return n != 0 && even(n - 1); }

int main(int argc, char **argv)
{
  try {
    std::vector<double> weights(100000);
    for (double &weight : weights)
      weight += argc;
    reinterpret_cast<void (*)()>(dlsym(dlopen(argv[1], RTLD_NOW), "stock"))();
    throw weights[7];
  } catch (double) {
    std::printf("caught %d\n", even(5000000L * argc));
  }
}
#endif
