// Where one iteration loads what the next will, GVN hands the value on in a PHI. The vectoriser
// gives up on a loop in which two such values wait for each other, as in a jammed stencil. And the
// PHI ties each row of a recurrence to one variable, so that no two rows can run at once.
#ifndef FP_PASSES_PREPARE_CARRIED_LOADS_H
#define FP_PASSES_PREPARE_CARRIED_LOADS_H

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Loads those values again, in new loops that carry no dependence.
struct ReloadCarriedPass : llvm::PassInfoMixin<ReloadCarriedPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

/// The same in an innermost loop that waits for what it last stored, and so has time to spare.
void reloadBesideRecurrence(const llvm::Loop &L, llvm::ScalarEvolution &SE);

} // namespace footprint

#endif
