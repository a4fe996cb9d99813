#include "passes/prepare/ColumnSearches.h"

#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace footprint
{

namespace
{

struct Search {
  CmpInst *Test;
  bool TakesIfTrue;
  CmpInst::Predicate Relation;    ///< of a value that is taken, to the extreme
  SmallVector<PHINode *> Results; ///< the extreme first
};

} // namespace

static Value *nextOf(const PHINode &Running, const Loop &L)
{
  return Running.getIncomingValueForBlock(L.getLoopLatch());
}

/// Return the outcome of "Test" at which "Running" gets a new value, if it otherwise stays.
static std::optional<bool> replacedWhen(const PHINode &Running, const CmpInst &Test, const Loop &L)
{
  const auto *Choice = dyn_cast<SelectInst>(nextOf(Running, L));
  if (!Choice || Choice->getCondition() != &Test ||
      (Choice->getTrueValue() == &Running) == (Choice->getFalseValue() == &Running))
    return std::nullopt;
  return Choice->getFalseValue() == &Running;
}

/// Whether only the search sees it before the loop ends.
static bool isPrivate(const PHINode &Running, const CmpInst &Test, const Loop &L)
{
  const Value *Next = nextOf(Running, L);
  return all_of(Running.users(), [&](const User *Each) { return Each == &Test || Each == Next; }) &&
         all_of(Next->users(), [&](const User *Each) {
           return Each == &Running || !L.contains(cast<Instruction>(Each));
         });
}

/// Whether the extreme becomes the value that it is compared with, and the search's relation holds.
static bool keepsValue(const Search &Own, const Value *Compared, const Loop &L)
{
  const PHINode *Extreme = Own.Results.front();
  const auto *Next = dyn_cast<Instruction>(nextOf(*Extreme, L));
  if (const auto *Both = dyn_cast_or_null<MinMaxIntrinsic>(Next))
    return is_contained(Both->args(), Extreme) && is_contained(Both->args(), Compared) &&
           Both->getPredicate() == CmpInst::getStrictPredicate(Own.Relation);
  return replacedWhen(*Extreme, *Own.Test, L) == Own.TakesIfTrue &&
         Next->getOperand(Own.TakesIfTrue ? 1 : 2) == Compared;
}

static std::optional<Search> findSearch(CmpInst &Test, unsigned Side, const Loop &L)
{
  auto *Extreme = dyn_cast<PHINode>(Test.getOperand(Side));
  if (!Extreme || Extreme->getParent() != L.getHeader() || !Test.isRelational() ||
      (!Extreme->getType()->isIntegerTy() && !Extreme->getType()->isFloatingPointTy()))
    return std::nullopt;
  Search Own{&Test, true, Side ? Test.getPredicate() : Test.getSwappedPredicate(), {Extreme}};
  std::optional<bool> Outcome;
  size_t Choices = 0;
  for (PHINode &Each : L.getHeader()->phis())
    if (std::optional<bool> When = replacedWhen(Each, Test, L)) {
      if ((Outcome && Outcome != When) ||
          (&Each != Extreme && is_contained(Test.operands(), &Each)))
        return std::nullopt;
      Outcome = When;
      Choices++;
      if (&Each != Extreme)
        Own.Results.push_back(&Each);
    }
  Own.TakesIfTrue = Outcome.value_or(true);
  if (!Own.TakesIfTrue)
    Own.Relation = CmpInst::getInversePredicate(Own.Relation);
  if (isa<FCmpInst>(Test) && Test.hasNoNaNs())
    Own.Relation = FCmpInst::getOrderedPredicate(Own.Relation);
  bool IsOrder =
      ICmpInst::isIntPredicate(Own.Relation) ||
      is_contained({CmpInst::FCMP_OLT, CmpInst::FCMP_OLE, CmpInst::FCMP_OGT, CmpInst::FCMP_OGE},
                   Own.Relation);
  if (!Outcome || !IsOrder || !Test.hasNUses(Choices) ||
      !keepsValue(Own, Test.getOperand(!Side), L) ||
      !all_of(Own.Results, [&](const PHINode *Each) { return isPrivate(*Each, Test, L); }))
    return std::nullopt;
  return Own;
}

/// Return a value that no other loses to.
static Constant *weakest(const Search &Own)
{
  Type *Number = Own.Results.front()->getType();
  CmpInst::Predicate Strict = CmpInst::getStrictPredicate(Own.Relation);
  if (Number->isIntegerTy()) {
    unsigned Bits = Number->getIntegerBitWidth();
    APInt Greatest =
        CmpInst::isSigned(Strict) ? APInt::getSignedMaxValue(Bits) : APInt::getMaxValue(Bits);
    return ConstantInt::get(Number, ICmpInst::isLT(Strict) ? Greatest : ~Greatest);
  }
  bool IsNegative = Strict == CmpInst::FCMP_OGT;
  return Own.Test->hasNoInfs()
             ? ConstantFP::get(Number, APFloat::getLargest(Number->getFltSemantics(), IsNegative))
             : ConstantFP::getInfinity(Number, IsNegative);
}

/// Return "Inner" as it is after the loop.
static Value *after(const Loop &L, Value *Inner)
{
  BasicBlock *Exit = L.getExitBlock();
  PHINode *Last = IRBuilder<>(Exit, Exit->begin()).CreatePHI(Inner->getType(), 1, Inner->getName());
  Last->addIncoming(Inner, L.getLoopLatch());
  return Last;
}

/// Return whether any value was taken. The weakest would otherwise win a tie.
static Value *addFlag(const Search &Own, const Loop &L)
{
  IRBuilder<> Builder(L.getHeader(), L.getHeader()->begin());
  PHINode *Flag = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Builder.SetInsertPoint(Own.Test->getNextNode());
  Value *Set = Builder.getInt32(1);
  Value *Next = Own.TakesIfTrue ? Builder.CreateSelect(Own.Test, Set, Flag)
                                : Builder.CreateSelect(Own.Test, Flag, Set);
  Flag->addIncoming(Builder.getInt32(0), L.getLoopPreheader());
  Flag->addIncoming(Next, L.getLoopLatch());
  return after(L, Next);
}

static void split(const Search &Own, const Loop &L)
{
  BasicBlock *Exit = L.getExitBlock();
  SmallVector<PHINode *> Uses(make_pointer_range(Exit->phis()));
  IRBuilder<> Builder(Exit, Exit->getFirstInsertionPt());
  // The sign of the old first value says nothing of the new one.
  if (auto *Integers = dyn_cast<ICmpInst>(Own.Test))
    Integers->setSameSign(false);
  Value *Takes = nullptr;
  for (PHINode *Each : Own.Results) {
    Value *Start = Each->getIncomingValueForBlock(L.getLoopPreheader());
    Value *Partial = after(L, nextOf(*Each, L));
    Each->setIncomingValueForBlock(L.getLoopPreheader(),
                                   Takes ? Constant::getNullValue(Each->getType()) : weakest(Own));
    if (!Takes) {
      Takes = Builder.CreateCmp(Own.Relation, Partial, Start);
      if (CmpInst::isNonStrictPredicate(Own.Relation))
        Takes = Builder.CreateAnd(Takes, Builder.CreateIsNotNull(addFlag(Own, L)));
    }
    Value *Result = Builder.CreateSelect(Takes, Partial, Start, Each->getName());
    for (PHINode *Old : Uses)
      if (Old->getIncomingValue(0) == nextOf(*Each, L))
        Old->replaceAllUsesWith(Result);
  }
}

/// Whether a load steps over elements.
static bool walksDownColumns(const Loop &L, ScalarEvolution &SE)
{
  auto IsStrided = [&](Instruction &I) {
    if (!isa<LoadInst>(I))
      return false;
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(&I)));
    const auto *Step = Walk && Walk->getLoop() == &L ? Walk->getStepRecurrence(SE) : nullptr;
    return Step &&
           (!isa<SCEVConstant>(Step) || cast<SCEVConstant>(Step)->getAPInt().abs().ugt(
                                            I.getDataLayout().getTypeStoreSize(I.getType())));
  };
  return any_of(L.blocks(), [&](BasicBlock *Block) { return any_of(*Block, IsStrided); });
}

