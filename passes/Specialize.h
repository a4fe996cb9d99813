// A second version of a nest that is not affine as it stands, behind tests that make it so.
#ifndef FP_PASSES_SPECIALIZE_H
#define FP_PASSES_SPECIALIZE_H

#include <llvm/Analysis/LoopInfo.h>

namespace footprint
{

/// Return whether "Nest" has inner loops, one exit, no calls or pragmas that forbid a rewrite, and
/// no loop that is finished.
bool canSpecialize(const llvm::Loop &Nest);

/// Specialise the largest nests that allow it. Their general versions are marked as finished.
void specializeNests(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
