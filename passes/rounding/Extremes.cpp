#include "passes/rounding/Extremes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownFPClass.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static bool isMaximum(const Value &V)
{
  return match(&V, m_Intrinsic<Intrinsic::maxnum>());
}

bool choosesZeroByOrder(const Value &V)
{
  if (!isMaximum(V) && !match(&V, m_Intrinsic<Intrinsic::minnum>()))
    return false;
  const auto &Call = cast<Instruction>(V);
  const Type *Number = V.getType()->getScalarType();
  // AVX10.2 orders the zeros, as other processors do.
  return Call.getModule()->getTargetTriple().isX86() && !Call.hasNoSignedZeros() &&
         (Number->isFloatTy() || Number->isDoubleTy() || Number->isHalfTy()) &&
         !Call.getFunction()
              ->getFnAttribute("target-features")
              .getValueAsString()
              .contains("+avx10.2");
}

static bool mayBe(const Value &V, FPClassTest Class, const Instruction &User)
{
  return !computeKnownFPClass(&V, User.getDataLayout(), Class).isKnownNever(Class);
}

/// Return "Call" and what its result passes through unchanged in "L".
static SmallSetVector<const Value *, 8> carriersOf(const Instruction &Call, const Loop &L)
{
  SmallSetVector<const Value *, 8> Carriers;
  Carriers.insert(&Call);
  for (size_t Next = 0; Next < Carriers.size(); Next++)
    for (const User *Each : Carriers[Next]->users())
      if (L.contains(cast<Instruction>(Each)) &&
          (isa<PHINode, SelectInst, FPExtInst, FPTruncInst>(Each) || choosesZeroByOrder(*Each)))
        Carriers.insert(Each);
  return Carriers;
}

/// Return "Result" and what it may be an unchanged copy of.
static SmallSetVector<Value *, 8> candidatesFor(Value &Result)
{
  SmallSetVector<Value *, 8> Candidates;
  Candidates.insert(&Result);
  for (size_t Next = 0; Next < Candidates.size(); Next++)
    if (auto *Widened = dyn_cast<FPExtInst>(Candidates[Next]))
      Candidates.insert(Widened->getOperand(0));
    else if (choosesZeroByOrder(*Candidates[Next]))
      Candidates.insert_range(cast<CallBase>(Candidates[Next])->args());
  return Candidates;
}

bool isRunningExtreme(const Instruction &I, const Loop &L, function_ref<bool(Value &)> Stays)
{
  if (!choosesZeroByOrder(I))
    return false;
  SmallSetVector<const Value *, 8> Carriers = carriersOf(I, L);
  auto IsLastResult = [&](Value *Operand) {
    auto *Load = dyn_cast<LoadInst>(Operand);
    if (!Load)
      return Carriers.contains(Operand);
    const Value *Object = getUnderlyingObject(Load->getPointerOperand());
    return Stays(*Load->getPointerOperand()) && any_of(Carriers, [&](const Value *Carrier) {
             return any_of(Carrier->users(), [&](const User *Each) {
               return isa<StoreInst>(Each) && getUnderlyingObject(Each->getOperand(1)) == Object;
             });
           });
  };
  // If all new zeros have one sign, as those of fabs do, every lane makes the same choice.
  return any_of(seq(2U), [&](unsigned Side) {
    return any_of(candidatesFor(*I.getOperand(Side)), IsLastResult) &&
           mayBe(*I.getOperand(1 - Side), fcNegZero, I);
  });
}

/// Whether "L" has a choice other than that of leaving it.
static bool chooses(const Loop &L)
{
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, IsaPred<SelectInst>) ||
           (Block->getTerminator()->getNumSuccessors() > 1 && !L.isLoopExiting(Block));
  });
}

/// The SLP vectoriser swaps operands to pack two calls.
static bool hasTwin(const Instruction &Call)
{
  return any_of(*Call.getParent(), [&](const Instruction &Other) {
    return &Other != &Call && choosesZeroByOrder(Other) && isMaximum(Other) == isMaximum(Call) &&
           none_of(cast<CallBase>(Other).args(), IsaPred<Constant>) &&
           !is_contained(Other.operands(), &Call) && !is_contained(Call.operands(), &Other);
  });
}

bool hasUnsettledZero(const Instruction &I, const Loop *L)
{
  if (!choosesZeroByOrder(I))
    return false;
  auto Operands = cast<CallBase>(I).args();
  // LLVM narrows the call for such operands, and lowers it in more than one way.
  auto IsHalf = [](const Value *Each) {
    const auto *Widened = dyn_cast<FPExtInst>(Each);
    return (Widened ? Widened->getSrcTy() : Each->getType())->getScalarType()->isHalfTy();
  };
  return any_of(Operands, IsHalf) ||
         (L && none_of(Operands, IsaPred<Constant>) && (chooses(*L) || hasTwin(I)));
}

bool keepsFirstZero(const Instruction &Call)
{
  // Comparisons would hide from a later call that this one gives a number.
  return !Call.hasNoNaNs() && mayBe(*Call.getOperand(1), fcNan, Call) &&
         (mayBe(*Call.getOperand(0), fcNan, Call) || none_of(Call.users(), [&](const User *Each) {
            return choosesZeroByOrder(*Each) && Each->getOperand(1) == &Call;
          }));
}

Value *spellOutExtreme(Instruction &Call)
{
  IRBuilder<> Builder(&Call);
  Value *First = Call.getOperand(0);
  Value *Second = Call.getOperand(1);
  Value *Wins =
      isMaximum(Call) ? Builder.CreateFCmpOGT(Second, First) : Builder.CreateFCmpOLT(Second, First);
  Value *OfNumbers = Builder.CreateSelect(Wins, Second, First);
  return Builder.CreateSelect(Builder.CreateFCmpUNO(First, First), Second, OfNumbers);
}

} // namespace footprint
