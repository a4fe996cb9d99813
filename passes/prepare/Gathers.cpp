#include "passes/prepare/Gathers.h"

#include "passes/prepare/Addresses.h"
#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

static bool invitesGathers(const Loop &L, ScalarEvolution &SE)
{
  constexpr size_t FewestLanes = 4;
  size_t Loads = 0;
  for (const BasicBlock *Block : L.blocks())
    Loads += count_if(*Block, IsaPred<LoadInst>);
  return Loads >= FewestLanes || hasStridedAccess(L, SE);
}

PreservedAnalyses AvoidGathersPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  if (!F.getParent()->getTargetTriple().isX86() || !Features.contains("+avx2") ||
      Features.contains("prefer-no-gather") || !hasGeneratedLoop(F) ||
      none_of(FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder(), [&](const Loop *L) {
        return L->isInnermost() && isGenerated(*L) &&
               invitesGathers(*L, FAM.getResult<ScalarEvolutionAnalysis>(F));
      }))
    return PreservedAnalyses::all();
  F.addFnAttr("target-features", (Features + ",+prefer-no-gather,+prefer-no-scatter").str());
  // The description of the target survives any invalidation.
  FAM.clear(F, F.getName());
  return PreservedAnalyses::none();
}

} // namespace footprint
