// A second version of a nest that is not affine as it stands, behind tests that make it so.
#ifndef FP_PASSES_PREPARE_SPECIALIZE_H
#define FP_PASSES_PREPARE_SPECIALIZE_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/ValueHandle.h>

namespace footprint
{

/// Return whether "Nest" has inner loops, one exit, no calls or pragmas that forbid a rewrite, and
/// no loop that is finished.
bool canSpecialize(const llvm::Loop &Nest);

/// The two versions of a nest.
struct Versions {
  llvm::WeakVH Fork;    ///< a branch that goes on to the tests, or to the general version if false
  llvm::WeakVH Special; ///< a header
  llvm::WeakVH General; ///< a header
};

/// Specialise the largest nests that allow it and are wanted. Their general versions are marked as
/// finished.
llvm::SmallVector<Versions> specializeNests(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                                            llvm::function_ref<bool(const llvm::Loop &)> IsWanted);

} // namespace footprint

#endif
