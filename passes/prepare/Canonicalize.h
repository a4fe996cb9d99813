// Bringing a function into the form in which Polly recognises its loops.
#ifndef FP_PASSES_PREPARE_CANONICALIZE_H
#define FP_PASSES_PREPARE_CANONICALIZE_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

enum class Purpose {
  Report,  ///< Keep every load and store, so that the counts are the source's.
  Rewrite, ///< Remove whatever stands in the way of a new order.
};

void canonicalize(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, Purpose For);

} // namespace footprint

#endif
