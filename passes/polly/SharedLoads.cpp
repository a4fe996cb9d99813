#include "passes/polly/SharedLoads.h"

#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace footprint
{

/// Equal addresses need not have one expression: only their difference is simplified far enough.
static void shareAddresses(const Loop &L, ScalarEvolution &SE, const DominatorTree &DT)
{
  constexpr size_t MostAddresses = 48;
  SmallVector<LoadInst *> Distinct;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Load)
        continue;
      const SCEV *Own = SE.getSCEV(Load->getPointerOperand());
      if (SE.isLoopInvariant(Own, &L))
        continue;
      auto *Twin = find_if(Distinct, [&](LoadInst *Other) {
        return Other->getPointerOperandType() == Load->getPointerOperandType() &&
               DT.dominates(Other, Load) &&
               SE.getMinusSCEV(Own, SE.getSCEV(Other->getPointerOperand()))->isZero();
      });
      if (Twin != Distinct.end())
        Load->setOperand(LoadInst::getPointerOperandIndex(), (*Twin)->getPointerOperand());
      else if (Distinct.size() < MostAddresses)
        Distinct.push_back(Load);
    }
}

PreservedAnalyses ShareAddressesPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->isInnermost() && isGenerated(*L))
      shareAddresses(*L, FAM.getResult<ScalarEvolutionAnalysis>(F),
                     FAM.getResult<DominatorTreeAnalysis>(F));
  return PreservedAnalyses::none().preserveSet<CFGAnalyses>();
}

} // namespace footprint
