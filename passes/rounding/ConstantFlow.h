// New loops can keep a constant from an operation that rounds constants otherwise, anywhere in the
// module: see optimize/constants/flow.h. Such a function waits until LLVM has inlined and
// simplified.
#ifndef FP_PASSES_ROUNDING_CONSTANTFLOW_H
#define FP_PASSES_ROUNDING_CONSTANTFLOW_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Marks the functions that have to wait.
struct ConstantFlowPass : llvm::PassInfoMixin<ConstantFlowPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM);
};

} // namespace footprint

#endif
