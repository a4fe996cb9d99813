// Keeping attributes true when a function gets new loops.
#ifndef FP_PASSES_SUPPORT_ATTRIBUTES_H
#define FP_PASSES_SUPPORT_ATTRIBUTES_H

#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Whether "Holds" for "F", or for a function in its module that leads to it.
bool anyCaller(const llvm::Function &F, bool IfTooMany,
               llvm::function_ref<bool(const llvm::Function &)> Holds);

/// Return whether "F", or a function that calls it, says that it writes no memory. Such a promise
/// may be the user's "const" or "pure", so it is to be kept, not withdrawn.
bool runsInPureFunction(const llvm::Function &F);

/// Withdraw what the new code of "F" makes untrue, from "F", its calls and all its callers. It may
/// compare addresses and read back what it has written; and with "UsesPool", synchronise and write
/// to a global.
void weakenAttributes(llvm::Function &F, bool UsesPool, llvm::FunctionAnalysisManager &FAM);

/// A function that waits is neither rewritten nor inlined by us until LLVM has inlined.
void beginWait(llvm::Function &F);
bool isWaiting(const llvm::Function &F);
void endWait(llvm::Function &F);

} // namespace footprint

#endif
