#include "passes/prepare/Addresses.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

/// Return "Narrow" sign-extended, with the extension moved past arithmetic that cannot overflow.
static Value *extend(IRBuilder<> &Builder, Value *Narrow, Type *Wide, unsigned Depth)
{
  constexpr unsigned MaxDepth = 8;
  auto *Operation = dyn_cast<BinaryOperator>(Narrow);
  if (!Operation || !isa<OverflowingBinaryOperator>(Operation) || !Operation->hasNoSignedWrap() ||
      Depth == MaxDepth)
    return Builder.CreateSExt(Narrow, Wide);
  Value *Left = extend(Builder, Operation->getOperand(0), Wide, Depth + 1);
  Value *Right = extend(Builder, Operation->getOperand(1), Wide, Depth + 1);
  Value *Result = Builder.CreateBinOp(Operation->getOpcode(), Left, Right);
  if (auto *Created = dyn_cast<BinaryOperator>(Result))
    Created->setHasNoSignedWrap();
  return Result;
}

void widenSubscripts(BasicBlock &Block)
{
  for (Instruction &I : make_early_inc_range(Block)) {
    Value *Narrow = nullptr;
    if (!match(&I, m_SExtLike(m_Value(Narrow))))
      continue;
    // Polly takes two extensions of one size for two sizes.
    auto IsUnsigned = [](const User *Each) {
      return isa<ZExtInst>(Each) && !cast<ZExtInst>(Each)->hasNonNeg();
    };
    if (!isa<BinaryOperator>(Narrow) &&
        (isa<SExtInst>(I) || isa<Constant>(Narrow) || any_of(Narrow->users(), IsUnsigned)))
      continue;
    IRBuilder<> Builder(&I);
    I.replaceAllUsesWith(extend(Builder, Narrow, I.getType(), 0));
  }
}

template <typename... Kinds> static SmallVector<Instruction *> allOf(const Loop &Nest)
{
  SmallVector<Instruction *> Found;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block)
      if (isa<Kinds...>(I))
        Found.push_back(&I);
  return Found;
}

bool steersNest(const Value &Source, const Loop &Nest)
{
  SetVector<const Value *> Reached;
  Reached.insert(&Source);
  for (size_t Next = 0; Next < Reached.size(); Next++)
    for (const User *Each : Reached[Next]->users()) {
      const auto *I = cast<Instruction>(Each);
      if (isa<BranchInst>(I) || getLoadStorePointerOperand(I) == Reached[Next])
        return true;
      if (Nest.contains(I) && I->getType()->isIntOrPtrTy())
        Reached.insert(I);
    }
  return false;
}

bool hasStridedAccess(const Loop &L, ScalarEvolution &SE)
{
  return any_of(allOf<LoadInst, StoreInst>(L), [&](Instruction *Access) {
    const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(Access));
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(Address);
    return !SE.isLoopInvariant(Address, &L) &&
           (!Walk || SE.getAbsExpr(Walk->getStepRecurrence(SE), /*IsNSW=*/false) !=
                         SE.getElementSize(Access));
  });
}

static bool isWord(const Type *Integer)
{
  return Integer->isIntegerTy(32) || Integer->isIntegerTy(64);
}

namespace
{

/// The values from First to First + Span.
struct Range {
  const SCEV *First;
  const SCEV *Span;
};

class Simplifier : public SCEVRewriteVisitor<Simplifier>
{
public:
  Simplifier(Loop &Nest, ScalarEvolution &SE)
      : SCEVRewriteVisitor(SE), Nest(Nest), Expander(SE, "", /*PreserveLCSSA=*/false),
        Before(Nest.getLoopPreheader()->getTerminator()), Wide(Before.getInt64Ty()),
        Condition(Before.getTrue())
  {
  }

