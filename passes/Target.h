// What a function's target, flags and attributes allow, and what a rewrite changes in them.
#ifndef FP_PASSES_TARGET_H
#define FP_PASSES_TARGET_H

#include "Rejections.h"

#include <llvm/IR/PassManager.h>

#include <optional>

namespace footprint
{

/// Return why no nest in "F" may be rewritten, if none may.
std::optional<Rejection> targetObstacle(const llvm::Function &F);

/// Call it once "F" has its new loops.
void finishFunction(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
