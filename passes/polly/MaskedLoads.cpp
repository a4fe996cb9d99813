#include "passes/polly/MaskedLoads.h"

#include "passes/support/Folding.h"
#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace footprint
{

static bool holdsRewrittenNest(const Function &F)
{
  return hasGeneratedLoop(F) || any_of(F, [](const BasicBlock &Block) {
           return findOptionMDForLoopID(Block.getTerminator()->getMetadata(LLVMContext::MD_loop),
                                        FallbackLoop);
         });
}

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

/// A load of one fixed element gets no mask, and a freeze could hide a reduction through it.
static bool mayBecomeMasked(Instruction &I, const Loop &L, ScalarEvolution &SE)
{
  return isa<LoadInst>(I) && !all_of(I.users(), IsaPred<FreezeInst>) &&
         !SE.isLoopInvariant(SE.getSCEV(getLoadStorePointerOperand(&I)), &L);
}

/// Unconditional loads count too: a later pass may sink them into a branch.
static void addOverwritten(const Loop &L, ScalarEvolution &SE, AAResults &Aliases,
                           SetVector<Instruction *> &Loads)
{
  SmallVector<MemoryLocation> Written;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isa<StoreInst>(I))
        Written.push_back(arrayOf(I));
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (mayBecomeMasked(I, L, SE) && any_of(Written, [&](const MemoryLocation &Each) {
            return !Aliases.isNoAlias(Each, arrayOf(I));
          }))
        Loads.insert(&I);
}

PreservedAnalyses PinMaskedLoadsPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  if (!holdsRewrittenNest(F))
    return PreservedAnalyses::all();
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  Folding Folds(Loops, SE, nullptr);
  SetVector<Instruction *> Loads;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (mayNeedMasks(*L, Loops, Folds))
      addOverwritten(*L, SE, FAM.getResult<AAManager>(F), Loads);
  for (Instruction *Load : Loads) {
    Value *Frozen = IRBuilder<>(Load->getNextNode()).CreateFreeze(Load);
    Load->replaceUsesWithIf(Frozen, [&](const Use &Each) { return Each.getUser() != Frozen; });
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace footprint
