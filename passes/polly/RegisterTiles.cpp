#include "passes/polly/RegisterTiles.h"

#include "passes/support/LoopProperties.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace footprint
{

using Accesses = SmallVector<Instruction *, 2>;

/// Return the accesses to each element. One that is written but not read first may be read by
/// another expression, and then there are none.
static SmallVector<Accesses> findElements(const Loop &L, ScalarEvolution &SE)
{
  MapVector<const SCEV *, Accesses> Elements;
  for (Instruction &I : *L.getHeader()) {
    Value *Address = getLoadStorePointerOperand(&I);
    if (I.mayReadOrWriteMemory() && (!Address || I.isVolatile() || I.isAtomic()))
      return {};
    if (Address)
      Elements[SE.getSCEV(Address)].push_back(&I);
  }
  bool IsPlain = all_of(make_second_range(Elements), [](const Accesses &Own) {
    return isa<LoadInst>(Own.front()) && all_equal(map_range(Own, getLoadStoreType));
  });
  return IsPlain ? to_vector(make_second_range(Elements)) : SmallVector<Accesses>();
}

/// Leave the first load, and the last store if there is one. Return that.
static StoreInst *forwardValues(ArrayRef<Instruction *> Element)
{
  Value *Current = Element.front();
  StoreInst *Last = nullptr;
  for (Instruction *Each : Element.drop_front()) {
    Instruction *Idle = Each;
    if (auto *Store = dyn_cast<StoreInst>(Each)) {
      Current = Store->getValueOperand();
      Idle = std::exchange(Last, Store);
    } else {
      Each->replaceAllUsesWith(Current);
    }
    if (Idle)
      Idle->eraseFromParent();
  }
  return Last;
}

static void keepInRegister(const Loop &L, ArrayRef<Instruction *> Element)
{
  auto *Load = cast<LoadInst>(Element.front());
  StoreInst *Store = forwardValues(Element);
  bool IsMoved = false;
  if (!L.makeLoopInvariant(Load->getPointerOperand(), IsMoved))
    return;
  Load->moveBefore(L.getLoopPreheader()->getTerminator()->getIterator());
  Load->setMetadata(LLVMContext::MD_access_group, nullptr);
  if (!Store)
    return;
  PHINode *Sum = PHINode::Create(Load->getType(), 2, "", L.getHeader()->begin());
  Load->replaceAllUsesWith(Sum);
  Sum->addIncoming(Load, L.getLoopPreheader());
  Sum->addIncoming(Store->getValueOperand(), L.getHeader());
  Store->moveBefore(L.getExitBlock()->getFirstInsertionPt());
  Store->setMetadata(LLVMContext::MD_access_group, nullptr);
  Store->setOperand(StoreInst::getPointerOperandIndex(), Load->getPointerOperand());
}

/// The vectoriser bets that a stride of n elements is one, and leaves the loop scalar where it is
/// not. It makes no such bet on a stride in bytes.
static void countStridesInBytes(const Loop &L, ScalarEvolution &SE)
{
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : make_early_inc_range(*Block)) {
      auto *Address = dyn_cast<GetElementPtrInst>(&I);
      const auto *Walk = Address && SE.isSCEVable(I.getType())
                             ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Address))
                             : nullptr;
      if (!Walk || Walk->getLoop() != &L || isa<SCEVConstant>(Walk->getStepRecurrence(SE)))
        continue;
      IRBuilder<> Builder(Address);
      Address->replaceAllUsesWith(Builder.CreatePtrAdd(
          Address->getPointerOperand(), emitGEPOffset(&Builder, I.getDataLayout(), Address)));
      Address->eraseFromParent();
    }
}

PreservedAnalyses RegisterTilesPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (findOptionMDForLoop(L, UnaliasedLoop) && L->getNumBlocks() == 1 &&
        L->isLoopSimplifyForm() && L->getExitBlock())
      for (const Accesses &Element : findElements(*L, SE))
        keepInRegister(*L, Element);
    if (L->isInnermost() && isGenerated(*L))
      countStridesInBytes(*L, SE);
  }
  removeFromGenerated(F, UnaliasedLoop);
  return PreservedAnalyses::none().preserveSet<CFGAnalyses>();
}

} // namespace footprint
