// memset and memcpy in a nest, as the loops and assignments that they were made from.
#ifndef FP_PASSES_PREPARE_BLOCK_COPIES_H
#define FP_PASSES_PREPARE_BLOCK_COPIES_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>

namespace footprint
{

/// Whether "I" clears or copies memory in a way that expandBlockCopies may restate.
bool isPlainBlockCopy(const llvm::Instruction &I);

/// A copy of a small structure becomes one load and one store. A run of elements becomes a loop, if
/// "Nest" shows their type. Analyses are left out of date.
void expandBlockCopies(const llvm::Loop &Nest, llvm::ScalarEvolution &SE);

} // namespace footprint

#endif
