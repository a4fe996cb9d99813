// A search for an extreme and its place keeps the first of equal values, and so orders a whole
// nest. If the nest walks down columns, each column finds its own extreme and then offers that by
// the same test. Ties and NaNs come out as before, and the columns can be searched together.
#ifndef FP_PASSES_PREPARE_COLUMN_SEARCHES_H
#define FP_PASSES_PREPARE_COLUMN_SEARCHES_H

#include <llvm/IR/Function.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

void splitExtremes(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
