#include "passes/prepare/Canonicalize.h"

#include "passes/prepare/Addresses.h"
#include "passes/prepare/CarriedLoads.h"
#include "passes/prepare/Choices.h"
#include "passes/prepare/ColumnSearches.h"
#include "passes/prepare/Reductions.h"
#include "passes/support/LoopProperties.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

/// Polly takes "and" and "or" in a condition, but not the selects that && and || become. The two
/// differ only if the right side is poison when the left decides, which a report can ignore.
static void flattenConditions(Function &F)
{
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Left = nullptr;
    Value *Right = nullptr;
    if (!isa<SelectInst>(I))
      continue;
    IRBuilder<> Builder(&I);
    if (match(&I, m_LogicalAnd(m_Value(Left), m_Value(Right))))
      I.replaceAllUsesWith(Builder.CreateAnd(Left, Right));
    else if (match(&I, m_LogicalOr(m_Value(Left), m_Value(Right))))
      I.replaceAllUsesWith(Builder.CreateOr(Left, Right));
  }
}

/// Turn the exit test "++i < n" into "++i != n" if a guard allows it. LLVM does that later, but its
/// search for the guard stops where two versions of an earlier nest join. It would then count
/// max(n, 1) iterations, and could fail to vectorise the loop as a pragma asks.
static void useGuardInExitTest(const Loop &L, ScalarEvolution &SE)
{
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->hasOneUse() || !Test->getOperand(0)->getType()->isIntegerTy() ||
      !ICmpInst::isLT(Test->getPredicate()) ||
      L.getLoopLatch()->getTerminator()->getSuccessor(0) != L.getHeader() ||
      !L.isLoopExiting(L.getLoopLatch()))
    return;
  const auto *Next = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Test->getOperand(0)));
  const SCEV *End = SE.getSCEV(Test->getOperand(1));
  if (Next && Next->getLoop() == &L && Next->getStepRecurrence(SE)->isOne() &&
      SE.isAvailableAtLoopEntry(End, &L) &&
      SE.isLoopEntryGuardedByCond(&L, Test->getPredicate(),
                                  SE.getMinusSCEV(Next->getStart(), SE.getOne(End->getType())),
                                  End))
    Test->setPredicate(ICmpInst::ICMP_NE);
}

/// Polly walks an expression as a tree, without a budget, so a chain such as "x += x % 64" costs it
/// time in a power of its length. A frozen value is a leaf.
static void cutLongChains(Function &F)
{
  constexpr unsigned MostNodes = 256;
  DenseMap<const Value *, unsigned> Nodes;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (!I.getType()->isIntOrPtrTy() || I.mayReadOrWriteMemory() ||
          !isa<BinaryOperator, CastInst, CmpInst, SelectInst, IntrinsicInst, GetElementPtrInst>(I))
        continue;
      unsigned Own = 1;
      for (const Value *Operand : I.operands())
        Own += Nodes.lookup(Operand);
      // Scalar evolution spells abs and saturating sums with their operands twice.
      Own *= isa<IntrinsicInst>(I) && !isa<MinMaxIntrinsic>(I) ? 2 : 1;
      if (Own <= MostNodes || !isa<BinaryOperator, SelectInst, IntrinsicInst>(I)) {
        Nodes[&I] = std::min(Own, MostNodes);
        continue;
      }
      Value *Leaf = IRBuilder<>(I.getNextNode()).CreateFreeze(&I);
      I.replaceUsesWithIf(Leaf, [&](const Use &Each) { return Each.getUser() != Leaf; });
    }
}

static void addSimplification(FunctionPassManager &Passes, Purpose For)
{
  if (For == Purpose::Rewrite) {
    Passes.addPass(EarlyCSEPass());
    Passes.addPass(InstCombinePass());
  } else {
    Passes.addPass(InstSimplifyPass());
  }
  Passes.addPass(SimplifyCFGPass());
}

/// Unlike the bytes from alloca(), such an array lives only until the stack is restored.
static bool isSmallScopedArray(const AllocaInst &Local)
{
  constexpr uint64_t MostBytes = 1024;
  std::optional<TypeSize> Bytes = Local.getAllocationSize(Local.getDataLayout());
  const Instruction *Earlier = Local.getPrevNode();
  while (isa_and_nonnull<StoreInst>(Earlier))
    Earlier = Earlier->getPrevNode();
  return Bytes && Bytes->getKnownMinValue() <= MostBytes && !Local.isStaticAlloca() &&
         !Local.getAllocatedType()->isIntegerTy(8) && Earlier &&
         match(Earlier, m_Intrinsic<Intrinsic::stacksave>());
}

/// An array whose length turned out constant leaves these behind, in the loop that declared it.
static void dropIdleStackCalls(Function &F)
{
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Local = dyn_cast<AllocaInst>(&I); Local && isSmallScopedArray(*Local))
      Local->moveBefore(F.getEntryBlock().begin());
  if (any_of(instructions(F), [](const Instruction &I) {
        return isa<AllocaInst>(I) && !cast<AllocaInst>(I).isStaticAlloca();
      }))
    return;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (match(&I, m_Intrinsic<Intrinsic::stackrestore>()))
      I.eraseFromParent();
}

