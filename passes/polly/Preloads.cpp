#include "passes/polly/Preloads.h"

#include "passes/support/Core.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace footprint
{

using Preload = polly::InvariantEquivClassTy; ///< the loads of one address

static auto loadsOf(const Preload &Same)
{
  return map_range(Same.InvariantAccesses, [](const polly::MemoryAccess *Access) {
    return cast<LoadInst>(Access->getAccessInstruction());
  });
}

static bool isComputedIn(const polly::Scop &S, const SCEV *Expression)
{
  return SCEVExprContains(Expression, [&](const SCEV *Part) {
    const auto *Unknown = dyn_cast<SCEVUnknown>(Part);
    const auto *I = Unknown ? dyn_cast<Instruction>(Unknown->getValue()) : nullptr;
    return I && S.contains(I);
  });
}

static bool followsAnother(const polly::Scop &S, const Preload &Same)
{
  isl_set *When = Same.ExecutionContext.get();
  return isComputedIn(S, Same.IdentifyingPointer) || any_of(S.parameters(), [&](const SCEV *Size) {
           int Place = isl_set_find_dim_by_id(When, isl_dim_param, S.getIdForParam(Size).get());
           return Place >= 0 && isComputedIn(S, Size) &&
                  isl_set_involves_dims(When, isl_dim_param, Place, 1) != isl_bool_false;
         });
}

static bool mayChange(const StoreInst &Store, const Preload &Same, AAResults &Aliases)
{
  return Same.AccessType->isIntOrPtrTy() && any_of(loadsOf(Same), [&](const LoadInst *Load) {
           return !Aliases.isNoAlias(MemoryLocation::get(&Store), MemoryLocation::get(Load));
         });
}

/// Whether the program has already made the load, and so has shown its address to be good.
static bool comesBefore(const Preload &Same, const StoreInst &Store, const polly::Scop &S)
{
  return any_of(loadsOf(Same),
                [&](const LoadInst *Load) { return S.getDT()->dominates(Load, &Store); });
}

/// Return the struct that "Load" reads a field of, or null.
static const Metadata *structOf(const LoadInst &Load)
{
  const MDNode *Tag = Load.getMetadata(LLVMContext::MD_tbaa);
  return Tag && Tag->getOperand(0) != Tag->getOperand(1) ? Tag->getOperand(0).get() : nullptr;
}

/// Whether the address of "One" is good if that of "Other" is.
static bool sharesObject(const Preload &One, const Preload &Other, ScalarEvolution &SE)
{
  if (&One == &Other)
    return true;
  const Metadata *Struct = structOf(**loadsOf(One).begin());
  return Struct &&
         any_of(loadsOf(Other), [&](const LoadInst *Load) { return structOf(*Load) == Struct; }) &&
         SE.getPointerBase(One.IdentifyingPointer) == SE.getPointerBase(Other.IdentifyingPointer) &&
         SE.computeConstantDifference(One.IdentifyingPointer, Other.IdentifyingPointer);
}

static bool isNeededWhenMade(polly::Scop &S, const Preload &Same)
{
  if (Same.InvariantAccesses.empty() || any_of(loadsOf(Same), [](const LoadInst *Load) {
        return isDereferenceablePointer(Load->getPointerOperand(), Load->getType(),
                                        Load->getDataLayout());
      }))
    return true;
  isl::set Idle = Same.ExecutionContext.intersect_params(S.getContext());
  for (const Preload &Other : S.invariantEquivClasses())
    if (sharesObject(Same, Other, *S.getSE()))
      for (LoadInst *Load : loadsOf(Other))
        Idle = Idle.subtract(S.getDomainConditions(Load->getParent()).params());
  return Idle.is_empty().is_true();
}

bool mayPreloadNeedlessly(polly::Scop &S)
{
  constexpr unsigned long Operations = 2'000'000;
  fp_budget Budget = fp_budget_begin(S.getIslCtx().get(), Operations);
  bool AreNeeded = all_of(S.invariantEquivClasses(),
                          [&](const Preload &Same) { return isNeededWhenMade(S, Same); });
  return !fp_budget_end(Budget) || !AreNeeded;
}

static SmallVector<const StoreInst *> storesOf(const polly::Scop &S)
{
  SmallVector<const StoreInst *> Stores;
  for (const BasicBlock *Block : S.blocks())
    for (const Instruction &I : *Block)
      if (const auto *Store = dyn_cast<StoreInst>(&I))
        Stores.push_back(Store);
  return Stores;
}

bool mayChangeOwnSizes(polly::Scop &S, AAResults &Aliases)
{
  return any_of(storesOf(S), [&](const StoreInst *Store) {
    return any_of(S.getRequiredInvariantLoads(), [&](const LoadInst *Load) {
      return !Load->getType()->isPointerTy() &&
             !Aliases.isNoAlias(MemoryLocation::get(Store), MemoryLocation::get(Load));
    });
  });
}

bool mayPreloadThroughStaleValue(polly::Scop &S, AAResults &Aliases)
{
  SmallVector<const StoreInst *> Stores = storesOf(S);
  for (const Preload &Later : S.invariantEquivClasses()) {
    if (Later.InvariantAccesses.empty() || !followsAnother(S, Later))
      continue;
    for (const StoreInst *Store : Stores)
      if (!comesBefore(Later, *Store, S) &&
          any_of(S.invariantEquivClasses(), [&](const Preload &Earlier) {
            return &Earlier != &Later && mayChange(*Store, Earlier, Aliases);
          }))
        return true;
  }
  return false;
}

} // namespace footprint
