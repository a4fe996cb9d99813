// isl has no error callback. All that it does on an error is to write to "stderr", which glibc lets
// a program replace with a stream of its own. Writing to ours jumps out of the phase. LLVM does not
// use that stream, and whatever another thread writes meanwhile is passed on.
#include "passes/polly/PollyPhases.h"

#include <isl/options.h>
#include <llvm/ADT/StringRef.h>

#include <csetjmp>
#include <cstdio>
#include <stdio_ext.h>
#include <unistd.h>
#include <utility>

using namespace llvm;

namespace footprint
{

static thread_local std::jmp_buf *Exit;

static ssize_t onWrite(void *, const char *Text, size_t Length)
{
  if (Exit)
    std::longjmp(*Exit, 1); // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
  return write(STDERR_FILENO, Text, Length);
}

/// Without a buffer or a lock, the stream has no state that a jump could leave behind.
static FILE *openTrap()
{
  FILE *Trap = fopencookie(nullptr, "w", {nullptr, onWrite, nullptr, nullptr});
  if (Trap) {
    setvbuf(Trap, nullptr, _IONBF, 0);
    __fsetlocking(Trap, FSETLOCKING_BYCALLER);
  }
  return Trap;
}

static bool runsToEnd(function_ref<void()> Phase)
{
  std::jmp_buf Here;
  if (setjmp(Here)) // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
    return false;
  Exit = &Here;
  Phase();
  return true;
}

static bool runUntilError(function_ref<void()> Phase)
{
  static FILE *const Trap = openTrap();
  if (!Trap)
    return false;
  FILE *Usual = std::exchange(stderr, Trap);
  bool IsDone = runsToEnd(Phase);
  Exit = nullptr;
  stderr = Usual;
  return IsDone;
}

bool runPollyPhase(isl_ctx *Isl, function_ref<void()> Phase)
{
  isl_options_set_on_error(Isl, ISL_ON_ERROR_WARN);
  bool IsDone = runUntilError(Phase);
  isl_options_set_on_error(Isl, ISL_ON_ERROR_CONTINUE);
  return IsDone;
}

/// A new context takes its limit from the default of an option, and reports errors to "stderr".
static unsigned long exchangeDefaultLimit(unsigned long Operations)
{
  isl_arg *Option = isl_options_args.args;
  while (StringRef(Option->long_name) != "max-operations")
    Option++;
  return std::exchange(Option->u.ul.default_value, Operations);
}

bool runPollyBuilder(unsigned long Operations, function_ref<void()> Phase)
{
  unsigned long Usual = exchangeDefaultLimit(Operations);
  bool IsDone = runUntilError(Phase);
  exchangeDefaultLimit(Usual);
  return IsDone;
}

} // namespace footprint
