// LLVM 22 merges a masked load into a select under the same mask, at the place of the select, even
// if a store in between changes the elements. New loops are vectorised where the original ones were
// not, so they must not offer that chance. A freeze between the two costs nothing.
#ifndef FP_PASSES_MASKED_LOADS_H
#define FP_PASSES_MASKED_LOADS_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// In generated loops with branches, freeze what is loaded from arrays that the loop also writes.
void pinMaskedLoads(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
