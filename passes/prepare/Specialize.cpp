// The special version assumes that each inner loop runs. Its sizes and pointers are then sure to be
// loaded, so they can be loaded once, ahead of it. Addresses.cpp does the rest.
#include "passes/prepare/Specialize.h"

#include "passes/prepare/Addresses.h"
#include "passes/prepare/BlockCopies.h"
#include "passes/prepare/Choices.h"
#include "passes/prepare/DataTests.h"
#include "passes/prepare/MathsCalls.h"
#include "passes/prepare/RowTables.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static bool isPlain(const Instruction &I)
{
  if (isa<LoadInst, StoreInst>(I))
    return !I.isVolatile() && !I.isAtomic();
  // Polly is kept from a block copy by a fence above it.
  if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm())
    return cast<InlineAsm>(Call->getCalledOperand())->getAsmString().empty() &&
           !Call->getMetadata("srcloc") && isPlainBlockCopy(*I.getNextNode());
  const auto *Hint = dyn_cast<IntrinsicInst>(&I);
  return (Hint && Hint->isAssumeLikeIntrinsic()) || isPlainBlockCopy(I) || onlySetsErrno(I) ||
         (!I.mayHaveSideEffects() && !I.mayReadFromMemory() && !isa<AllocaInst>(I));
}

bool canSpecialize(const Loop &Nest)
{
  return !Nest.isInnermost() && Nest.isSafeToClone() &&
         all_of(Nest.getLoopsInPreorder(),
                [](const Loop *L) {
                  return L->getLoopLatch() && L->getExitingBlock() == L->getLoopLatch() &&
                         L->getExitBlock() && !isFinished(*L) && !hasUserDirective(*L) &&
                         !isTurnedOff(*L);
                }) &&
         all_of(Nest.blocks(), [](const BasicBlock *Block) { return all_of(*Block, isPlain); });
}

namespace
{

class Specializer
{
public:
  Specializer(BasicBlock &Header, FunctionAnalysisManager &FAM)
      : F(*Header.getParent()), FAM(FAM), Header(Header)
  {
  }

  std::optional<Versions> run();

private:
  Loop &refresh();
  void addGeneralVersion(Loop &Nest);
  void require(Value &Condition);
  void hoist(LoadInst &Load, const Loop &Nest);
  bool isSureToEnd(const Loop &L);
  BasicBlock *afterArms(BasicBlock &Block, const Loop &Own);
  BasicBlock *follow(BasicBlock &Block, const Loop &Nest);
  void hoistLoads(const Loop &Nest);
  void reuseLoads(const Loop &Nest);
  void turnTestsIntoSizes(const Loop &Nest);
  bool settleDataTests();
  void repeatGuards(Loop &Nest);
  void pairSteps(Loop &Nest);

  Function &F;
  FunctionAnalysisManager &FAM;
  BasicBlock &Header;
  BasicBlock *Preheader = nullptr;
  BranchInst *Fork = nullptr;
  BasicBlock *General = nullptr; ///< the general version's preheader
  SmallVector<StoreInst *> Stores;
  SmallVector<const Value *> Locals; ///< variables that live only within the nest
  SmallVector<LoadInst *> Hoisted;
  SmallVector<LoadInst *> Exposed;    ///< hoisted, though a store may change them
  MapVector<ICmpInst *, bool> Guards; ///< of inner loops, with the required outcomes
  bool HasStored = false;
  bool MayBeStale = false; ///< an exposed value has been used in place of a load after a store
};

} // namespace

