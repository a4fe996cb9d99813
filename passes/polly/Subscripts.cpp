#include "passes/polly/Subscripts.h"

#include "passes/polly/RowLengths.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <polly/Support/SCEVValidator.h>

using namespace llvm;

namespace footprint
{

namespace
{

/// An offset as Rows * length + Rest.
struct Division {
  const SCEV *Rows;
  const SCEV *Rest;
};

} // namespace

static bool isProductOfVariables(const SCEV *Term)
{
  return isa<SCEVMulExpr>(Term) && count_if(Term->operands(), [](const SCEV *Factor) {
                                     return !isa<SCEVConstant>(Factor);
                                   }) > 1;
}

static Division divide(const SCEV *Offset, const SCEV *Length, bool InProduct, ScalarEvolution &SE);

static Division divideProduct(const SCEV *Product, const SCEV *Length, bool InProduct,
                              ScalarEvolution &SE)
{
  Division Best{SE.getZero(Product->getType()), Product};
  for (auto [Index, Factor] : enumerate(Product->operands())) {
    Division Own = divide(Factor, Length, InProduct || isProductOfVariables(Product), SE);
    // Of (n + 1)*(n - 1), only the first factor leaves a column that is not negative.
    if (Own.Rows->isZero() || (!Best.Rows->isZero() && !SE.isKnownNonNegative(Own.Rest)))
      continue;
    SmallVector<const SCEV *> Others(Product->operands());
    Others.erase(Others.begin() + Index);
    const SCEV *Scale = SE.getMulExpr(Others);
    Best = {SE.getMulExpr(Own.Rows, Scale), SE.getMulExpr(Own.Rest, Scale)};
  }
  return Best;
}

/// Outside a product, the length is an ordinary term of a column, as in a[i][n - 1].
static Division divide(const SCEV *Offset, const SCEV *Length, bool InProduct, ScalarEvolution &SE)
{
  const SCEV *Zero = SE.getZero(Offset->getType());
  if (InProduct && Offset == Length)
    return {SE.getOne(Offset->getType()), Zero};
  if (isa<SCEVMulExpr>(Offset))
    return divideProduct(Offset, Length, InProduct, SE);
  if (!isa<SCEVAddExpr, SCEVAddRecExpr>(Offset))
    return {Zero, Offset};
  SmallVector<const SCEV *> Rows;
  SmallVector<const SCEV *> Rests;
  for (const SCEV *Term : Offset->operands()) {
    Division Own = divide(Term, Length, InProduct, SE);
    Rows.push_back(Own.Rows);
    Rests.push_back(Own.Rest);
  }
  const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Offset);
  if (!Recurrence)
    return {SE.getAddExpr(Rows), SE.getAddExpr(Rests)};
  return {SE.getAddRecExpr(Rows, Recurrence->getLoop(), SCEV::FlagAnyWrap),
          SE.getAddRecExpr(Rests, Recurrence->getLoop(), SCEV::FlagAnyWrap)};
}

/// In rows of w + 2, the column x + w + 2 is in the next row, if x takes more than a few values.
static Division divideBySum(const SCEV *Column, const SCEV *Sum, ScalarEvolution &SE)
{
  Division Whole{SE.getZero(Column->getType()), Column};
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Column);
  if (!Sum || !Walk || Sum->getType() != Column->getType() ||
      !SE.isKnownPositive(Walk->getStepRecurrence(SE)) ||
      isa<SCEVConstant>(SE.getBackedgeTakenCount(Walk->getLoop())))
    return Whole;
  for (int Rows : {1, -1, 2, -2, 3, -3, 4, -4}) {
    const SCEV *Count = SE.getConstant(Sum->getType(), Rows, /*isSigned=*/true);
    const SCEV *Moved = SE.getMulExpr(Count, Sum);
    if (!isa<SCEVConstant>(Walk->getStart()) &&
        isa<SCEVConstant>(SE.getMinusSCEV(Walk->getStart(), Moved)))
      return {Count, SE.getMinusSCEV(Column, Moved)};
  }
  return Whole;
}

bool carryRows(polly::ScopDetection::DetectionContext &Context, ScalarEvolution &SE,
               const LoopInfo &Loops)
{
  for (auto &[Instruction, Access] : Context.InsnToMemAcc) {
    MutableArrayRef<const SCEV *> Subscripts = Access.DelinearizedSubscripts;
    Loop *Scope = Loops.getLoopFor(Instruction->getParent());
    // What is left has a lower degree, but may still hold rows.
    for (size_t D = Subscripts.empty() ? 0 : Subscripts.size() - 1; D > 0;) {
      const SCEV *Length = Access.Shape->DelinearizedSizes[D - 1];
      Division Parts = divide(Subscripts[D], Length, false, SE);
      if (Parts.Rows->isZero())
        Parts = divideBySum(Subscripts[D], hiddenSum(Length, SE), SE);
      if (Parts.Rows->isZero()) {
        D--;
        continue;
      }
      if (Parts.Rows->getType() != Subscripts[D - 1]->getType())
        return false;
      Subscripts[D] = Parts.Rest;
      Subscripts[D - 1] = SE.getAddExpr(Subscripts[D - 1], Parts.Rows);
      for (const SCEV *Changed : Subscripts.slice(D - 1, 2))
        if (!polly::isAffineExpr(&Context.CurRegion, Scope, Changed, SE, &Context.RequiredILS))
          return false;
    }
  }
  return true;
}

} // namespace footprint
