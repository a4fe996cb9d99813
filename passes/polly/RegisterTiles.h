// The elements of a register tile lie in rows and parts that alias analysis cannot tell apart.
#ifndef FP_PASSES_POLLY_REGISTER_TILES_H
#define FP_PASSES_POLLY_REGISTER_TILES_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// On a loop for which fp_is_unaliased_tile holds.
inline constexpr llvm::StringLiteral UnaliasedLoop = "footprint.unaliased";

/// Loads and stores each element of such a loop once an iteration, or once in all if it stays.
struct RegisterTilesPass : llvm::PassInfoMixin<RegisterTilesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
