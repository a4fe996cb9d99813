/* Stops a compiler of another release of LLVM before it calls the plugin, which would crash it. */
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <stdlib.h>

static const void *file_of(const void *address)
{
  Dl_info info;
  return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* The plugin brings its own libLLVM, but a search by name meets the program's first. Every release
 * has LLVMContextCreate. Those before 16 lack LLVMGetVersion, so that one is then found in ours. */
__attribute__((constructor(101))) static void check_host_version(void)
{
  void *get_version = dlsym(RTLD_DEFAULT, "LLVMGetVersion");
  char found[32] = "15 or older";
  if (!get_version)
    return;
  if (file_of(get_version) == file_of(dlsym(RTLD_DEFAULT, "LLVMContextCreate"))) {
    unsigned major = 0, minor = 0, patch = 0;
    ((void (*)(unsigned *, unsigned *, unsigned *))get_version)(&major, &minor, &patch);
    if (major == LLVM_VERSION_MAJOR && minor == LLVM_VERSION_MINOR)
      return;
    snprintf(found, sizeof found, "%u.%u", major, minor);
  }
  fprintf(stderr,
          "error: footprint: the plugin needs LLVM %d.%d, but this program has LLVM %s; "
          "use clang-%d, flang-%d or opt-%d\n",
          LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, found, LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR,
          LLVM_VERSION_MAJOR);
  /* Loading cannot be refused, and two copies of LLVM are not safe to shut down. */
  _Exit(EXIT_FAILURE);
}