/// Return the nest, in simple form and with new analyses.
Loop &Specializer::refresh()
{
  FAM.invalidate(F, PreservedAnalyses::none());
  FAM.invalidate(F, LoopSimplifyPass().run(F, FAM));
  Loop &Nest = *FAM.getResult<LoopAnalysis>(F).getLoopFor(&Header);
  Preheader = Nest.getLoopPreheader();
  return Nest;
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a block owns its new instructions
void Specializer::addGeneralVersion(Loop &Nest)
{
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  formLCSSARecursively(Nest, Dominators, &Loops, nullptr);
  BasicBlock *Before = Preheader;
  Preheader = SplitBlock(Before, Before->getTerminator(), &Dominators, &Loops);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Blocks;
  cloneLoopWithPreheader(Preheader, Before, &Nest, Map, "", &Loops, &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Map);
  for (PHINode &Result : Nest.getExitBlock()->phis()) {
    Value *Own = Result.getIncomingValue(0);
    Value *Copied = Map.lookup(Own);
    Result.addIncoming(Copied ? Copied : Own, cast<BasicBlock>(Map[Nest.getLoopLatch()]));
  }
  General = Blocks.front();
  // Until there is a real test, this one keeps the general version reachable.
  Type *Bit = Type::getInt1Ty(F.getContext());
  Fork = BranchInst::Create(
      Preheader, General,
      new FreezeInst(ConstantInt::getTrue(Bit), "", Before->getTerminator()->getIterator()));
  ReplaceInstWithInst(Before->getTerminator(), Fork);
}

/// Go to the general version unless "Condition" holds.
void Specializer::require(Value &Condition)
{
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  BasicBlock *Test = Preheader;
  Preheader = SplitBlock(Test, Test->getTerminator(), &Dominators, &FAM.getResult<LoopAnalysis>(F));
  ReplaceInstWithInst(Test->getTerminator(), BranchInst::Create(Preheader, General, &Condition));
  Dominators.insertEdge(Test, General);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

void Specializer::hoist(LoadInst &Load, const Loop &Nest)
{
  bool IsMoved = false;
  if (!(Load.getType()->isIntOrPtrTy() ||
        (Load.getType()->isFloatingPointTy() && any_of(Load.users(), IsaPred<FCmpInst>))) ||
      !Nest.makeLoopInvariant(Load.getPointerOperand(), IsMoved, Preheader->getTerminator()))
    return;
  if (any_of(Locals, [&](const Value *Local) {
        return !FAM.getResult<AAManager>(F).isNoAlias(Local, Load.getPointerOperand());
      }))
    return;
  SmallVector<AliasResult> Answers;
  for (const StoreInst *Store : Stores)
    Answers.push_back(
        FAM.getResult<AAManager>(F).alias(MemoryLocation::get(Store), MemoryLocation::get(&Load)));
  // An accumulator, or an element of the very array that the nest writes, is data.
  bool IsExposed = any_of(Answers, [](AliasResult Each) { return Each != AliasResult::NoAlias; });
  if (IsExposed && (is_contained(Answers, AliasResult::MustAlias) || !steersNest(Load, Nest)))
    return;
  auto *Same = find_if(Hoisted, [&](const LoadInst *Earlier) {
    return Earlier->getType() == Load.getType() &&
           FAM.getResult<AAManager>(F).isMustAlias(Earlier->getPointerOperand(),
                                                   Load.getPointerOperand());
  });
  // The program might never have come to this address.
  if (Same == Hoisted.end() && MayBeStale)
    return;
  MayBeStale |= IsExposed && HasStored;
  LoadInst *Kept = Same == Hoisted.end() ? &Load : *Same;
  if (IsExposed) {
    // What other types or scopes cannot change for one load, they may for the other.
    Kept->dropUnknownNonDebugMetadata();
    if (!is_contained(Exposed, Kept))
      Exposed.push_back(Kept);
  }
  if (Kept != &Load) {
    Load.replaceAllUsesWith(Kept);
    Load.eraseFromParent();
    return;
  }
  Load.moveBefore(Preheader->getTerminator()->getIterator());
  Load.updateLocationAfterHoist();
  Hoisted.push_back(&Load);
}

/// Flang tests that strides equal the element's size, to choose between two versions of a loop.
static bool testsEquality(Value *Condition)
{
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right))))
    return testsEquality(Left) && testsEquality(Right);
  return match(Condition, m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(), m_StrictlyPositive()));
}

static bool comparesFloats(Value *Condition)
{
  Value *Left = nullptr;
  Value *Right = nullptr;
  return match(Condition, m_LogicalOp(m_Value(Left), m_Value(Right)))
             ? comparesFloats(Left) || comparesFloats(Right)
             : isa<FCmpInst>(Condition);
}

bool Specializer::isSureToEnd(const Loop &L)
{
  return isMustProgress(&L) ||
         FAM.getResult<ScalarEvolutionAnalysis>(F).hasLoopInvariantBackedgeTakenCount(&L);
}