namespace
{

/// InstCombine turns i*n + i into i*(n + 1), and forgets that it cannot overflow.
struct WidenSubscriptsPass : PassInfoMixin<WidenSubscriptsPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM)
  {
    for (const Loop *Nest : FAM.getResult<LoopAnalysis>(F))
      if (none_of(Nest->getLoopsInPreorder(), [](const Loop *L) { return hasUserDirective(*L); }))
        for (BasicBlock *Block : Nest->blocks())
          widenSubscripts(*Block);
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

} // namespace

/// If an inner loop is empty in just the last iteration, SimplifyCFG has its guard leave the outer
/// loop. Give that its one exit back.
static bool rejoinExit(const Loop &L, const DominatorTree &Dominators)
{
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  BasicBlock *Latch = L.getLoopLatch();
  BasicBlock *Exit = L.getUniqueExitBlock();
  if (!Exit || Exiting.size() != 2 || !is_contained(Exiting, Latch) || hasUserDirective(L) ||
      isFinished(L))
    return false;
  BasicBlock *Guard = Exiting[Exiting[0] == Latch];
  auto *Early = dyn_cast<BranchInst>(Guard->getTerminator());
  auto *Late = dyn_cast<BranchInst>(Latch->getTerminator());
  if (!Early || !Late || Early->getCondition() != Late->getCondition() ||
      (Early->getSuccessor(0) == Exit) != (Late->getSuccessor(0) == Exit) ||
      !Dominators.dominates(Guard, Latch) ||
      any_of(Exit->phis(),
             [&](const PHINode &Result) {
               return Result.getIncomingValueForBlock(Guard) !=
                      Result.getIncomingValueForBlock(Latch);
             }) ||
      any_of(L.getHeader()->phis(), [&](const PHINode &Carried) {
        return !Dominators.dominates(Carried.getIncomingValueForBlock(Latch), Early);
      }))
    return false;
  Exit->removePredecessor(Guard, /*KeepOneInputPHIs=*/true);
  Early->replaceSuccessorWith(Exit, Latch->splitBasicBlock(Late));
  return true;
}

static void rejoinExits(Function &F, FunctionAnalysisManager &FAM)
{
  while (any_of(FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder(), [&](const Loop *L) {
    return rejoinExit(*L, FAM.getResult<DominatorTreeAnalysis>(F));
  }))
    FAM.invalidate(F, PreservedAnalyses::none());
}

static void demoteAllReductions(Function &F, FunctionAnalysisManager &FAM)
{
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  for (Loop *Nest : to_vector(Loops))
    if (!isFinished(*Nest) && !hasUserDirective(*Nest) && mayReduce(*Nest)) {
      simplifyLoop(Nest, &Dominators, &Loops, nullptr, nullptr, nullptr, /*PreserveLCSSA=*/false);
      formLCSSARecursively(*Nest, Dominators, &Loops, nullptr);
      demoteReductions(*Nest, Loops);
    }
  FAM.invalidate(F, PreservedAnalyses::none());
}

void canonicalize(Function &F, FunctionAnalysisManager &FAM, Purpose For)
{
  dropIdleStackCalls(F);
  FunctionPassManager Passes;
  Passes.addPass(LowerExpectIntrinsicPass());
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  if (For == Purpose::Rewrite)
    Passes.addPass(WidenSubscriptsPass());
  addSimplification(Passes, For);
  Passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass()));
  addSimplification(Passes, For);
  Passes.run(F, FAM);

  if (For == Purpose::Rewrite) {
    rejoinExits(F, FAM);
    splitExtremes(F, FAM);
    demoteAllReductions(F, FAM);
    for (const Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
      if (L->getParentLoop() && !isFinished(*L) && !hasUserDirective(*L))
        reloadBesideRecurrence(*L, FAM.getResult<ScalarEvolutionAnalysis>(F));
  }
  cutLongChains(F);
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (BasicBlock &Block : F) {
    // A loop with a directive is never rewritten, and LLVM widens its subscripts to suit itself.
    const Loop *L = Loops.getLoopFor(&Block);
    if (For == Purpose::Rewrite && L && !isFinished(*L) && !hasUserDirective(*L))
      reloadRunningValues(Block);
    if (For == Purpose::Report || !L || !hasUserDirective(*L))
      widenSubscripts(Block);
    else if (L->getHeader() == &Block)
      useGuardInExitTest(*L, FAM.getResult<ScalarEvolutionAnalysis>(F));
  }
  SmallVector<BasicBlock *> Bodies;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (For == Purpose::Rewrite && L->getParentLoop() && !isFinished(*L) && !hasUserDirective(*L))
      Bodies.push_back(L->getHeader());
  if (For == Purpose::Report)
    flattenConditions(F);
  else
    branchOnConditions(F, Loops);
  for (BasicBlock *Body : Bodies)
    separateRunningSums(*Body);
  FAM.invalidate(F, PreservedAnalyses::none());
  DCEPass().run(F, FAM);
  FAM.invalidate(F, PreservedAnalyses::none());
}

} // namespace footprint
