// However it is linked, a program runs as it did, and each thread is counted once.
// DEFINE: %{counts} = footprint report %t.profile --format json | python3 %S/Inputs/field.py "r['accesses']" "r['threads']"

// The library hides its symbols, has more thread-local data than dlopen keeps room for, and is
// closed before its thread ends.
// RUN: echo '{ global: fill; local: *; };' > %t.map
// RUN: footprint cc -O1 -DLIBRARY -shared -fPIC -Wl,--version-script=%t.map,-z,defs %s -o %t.so
// RUN: footprint cc -O1 %s -o %t && footprint profile -o %t.profile -- %t %t.so
// RUN: %{counts} | grep -x '8194 2'
// RUN: clang -O1 %s -o %t.plain && footprint profile -o %t.profile -- %t.plain %t.so
// RUN: %{counts} | grep -x '8192 1'

// Partial links leave the runtime to the last one.
// RUN: footprint cc -r -DLIBRARY %s -o %t.1.o && footprint cc -r -DCALLER %s -o %t.2.o
// RUN: footprint cc -static-pie %t.1.o %t.2.o -o %t && footprint profile -o %t.profile -- %t
// RUN: %{counts} | grep -x '8192 1'

#if defined(LIBRARY)
_Thread_local char scratch[8192];
void fill(void)
{
  for (int i = 0; i < 8192; i++)
    scratch[i] = 1;
}
#elif defined(CALLER)
void fill(void);
int main(void) { fill(); }
#else
#include <dlfcn.h>
#include <pthread.h>

volatile int is_open;

static void *use(void *path)
{
  void *library = dlopen(path, RTLD_NOW);
  is_open = 1;
  ((void (*)(void))dlsym(library, "fill"))();
  dlclose(library);
  return NULL;
}

int main(int argc, char **argv)
{
  pthread_t thread;
  pthread_create(&thread, NULL, use, argv[1]);
  return pthread_join(thread, NULL);
}
#endif
