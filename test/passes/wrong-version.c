// A compiler of another release is told which one the plugin needs. This program stands for it.
// RUN: clang -rdynamic %s -o %t.new -DMAJOR=99
// RUN: not %t.new %plugin 2>&1 | FileCheck %s -DFOUND=99.1
// RUN: clang -rdynamic %s -o %t.old
// RUN: not %t.old %plugin 2>&1 | FileCheck %s '-DFOUND=15 or older'
// CHECK: error: footprint: the plugin needs LLVM [[NEEDED:[0-9]+]].{{[0-9]+}}, but this program has LLVM [[FOUND]]; use clang-[[NEEDED]]
#include <dlfcn.h>

void LLVMContextCreate(void)
{
}

#ifdef MAJOR
void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch)
{
  *major = MAJOR, *minor = 1, *patch = 0;
}
#endif

int main(int count, char **words)
{
  dlopen(words[count - 1], RTLD_LAZY | RTLD_GLOBAL);
}
