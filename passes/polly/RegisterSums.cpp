#include "passes/polly/RegisterSums.h"

#include "passes/support/LoopProperties.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace footprint
{

using Accesses = SmallVector<Instruction *, 2>;

/// Return the accesses to each fixed element that "L" writes. An element that is not read first may
/// be read by another expression, and then there are none.
static SmallVector<Accesses> findSums(const Loop &L, ScalarEvolution &SE)
{
  MapVector<const SCEV *, Accesses> Elements;
  for (Instruction &I : *L.getHeader()) {
    Value *Address = getLoadStorePointerOperand(&I);
    if (I.mayReadOrWriteMemory() && (!Address || I.isVolatile() || I.isAtomic()))
      return {};
    if (Address && SE.isLoopInvariant(SE.getSCEV(Address), &L))
      Elements[SE.getSCEV(Address)].push_back(&I);
  }
  SmallVector<Accesses> Sums;
  for (const auto &[Address, Own] : Elements) {
    if (none_of(Own, IsaPred<StoreInst>))
      continue;
    bool IsMoved = false;
    if (!isa<LoadInst>(Own.front()) || !all_equal(map_range(Own, getLoadStoreType)) ||
        !L.makeLoopInvariant(getLoadStorePointerOperand(Own.front()), IsMoved))
      return {};
    Sums.push_back(Own);
  }
  return Sums;
}

static void keepInVariable(const Loop &L, ArrayRef<Instruction *> Sum)
{
  auto *First = cast<LoadInst>(Sum.front());
  Value *Address = First->getPointerOperand();
  Type *Element = First->getType();
  IRBuilder<> Builder(&First->getFunction()->getEntryBlock().front());
  Value *Variable = Builder.CreateAlloca(Element);
  Builder.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  Builder.CreateStore(Builder.CreateAlignedLoad(Element, Address, First->getAlign()), Variable);
  Builder.SetInsertPoint(L.getExitBlock()->getFirstInsertionPt());
  Builder.CreateAlignedStore(Builder.CreateLoad(Element, Variable), Address, First->getAlign());
  for (Instruction *Each : Sum)
    Each->setOperand(isa<StoreInst>(Each) ? StoreInst::getPointerOperandIndex()
                                          : LoadInst::getPointerOperandIndex(),
                     Variable);
}

PreservedAnalyses RegisterSumsPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (findOptionMDForLoop(L, SummingLoop) && L->getNumBlocks() == 1 && L->isLoopSimplifyForm() &&
        L->getExitBlock())
      for (const Accesses &Sum : findSums(*L, FAM.getResult<ScalarEvolutionAnalysis>(F)))
        keepInVariable(*L, Sum);
  removeFromGenerated(F, SummingLoop);
  return PreservedAnalyses::none().preserveSet<CFGAnalyses>();
}

} // namespace footprint
