#include "passes/polly/SizeTest.h"

#include <llvm/Analysis/DomTreeUpdater.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace footprint
{

/// Return those of the block's values that take an address or a check for overflow to find.
static SmallPtrSet<const Value *, 32> costlyValues(const BasicBlock &Block)
{
  SmallPtrSet<const Value *, 32> Costly;
  for (const Instruction &I : Block)
    if (isa<CallInst>(I) || any_of(I.operand_values(), [&](const Value *Operand) {
          return Operand->getType()->isPointerTy() || Costly.contains(Operand);
        }))
      Costly.insert(&I);
  return Costly;
}

void testSizesFirst(BranchInst &Fork, const polly::Scop &S, RegionInfo &Regions)
{
  BasicBlock *Before = Fork.getParent();
  auto Costly = costlyValues(*Before);
  SmallVector<Value *> First;
  SmallVector<Value *> Later;
  for (SmallVector<Value *> Terms = {Fork.getCondition()}; !Terms.empty();) {
    Value *Term = Terms.pop_back_val();
    auto *Both = dyn_cast<BinaryOperator>(Term);
    if (Costly.contains(Term) && Both && Both->getOpcode() == Instruction::And)
      append_range(Terms, Both->operand_values());
    else
      (Costly.contains(Term) ? Later : First).push_back(Term);
  }
  if (Later.empty() || all_of(First, IsaPred<Constant>))
    return;

  // InstCombine sinks the costly values into the new block. Later Scops need the analyses.
  DomTreeUpdater Dominators(S.getDT(), DomTreeUpdater::UpdateStrategy::Eager);
  Instruction *End =
      SplitBlockAndInsertIfThen(IRBuilder<>(&Fork).CreateAnd(First), Fork.getIterator(), false,
                                nullptr, &Dominators, S.getLI());
  for (BasicBlock *Added : {End->getParent(), Fork.getParent()})
    Regions.setRegionFor(Added, Regions.getRegionFor(Before));
  IRBuilder<> Builder(&Fork);
  PHINode *Holds = Builder.CreatePHI(Builder.getInt1Ty(), 2);
  Holds->addIncoming(Builder.getFalse(), Before);
  Holds->addIncoming(IRBuilder<>(End).CreateAnd(Later), End->getParent());
  Fork.setCondition(Holds);
}

} // namespace footprint
