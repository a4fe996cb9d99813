// The sums of a register tile lie in different rows, which alias analysis cannot tell apart.
#ifndef FP_PASSES_POLLY_REGISTER_SUMS_H
#define FP_PASSES_POLLY_REGISTER_SUMS_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// On a loop for which fp_has_separate_sums holds.
inline constexpr llvm::StringLiteral SummingLoop = "footprint.sums";

/// Moves the elements that such a loop updates and does not move into local variables.
struct RegisterSumsPass : llvm::PassInfoMixin<RegisterSumsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
