#include "passes/prepare/DataTests.h"

#include "passes/prepare/Choices.h"
#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static bool governs(DataTest Test, const BasicBlock *Block, FunctionAnalysisManager &FAM)
{
  return FAM.getResult<DominatorTreeAnalysis>(*Test.Branch->getFunction())
      .dominates(BasicBlockEdge(Test.Branch->getParent(), Test.Branch->getSuccessor(Test.Arm)),
                 Block);
}

static const Loop &loopOf(DataTest Test, FunctionAnalysisManager &FAM)
{
  return *FAM.getResult<LoopAnalysis>(*Test.Branch->getFunction())
              .getLoopFor(Test.Branch->getParent());
}

SmallVector<DataTest> findDataTests(const Loop &Nest, FunctionAnalysisManager &FAM)
{
  SmallVector<DataTest> Found;
  for (BasicBlock *Block : Nest.blocks()) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || !Branch->isConditional() || !dependsOnData(Branch->getCondition()))
      continue;
    for (DataTest Test : {DataTest{Branch, 0}, DataTest{Branch, 1}})
      if (any_of(loopOf(Test, FAM),
                 [&](const Loop *Inner) { return governs(Test, Inner->getHeader(), FAM); }) &&
          FAM.getResult<PostDominatorTreeAnalysis>(*Block->getParent())
              .dominates(Branch->getSuccessor(!Test.Arm), Block))
        Found.push_back(Test);
  }
  return Found;
}

// Sinking.

/// LLVM cannot have learnt from such a test that a loop ends.
static bool saysNothingOfSizes(Value *Condition)
{
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (match(Condition, m_LogicalOp(m_Value(Left), m_Value(Right))))
    return saysNothingOfSizes(Left) && saysNothingOfSizes(Right);
  return isa<CmpInst>(Condition) && all_of(cast<CmpInst>(Condition)->operands(), [](Value *Each) {
           return isa<Constant>(Each) || dependsOnData(Each);
         });
}

/// Return the part of the condition that is on data, and the guard of a loop that LLVM has joined
/// to it, if any.
static std::pair<Value *, Value *> partsOf(DataTest Test)
{
  Value *Whole = Test.Branch->getCondition();
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (Test.Arm ? !match(Whole, m_LogicalOr(m_Value(Left), m_Value(Right)))
               : !match(Whole, m_LogicalAnd(m_Value(Left), m_Value(Right))))
    return {Whole, nullptr};
  if (!dependsOnData(Left))
    std::swap(Left, Right);
  if (dependsOnData(Right) || !isGuaranteedNotToBePoison(Right))
    return {Whole, nullptr};
  return {Left, Right};
}

/// Return what must stay under the test, unless something outside the block needs it.
static std::optional<SmallVector<Instruction *>> guardedPart(BasicBlock &Block)
{
  SetVector<Instruction *> Part;
  for (Instruction &I : Block)
    if (!isa<PHINode>(I) && !I.isTerminator() &&
        (I.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&I) ||
         any_of(I.operands(),
                [&](Value *Each) { return Part.contains(dyn_cast<Instruction>(Each)); })))
      Part.insert(&I);
  for (const Instruction *I : Part)
    if (any_of(I->users(),
               [&](const User *Each) { return !Part.contains(cast<Instruction>(Each)); }))
      return std::nullopt;
  return Part.takeVector();
}

static void guard(ArrayRef<Instruction *> Part, Value *Condition, unsigned Arm)
{
  Instruction *End = Part.front()->getParent()->getTerminator();
  // Polly would keep the outcome as one more scalar.
  if (auto *Compare = dyn_cast<CmpInst>(Condition)) {
    Condition = Compare->clone();
    cast<Instruction>(Condition)->insertBefore(End->getIterator());
  }
  Instruction *Inner = Arm ? SplitBlockAndInsertIfElse(Condition, End->getIterator(), false)
                           : SplitBlockAndInsertIfThen(Condition, End->getIterator(), false);
  for (Instruction *I : Part)
    I->moveBefore(Inner->getIterator());
}

