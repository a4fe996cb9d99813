// A column is proved to stay in its row by its range, or tested once before a loop by its first and
// last values. The loop is then versioned: the original loses its carries and so stays affine, and
// a clone keeps them.
#include "passes/layout/RowChecks.h"

#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace footprint
{

/// No sum of 64-bit counts times 32-bit steps overflows this.
static constexpr unsigned WideBits = 128, StepBits = 32;
static constexpr unsigned MaxDepth = 4, MaxGuardingLoops = 8;

static void branchOn(BasicBlock &From, Value *Condition, BasicBlock *Then, BasicBlock *Else)
{
  Instruction *Old = From.getTerminator();
  IRBuilder<>(Old).CreateCondBr(Condition, Then, Else);
  Old->eraseFromParent();
}

/// For each loop, scalar evolution combines the tests of all those before it, up to a block with
/// two incoming edges. So every few loops get such a block.
void prepareForBounds(Function &F, FunctionAnalysisManager &FAM)
{
  FAM.invalidate(F, SROAPass(SROAOptions::PreserveCFG).run(F, FAM));
  SmallVector<BasicBlock *> Entries;
  unsigned Passed = 0;
  for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    const Loop *Parent = L->getParentLoop();
    if (++Passed > MaxGuardingLoops && L->getLoopPreheader() &&
        (!Parent || Parent->getSubLoops().size() > 1)) {
      Entries.push_back(L->getLoopPreheader());
      Passed = 0;
    }
  }
  for (BasicBlock *Each : Entries) {
    BasicBlock *Join = Each->splitBasicBlock(Each->getTerminator());
    branchOn(*Each, ConstantInt::getTrue(F.getContext()), Join, Join);
  }
  if (!Entries.empty())
    FAM.invalidate(F, PreservedAnalyses::none());
}

ColumnBounds::ColumnBounds(Function &F, FunctionAnalysisManager &FAM)
    : SE(FAM.getResult<ScalarEvolutionAnalysis>(F)), Values(FAM.getResult<LazyValueAnalysis>(F)),
      Loops(FAM.getResult<LoopAnalysis>(F)), Dominators(FAM.getResult<DominatorTreeAnalysis>(F))
{
}

/// Scalar evolution knows where an iterator starts, and lazy value info what its loop's test
/// allows.
ConstantRange ColumnBounds::rangeAt(Value *Column, Instruction &At, unsigned Depth)
{
  ConstantRange Range = SE.getSignedRange(SE.getSCEV(Column));
  auto *Cast = dyn_cast<CastInst>(Column);
  auto *Operation = dyn_cast<BinaryOperator>(Column);
  if (Depth < MaxDepth && isa<SExtInst, ZExtInst>(Column))
    return Range.intersectWith(
        rangeAt(Cast->getOperand(0), At, Depth + 1).castOp(Cast->getOpcode(), Range.getBitWidth()),
        ConstantRange::Signed);
  if (Depth < MaxDepth && Operation)
    Range = Range.intersectWith(
        rangeAt(Operation->getOperand(0), At, Depth + 1)
            .binaryOp(Operation->getOpcode(), rangeAt(Operation->getOperand(1), At, Depth + 1)),
        ConstantRange::Signed);
  return Range.intersectWith(Values.getConstantRange(Column, &At, /*UndefAllowed=*/false),
                             ConstantRange::Signed);
}

/// Return the last iteration of "L" in which "Block" can run, counted from 0; or null.
const SCEV *ColumnBounds::lastIteration(const Loop &L, const BasicBlock &Block)
{
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *Each : Exiting) {
    const SCEV *Count = SE.getExitCount(&L, Each, ScalarEvolution::SymbolicMaximum);
    if (isa<SCEVCouldNotCompute>(Count) || SE.getTypeSizeInBits(Count->getType()) > 64)
      continue;
    Count = SE.getZeroExtendExpr(Count, IntegerType::get(Block.getContext(), WideBits));
    bool IsTestedFirst = Dominators.properlyDominates(Each, &Block);
    return IsTestedFirst ? SE.getMinusSCEV(Count, SE.getOne(Count->getType())) : Count;
  }
  return nullptr;
}

