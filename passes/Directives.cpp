#include "Directives.h"

#include "LoopProperties.h"
#include "Pragmas.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace footprint
{

PreservedAnalyses InheritDirectivesPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  // Our own pragmas are requests too, and no less explicit.
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->getParentLoop() && hasUserDirective(*L->getParentLoop()) && !hasOpenPragma(*L))
      inheritDirective(*L);
  return PreservedAnalyses::all();
}

static bool isInVectorLoop(CallBase &Call, FunctionAnalysisManager &FAM)
{
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(*Call.getFunction());
  for (const Loop *L = Loops.getLoopFor(Call.getParent()); L; L = L->getParentLoop())
    if (hasVectorizeTransformation(L) == TM_ForcedByUser)
      return true;
  return false;
}

bool mayJoinVectorLoop(Function &F, FunctionAnalysisManager &FAM)
{
  // Looking at all the calls would take quadratic time over a module.
  constexpr unsigned MaxCalls = 64;
  SetVector<Function *> Inlined;
  Inlined.insert(&F);
  unsigned Seen = 0;
  for (size_t Next = 0; Next < Inlined.size(); Next++)
    for (User *Each : Inlined[Next]->users()) {
      auto *Call = dyn_cast<CallBase>(Each);
      if (++Seen > MaxCalls)
        return false;
      if (!Call || Call->isNoInline())
        continue;
      if (isInVectorLoop(*Call, FAM))
        return true;
      Inlined.insert(Call->getFunction());
    }
  return false;
}

} // namespace footprint
