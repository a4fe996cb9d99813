// A loop that the user asks to vectorise or unroll keeps the loops inside it as they are. With new
// ones the request could fail, which Clang warns of, or multiply a large body.
#ifndef FP_PASSES_PREPARE_DIRECTIVES_H
#define FP_PASSES_PREPARE_DIRECTIVES_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Marks the inner loops, so that they are still known after the outer one is unrolled.
struct InheritDirectivesPass : llvm::PassInfoMixin<InheritDirectivesPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