  Value *run(ArrayRef<LoadInst *> Exposed);
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the base calls these by name
  const SCEV *visitZeroExtendExpr(const SCEVZeroExtendExpr *Extended)
  {
    return withoutWrapping(*Extended, /*IsSigned=*/false);
  }
  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *Extended)
  {
    return withoutWrapping(*Extended, /*IsSigned=*/true);
  }
  const SCEV *visitMulExpr(const SCEVMulExpr *Product);
  const SCEV *visitUnknown(const SCEVUnknown *Unknown)
  {
    return HasAllStrides ? Strides.lookup_or(Unknown, Unknown) : Unknown;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  const SCEV *power(unsigned Exponent) const
  {
    return SE.getConstant(Wide, uint64_t(1) << Exponent);
  }
  bool isKnownBefore(const SCEV *Size) const;
  Value *compute(const SCEV *Size);
  void require(Value *Test);
  void requireBelow(const SCEV *Low, const SCEV *High);
  const SCEV *widen(const SCEV *Narrow, bool IsSigned) const;
  std::optional<Range> rangeOf(const SCEV *Moving);
  bool requireWithin(const SCEV *Moving, const SCEV *End);
  const SCEV *withoutWrapping(const SCEVCastExpr &Extended, bool IsSigned);
  bool requireMultiple(const SCEV *Moving, unsigned Exponent);
  void restate(Instruction &Access);
  void closeWalk(PHINode &Walker, const Loop &Outer);
  void unwrap(Instruction &Remainder);
  void assumeColumns(Instruction &Access);
  void assumeUnitStride(Instruction &Access);
  bool requireUntouched(LoadInst &Load, Instruction &Store);

  Loop &Nest;
  SCEVExpander Expander;
  IRBuilder<> Before;
  Type *Wide;
  Value *Condition;
  DenseMap<const SCEV *, const SCEV *> Strides;
  bool HasAllStrides = false;
};

} // namespace

bool Simplifier::isKnownBefore(const SCEV *Size) const
{
  return !isa<SCEVCouldNotCompute>(Size) && SE.isLoopInvariant(Size, &Nest) &&
         Expander.isSafeToExpandAt(Size, &*Before.GetInsertPoint());
}

Value *Simplifier::compute(const SCEV *Size)
{
  return Expander.expandCodeFor(Size, Size->getType(), Before.GetInsertPoint());
}

void Simplifier::require(Value *Test)
{
  Condition = Before.CreateAnd(Before.CreateFreeze(Test), Condition);
}

/// As unsigned numbers.
void Simplifier::requireBelow(const SCEV *Low, const SCEV *High)
{
  Value *Left = compute(Low);
  require(Before.CreateICmpULT(Left, compute(High)));
}

/// The same sums and products in 64 bits. The result's low bits are those of "Narrow".
const SCEV *Simplifier::widen(const SCEV *Narrow, bool IsSigned) const
{
  if (!isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(Narrow))
    return IsSigned || isa<SCEVConstant>(Narrow) ? SE.getNoopOrSignExtend(Narrow, Wide)
                                                 : SE.getNoopOrZeroExtend(Narrow, Wide);
  SmallVector<const SCEV *> Parts;
  for (const SCEV *Part : Narrow->operands())
    Parts.push_back(widen(Part, IsSigned));
  if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Narrow))
    return SE.getAddRecExpr(Parts, Recurrence->getLoop(), SCEV::FlagAnyWrap);
  return isa<SCEVAddExpr>(Narrow) ? SE.getAddExpr(Parts) : SE.getMulExpr(Parts);
}

/// Require that "Moving" only rises, and by so little that its span cannot overflow.
std::optional<Range> Simplifier::rangeOf(const SCEV *Moving)
{
  if (isKnownBefore(Moving))
    return Range{Moving, SE.getZero(Wide)};
  const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Moving);
  if (!Recurrence || !Recurrence->isAffine() || !Nest.contains(Recurrence->getLoop()))
    return std::nullopt;
  const SCEV *Step = Recurrence->getStepRecurrence(SE);
  const SCEV *Steps = SE.getBackedgeTakenCount(Recurrence->getLoop());
  if (!isKnownBefore(Step) || !isKnownBefore(Steps) || !isWord(Steps->getType()))
    return std::nullopt;
  if (SE.isKnownNegative(Step) || Step->isNonConstantNegative())
    return std::nullopt;
  std::optional<Range> Whole = rangeOf(Recurrence->getStart());
  if (!Whole)
    return std::nullopt;
  Steps = SE.getNoopOrZeroExtend(Steps, Wide);
  Whole->Span = SE.getAddExpr(Whole->Span, SE.getMulExpr(Step, Steps));
  requireBelow(Step, power(31));
  requireBelow(Steps, power(31));
  requireBelow(Whole->Span, power(62));
  return Whole;
}

/// Require 0 <= Moving < End throughout the nest.
bool Simplifier::requireWithin(const SCEV *Moving, const SCEV *End)
{
  std::optional<Range> Whole = rangeOf(Moving);
  if (!Whole || SE.isKnownNegative(Whole->First) || Whole->First->isNonConstantNegative())
    return false;
  requireBelow(Whole->First, power(62));
  requireBelow(SE.getAddExpr(Whole->First, Whole->Span), End);
  return true;
}

