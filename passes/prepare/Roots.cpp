#include "passes/prepare/Roots.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace footprint
{

bool isSquareRoot(const CallBase &Call, const TargetLibraryInfo &Library)
{
  LibFunc Which = NotLibFunc;
  return Library.getLibFunc(Call, Which) && Library.has(Which) &&
         is_contained({LibFunc_sqrt, LibFunc_sqrtf, LibFunc_sqrtl}, Which);
}

static bool isRoot(const Instruction &I, const TargetLibraryInfo &Library)
{
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && !Call->use_empty() && !Call->isStrictFP() && !Call->doesNotAccessMemory() &&
         isSquareRoot(*Call, Library);
}

/// Other calls that touch memory end a Scop, so only loads and stores could reach errno in one.
static bool mayBeErrno(const Instruction &I)
{
  return isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I)->isIntOrIntVectorTy() &&
         !isa<AllocaInst>(getLoadStorePointerOperand(&I)->stripInBoundsOffsets());
}

Roots::Roots(Function &F, FunctionAnalysisManager &FAM, Purpose For)
{
  const TargetLibraryInfo &Library = FAM.getResult<TargetLibraryAnalysis>(F);
  if (For != Purpose::Rewrite || any_of(instructions(F), mayBeErrno))
    return;
  for (Instruction &I : instructions(F))
    if (isRoot(I, Library))
      Calls.emplace_back(cast<CallBase>(&I), cast<CallBase>(I).getAttributes());
  hide();
}

void Roots::hide() const
{
  for (const auto &[Call, Attributes] : Calls)
    Call->setDoesNotAccessMemory();
}

void Roots::reveal() const
{
  for (const auto &[Call, Attributes] : Calls)
    Call->setAttributes(Attributes);
}

} // namespace footprint
