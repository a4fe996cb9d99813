// Polly counts a loop from its start, so where j starts at i + 1, the rows of a register tile reach
// b[k][j] by different sums. No later pass sees that they load the same element.
#ifndef FP_PASSES_POLLY_SHARED_LOADS_H
#define FP_PASSES_POLLY_SHARED_LOADS_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Gives the loads of one address in an iteration of a new loop one pointer.
struct ShareAddressesPass : llvm::PassInfoMixin<ShareAddressesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