/// a[i*n + j] in "unsigned" has rows if it does not wrap.
const SCEV *Simplifier::withoutWrapping(const SCEVCastExpr &Extended, bool IsSigned)
{
  const SCEV *Narrow = Extended.getOperand();
  if (HasAllStrides && Strides.lookup_or(Narrow, Narrow)->isOne())
    return SE.getOne(Extended.getType());
  if (Extended.getType() != Wide || !isa<SCEVAddRecExpr>(Narrow) ||
      !Narrow->getType()->isIntegerTy(32))
    return &Extended;
  const SCEV *Unwrapped = widen(Narrow, IsSigned);
  const SCEV *FromLeast = IsSigned ? SE.getAddExpr(Unwrapped, power(31)) : Unwrapped;
  return requireWithin(FromLeast, power(32)) ? Unwrapped : &Extended;
}

/// Require that "Moving" is always a multiple of 2^Exponent.
bool Simplifier::requireMultiple(const SCEV *Moving, unsigned Exponent)
{
  if (isKnownBefore(Moving)) {
    requireBelow(SE.getURemExpr(Moving, power(Exponent)), SE.getOne(Wide));
    return true;
  }
  return isa<SCEVAddRecExpr>(Moving) && all_of(Moving->operands(), [&](const SCEV *Part) {
           return requireMultiple(Part, Exponent);
         });
}

/// At -O3, Flang shifts an offset in bytes to the right, and the subscript scales it back.
const SCEV *Simplifier::visitMulExpr(const SCEVMulExpr *Product)
{
  const auto *Shifted = dyn_cast<SCEVUnknown>(Product->getOperand(1));
  Value *Bytes = nullptr;
  uint64_t Shift = 0;
  if (Shifted && Product->getNumOperands() == 2 && Product->getType() == Wide &&
      match(Shifted->getValue(), m_AShr(m_Value(Bytes), m_ConstantInt(Shift))) && Shift < 64 &&
      Product->getOperand(0) == power(Shift) && requireMultiple(SE.getSCEV(Bytes), Shift))
    return visit(SE.getSCEV(Bytes));
  return SCEVRewriteVisitor::visitMulExpr(Product);
}

void Simplifier::restate(Instruction &Access)
{
  Value *Address = getLoadStorePointerOperand(&Access);
  const SCEV *Simpler = visit(SE.getSCEV(Address));
  if (Simpler != SE.getSCEV(Address) && Expander.isSafeToExpandAt(Simpler, &Access))
    Access.setOperand(isa<LoadInst>(Access) ? LoadInst::getPointerOperandIndex()
                                            : StoreInst::getPointerOperandIndex(),
                      Expander.expandCodeFor(Simpler, Address->getType(), &Access));
}

/// Give a pointer or a count that runs on from one inner loop to the next a step in the outer loop.
void Simplifier::closeWalk(PHINode &Walker, const Loop &Outer)
{
  Value *Next = Walker.getIncomingValueForBlock(Outer.getLoopLatch());
  const auto *Walk =
      SE.isSCEVable(Next->getType()) ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Next)) : nullptr;
  if (!Walk || !Walk->isAffine() || Walk->getLoop()->getParentLoop() != &Outer)
    return;
  const Loop &Inner = *Walk->getLoop();
  const SCEV *Step = Walk->getStepRecurrence(SE);
  const SCEV *Steps = SE.getBackedgeTakenCount(&Inner);
  if (!isKnownBefore(Step) || !isKnownBefore(Steps) || !isa<Instruction>(Next) ||
      !Inner.contains(cast<Instruction>(Next)) || !isWord(Steps->getType()))
    return;
  Steps = widen(Steps, /*IsSigned=*/true);
  if (!Expander.isSafeToExpand(Walk->getStart()) || !isWord(Step->getType()) ||
      !requireWithin(Steps, power(31)))
    return;
  Steps = SE.getTruncateOrNoop(Steps, Step->getType());
  Value *Last =
      Expander.expandCodeFor(SE.getAddExpr(Walk->getStart(), SE.getMulExpr(Step, Steps)),
                             Next->getType(), Inner.getExitBlock()->getFirstInsertionPt());
  Next->replaceUsesWithIf(Last, [&](const Use &Each) {
    const auto *User = cast<Instruction>(Each.getUser());
    return !Inner.contains(User) && Nest.contains(User) &&
           User->getParent() != Inner.getExitBlock();
  });
  SE.forgetLoop(&Nest);
}

