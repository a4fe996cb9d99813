// LLVM 22 merges a masked load into a select under the same mask, at the place of the select, even
// if a store in between changes the elements. Any loop of a rewritten function may get masks that
// it would not have had: it is new, or its sizes are hoisted, or the function is no longer inlined.
// So none may offer that chance. A freeze between the two costs nothing.
#ifndef FP_PASSES_POLLY_MASKED_LOADS_H
#define FP_PASSES_POLLY_MASKED_LOADS_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// On the original loops of a rewritten nest, which may be all that is left if its check folds.
constexpr llvm::StringLiteral FallbackLoop = "footprint.fallback";

/// In a function that holds a rewritten nest, freeze what loops with branches load from arrays that
/// they also write. Inlining brings in such nests and branches, so this runs after it.
struct PinMaskedLoadsPass : llvm::PassInfoMixin<PinMaskedLoadsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
