// Rows behind a table of pointers, as in "double **a". One block or successive allocations leave
// them evenly spaced, and a special version can then compute their addresses.
#ifndef FP_PASSES_PREPARE_ROWTABLES_H
#define FP_PASSES_PREPARE_ROWTABLES_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Replace the loads from one such table in "Nest", behind a check of its entries that goes to
/// "Failed". Return whether there was one; analyses are then out of date.
bool computeRowAddresses(const llvm::Loop &Nest, llvm::BasicBlock &Failed,
                         llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