/// In a loop up to about n, (i + 1) % n subtracts n at most once.
void Simplifier::unwrap(Instruction &Remainder)
{
  bool IsSigned = Remainder.getOpcode() == Instruction::SRem;
  if ((!IsSigned && Remainder.getOpcode() != Instruction::URem) || !isWord(Remainder.getType()))
    return;
  Value *Dividend = Remainder.getOperand(0);
  Value *Period = Remainder.getOperand(1);
  const auto *Moving = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Dividend));
  const SCEV *Length = SE.getSCEV(Period);
  if (!Moving || !Moving->getStepRecurrence(SE)->isOne() || isa<Constant>(Period) ||
      !isKnownBefore(Length) || !steersNest(Remainder, Nest))
    return;
  const SCEV *Steps = SE.getBackedgeTakenCount(Moving->getLoop());
  if (!isKnownBefore(Steps) || !SCEVExprContains(Steps, [&](const SCEV *Part) {
        return isa<SCEVUnknown>(Part) &&
               SCEVExprContains(Length, [&](const SCEV *Own) { return Own == Part; });
      }))
    return;
  // Polly would take the column j + 1 - n to be in the row above.
  bool WrapsToZero = Moving->getStart()->isOne();
  Length = SE.getNoopOrZeroExtend(Length, Wide);
  if (!requireWithin(widen(Moving, IsSigned),
                     SE.getAddExpr(Length, WrapsToZero ? SE.getOne(Wide) : Length)))
    return;
  requireBelow(SE.getZero(Wide), Length);
  requireBelow(Length, power(30));
  IRBuilder<> Builder(&Remainder);
  SE.forgetValue(&Remainder);
  Value *IsFirst = Builder.CreateICmpSLT(Dividend, Period);
  Value *Wrapped = WrapsToZero ? Constant::getNullValue(Period->getType())
                               : Builder.CreateNSWSub(Dividend, Period);
  Remainder.replaceAllUsesWith(Builder.CreateSelect(IsFirst, Dividend, Wrapped));
}

/// Return the offset at which "Field" is loaded from the Fortran descriptor at "Descriptor", or -1.
static int64_t offsetIn(const SCEV *Descriptor, const SCEV *Field, ScalarEvolution &SE)
{
  const auto *Unknown = dyn_cast<SCEVUnknown>(Field);
  auto *Load = Unknown ? dyn_cast<LoadInst>(Unknown->getValue()) : nullptr;
  std::optional<APInt> Offset =
      Load && Load->getType()->isIntegerTy(64)
          ? SE.computeConstantDifference(SE.getSCEV(Load->getPointerOperand()), Descriptor)
          : std::nullopt;
  return Offset ? Offset->getSExtValue() : -1;
}

/// An assumed-shape array has strides in bytes, in a CFI_cdesc_t. Require that the first is the
/// element's size, and that each of the others is a multiple of the one before.
void Simplifier::assumeColumns(Instruction &Access)
{
  constexpr int64_t FirstStride = 40;
  constexpr int64_t DimensionBytes = 24;
  const SCEV *Address = visit(SE.getSCEV(getLoadStorePointerOperand(&Access)));
  const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
  auto *Data = Base ? dyn_cast<LoadInst>(Base->getValue()) : nullptr;
  const SCEV *Smaller = SE.getElementSize(&Access);
  // A stride in elements, as C has them, would be scaled.
  auto IsStride = [&](const SCEV *Field) {
    return isKnownBefore(Field) && SCEVExprContains(Address, [&](const SCEV *Part) {
             return isa<SCEVAddRecExpr>(Part) && Part->operands()[1] == Field;
           });
  };
  for (int64_t Offset = FirstStride; Data && !Smaller->isOne(); Offset += DimensionBytes) {
    const SCEV *Descriptor = SE.getSCEV(Data->getPointerOperand());
    const SCEV *Stride = nullptr;
    if (!SCEVExprContains(Address, [&](const SCEV *Part) {
          return offsetIn(Descriptor, Part, SE) == Offset && IsStride(Stride = Part);
        })) {
      // Flang may have put in the first stride itself.
      if (Offset == FirstStride)
        continue;
      return;
    }
    if (!Strides.contains(Stride)) {
      const SCEV *Assumed = Smaller;
      if (Offset != FirstStride) {
        Value *Divisor = Before.CreateFreeze(compute(Smaller));
        Divisor = Before.CreateBinaryIntrinsic(Intrinsic::smax, Divisor, Before.getInt64(1));
        // Frozen, so that Polly takes it for a size of its own.
        const SCEV *Extent =
            SE.getUnknown(Before.CreateFreeze(Before.CreateSDiv(compute(Stride), Divisor)));
        requireBelow(Extent, power(31));
        Assumed = SE.getMulExpr(Smaller, Extent);
      }
      Value *Expected = compute(Assumed);
      require(Before.CreateICmpEQ(compute(Stride), Expected));
      Strides[Stride] = Assumed;
    }
    Smaller = Strides[Stride];
  }
}

