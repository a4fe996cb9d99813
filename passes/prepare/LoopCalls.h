// A loop that calls functions with loops is one nest once they are inlined. LLVM may not inline
// them, and what it simplifies first is harder to model, so a working copy does it early.
#ifndef FP_PASSES_PREPARE_LOOPCALLS_H
#define FP_PASSES_PREPARE_LOOPCALLS_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

/// Return the largest loops whose calls can all be inlined, if that brings in a loop.
llvm::SmallVector<const llvm::Loop *> nestsThroughCalls(const llvm::LoopInfo &Loops);

/// Inline all that "Nest" calls.
void inlineCalls(const llvm::Loop &Nest, llvm::FunctionAnalysisManager &FAM);

/// Whether that has put a loop into "L".
bool holdsInlinedLoop(const llvm::Loop &L);
void forgetInlinedLoops(const llvm::LoopInfo &Loops);

} // namespace footprint

#endif
