#include "passes/layout/RegroupRounding.h"

#include "passes/rounding/Pinning.h"
#include "passes/support/Folding.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static constexpr unsigned MaxDepth = 8;

static const Function *definedCallee(const Instruction &I)
{
  const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
  return Callee && !Callee->isDeclaration() ? Callee : nullptr;
}

static SmallVector<const Value *> storedIn(const Loop &L, const Value &Address)
{
  SmallVector<const Value *> Values;
  // A global's uses would take quadratic time over a module.
  if (!isa<Instruction>(Address))
    return Values;
  for (const User *Each : Address.users())
    if (const auto *Store = dyn_cast<StoreInst>(Each);
        Store && Store->getPointerOperand() == &Address && L.contains(Store))
      Values.push_back(Store->getValueOperand());
  return Values;
}

/// Whether "V" is computed from constants, variables and counters alone. Set "Counts" for the last.
static bool mayBeKnown(const Value &V, const Loop &L, unsigned Depth, bool &Counts)
{
  auto Follow = [&](const Value *Each) { return mayBeKnown(*Each, L, Depth + 1, Counts); };
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || Depth == MaxDepth)
    return !I;
  const auto *Load = dyn_cast<LoadInst>(I);
  if (!Load)
    return (!isa<CallBase>(I) || isMultiplyAdd(*I) || definedCallee(*I)) &&
           all_of(I->operands(), Follow);
  if (!isa<AllocaInst, GlobalVariable>(Load->getPointerOperand()))
    return false;
  SmallVector<const Value *> Stored = storedIn(L, *Load->getPointerOperand());
  if (!V.getType()->isIntegerTy())
    return all_of(Stored, Follow);
  Counts |= !Stored.empty();
  return true;
}

/// An int times a number of a few bits fits a double.
static bool isExact(const Value &Factor, const Value &Other)
{
  constexpr unsigned SpareBits = 36;
  const APFloat *Number = nullptr;
  return isExactFactor(Factor) ||
         (Factor.getType()->isDoubleTy() && isa<SIToFPInst, UIToFPInst>(Other) &&
          match(&Factor, m_APFloat(Number)) && Number->bitcastToAPInt().countr_zero() >= SpareBits);
}

static bool mayFold(const Instruction &MultiplyAdd, const Loop &L)
{
  const Value &First = *MultiplyAdd.getOperand(0);
  const Value &Second = *MultiplyAdd.getOperand(1);
  bool Counts = false;
  return !isExact(First, Second) && !isExact(Second, First) && mayBeKnown(First, L, 0, Counts) &&
         mayBeKnown(Second, L, 0, Counts) && Counts;
}

/// Whether "I" calls a function that LLVM may inline, in which a counter could reach a product, or
/// whose products may be fused with any sum.
static bool mayFoldInCallee(const Instruction &I, const Loop &L)
{
  constexpr unsigned MaxInstructions = 1000;
  const Function *Callee = definedCallee(I);
  if (!Callee || Callee->hasFnAttribute(Attribute::NoInline))
    return false;
  bool MayMultiply = false;
  bool MayConvert = false;
  unsigned Seen = 0;
  for (const Instruction &Each : instructions(*Callee)) {
    if (++Seen > MaxInstructions)
      return false;
    if (Each.getOpcode() == Instruction::FMul && Each.hasAllowContract() && !Each.hasAllowReassoc())
      return true;
    MayMultiply |= isMultiplyAdd(Each) || definedCallee(Each);
    MayConvert |= isa<SIToFPInst, UIToFPInst>(Each);
  }
  return MayMultiply && any_of(cast<CallBase>(I).args(), [&](const Value *Each) {
           bool Counts = false;
           return (MayConvert || Each->getType()->isFloatingPointTy()) &&
                  mayBeKnown(*Each, L, 0, Counts) && Counts;
         });
}

/// Whether the addend is a variable or an element that "L" also writes, unless "L" moves it.
static bool mayBeRunningSum(const Instruction &MultiplyAdd, const Loop &L)
{
  auto *Load = dyn_cast<LoadInst>(MultiplyAdd.getOperand(2));
  if (!Load)
    return isMultiplyAdd(*MultiplyAdd.getOperand(2)) &&
           mayBeRunningSum(*cast<Instruction>(MultiplyAdd.getOperand(2)), L);
  const Value *Address = Load->getPointerOperand();
  bool Moves = false;
  if (const auto *Step = dyn_cast<GetElementPtrInst>(Address))
    mayBeKnown(**std::prev(Step->idx_end()), L, 0, Moves);
  return !Moves && (!isa<AllocaInst>(Address) || !storedIn(L, *Address).empty());
}

bool roundsByVectors(const Loop &L, const TargetTransformInfo &Costs)
{
  return L.isInnermost() && any_of(L.blocks(), [&](const BasicBlock *Block) {
           return any_of(*Block, [&](const Instruction &I) {
             if (!isMultiplyAdd(I))
               return mayFoldInCallee(I, L);
             return !I.hasAllowReassoc() &&
                    (mayFold(I, L) || (Costs.enableOrderedReductions() && mayBeRunningSum(I, L)));
           });
         });
}

} // namespace footprint