/// Return where the arms of a branch in "Own" meet again, if they are sure to.
BasicBlock *Specializer::afterArms(BasicBlock &Block, const Loop &Own)
{
  const DomTreeNode *Join = PostDominatorTree(F).getNode(&Block)->getIDom();
  // The arms may store.
  HasStored = true;
  return Join && Join->getBlock() && Own.contains(Join->getBlock()) &&
                 all_of(drop_begin(Own.getLoopsInPreorder()),
                        [&](const Loop *L) { return isSureToEnd(*L); })
             ? Join->getBlock()
             : nullptr;
}

/// Return the block that is sure to run after "Block", or null. That may take a new requirement.
BasicBlock *Specializer::follow(BasicBlock &Block, const Loop &Nest)
{
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || &Block == Nest.getLoopLatch())
    return nullptr;
  if (Branch->isUnconditional())
    return Branch->getSuccessor(0);
  const Loop *Own = FAM.getResult<LoopAnalysis>(F).getLoopFor(&Block);
  if (&Block == Own->getLoopLatch())
    return isSureToEnd(*Own) ? Own->getExitBlock() : nullptr;
  auto HasLoop = [&](unsigned Arm) {
    return any_of(*Own, [&](const Loop *Inner) {
      return FAM.getResult<DominatorTreeAnalysis>(F).dominates(
          BasicBlockEdge(&Block, Branch->getSuccessor(Arm)), Inner->getHeader());
    });
  };
  Value *Condition = Branch->getCondition();
  bool Outcome = HasLoop(0);
  bool IsMoved = false;
  if (MayBeStale)
    return nullptr;
  if ((Outcome == HasLoop(1) && !(Outcome && testsEquality(Condition))) ||
      comparesFloats(Condition) ||
      !Nest.makeLoopInvariant(Condition, IsMoved, Preheader->getTerminator()))
    return afterArms(Block, *Own);
  require(Outcome ? *Condition
                  : *BinaryOperator::CreateNot(Condition, "",
                                               Preheader->getTerminator()->getIterator()));
  Branch->setCondition(ConstantInt::getBool(F.getContext(), Outcome));
  if (auto *Compare = dyn_cast<ICmpInst>(Condition))
    Guards.insert({Compare, Outcome});
  return Branch->getSuccessor(!Outcome);
}

/// Arms that may not run can use what has been loaded anyway, and what no store changes.
void Specializer::reuseLoads(const Loop &Nest)
{
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : make_early_inc_range(*Block)) {
      auto *Load = dyn_cast<LoadInst>(&I);
      auto *Same = find_if(Hoisted, [&](LoadInst *Earlier) {
        return Load && Earlier->getType() == Load->getType() &&
               Earlier->getPointerOperand() == Load->getPointerOperand() &&
               (is_contained(Exposed, Earlier) ||
                Earlier->getAAMetadata() == Load->getAAMetadata());
      });
      if (Same != Hoisted.end()) {
        Load->replaceAllUsesWith(*Same);
        Load->eraseFromParent();
      }
    }
}

/// A test such as beta == 0 has one outcome throughout the nest, so it can be a size. That lets the
/// model hold the loops under it.
void Specializer::turnTestsIntoSizes(const Loop &Nest)
{
  DenseMap<Value *, Value *> Sizes;
  for (BasicBlock *Block : Nest.blocks()) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    bool IsMoved = false;
    if (!Branch || !Branch->isConditional() || !comparesFloats(Branch->getCondition()) ||
        !Nest.makeLoopInvariant(Branch->getCondition(), IsMoved, Preheader->getTerminator()))
      continue;
    IRBuilder<> Builder(Preheader->getTerminator());
    Value *&Size = Sizes[Branch->getCondition()];
    if (!Size)
      Size = Builder.CreateFreeze(Builder.CreateZExt(Branch->getCondition(), Builder.getInt32Ty()));
    Builder.SetInsertPoint(Branch);
    Branch->setCondition(Builder.CreateICmpSGT(Size, Builder.getInt32(0)));
  }
}

/// Walk through the nest's first iteration for as long as the way is certain.
void Specializer::hoistLoads(const Loop &Nest)
{
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I))
        Stores.push_back(Store);
      else if (isa<LifetimeIntrinsic>(I))
        Locals.push_back(I.getOperand(0));
  for (BasicBlock *Block = &Header; Block; Block = follow(*Block, Nest))
    for (Instruction &I : make_early_inc_range(*Block)) {
      HasStored |= isa<StoreInst>(I);
      if (auto *Load = dyn_cast<LoadInst>(&I))
        hoist(*Load, Nest);
    }
  reuseLoads(Nest);
  for (BasicBlock *Block : Nest.blocks())
    ConstantFoldTerminator(Block);
  EliminateUnreachableBlocks(F);
}

