#include "passes/prepare/Directives.h"

#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"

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

} // namespace footprint
