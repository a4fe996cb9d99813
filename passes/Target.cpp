#include "Target.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

std::optional<Rejection> targetObstacle(const Function &F)
{
  if (F.hasOptNone())
    return Rejection{"the function is optnone",
                     "compile with -O1 or above, or with -Xclang -disable-O0-optnone"};
  if (F.hasOptSize())
    return Rejection{"the function is optimised for size", ""};
  return std::nullopt;
}

/// The vectorisers would gather the rows of a register tile, which is slower than loading each.
void finishFunction(Function &F, FunctionAnalysisManager &FAM)
{
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  if (!F.getParent()->getTargetTriple().isX86() || !Features.contains("+avx2") ||
      Features.contains("prefer-no-gather"))
    return;
  F.addFnAttr("target-features", (Features + ",+prefer-no-gather,+prefer-no-scatter").str());
  // The description of the target survives any invalidation.
  FAM.clear(F, F.getName());
}

} // namespace footprint
