// Which addresses come from data, judged by the assignments to variables in unoptimised code.
#include "Instrument.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace footprint
{

static SmallVector<const Value *> valuesAssigned(const Value *Variable)
{
  SmallVector<const Value *> Values;
  if (isa<AllocaInst>(Variable))
    for (const User *Use : Variable->users())
      if (const auto *Store = dyn_cast<StoreInst>(Use); Store && Store->getOperand(1) == Variable)
        Values.push_back(Store->getValueOperand());
  return Values;
}

/// The loads that "From" is computed from, through the variables that "IsFollowed" allows.
static SmallVector<const LoadInst *> sources(const Value *From,
                                             function_ref<bool(const Value *)> IsFollowed)
{
  constexpr unsigned MostValues = 64;
  SmallVector<const LoadInst *> Loads;
  SmallSetVector<const Value *, 16> Seen;
  Seen.insert(From);
  for (unsigned Next = 0; Next < std::min<size_t>(Seen.size(), MostValues); Next++) {
    const auto *I = dyn_cast<Instruction>(Seen[Next]);
    const auto *Load = dyn_cast_or_null<LoadInst>(I);
    if (Load)
      Loads.push_back(Load);
    if (Load && isScalar(Load->getPointerOperand()) && IsFollowed(Load->getPointerOperand()))
      Seen.insert_range(valuesAssigned(Load->getPointerOperand()));
    else if (I && !isa<AllocaInst>(I))
      Seen.insert_range(I->operand_values());
  }
  return Loads;
}

static bool reads(ArrayRef<const LoadInst *> Loads, const Value *Variable)
{
  return any_of(Loads, [&](const LoadInst *Load) { return Load->getPointerOperand() == Variable; });
}

/// Whether "Test" holds for a value that is assigned to the variable. There may be thousands.
static bool isEverAssigned(const Value *Variable, DenseMap<const Value *, bool> &Known,
                           function_ref<bool(const Value *)> Test)
{
  if (!Known.contains(Variable))
    Known.insert({Variable, any_of(valuesAssigned(Variable), Test)});
  return Known.lookup(Variable);
}

bool Indirection::isIterator(const Value *Variable)
{
  return isEverAssigned(Variable, Iterators, [&](const Value *Next) {
    return reads(sources(Next, [](const Value *) { return false; }), Variable);
  });
}

SmallVector<const LoadInst *> Indirection::origins(const Value *From)
{
  return sources(From, [&](const Value *Variable) { return !isIterator(Variable); });
}

/// As in p = p->next, or in j = next[j].
bool Indirection::isChased(const Value *Variable)
{
  return isEverAssigned(Variable, Chased, [&](const Value *Next) {
    return any_of(origins(Next), [&](const LoadInst *Link) {
      const Value *From = Link->getPointerOperand();
      return !isScalar(From) && reads(origins(From), Variable);
    });
  });
}

bool Indirection::isIndirect(const Value *Address)
{
  return any_of(origins(Address), [&](const LoadInst *Load) {
    const Value *From = Load->getPointerOperand();
    if (isScalar(From))
      return isChased(From);
    return !Load->getType()->isPointerTy() && any_of(origins(From), [&](const LoadInst *Subscript) {
      return isIterator(Subscript->getPointerOperand());
    });
  });
}

} // namespace footprint
