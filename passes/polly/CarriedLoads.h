// Where one iteration loads what the next will, GVN hands the value on in a PHI. The vectoriser
// gives up on a loop in which two such values wait for each other, as in a jammed stencil.
#ifndef FP_PASSES_POLLY_CARRIED_LOADS_H
#define FP_PASSES_POLLY_CARRIED_LOADS_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Loads those values again, in new loops that carry no dependence.
struct ReloadCarriedPass : llvm::PassInfoMixin<ReloadCarriedPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
