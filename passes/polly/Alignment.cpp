#include "passes/polly/Alignment.h"

#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace footprint
{

static Align naturalAlignment(const Instruction &Access)
{
  return Access.getDataLayout().getABITypeAlign(getLoadStoreType(&Access));
}

Align sureAlignment(const polly::Scop &S)
{
  constexpr uint64_t OfPollysBuffers = 64;
  Align Least(OfPollysBuffers);
  for (const BasicBlock *Block : S.blocks())
    for (const Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I) && getLoadStoreAlignment(&I) < naturalAlignment(I))
        Least = std::min(Least, getLoadStoreAlignment(&I));
  // A scalar may be kept in an element of another type, such as a vector in a wide integer.
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement) {
      const DataLayout &Layout = S.getFunction().getDataLayout();
      Align Home = Layout.getABITypeAlign(Access->getLatestScopArrayInfo()->getElementType());
      if (Access->isOriginalScalarKind() && Access->isLatestArrayKind() &&
          Home < Layout.getABITypeAlign(Access->getElementType()))
        Least = std::min(Least, Home);
    }
  return Least;
}

static void limit(Instruction &Access, Align Sure)
{
  setLoadStoreAlignment(&Access,
                        std::min({getLoadStoreAlignment(&Access), naturalAlignment(Access), Sure}));
}

void limitPreloadAlignment(polly::Scop &S, Align Sure)
{
  for (const polly::InvariantEquivClassTy &Same : S.invariantEquivClasses())
    for (const polly::MemoryAccess *Access : Same.InvariantAccesses)
      limit(*Access->getAccessInstruction(), Sure);
}

void limitAlignment(ArrayRef<BasicBlock *> NewBlocks, Align Sure)
{
  for (BasicBlock *Block : NewBlocks)
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        limit(I, Sure);
}

} // namespace footprint