/// Return the variable that "Step" is a constant multiple of, or null.
static const SCEVUnknown *strideIn(const SCEV *Step)
{
  if (isa<SCEVMulExpr>(Step) && Step->operands().size() == 2 &&
      isa<SCEVConstant>(Step->operands()[0]))
    Step = Step->operands()[1];
  return dyn_cast<SCEVUnknown>(isa<SCEVIntegralCastExpr>(Step) ? Step->operands()[0] : Step);
}

/// a[i*row_step + j*column_step] has rows if the step that is declared last is 1.
void Simplifier::assumeUnitStride(Instruction &Access)
{
  SetVector<const SCEVUnknown *> Steps;
  const SCEV *Offset = SE.removePointerBase(visit(SE.getSCEV(getLoadStorePointerOperand(&Access))));
  for (; isa<SCEVAddRecExpr>(Offset); Offset = cast<SCEVAddRecExpr>(Offset)->getStart()) {
    const SCEVUnknown *Own = strideIn(cast<SCEVAddRecExpr>(Offset)->getStepRecurrence(SE));
    if (!Own || !isa<Argument>(Own->getValue()) || Strides.contains(Own))
      return;
    Steps.insert(Own);
  }
  if (Steps.size() < 2)
    return;
  const SCEVUnknown *Last = *max_element(Steps, [](const auto *Left, const auto *Right) {
    return cast<Argument>(Left->getValue())->getArgNo() <
           cast<Argument>(Right->getValue())->getArgNo();
  });
  Strides[Last] = SE.getOne(Last->getType());
  require(Before.CreateICmpEQ(Last->getValue(), ConstantInt::get(Last->getType(), 1)));
}

bool Simplifier::requireUntouched(LoadInst &Load, Instruction &Store)
{
  std::optional<Range> Written = rangeOf(SE.getSCEV(getLoadStorePointerOperand(&Store)));
  std::optional<Range> Loaded = rangeOf(SE.getSCEV(Load.getPointerOperand()));
  if (!Written || !Loaded)
    return false;
  const SCEV *First = SE.getPtrToIntExpr(Written->First, Wide);
  const SCEV *Read = SE.getPtrToIntExpr(Loaded->First, Wide);
  if (!isKnownBefore(First) || !isKnownBefore(Read))
    return false;
  // The distance to the last byte read wraps around if that comes before the first store.
  const SCEV *Tail = SE.getAddExpr(Loaded->Span, SE.getElementSize(&Load), SE.getMinusOne(Wide));
  const SCEV *Reach = SE.getAddExpr(Written->Span, SE.getElementSize(&Store), Tail);
  requireBelow(SE.getMinusSCEV(Reach, SE.getOne(Wide)),
               SE.getAddExpr(SE.getMinusSCEV(Read, First), Tail));
  return true;
}

Value *Simplifier::run(ArrayRef<LoadInst *> Exposed)
{
  if (any_of(allOf<LoadInst, StoreInst>(Nest), [&](Instruction *Access) {
        return SE.getEffectiveSCEVType(getLoadStorePointerOperand(Access)->getType()) != Wide;
      }))
    return Exposed.empty() ? Condition : nullptr;
  SmallVector<Loop *, 4> Loops = Nest.getLoopsInPreorder();
  for (const Loop *L : reverse(Loops))
    for (PHINode *Walker : to_vector(make_pointer_range(L->getHeader()->phis())))
      closeWalk(*Walker, *L);
  for (Instruction *Operation : allOf<BinaryOperator>(Nest))
    unwrap(*Operation);
  for (Instruction *Access : allOf<LoadInst, StoreInst>(Nest)) {
    assumeColumns(*Access);
    assumeUnitStride(*Access);
  }
  // The visitor remembers what it made of each expression before it knew the strides.
  RewriteResults.clear();
  HasAllStrides = true;
  for (Instruction *Access : allOf<LoadInst, StoreInst>(Nest))
    restate(*Access);
  for (Instruction *Store : allOf<StoreInst>(Nest))
    if (!all_of(Exposed, [&](LoadInst *Load) { return requireUntouched(*Load, *Store); }))
      return nullptr;
  return Condition;
}

Value *simplifyAddresses(Loop &Nest, ArrayRef<LoadInst *> Exposed, FunctionAnalysisManager &FAM)
{
  return Simplifier(Nest, FAM.getResult<ScalarEvolutionAnalysis>(*Nest.getHeader()->getParent()))
      .run(Exposed);
}

} // namespace footprint
