// Making addresses affine.
#ifndef FP_PASSES_PREPARE_ADDRESSES_H
#define FP_PASSES_PREPARE_ADDRESSES_H

#include <llvm/Analysis/LoopInfo.h>

namespace footprint
{

/// The rows of a[i*n + j] can be recovered only if the subscript is computed in the pointer's
/// width. Widening the iterators would do that too, but loses their names and exit tests.
void widenSubscripts(llvm::BasicBlock &Block);

/// Restate the addresses of "Nest" in ways that are right under a condition, which is computed in
/// its preheader and returned. It includes that no store changes what "Exposed" load.
/// Return null if that cannot be tested: the nest must then never run.
llvm::Value *simplifyAddresses(llvm::Loop &Nest, llvm::ArrayRef<llvm::LoadInst *> Exposed,
                               llvm::FunctionAnalysisManager &FAM);

/// Return whether an address or a loop's exit test in "Nest" is computed from "Source".
bool steersNest(const llvm::Value &Source, const llvm::Loop &Nest);

/// Return whether a load or store in "L" moves by anything but one element an iteration.
bool hasStridedAccess(const llvm::Loop &L, llvm::ScalarEvolution &SE);

} // namespace footprint

#endif
