#include "Folding.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace footprint
{

/// Of one object. Looking at all would take quadratic time over a module.
static constexpr unsigned MaxUses = 256;

bool mayBeSpecialized(const Function &F)
{
  return (F.hasLocalLinkage() || !F.hasFnAttribute(Attribute::NoInline)) && !F.use_empty();
}

bool Folding::mayUnrollWhole(const Loop *L) const
{
  // Above the unroller's threshold at -O3, with the bonus that it gives for what then folds.
  constexpr uint64_t MaxInstructions = 1500;
  uint64_t Trips = L ? SE.getSmallConstantMaxTripCount(L) : 0;
  if (!Trips || Trips > MaxInstructions)
    return false;
  uint64_t Size = 0;
  for (const BasicBlock *Block : L->blocks())
    Size += Block->size();
  return Trips * Size <= MaxInstructions;
}

/// A table: a static array that nothing writes, or a local one that is filled with constants.
bool Folding::holdsOnlyConstants(const Value &Object)
{
  const auto *Global = dyn_cast<GlobalVariable>(&Object);
  if (Global && Global->isConstant())
    return Global->hasDefinitiveInitializer();
  if (Global ? !Global->hasLocalLinkage() : !isa<AllocaInst>(Object))
    return false;
  SmallVector<const Value *> Addresses = {&Object};
  unsigned Seen = 0;
  while (!Addresses.empty())
    for (const User *Each : Addresses.pop_back_val()->users()) {
      const auto *Store = dyn_cast<StoreInst>(Each);
      if (++Seen > MaxUses)
        return true;
      if (isa<GEPOperator>(Each))
        Addresses.push_back(Each);
      else if (Store ? Global || !mayBecomeConstant(*Store->getValueOperand())
                     : !isa<LoadInst, LifetimeIntrinsic, MemIntrinsic>(Each))
        return false;
    }
  return true;
}

bool Folding::decide(const Value &V)
{
  // Before inlining, nothing can be told of what callers pass, helpers return or memory holds.
  if (isa<Argument>(V))
    return Callee && (V.getType()->isPointerTy() || mayBeSpecialized(*Callee));
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || isa<AllocaInst>(I))
    return true;
  if (const auto *Call = dyn_cast<CallBase>(I);
      Callee && Call && !(Call->getCalledFunction() && Call->getCalledFunction()->isDeclaration()))
    return true;
  if (isa<PHINode>(I) && !mayUnrollWhole(Loops.getLoopFor(I->getParent())))
    return false;
  const auto *Load = dyn_cast<LoadInst>(I);
  return (Load || !I->mayReadOrWriteMemory()) &&
         all_of(I->operands(), [&](const Value *Each) { return mayBecomeConstant(*Each); }) &&
         (!Load || Callee || holdsOnlyConstants(*getUnderlyingObject(Load->getPointerOperand())));
}

bool Folding::mayBecomeConstant(const Value &V)
{
  constexpr unsigned MaxDepth = 200;
  // A cycle is constant if all that enters it is.
  auto [Entry, IsNew] = Known.try_emplace(&V, true);
  if (!IsNew || Depth == MaxDepth)
    return Entry->second;
  Depth++;
  bool Answer = decide(V);
  Depth--;
  return Known[&V] = Answer;
}

} // namespace footprint