static bool areAsLong(const Loop &One, const Loop &Other, ScalarEvolution &SE)
{
  constexpr unsigned MostApart = 8;
  const SCEV *Left = SE.getBackedgeTakenCount(&One);
  const SCEV *Right = SE.getBackedgeTakenCount(&Other);
  if (isa<SCEVCouldNotCompute>(Left) || isa<SCEVCouldNotCompute>(Right) ||
      Left->getType() != Right->getType())
    return false;
  std::optional<APInt> Apart = SE.computeConstantDifference(Left, Right);
  return Apart && Apart->abs().ule(MostApart);
}

bool sinkTest(DataTest Test, FunctionAnalysisManager &FAM)
{
  const Loop &Own = loopOf(Test, FAM);
  auto IsGoverned = [&](const Loop *L) { return governs(Test, L->getHeader(), FAM); };
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(*Test.Branch->getFunction());
  auto CanAlwaysRun = [&](const Loop *L) {
    return L->getNumBlocks() == 1 && any_of(Own, [&](const Loop *Other) {
             return !IsGoverned(Other) && areAsLong(*L, *Other, SE);
           });
  };
  auto [OnData, OnSizes] = partsOf(Test);
  if (!saysNothingOfSizes(OnData) || !all_of(make_filter_range(Own, IsGoverned), CanAlwaysRun) ||
      !Test.Branch->getSuccessor(!Test.Arm)->phis().empty())
    return false;
  SmallVector<SmallVector<Instruction *>> Parts;
  for (BasicBlock *Block : Own.blocks()) {
    if (!governs(Test, Block, FAM))
      continue;
    std::optional<SmallVector<Instruction *>> Part = guardedPart(*Block);
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Part || !Branch || (Branch->isConditional() && dependsOnData(Branch->getCondition())))
      return false;
    if (!Part->empty())
      Parts.push_back(*Part);
  }
  for (const Loop *L : make_filter_range(Own, IsGoverned))
    markMayBeSkipped(*L);
  for (ArrayRef<Instruction *> Part : Parts)
    guard(Part, OnData, Test.Arm);
  Test.Branch->setCondition(OnSizes ? OnSizes
                                    : ConstantInt::getBool(OnData->getContext(), !Test.Arm));
  ConstantFoldTerminator(Test.Branch->getParent());
  return true;
}

// Inspection.

/// Add the loads that "V" is computed from. False if it needs more than those and the iterators.
static bool addLoads(Value *V, const Loop &Nest, ScalarEvolution &SE, SetVector<Value *> &Seen)
{
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Nest.contains(I) || !Seen.insert(I))
    return true;
  if (isa<PHINode>(I))
    return SE.isSCEVable(I->getType()) && isa<SCEVAddRecExpr>(SE.getSCEV(I)) &&
           !SCEVExprContains(SE.getSCEV(I), [&](const SCEV *Part) {
             return isa<SCEVUnknown>(Part) && !SE.isLoopInvariant(Part, &Nest);
           });
  // The copy might fuse a product otherwise.
  if (isa<FPMathOperator>(I) && I->hasAllowContract() && !I->hasAllowReassoc() &&
      is_contained({Instruction::FAdd, Instruction::FSub}, I->getOpcode()))
    return false;
  return all_of(I->operands(), [&](Value *Each) { return addLoads(Each, Nest, SE, Seen); });
}

/// Return whether the loops that a test governs are long enough to repay a second evaluation of it.
static Value *testLength(const Loop &Nest, DataTest Test, FunctionAnalysisManager &FAM)
{
  constexpr unsigned LeastTrips = 48;
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(*Test.Branch->getFunction());
  const Loop *Inner = *find_if(loopOf(Test, FAM),
                               [&](const Loop *L) { return governs(Test, L->getHeader(), FAM); });
  const SCEV *Steps = SE.getBackedgeTakenCount(Inner);
  Instruction *End = Nest.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(SE, "");
  if (isa<SCEVCouldNotCompute>(Steps) || !SE.isLoopInvariant(Steps, &Nest) ||
      !Expander.isSafeToExpandAt(Steps, End))
    return nullptr;
  IRBuilder<> Builder(End);
  Value *Count = Builder.CreateFreeze(Expander.expandCodeFor(Steps, Steps->getType(), End));
  return Builder.CreateICmpUGE(Count, ConstantInt::get(Count->getType(), LeastTrips - 1));
}

