// What a function's target, flags and attributes allow, and what a rewrite changes in them.
#ifndef FP_PASSES_POLLY_TARGET_H
#define FP_PASSES_POLLY_TARGET_H

#include "passes/support/Rejections.h"

#include <llvm/IR/PassManager.h>
#include <polly/ScopInfo.h>

#include <optional>

namespace footprint
{

/// Return why no nest in "F" may be rewritten, if none may.
std::optional<Rejection> targetObstacle(const llvm::Function &F);

/// Give "S", which is in a working copy of "F", what new code needs to do as the original does: a
/// check for overlap, and notes on rounding. Return why it must stay as it is, if it must.
std::optional<Rejection> secureRegion(polly::Scop &S, llvm::Function &F,
                                      llvm::FunctionAnalysisManager &FAM, bool IsBeforeInlining);

/// Call it once "F" has its new loops.
void finishFunction(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
