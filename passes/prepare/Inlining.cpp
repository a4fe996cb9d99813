#include "passes/prepare/Inlining.h"

#include "passes/support/Attributes.h"
#include "passes/support/Folding.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace footprint
{

/// Clang warns if it cannot do as asked, and a count or a callee may be known only in the caller.
static bool hasLoopRequest(const Instruction &I)
{
  MDNode *Properties = I.isTerminator() ? I.getMetadata(LLVMContext::MD_loop) : nullptr;
  return Properties &&
         any_of(std::array{"llvm.loop.unroll.full", "llvm.loop.unroll.enable",
                           "llvm.loop.vectorize.enable", "llvm.loop.distribute.enable"},
                [&](StringRef Name) { return findOptionMDForLoopID(Properties, Name); });
}

/// An operand of assembly may have to be an immediate, and an assertion may have to fold away.
static bool mayNeedConstant(const CallBase &Call)
{
  if (Call.isInlineAsm())
    return any_of(Call.args(), [](const Value *Each) { return !isa<Constant>(Each); });
  return Call.getIntrinsicID() == Intrinsic::is_constant || Call.hasFnAttr("dontcall-error") ||
         Call.hasFnAttr("dontcall-warn");
}

/// This includes what inlining may bring into "F". "Seen" has the functions already searched.
static bool needsCaller(const Function &F, SmallPtrSetImpl<const Function *> &Seen)
{
  // This keeps the time linear over a module.
  constexpr unsigned MaxFunctions = 256;
  if (F.isDeclaration() || !mayBeSpecialized(F) || !Seen.insert(&F).second)
    return false;
  return Seen.size() > MaxFunctions || any_of(instructions(F), [&](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
           return hasLoopRequest(I) || (Call && mayNeedConstant(*Call)) ||
                  (Callee && needsCaller(*Callee, Seen));
         });
}

bool buildMayNeedInlining(const Function &F)
{
  SmallPtrSet<const Function *, 16> Seen;
  // C programs often give an "inline" function no external definition.
  return mayBeSpecialized(F) && anyCaller(F, /*IfTooMany=*/true, [&](const Function &Caller) {
           return Caller.hasAvailableExternallyLinkage() || needsCaller(Caller, Seen);
         });
}

} // namespace footprint
