#include "passes/support/Attributes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/ModRef.h>

using namespace llvm;

namespace footprint
{

bool anyCaller(const Function &F, bool IfTooMany, function_ref<bool(const Function &)> Holds)
{
  // This keeps the time linear over a module.
  constexpr unsigned MaxCalls = 256;
  SetVector<const Function *> Reached;
  Reached.insert(&F);
  unsigned Seen = 0;
  for (size_t Next = 0; Next < Reached.size(); Next++) {
    if (Holds(*Reached[Next]))
      return true;
    for (const User *Each : Reached[Next]->users()) {
      if (++Seen > MaxCalls)
        return IfTooMany;
      // A function that takes the address may call through it.
      if (const auto *Mention = dyn_cast<Instruction>(Each))
        Reached.insert(Mention->getFunction());
    }
  }
  return false;
}

bool runsInPureFunction(const Function &F)
{
  // Callers that are not looked at lose their promise.
  return anyCaller(F, /*IfTooMany=*/false,
                   [](const Function &Caller) { return Caller.onlyReadsMemory(); });
}

static MemoryEffects weakened(MemoryEffects Effects, bool UsesPool)
{
  for (IRMemLocation Place : {IRMemLocation::ArgMem, IRMemLocation::Other})
    if (isModSet(Effects.getModRef(Place)) || (UsesPool && Place == IRMemLocation::Other))
      Effects = Effects.getWithModRef(Place, ModRefInfo::ModRef);
  return Effects;
}

/// "Owner" is a function or a call. Return whether its attributes changed.
template <typename T> static bool weaken(T &Owner, bool UsesPool)
{
  LLVMContext &Context = Owner.getContext();
  const AttributeList Old = Owner.getAttributes();
  AttributeList New = Old;
  if (Old.hasFnAttr(Attribute::Memory))
    New = New.addFnAttribute(Context, Attribute::getWithMemoryEffects(
                                          Context, weakened(Old.getMemoryEffects(), UsesPool)));
  if (UsesPool)
    New = New.removeFnAttribute(Context, Attribute::NoSync);
  for (unsigned Index = 0; Index < Owner.arg_size(); Index++) {
    New = New.removeParamAttribute(Context, Index, Attribute::WriteOnly);
    if (Attribute Captures = Old.getParamAttr(Index, Attribute::Captures); Captures.isValid())
      New = New.addParamAttribute(
          Context, Index,
          Attribute::getWithCaptureInfo(Context, Captures.getCaptureInfo() |
                                                     CaptureInfo(CaptureComponents::Address)));
  }
  Owner.setAttributes(New);
  return New != Old;
}

void weakenAttributes(Function &F, bool UsesPool, FunctionAnalysisManager &FAM)
{
  weaken(F, UsesPool);
  // A caller's attributes are inferred from its callees', so the walk ends where nothing changes.
  SmallVector<GlobalValue *> Changed = {&F};
  while (!Changed.empty()) {
    GlobalValue *Callee = Changed.pop_back_val();
    for (Use &Each : Callee->uses()) {
      if (auto *Alias = dyn_cast<GlobalAlias>(Each.getUser()))
        Changed.push_back(Alias);
      auto *Call = dyn_cast<CallBase>(Each.getUser());
      if (!Call || !Call->isCallee(&Each))
        continue;
      weaken(*Call, UsesPool);
      Function &Caller = *Call->getFunction();
      if (weaken(Caller, UsesPool))
        Changed.push_back(&Caller);
      if (&Caller != &F)
        FAM.invalidate(Caller, PreservedAnalyses::allInSet<CFGAnalyses>());
    }
  }
}

static constexpr StringLiteral WaitingMark = "footprint-waits";

void beginWait(Function &F)
{
  F.addFnAttr(WaitingMark);
}

bool isWaiting(const Function &F)
{
  return F.hasFnAttribute(WaitingMark);
}

void endWait(Function &F)
{
  F.removeFnAttr(WaitingMark);
}

} // namespace footprint