std::optional<Inspection> prepareInspection(const Loop &Nest, ArrayRef<DataTest> Tests,
                                            FunctionAnalysisManager &FAM)
{
  Function &F = *Nest.getHeader()->getParent();
  SetVector<Value *> Slice;
  SmallVector<StoreInst *> Stores;
  for (BasicBlock *Block : Nest.blocks()) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch ||
        (Branch->isConditional() &&
         none_of(Tests, [&](DataTest Test) { return governs(Test, Block, FAM); }) &&
         !addLoads(Branch->getCondition(), Nest, FAM.getResult<ScalarEvolutionAnalysis>(F), Slice)))
      return std::nullopt;
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I))
        Stores.push_back(Store);
      else if (I.mayWriteToMemory() && !I.use_empty())
        return std::nullopt;
  }
  if (any_of(Tests, [&](DataTest Inner) {
        return any_of(
            Tests, [&](DataTest Outer) { return governs(Outer, Inner.Branch->getParent(), FAM); });
      }))
    return std::nullopt;
  Inspection Result = {};
  for (Value *Each : make_filter_range(Slice, IsaPred<LoadInst>)) {
    auto *Load = cast<LoadInst>(Each);
    const Value *Array = getUnderlyingObject(Load->getPointerOperand());
    if (any_of(Stores, [&](const StoreInst *Store) {
          return getUnderlyingObject(Store->getPointerOperand()) == Array;
        }))
      return std::nullopt;
    if (any_of(Stores, [&](const StoreInst *Store) {
          return !FAM.getResult<AAManager>(F).isNoAlias(
              MemoryLocation::getBeforeOrAfter(Store->getPointerOperand()),
              MemoryLocation::getBeforeOrAfter(Load->getPointerOperand()));
        }))
      Result.Exposed.push_back(Load);
  }
  Result.IsWorthwhile = testLength(Nest, Tests.front(), FAM);
  return Result.IsWorthwhile ? std::optional(Result) : std::nullopt;
}

void inspect(Loop &Nest, ArrayRef<DataTest> Tests, BasicBlock &Failed, FunctionAnalysisManager &FAM)
{
  Function &F = *Failed.getParent();
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  BasicBlock *Before = Nest.getLoopPreheader();
  BasicBlock *After = SplitBlock(Before, Before->getTerminator(), &Dominators, &Loops);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Blocks;
  Loop *Copy = cloneLoopWithPreheader(After, Before, &Nest, Map, "", &Loops, &Dominators, Blocks);
  Map[Nest.getExitBlock()] = After;
  remapInstructionsInBlocks(Blocks, Map);
  Before->getTerminator()->setSuccessor(0, Blocks.front());
  for (const Loop *L : Copy->getLoopsInPreorder())
    markFinished(*L);
  markLacksTest(Nest);
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : make_early_inc_range(*Block))
      if (I.mayWriteToMemory() && I.use_empty())
        I.eraseFromParent();
  for (DataTest Test : Tests) {
    auto *Own = cast<BranchInst>(Map[Test.Branch]);
    Own->getSuccessor(Test.Arm)->removePredecessor(Own->getParent(), /*KeepOneInputPHIs=*/true);
    Own->setSuccessor(Test.Arm, Own->getSuccessor(!Test.Arm));
    Own->setSuccessor(!Test.Arm, &Failed);
    Test.Branch->setCondition(ConstantInt::getBool(F.getContext(), !Test.Arm));
    ConstantFoldTerminator(Test.Branch->getParent());
  }
  EliminateUnreachableBlocks(F);
}

} // namespace footprint