/// The column equals these sums modulo its width. If they all lie in a row, it equals them.
ColumnBounds::Span ColumnBounds::spanIn(const Loop &Around, const SCEV *Column,
                                        const BasicBlock &Block)
{
  Type *Wide = IntegerType::get(Block.getContext(), WideBits);
  if (SE.isLoopInvariant(Column, &Around))
    return {&Around, SE.getSignExtendExpr(Column, Wide), SE.getSignExtendExpr(Column, Wide)};
  const auto *Chain = dyn_cast<SCEVAddRecExpr>(Column);
  if (!Chain || !Chain->isAffine() || !Chain->getLoop()->contains(&Block))
    return {};
  const auto *Step = dyn_cast<SCEVConstant>(Chain->getOperand(1));
  const SCEV *Last = lastIteration(*Chain->getLoop(), Block);
  Span Found = spanIn(Around, Chain->getStart(), Block);
  if (!Found.Around || !Step || !Step->getAPInt().isSignedIntN(StepBits) || !Last ||
      !SE.isLoopInvariant(Last, &Around))
    return {};
  const SCEV *&End = Step->getAPInt().isNegative() ? Found.Low : Found.High;
  End = SE.getAddExpr(End, SE.getMulExpr(SE.getSignExtendExpr(Step, Wide), Last));
  return Found;
}

ColumnBounds::Span ColumnBounds::span(Value *Column, uint64_t Length, Instruction &At)
{
  const SCEV *Narrow = SE.getSCEV(Column);
  // A value in the row survives any extension.
  while (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(Narrow))
    Narrow = Narrow->operands()[0];
  if (!isIntN(SE.getTypeSizeInBits(Narrow->getType()), int64_t(Length)))
    return {};
  Span Outermost;
  for (const Loop *L = Loops.getLoopFor(At.getParent()); L; L = L->getParentLoop())
    if (Span Found = spanIn(*L, Narrow, *At.getParent()); Found.Around)
      Outermost = Found;
  bool Leaves = Outermost.Around && (SE.isKnownNegative(Outermost.Low) ||
                                     SE.getSignedRangeMin(Outermost.High).sge(int64_t(Length)));
  return Leaves ? Span{} : Outermost;
}

Value *createCarry(IRBuilder<> &Builder, Value *Column, Value *Length)
{
  Value *IsInRow = Builder.CreateICmpULT(Column, Length);
  Value *Borrow = Builder.CreateIsNeg(Builder.CreateSRem(Column, Length));
  Value *Rows = Builder.CreateSub(Builder.CreateSDiv(Column, Length),
                                  Builder.CreateZExt(Borrow, Column->getType()));
  return Builder.CreateSelect(IsInRow, Constant::getNullValue(Column->getType()), Rows);
}

namespace
{
/// The carries that are 0 in a loop if a condition holds before it.
struct Version {
  SmallVector<std::tuple<SelectInst *, ColumnBounds::Span, uint64_t>> Carries;
  Value *Condition = nullptr;
};
} // namespace

using VersionMap = MapVector<const Loop *, Version>;

static bool canClone(const Loop &L)
{
  return L.isLoopSimplifyForm() && L.isSafeToClone() &&
         none_of(L.blocks(), [](const BasicBlock *Block) {
           return Block->hasAddressTaken() || any_of(*Block, [](const Instruction &I) {
                    const auto *Call = dyn_cast<CallBase>(&I);
                    return I.getType()->isTokenTy() ||
                           (Call && (Call->isConvergent() || Call->isInlineAsm()));
                  });
         });
}

/// The loops are disjoint, so that code at most doubles.
static VersionMap chooseVersions(Function &F, ArrayRef<WeakTrackingVH> Carries,
                                 FunctionAnalysisManager &FAM)
{
  ColumnBounds Bounds(F, FAM);
  VersionMap Found;
  for (Value *Each : Carries) {
    auto *Carry = dyn_cast_or_null<SelectInst>(Each);
    auto *Test = Carry ? dyn_cast<ICmpInst>(Carry->getCondition()) : nullptr;
    if (!Test)
      continue;
    uint64_t Length = cast<ConstantInt>(Test->getOperand(1))->getZExtValue();
    if (ColumnBounds::Span Span = Bounds.span(Test->getOperand(0), Length, *Carry); Span.Around)
      Found[Span.Around].Carries.emplace_back(Carry, Span, Length);
  }
  VersionMap Chosen;
  for (auto &[L, Each] : Found) {
    const Loop *Outer = L->getParentLoop();
    while (Outer && !Found.contains(Outer))
      Outer = Outer->getParentLoop();
    if (!Outer && canClone(*L))
      Chosen[L] = Each;
  }
  return Chosen;
}

