// Polly models a choice between two affine things only if it is a branch.
#ifndef FP_PASSES_PREPARE_CHOICES_H
#define FP_PASSES_PREPARE_CHOICES_H

#include <llvm/Analysis/LoopInfo.h>

namespace footprint
{

/// Turn an access such as a[i ? i - 1 : n - 1] into a branch with an access in each arm, for the
/// choices on data or for the others. Return how many that are. Analyses are not kept up to date.
unsigned branchOnSubscripts(const llvm::Loop &Nest, bool OnData = false);

/// Whether data choose between two addresses, which both move along a row.
bool hasSubscriptOnData(llvm::Instruction &Access, const llvm::Loop &L);

/// Turn the selects that && and || become back into branches, where they test iterators and sizes
/// inside a loop. Analyses are not kept up to date.
void branchOnConditions(llvm::Function &F, const llvm::LoopInfo &Loops);

/// Whether "V" is computed from what is loaded at a moving address, or from anything but integers.
bool dependsOnData(const llvm::Value *V, unsigned Depth = 0);

} // namespace footprint

#endif
