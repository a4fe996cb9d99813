#include "passes/prepare/MathsCalls.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

extern "C" {
#include "support/maths.h"
}

using namespace llvm;

namespace footprint
{

bool isSquareRoot(const CallBase &Call, const TargetLibraryInfo &Library)
{
  LibFunc Which = NotLibFunc;
  return Library.getLibFunc(Call, Which) && Library.has(Which) &&
         is_contained({LibFunc_sqrt, LibFunc_sqrtf, LibFunc_sqrtl}, Which);
}

bool onlySetsErrno(const Instruction &I)
{
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !Call->use_empty() && !Call->isStrictFP() &&
         !Call->isNoBuiltin() &&
         is_contained<unsigned>({FP_DOMAIN_ERROR, FP_RANGE_ERROR},
                                fp_maths_errors(Callee->getName().str().c_str()));
}

/// Return the error that it may report, or 0 for any other instruction.
static unsigned errorOf(const Instruction &I, const TargetLibraryInfo &Library)
{
  LibFunc Which = NotLibFunc;
  return onlySetsErrno(I) && I.mayWriteToMemory() && Library.getLibFunc(cast<CallBase>(I), Which) &&
                 Library.has(Which)
             ? fp_maths_errors(Library.getName(Which).str().c_str())
             : 0;
}

/// Other calls that touch memory end a Scop, so only loads and stores could reach errno in one.
static bool mayBeErrno(const Instruction &I)
{
  return isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I)->isIntOrIntVectorTy() &&
         !isa<AllocaInst>(getLoadStorePointerOperand(&I)->stripInBoundsOffsets());
}

MathsCalls::MathsCalls(Function &F, FunctionAnalysisManager &FAM, Purpose For)
{
  const TargetLibraryInfo &Library = FAM.getResult<TargetLibraryAnalysis>(F);
  if (For != Purpose::Rewrite || any_of(instructions(F), mayBeErrno))
    return;
  // The deepest call decides which kind is worth it.
  std::pair<unsigned, unsigned> Deepest = {};
  for (const Instruction &I : instructions(F))
    if (unsigned Error = errorOf(I, Library))
      Deepest =
          std::max(Deepest, {FAM.getResult<LoopAnalysis>(F).getLoopDepth(I.getParent()), Error});
  for (Instruction &I : instructions(F))
    if (Deepest.first && errorOf(I, Library) == Deepest.second)
      Calls.emplace_back(cast<CallBase>(&I), cast<CallBase>(I).getAttributes());
  hide();
}

void MathsCalls::hide() const
{
  for (const auto &[Call, Attributes] : Calls)
    Call->setDoesNotAccessMemory();
}

void MathsCalls::reveal() const
{
  for (const auto &[Call, Attributes] : Calls)
    Call->setAttributes(Attributes);
}

} // namespace footprint
