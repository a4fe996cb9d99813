#include "passes/polly/Sizes.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace footprint
{

/// Return the only value that a local variable is given, or null.
static const Value *onlyStoredValue(const AllocaInst &Variable)
{
  const Value *Stored = nullptr;
  for (const User *Use : Variable.users()) {
    const auto *Store = dyn_cast<StoreInst>(Use);
    if (Store && !Stored && Store->getPointerOperand() == &Variable)
      Stored = Store->getValueOperand();
    else if (!isa<LoadInst>(Use) && !cast<Instruction>(Use)->isLifetimeStartOrEnd())
      return nullptr;
  }
  return Stored;
}

/// Callers may be as Clang left them, with "int n = 1000" still in memory.
static const ConstantInt *constantValue(const Value *V)
{
  if (const auto *Load = dyn_cast<LoadInst>(V))
    if (const auto *Variable = dyn_cast<AllocaInst>(Load->getPointerOperand()))
      V = onlyStoredValue(*Variable);
  return dyn_cast_or_null<ConstantInt>(V);
}

static const ConstantInt *commonArgument(const Function &F, unsigned Position)
{
  const ConstantInt *Common = nullptr;
  for (const Use &Mention : F.uses()) {
    const auto *Call = dyn_cast<CallBase>(Mention.getUser());
    if (!Call || !Call->isCallee(&Mention) || Position >= Call->arg_size())
      return nullptr;
    const ConstantInt *Passed = constantValue(Call->getArgOperand(Position));
    if (!Passed || (Common && Passed != Common))
      return nullptr;
    Common = Passed;
  }
  return Common;
}

void takeSizesFromCalls(const ImportedScop &Imported, const Function &Original)
{
  for (auto [Index, Id] : enumerate(Imported.Parameters)) {
    const auto *Size = dyn_cast<SCEVUnknown>(static_cast<const SCEV *>(Id.get_user()));
    const auto *Formal = Size ? dyn_cast<Argument>(Size->getValue()) : nullptr;
    const ConstantInt *Actual = Formal ? commonArgument(Original, Formal->getArgNo()) : nullptr;
    if (!Actual || Actual->getBitWidth() > 64)
      continue;
    fp_parameter &Parameter = Imported.Region->parameters.items[Index];
    Parameter.origin = FP_VALUE_ARGUMENT;
    Parameter.value = Actual->getSExtValue();
  }
}

} // namespace footprint
