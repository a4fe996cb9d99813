#include "passes/polly/CarriedLoads.h"

#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace footprint
{

/// Return whether the rest of the preheader leaves memory as "First" saw it.
static bool isFresh(const LoadInst &First, const Loop &L)
{
  return First.getParent() == L.getLoopPreheader() &&
         none_of(make_range(First.getIterator(), First.getParent()->end()),
                 [](const Instruction &I) { return I.mayWriteToMemory(); });
}

static bool reload(PHINode &Carried, const Loop &L, ScalarEvolution &SE)
{
  auto *First = dyn_cast<LoadInst>(Carried.getIncomingValueForBlock(L.getLoopPreheader()));
  auto *Next = dyn_cast<LoadInst>(Carried.getIncomingValueForBlock(L.getLoopLatch()));
  if (!First || !Next || !Next->isSimple() || !isFresh(*First, L))
    return false;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Next->getPointerOperand()));
  const auto *Step =
      Walk && Walk->getLoop() == &L ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  if (!Step || SE.getMinusSCEV(Walk->getStart(), SE.getSCEV(First->getPointerOperand())) != Step)
    return false;
  IRBuilder<> Builder(L.getHeader(), L.getHeader()->begin());
  PHINode *Address = Builder.CreatePHI(First->getPointerOperandType(), 2);
  Builder.SetInsertPoint(L.getHeader()->getFirstInsertionPt());
  LoadInst *Again = Builder.CreateAlignedLoad(Carried.getType(), Address,
                                              std::min(First->getAlign(), Next->getAlign()));
  Again->copyMetadata(*Next, {LLVMContext::MD_access_group});
  Address->addIncoming(First->getPointerOperand(), L.getLoopPreheader());
  Address->addIncoming(Builder.CreatePtrAdd(Address, Step->getValue()), L.getLoopLatch());
  SE.forgetValue(&Carried);
  Carried.replaceAllUsesWith(Again);
  Carried.eraseFromParent();
  return true;
}

PreservedAnalyses ReloadCarriedPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  bool IsChanged = false;
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->isInnermost() || !isGenerated(*L) || !L->getLoopPreheader() || !L->getLoopLatch() ||
        !L->isAnnotatedParallel())
      continue;
    ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
    // One that takes its value from another can follow it.
    while (any_of(L->getHeader()->phis(), [&](PHINode &Each) { return reload(Each, *L, SE); }))
      IsChanged = true;
  }
  return IsChanged ? PreservedAnalyses::none().preserveSet<CFGAnalyses>()
                   : PreservedAnalyses::all();
}

} // namespace footprint