static void createCondition(const Loop &L, Version &Each, ScalarEvolution &SE)
{
  SCEVExpander Expander(SE, "row");
  Instruction *At = L.getLoopPreheader()->getTerminator();
  IRBuilder<> Builder(At);
  erase_if(Each.Carries, [&](auto &Carry) {
    const ColumnBounds::Span &Span = std::get<ColumnBounds::Span>(Carry);
    return !Expander.isSafeToExpandAt(Span.Low, At) || !Expander.isSafeToExpandAt(Span.High, At);
  });
  Value *All = Builder.getTrue();
  for (auto &[Carry, Span, Length] : Each.Carries) {
    Value *Low = Expander.expandCodeFor(Span.Low, nullptr, At);
    Value *High = Expander.expandCodeFor(Span.High, nullptr, At);
    All = Builder.CreateAnd({All, Builder.CreateIsNotNeg(Low),
                             Builder.CreateICmpSLT(High, Builder.getIntN(WideBits, Length))});
  }
  // A bound of a loop that does not run may be poison.
  Each.Condition = Builder.CreateFreeze(All);
}

/// Return the header of the clone.
static BasicBlock *version(const Loop &L, const Version &Each)
{
  BasicBlock *Before = L.getLoopPreheader();
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Clones;
  for (BasicBlock *Block : L.blocks())
    Map[Block] = Clones.emplace_back(CloneBasicBlock(Block, Map, ".carrying", Block->getParent()));
  remapInstructionsInBlocks(Clones, Map);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned I = 0, Count = Phi.getNumIncomingValues(); I < Count; I++) {
        Value *Cloned = Map.lookup(Phi.getIncomingValue(I));
        Phi.addIncoming(Cloned ? Cloned : Phi.getIncomingValue(I),
                        cast<BasicBlock>(Map[Phi.getIncomingBlock(I)]));
      }
  auto *Header = cast<BasicBlock>(Map[L.getHeader()]);
  branchOn(*Before, Each.Condition, L.getHeader(), Header);
  for (const auto &[Carry, Span, Length] : Each.Carries) {
    Carry->replaceAllUsesWith(Carry->getTrueValue());
    Carry->eraseFromParent();
  }
  return Header;
}

/// A carry keeps a loop from being vectorised, and LLVM would warn of the pragma that asks for
/// that.
static void dropVectorRequest(const Loop &L)
{
  if (hasUserDirective(L))
    L.setLoopID(makePostTransformationMetadata(
        L.getHeader()->getContext(), L.getLoopID(),
        {"llvm.loop.vectorize.", "llvm.loop.interleave.", "llvm.loop.distribute."}, {}));
}

static void versionLoops(Function &F, ArrayRef<WeakTrackingVH> Carries,
                         FunctionAnalysisManager &FAM)
{
  FAM.invalidate(F, PreservedAnalyses::none());
  prepareForBounds(F, FAM);
  FAM.invalidate(F, LoopSimplifyPass().run(F, FAM));
  FAM.invalidate(F, LCSSAPass().run(F, FAM));
  VersionMap Versions = chooseVersions(F, Carries, FAM);
  for (auto &[L, Each] : Versions)
    createCondition(*L, Each, FAM.getResult<ScalarEvolutionAnalysis>(F));
  SmallVector<BasicBlock *> Headers;
  for (auto &[L, Each] : Versions)
    if (!Each.Carries.empty())
      Headers.push_back(version(*L, Each));
  FAM.invalidate(F, PreservedAnalyses::none());
  // The loop optimiser could do nothing with the clones.
  for (BasicBlock *Header : Headers)
    for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopFor(Header)->getLoopsInPreorder()) {
      closePragma(*L);
      markFinished(*L);
      dropVectorRequest(*L);
    }
  for (Value *Each : Carries)
    if (auto *Carry = dyn_cast_or_null<SelectInst>(Each))
      if (const Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Carry->getParent()))
        dropVectorRequest(*L);
}

void hoistRowChecks(ArrayRef<SelectInst *> Carries, FunctionAnalysisManager &FAM)
{
  MapVector<Function *, SmallVector<WeakTrackingVH>> ByFunction;
  for (SelectInst *Each : Carries)
    ByFunction[Each->getFunction()].emplace_back(Each);
  for (auto &[F, Own] : ByFunction)
    versionLoops(*F, Own, FAM);
}

} // namespace footprint