/// Whether the iterations of "Nest" take turns at two pointers, or at addresses by their parity.
static bool alternates(const Loop &Nest)
{
  auto Next = [&](const Value *Each) -> const Value * {
    const auto *Merged = dyn_cast<PHINode>(Each);
    return Merged && Merged->getParent() == Nest.getHeader()
               ? Merged->getIncomingValueForBlock(Nest.getLoopLatch())
               : nullptr;
  };
  return any_of(Nest.getHeader()->phis(), [&](const PHINode &Own) {
    if (Next(&Own) != &Own && Next(Next(&Own)) == &Own)
      return steersNest(Own, Nest);
    return any_of(Own.users(), [&](const User *Each) {
      return match(Each,
                   m_CombineOr(m_And(m_Value(), m_One()), m_IRem(m_Value(), m_SpecificInt(2)))) &&
             steersNest(*Each, Nest);
    });
  });
}

/// Return whether tests are left that an inspection can drop.
bool Specializer::settleDataTests()
{
  SmallVector<DataTest> Tests;
  do
    Tests = findDataTests(refresh(), FAM);
  while (any_of(Tests, [&](DataTest Each) { return sinkTest(Each, FAM); }));
  std::optional<Inspection> Needs =
      Tests.empty() ? std::nullopt : prepareInspection(refresh(), Tests, FAM);
  if (!Needs)
    return false;
  require(*Needs->IsWorthwhile);
  append_range(Exposed, Needs->Exposed);
  return true;
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a block owns its new instructions
/// A loop runs once even if its bound is too low, so for each guard that Polly does not see within
/// its region, domains have twice the cases.
void Specializer::repeatGuards(Loop &Nest)
{
  formLCSSARecursively(Nest, FAM.getResult<DominatorTreeAnalysis>(F),
                       &FAM.getResult<LoopAnalysis>(F), nullptr);
  BasicBlock *Before = Nest.getLoopPreheader();
  BasicBlock *Exit = Nest.getExitBlock();
  if (Guards.size() < 2 || !Exit || !Exit->phis().empty())
    return;
  BasicBlock *Test = SplitBlock(Before, Before->getTerminator());
  for (auto [Compare, Outcome] : Guards) {
    BasicBlock *Next = SplitBlock(Test, Test->getTerminator());
    ReplaceInstWithInst(Test->getTerminator(),
                        BranchInst::Create(Outcome ? Next : Exit, Outcome ? Exit : Next, Compare));
    Test = Next;
  }
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

/// In a pair of steps, each has its own fixed arrays.
void Specializer::pairSteps(Loop &Nest)
{
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  formLCSSARecursively(Nest, Dominators, &Loops, &SE);
  if (SE.getSmallConstantMaxTripCount(&Nest) - 1 < 3)
    return;
  UnrollLoopOptions Twice = {};
  Twice.Count = 2;
  Twice.Runtime = SE.getSmallConstantTripMultiple(&Nest) % 2 != 0;
  Twice.AllowExpensiveTripCount = true;
  UnrollLoop(&Nest, Twice, &Loops, &SE, &Dominators, &FAM.getResult<AssumptionAnalysis>(F),
             &FAM.getResult<TargetIRAnalysis>(F), nullptr, /*PreserveLCSSA=*/true);
}

/// The restrict parameters of an inlined function hold for one call, which new loops would mix with
/// others.
static void dropAliasScopes(const Loop &Nest)
{
  SmallVector<Instruction *> Declarations;
  for (BasicBlock *Block : Nest.blocks())
    append_range(Declarations,
                 make_filter_range(make_pointer_range(*Block), IsaPred<NoAliasScopeDeclInst>));
  if (Declarations.empty())
    return;
  for (Instruction *Each : Declarations)
    Each->eraseFromParent();
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block)
      for (unsigned Kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
        I.setMetadata(Kind, nullptr);
}

std::optional<Versions> Specializer::run()
{
  addGeneralVersion(refresh());
  dropAliasScopes(refresh());
  Loop &Whole = refresh();
  expandBlockCopies(Whole, FAM.getResult<ScalarEvolutionAnalysis>(F));
  // The tests that follow know only of stores.
  if (any_of(refresh().blocks(),
             [](const BasicBlock *Block) { return any_of(*Block, isPlainBlockCopy); })) {
    require(*ConstantInt::getFalse(F.getContext()));
    return std::nullopt;
  }
  hoistLoads(refresh());
  // Values that were loaded again and again are now seen to be the same.
  for (BasicBlock *Block : refresh().blocks())
    for (PHINode &Merged : make_early_inc_range(Block->phis()))
      if (Value *Only = Merged.hasConstantValue()) {
        Merged.replaceAllUsesWith(Only);
        Merged.eraseFromParent();
      }
  // A stale size could lead the check out of the table.
  while (Exposed.empty() && computeRowAddresses(refresh(), *General, FAM))
    continue;
  turnTestsIntoSizes(refresh());
  unsigned Choices = branchOnSubscripts(refresh());
  Choices += branchOnSubscripts(refresh(), /*OnData=*/true);
  bool Inspects = settleDataTests();
  Loop &Nest = refresh();
  Value *Condition = simplifyAddresses(Nest, Exposed, FAM);
  require(Condition ? *Condition : *ConstantInt::getFalse(F.getContext()));
  // Otherwise the special version goes, and the general one gets a reason.
  if (!Condition)
    return std::nullopt;
  // Remarks need a position, and Flang's loops have one only on their branches.
  if (!Header.getTerminator()->getDebugLoc())
    Header.getTerminator()->setDebugLoc(Nest.getLoopLatch()->getTerminator()->getDebugLoc());
  if (Inspects)
    inspect(Nest, findDataTests(Nest, FAM), *General, FAM);
  // Twice as many cases would be more than Polly can model, so then each step is a region.
  constexpr unsigned MostPairedChoices = 4;
  Choices += branchOnSubscripts(refresh());
  if (Choices > MostPairedChoices && alternates(refresh())) {
    for (size_t Sweep = 0; Sweep < refresh().getSubLoops().size(); Sweep++)
      repeatGuards(*refresh().getSubLoops()[Sweep]);
  } else {
    repeatGuards(refresh());
    if (Loop &Steps = refresh(); alternates(Steps))
      pairSteps(Steps);
  }
  refresh();
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (const Loop *L : Loops.getLoopFor(General->getSingleSuccessor())->getLoopsInPreorder()) {
    markFinished(*L);
    closePragma(*L);
  }
  return Versions{Fork, &Header, General->getSingleSuccessor()};
}

static void findNests(ArrayRef<Loop *> Loops, SmallVector<BasicBlock *> &Headers)
{
  for (const Loop *L : Loops)
    if (canSpecialize(*L) && L->isLoopSimplifyForm())
      Headers.push_back(L->getHeader());
    else
      findNests(L->getSubLoops(), Headers);
}

SmallVector<Versions> specializeNests(Function &F, FunctionAnalysisManager &FAM,
                                      function_ref<bool(const Loop &)> IsWanted)
{
  FAM.invalidate(F, LoopSimplifyPass().run(F, FAM));
  SmallVector<BasicBlock *> Headers;
  findNests(FAM.getResult<LoopAnalysis>(F).getTopLevelLoops(), Headers);
  erase_if(Headers, [&](const BasicBlock *Header) {
    return !IsWanted(*FAM.getResult<LoopAnalysis>(F).getLoopFor(Header));
  });
  SmallVector<Versions> Made;
  for (BasicBlock *Header : Headers)
    if (std::optional<Versions> Both = Specializer(*Header, FAM).run())
      Made.push_back(*Both);
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  EliminateUnreachableBlocks(F);
  FAM.invalidate(F, PreservedAnalyses::none());
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (BasicBlock &Block : F)
    if (const Loop *L = Loops.getLoopFor(&Block); !L || !hasUserDirective(*L))
      widenSubscripts(Block);
  FunctionPassManager Passes;
  Passes.addPass(InstSimplifyPass());
  Passes.addPass(ADCEPass());
  Passes.run(F, FAM);
  erase_if(Made, [](const Versions &Each) { return !Each.Fork || !Each.Special || !Each.General; });
  return Made;
}

} // namespace footprint
