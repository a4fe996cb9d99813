#include "MaskedLoads.h"

#include "Folding.h"
#include "LoopProperties.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace footprint
{

static bool mayNeedMasks(const Loop &L, const LoopInfo &Loops, const Folding &Folds)
{
  return all_of(L.getLoopsInPreorder(),
                [&](const Loop *Each) { return Each == &L || Folds.mayUnrollWhole(Each); }) &&
         any_of(L.blocks(), [&](const BasicBlock *Block) {
           return succ_size(Block) > 1 && !Loops.getLoopFor(Block)->isLoopExiting(Block);
         });
}

static MemoryLocation arrayOf(const Instruction &Access)
{
  return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(&Access),
                                          Access.getAAMetadata());
}

/// Unconditional loads count too: a later pass may sink them into a branch.
static void addOverwritten(const Loop &L, AAResults &Aliases, SetVector<Instruction *> &Loads)
{
  SmallVector<MemoryLocation> Written;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isa<StoreInst>(I))
        Written.push_back(arrayOf(I));
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst>(I) && any_of(Written, [&](const MemoryLocation &Each) {
            return !Aliases.isNoAlias(Each, arrayOf(I));
          }))
        Loads.insert(&I);
}

void pinMaskedLoads(Function &F, FunctionAnalysisManager &FAM)
{
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  Folding Folds(Loops, FAM.getResult<ScalarEvolutionAnalysis>(F), nullptr);
  SetVector<Instruction *> Loads;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (isGenerated(*L) && mayNeedMasks(*L, Loops, Folds))
      addOverwritten(*L, FAM.getResult<AAManager>(F), Loads);
  for (Instruction *Load : Loads) {
    Value *Frozen = IRBuilder<>(Load->getNextNode()).CreateFreeze(Load);
    Load->replaceUsesWithIf(Frozen, [&](const Use &Each) { return Each.getUser() != Frozen; });
  }
  FAM.invalidate(F, PreservedAnalyses::allInSet<CFGAnalyses>());
}

} // namespace footprint
