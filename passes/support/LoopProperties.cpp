#include "passes/support/LoopProperties.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace footprint
{

static constexpr StringLiteral Finished = "footprint.finished";
static constexpr StringLiteral Skippable = "footprint.may_be_skipped";
static constexpr StringLiteral Inspected = "footprint.lacks_test";
static constexpr StringLiteral Generated = "footprint.generated";
static constexpr StringLiteral Inherited = "footprint.inherited_directive";

void setProperty(const Loop &L, StringRef Name, ArrayRef<Metadata *> Values)
{
  LLVMContext &Context = L.getHeader()->getContext();
  SmallVector<Metadata *> Operands{MDString::get(Context, Name)};
  append_range(Operands, Values);
  MDNode *Property = MDNode::get(Context, Operands);
  if (findOptionMDForLoop(&L, Name) != Property)
    L.setLoopID(makePostTransformationMetadata(Context, L.getLoopID(), {Name}, {Property}));
}

void removeProperty(const Loop &L, StringRef Name)
{
  if (!findOptionMDForLoop(&L, Name))
    return;
  MDNode *Rest =
      makePostTransformationMetadata(L.getHeader()->getContext(), L.getLoopID(), {Name}, {});
  L.setLoopID(Rest->getNumOperands() > 1 ? Rest : nullptr);
}

void markFinished(const Loop &L)
{
  setProperty(L, Finished);
}

bool isFinished(const Loop &L)
{
  return findOptionMDForLoop(&L, Finished) != nullptr;
}

void reopen(const Loop &L)
{
  removeProperty(L, Finished);
}

void markMayBeSkipped(const Loop &L)
{
  setProperty(L, Skippable);
}

bool mayBeSkipped(const Loop &L)
{
  return findOptionMDForLoop(&L, Skippable) != nullptr;
}

void markLacksTest(const Loop &L)
{
  setProperty(L, Inspected);
}

bool lacksTest(const Loop &L)
{
  return findOptionMDForLoop(&L, Inspected) != nullptr;
}

void markGenerated(const Loop &L)
{
  markFinished(L);
  setProperty(L, Generated);
}

bool isGenerated(const Loop &L)
{
  return findOptionMDForLoop(&L, Generated) != nullptr;
}

/// Return the properties of the generated loop whose latch is "Block", or null.
static MDNode *generatedLoopOf(const BasicBlock &Block)
{
  MDNode *Properties = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
  return findOptionMDForLoopID(Properties, Generated) ? Properties : nullptr;
}

bool hasGeneratedLoop(const Function &F)
{
  return any_of(F, generatedLoopOf);
}

void removeFromGenerated(Function &F, StringRef Name)
{
  // The latches of one loop must keep sharing a node.
  DenseMap<MDNode *, MDNode *> Replacements;
  for (BasicBlock &Block : F)
    if (MDNode *Old = generatedLoopOf(Block); findOptionMDForLoopID(Old, Name)) {
      MDNode *&New = Replacements[Old];
      if (!New)
        New = makePostTransformationMetadata(F.getContext(), Old, {Name}, {});
      Block.getTerminator()->setMetadata(LLVMContext::MD_loop, New);
    }
}

void inheritDirective(const Loop &L)
{
  setProperty(L, Inherited);
}

bool hasUserDirective(const Loop &L)
{
  return findOptionMDForLoop(&L, Inherited) || hasVectorizeTransformation(&L) == TM_ForcedByUser ||
         hasUnrollTransformation(&L) == TM_ForcedByUser ||
         hasUnrollAndJamTransformation(&L) == TM_ForcedByUser ||
         hasDistributeTransformation(&L) == TM_ForcedByUser || hasDisableAllTransformsHint(&L);
}

} // namespace footprint
