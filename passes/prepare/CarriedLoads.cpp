#include "passes/prepare/CarriedLoads.h"

#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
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

/// Whether no store of the same iteration reaches what "Load" reads.
static bool outlastsIteration(LoadInst &Load, const Loop &L, ScalarEvolution &SE)
{
  const DataLayout &Layout = Load.getDataLayout();
  auto LeavesAlone = [&](Instruction &I) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store || !Store->isSimple())
      return !I.mayWriteToMemory();
    const Value *Written = getUnderlyingObject(Store->getPointerOperand());
    const Value *Read = getUnderlyingObject(Load.getPointerOperand());
    if (Written != Read)
      return isIdentifiedObject(Written) && isIdentifiedObject(Read);
    std::optional<APInt> Apart = SE.computeConstantDifference(
        SE.getSCEV(Store->getPointerOperand()), SE.getSCEV(Load.getPointerOperand()));
    return Apart && Apart->abs().uge(std::max<uint64_t>(
                        Layout.getTypeStoreSize(Load.getType()),
                        Layout.getTypeStoreSize(Store->getValueOperand()->getType())));
  };
  return all_of(L.blocks(), [&](BasicBlock *Block) { return all_of(*Block, LeavesAlone); });
}

static bool reload(PHINode &Carried, const Loop &L, ScalarEvolution &SE)
{
  auto *First = dyn_cast<LoadInst>(Carried.getIncomingValueForBlock(L.getLoopPreheader()));
  auto *Next = dyn_cast<LoadInst>(Carried.getIncomingValueForBlock(L.getLoopLatch()));
  if (!First || !Next || !Next->isSimple() || !isFresh(*First, L) ||
      (!L.isAnnotatedParallel() && !outlastsIteration(*Next, L, SE)))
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

/// One that takes its value from another can follow it.
static bool reloadAll(const Loop &L, ScalarEvolution &SE)
{
  bool IsChanged = false;
  while (any_of(L.getHeader()->phis(), [&](PHINode &Each) { return reload(Each, L, SE); }))
    IsChanged = true;
  return IsChanged;
}

void reloadBesideRecurrence(const Loop &L, ScalarEvolution &SE)
{
  auto IsStored = [&](const PHINode &Carried) {
    const Value *Next = Carried.getIncomingValueForBlock(L.getLoopLatch());
    return isa<Instruction>(Next) && !isa<LoadInst>(Next) && !Carried.getType()->isVectorTy() &&
           isa<LoadInst>(Carried.getIncomingValueForBlock(L.getLoopPreheader())) &&
           any_of(Next->users(), IsaPred<StoreInst>);
  };
  if (L.isInnermost() && L.getLoopPreheader() && L.getLoopLatch() &&
      any_of(L.getHeader()->phis(), IsStored))
    reloadAll(L, SE);
}

PreservedAnalyses ReloadCarriedPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  bool IsChanged = false;
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->isInnermost() || !isGenerated(*L) || !L->getLoopPreheader() || !L->getLoopLatch() ||
        !L->isAnnotatedParallel())
      continue;
    IsChanged |= reloadAll(*L, FAM.getResult<ScalarEvolutionAnalysis>(F));
  }
  return IsChanged ? PreservedAnalyses::none().preserveSet<CFGAnalyses>()
                   : PreservedAnalyses::all();
}

} // namespace footprint
