// Where a plan's buffers live: on the stack if they are small, else in a slot of the pool that
// optimize/loops/buffer_pool.h describes. No allocator is called.
#ifndef FP_PASSES_POLLY_BUFFERS_H
#define FP_PASSES_POLLY_BUFFERS_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// The most that the buffers of one region in "F" may take.
int64_t bufferBytes(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// The code that was generated for a Scop.
struct NewCode {
  llvm::BranchInst *Fork;                       ///< goes to it if true, else to the original
  llvm::SmallVector<llvm::BasicBlock *> Blocks; ///< the entry first
  llvm::BasicBlock *Exiting;                    ///< null if it never runs
};

/// Tell alias analysis that nothing else in "Code" reaches one of "Buffers".
void addBufferScopes(llvm::ArrayRef<llvm::AllocaInst *> Buffers, const NewCode &Code);

/// Give "Buffers" memory for as long as "Code" runs. If there is none, the original runs.
void placeBuffers(llvm::ArrayRef<llvm::AllocaInst *> Buffers, const NewCode &Code,
                  const polly::Scop &S, llvm::RegionInfo &Regions);

bool usesPool(const llvm::Function &F);

} // namespace footprint

#endif
