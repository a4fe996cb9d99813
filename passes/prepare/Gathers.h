// The vectorisers would gather the rows of a register tile, which is slower than loading each.
#ifndef FP_PASSES_PREPARE_GATHERS_H
#define FP_PASSES_PREPARE_GATHERS_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Turns gathers and scatters off in a function whose new loops invite them. LLVM has that switch
/// only among a function's target features, and does not inline a function whose features its
/// caller lacks, so this runs after the inliner.
struct AvoidGathersPass : llvm::PassInfoMixin<AvoidGathersPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
