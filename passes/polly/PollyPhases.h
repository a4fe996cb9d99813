// Polly's phases under our budgets. Polly does not expect isl to fail, and would abort or crash on
// what it returns then. So a phase is left at isl's first error, without returning through Polly.
#ifndef FP_PASSES_POLLY_POLLY_PHASES_H
#define FP_PASSES_POLLY_POLLY_PHASES_H

#include <llvm/ADT/STLFunctionalExtras.h>

struct isl_ctx;

namespace footprint
{

// Both need a live PollyOptions, and a phase that changes no IR. They return false if it was left.
// What it had allocated then leaks, and its Scop is good only for being destroyed.

/// For a phase that works in "Isl", under the budget that is in force.
bool runPollyPhase(isl_ctx *Isl, llvm::function_ref<void()> Phase);

/// For a phase that makes its own isl context, which gets a budget of "Operations".
bool runPollyBuilder(unsigned long Operations, llvm::function_ref<void()> Phase);

} // namespace footprint

#endif
