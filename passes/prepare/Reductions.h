// Updates whose order does not matter. In registers they are chains of PHIs and copies, which say
// nothing of that, so one that spans a whole nest goes to memory while Polly works.
#ifndef FP_PASSES_PREPARE_REDUCTIONS_H
#define FP_PASSES_PREPARE_REDUCTIONS_H

#include "passes/support/Core.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace footprint
{

bool mayReduce(const llvm::Loop &Nest);
/// It does nothing unless "Nest" is in simple and closed form.
void demoteReductions(llvm::Loop &Nest, const llvm::LoopInfo &Loops);

/// A store of what was loaded from its address, combined with other values by one operation.
struct Update {
  fp_reduction Kind = FP_NO_REDUCTION;
  llvm::LoadInst *Load = nullptr;
  llvm::SmallVector<llvm::Instruction *, 2> Steps;
};

Update findUpdate(llvm::StoreInst &Store);

/// Where an update of an integer takes its value from the one before, let it load that again, so
/// that each stands alone.
void reloadRunningValues(llvm::BasicBlock &Block);

/// If "Body" is a whole loop that does much besides a sum in order, give that sum a block, and so a
/// statement, of its own. Analyses are left out of date.
void separateRunningSums(llvm::BasicBlock &Body);

} // namespace footprint

#endif