static SmallVector<Search> searchesIn(const Loop &L)
{
  SmallVector<Search> All;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (unsigned Side = 0; isa<CmpInst>(I) && Side < 2; Side++)
        if (std::optional<Search> Own = findSearch(cast<CmpInst>(I), Side, L))
          All.push_back(*Own);
  return All;
}

void splitExtremes(Function &F, FunctionAnalysisManager &FAM)
{
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  SmallVector<Loop *> Columns;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost() && L->getParentLoop() && !isFinished(*L) && !hasUserDirective(*L) &&
        L->getLoopLatch() && L->getExitingBlock() == L->getLoopLatch() && !searchesIn(*L).empty() &&
        walksDownColumns(*L, FAM.getResult<ScalarEvolutionAnalysis>(F)))
      Columns.push_back(L);
  for (Loop *L : Columns) {
    simplifyLoop(L, &Dominators, &Loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
    formLCSSA(*L, Dominators, &Loops, nullptr);
    if (L->isLoopSimplifyForm() && L->getExitBlock() &&
        L->getExitBlock()->getSinglePredecessor() == L->getLoopLatch())
      for (const Search &Own : searchesIn(*L))
        // One that starts afresh in each column is in nobody's way.
        if (isa<PHINode>(Own.Results.front()->getIncomingValueForBlock(L->getLoopPreheader())))
          split(Own, *L);
  }
  if (!Columns.empty())
    FAM.invalidate(F, PreservedAnalyses::none());
}

} // namespace footprint
