// New code must round as the original would.
//
// LLVM leaves open whether a*b + c is rounded once or twice, both for llvm.fmuladd and under the
// flag "contract". It settles that late, by what is constant, hoisted or adjacent by then, and new
// loops change all three. So we work out what the original would get, and spell it out in the new
// code: as llvm.fma, or as a product and a sum that may not be contracted. Where that is in doubt,
// the nest stays as it is.
#ifndef FP_PASSES_ROUNDING_ROUNDING_H
#define FP_PASSES_ROUNDING_ROUNDING_H

#include "passes/support/Rejections.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/PassManager.h>
#include <polly/ScopInfo.h>

namespace footprint
{

/// Whether "Call" is to a function of floating-point numbers that libraries may round differently.
bool isInexact(const llvm::CallBase &Call, const llvm::TargetLibraryInfo &Library);
bool isPowerCall(const llvm::CallBase &Call, const llvm::TargetLibraryInfo &Library);

/// Whether results of "L" depend on which of its iterations are vectorised, as under -fveclib.
bool callsVectorLibrary(const llvm::Loop &L, const llvm::TargetLibraryInfo &Library);

/// Note on the Scop's instructions how each is rounded, or return why that cannot be told.
/// The Scop is in a copy of "Original".
std::optional<Rejection> recordRounding(polly::Scop &S, llvm::FunctionAnalysisManager &FAM,
                                        const llvm::Function &Original, bool IsBeforeInlining);

} // namespace footprint

#endif
