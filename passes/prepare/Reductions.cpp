#include "passes/prepare/Reductions.h"

#include "passes/prepare/Choices.h"
#include "passes/support/Names.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static fp_reduction kindOfCall(const IntrinsicInst &Call, unsigned Operand)
{
  switch (Call.getIntrinsicID()) {
  case Intrinsic::smin:
    return FP_REDUCES_MIN;
  case Intrinsic::smax:
    return FP_REDUCES_MAX;
  case Intrinsic::umin:
    return FP_REDUCES_UNSIGNED_MIN;
  case Intrinsic::umax:
    return FP_REDUCES_UNSIGNED_MAX;
  case Intrinsic::fmuladd:
    return Operand == 2 && Call.hasAllowReassoc() ? FP_REDUCES_FLOATING_SUM : FP_NO_REDUCTION;
  default:
    return FP_NO_REDUCTION;
  }
}

/// What its user does to the running value in "Running".
static fp_reduction kindOf(const Use &Running)
{
  const auto *Step = cast<Instruction>(Running.getUser());
  bool IsLeft = Running.getOperandNo() == 0;
  if (const auto *Call = dyn_cast<IntrinsicInst>(Step))
    return kindOfCall(*Call, Running.getOperandNo());
  switch (Step->getOpcode()) {
  case Instruction::Add:
    return FP_REDUCES_SUM;
  case Instruction::Sub:
    return IsLeft ? FP_REDUCES_SUM : FP_NO_REDUCTION;
  case Instruction::FAdd:
  case Instruction::FSub:
    return Step->hasAllowReassoc() && (IsLeft || Step->isCommutative()) ? FP_REDUCES_FLOATING_SUM
                                                                        : FP_NO_REDUCTION;
  case Instruction::And:
    return FP_REDUCES_AND;
  case Instruction::Or:
    return FP_REDUCES_OR;
  case Instruction::Xor:
    return FP_REDUCES_XOR;
  default:
    return FP_NO_REDUCTION;
  }
}

static Update follow(LoadInst &Load, const StoreInst &Store)
{
  Update Found = {FP_NO_REDUCTION, &Load, {}};
  for (Value *Running = &Load; Running->hasOneUse();) {
    const Use &Only = *Running->use_begin();
    auto *Step = cast<Instruction>(Only.getUser());
    if (Step == &Store)
      return Found;
    fp_reduction Kind = kindOf(Only);
    if (!Kind || (Found.Kind && Kind != Found.Kind) || Step->getParent() != Store.getParent())
      break;
    Found.Kind = Kind;
    Running = Found.Steps.emplace_back(Step);
  }
  return {};
}

Update findUpdate(StoreInst &Store)
{
  for (Instruction *I = Store.getPrevNode(); I && !I->mayWriteToMemory(); I = I->getPrevNode())
    if (auto *Load = dyn_cast<LoadInst>(I);
        Load && Load->getPointerOperand() == Store.getPointerOperand())
      return follow(*Load, Store);
  return {};
}

/// Return the last write before "I" on the only way to it, if that is near.
static const Instruction *writeBefore(const Instruction &I)
{
  constexpr unsigned MaxBlocks = 4;
  const BasicBlock *Block = I.getParent();
  const Instruction *Each = I.getPrevNode();
  for (unsigned Seen = 0; Block && Seen < MaxBlocks; Seen++) {
    for (; Each; Each = Each->getPrevNode())
      if (Each->mayWriteToMemory())
        return Each;
    Block = Block->getSinglePredecessor();
    Each = Block ? &Block->back() : nullptr;
  }
  return nullptr;
}

/// InstCombine merges the stores that end the two arms of an "if". Put them back if both update.
static void unmergeUpdates(BasicBlock &Block)
{
  auto *Store = dyn_cast<StoreInst>(Block.getFirstNonPHIIt());
  auto *Merged = Store ? dyn_cast<PHINode>(Store->getValueOperand()) : nullptr;
  if (!Merged || Merged->getParent() != &Block || !Merged->getType()->isIntegerTy() ||
      !Store->isSimple())
    return;
  for (auto [Each, From] : zip(Merged->incoming_values(), Merged->blocks())) {
    auto *Step = dyn_cast<Instruction>(Each);
    const auto *Earlier = Step ? dyn_cast_or_null<StoreInst>(writeBefore(*Step)) : nullptr;
    if (!Earlier || Step->getParent() != From || !From->getSingleSuccessor() ||
        Earlier->getPointerOperand() != Store->getPointerOperand())
      return;
  }
  for (auto [Each, From] : zip(Merged->incoming_values(), Merged->blocks())) {
    Instruction *Own = Store->clone();
    Own->setOperand(0, Each);
    Own->insertBefore(From->getTerminator()->getIterator());
  }
  Store->eraseFromParent();
}

void reloadRunningValues(BasicBlock &Block)
{
  if (BasicBlock *Next = Block.getSingleSuccessor())
    unmergeUpdates(*Next);
  for (Instruction &I : Block) {
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Step = Store ? dyn_cast<Instruction>(Store->getValueOperand()) : nullptr;
    if (!Step || !Step->getType()->isIntegerTy() || Step->getParent() != &Block ||
        isa<PHINode>(Step) || !Store->isSimple())
      continue;
    const auto *Earlier = dyn_cast_or_null<StoreInst>(writeBefore(*Step));
    if (!Earlier || !Earlier->isSimple() ||
        Earlier->getPointerOperand() != Store->getPointerOperand())
      continue;
    for (Use &Running : Step->operands())
      if (Running == Earlier->getValueOperand() && kindOf(Running)) {
        LoadInst *Again = IRBuilder<>(Step).CreateAlignedLoad(
            Step->getType(), Store->getPointerOperand(), Earlier->getAlign());
        Again->setAAMetadata(Earlier->getAAMetadata());
        Running.set(Again);
        break;
      }
  }
}

/// Return the steps from "Running" to "Next", if they only add to it, in order.
static SmallVector<Instruction *> orderedSum(Instruction &Running, const Value *Next)
{
  SmallVector<Instruction *> Steps;
  for (Value *Sum = &Running; Sum != Next; Sum = Steps.back()) {
    auto *Step = Sum->hasOneUse() ? cast<Instruction>(Sum->user_back()) : nullptr;
    if (!Step || Step->getParent() != Running.getParent() ||
        (!match(Step, m_c_FAdd(m_Specific(Sum), m_Value())) &&
         !match(Step, m_Intrinsic<Intrinsic::fmuladd>(m_Value(), m_Value(), m_Specific(Sum)))) ||
        Step->hasAllowReassoc())
      return {};
    // A product may be fused only with a sum in its own block.
    for (Value *Term : Step->operands())
      if (auto *Product = dyn_cast<Instruction>(Term);
          match(Term, m_OneUse(m_FMul(m_Value(), m_Value()))) && Product &&
          Product->getParent() == Step->getParent())
        Steps.push_back(Product);
    Steps.push_back(Step);
  }
  return Steps;
}

static SmallVector<Instruction *> sumInRegister(PHINode &Running)
{
  const Value *Next = Running.getIncomingValueForBlock(Running.getParent());
  bool IsOnlyCarried = all_of(Next->users(), [&](const User *Each) {
    return Each == &Running || cast<Instruction>(Each)->getParent() != Running.getParent();
  });
  return IsOnlyCarried ? orderedSum(Running, Next) : SmallVector<Instruction *>();
}

/// The same for a variable that nothing else in the body can reach, with its load and store.
static SmallVector<Instruction *> sumInMemory(StoreInst &Store)
{
  const Value *Variable = Store.getPointerOperand();
  SmallVector<Instruction *> Others;
  for (Instruction &I : *Store.getParent()) {
    const Value *Address = getLoadStorePointerOperand(&I);
    if (&I != &Store && I.mayReadOrWriteMemory() &&
        (!Address || getUnderlyingObject(Address) == Variable ||
         !isIdentifiedObject(getUnderlyingObject(Address))))
      Others.push_back(&I);
  }
  auto *Load = Others.size() == 1 ? dyn_cast<LoadInst>(Others[0]) : nullptr;
  if (!isa<AllocaInst>(Variable) || !Load || Load->getPointerOperand() != Variable ||
      !Load->isSimple() || !Store.isSimple() || !Store.getValueOperand()->hasOneUse())
    return {};
  SmallVector<Instruction *> Steps = orderedSum(*Load, Store.getValueOperand());
  if (!Steps.empty()) {
    Steps.insert(Steps.begin(), Load);
    Steps.push_back(&Store);
  }
  return Steps;
}

void separateRunningSums(BasicBlock &Body)
{
  constexpr ptrdiff_t LeastLoads = 6;
  if (!is_contained(successors(&Body), &Body) || count_if(Body, IsaPred<LoadInst>) < LeastLoads ||
      none_of(Body, IsaPred<StoreInst>))
    return;
  SmallVector<Instruction *> Steps;
  for (PHINode &Running : Body.phis())
    if (Running.getType()->isFloatingPointTy())
      append_range(Steps, sumInRegister(Running));
  for (Instruction &I : Body)
    if (auto *Store = dyn_cast<StoreInst>(&I))
      append_range(Steps, sumInMemory(*Store));
  if (Steps.empty())
    return;
  BasicBlock *Tail = Body.splitBasicBlock(Body.getTerminator());
  for (Instruction *Step : Steps)
    Step->moveBefore(Tail->getTerminator()->getIterator());
  // Polly would compute a term again in the sum's statement, but it does not look through a PHI.
  DenseMap<Value *, PHINode *> Terms;
  for (Instruction *Step : Steps)
    for (Use &Term : Step->operands()) {
      auto *Source = dyn_cast<Instruction>(Term.get());
      if (!Source || Source->getParent() != &Body || isa<PHINode>(Source))
        continue;
      PHINode *&Passed = Terms[Source];
      if (!Passed) {
        Passed = PHINode::Create(Source->getType(), 1, variableName(Source), Tail->begin());
        Passed->addIncoming(Source, &Body);
      }
      Term.set(Passed);
    }
}

using Web = SmallSetVector<Instruction *, 8>;

/// Return the values that "Start" leads to in "Nest", if they are only merged, updated and
/// replaced, and that is in an inner loop.
static Web findWeb(PHINode &Start, const Loop &Nest)
{
  Web All;
  All.insert(&Start);
  for (size_t Next = 0; Next < All.size(); Next++)
    for (const Use &Each : All[Next]->uses()) {
      auto *User = cast<Instruction>(Each.getUser());
      bool IsInner = any_of(Nest, [&](const Loop *Inner) { return Inner->contains(User); });
      if (!Nest.contains(User))
        continue;
      bool Replaces =
          isa<SelectInst>(User) && Each.getOperandNo() > 0 && !dependsOnData(User->getOperand(0));
      if (!isa<PHINode>(User) && (!IsInner || (!kindOf(Each) && !Replaces)))
        return {};
      All.insert(User);
    }
  return all_of(All, IsaPred<PHINode>) ? Web() : All;
}

/// Whether one variable can hold them all: each use is of the value that was made last.
static bool takeTurns(const Web &All, Loop &Nest, const LoopInfo &Loops)
{
  LoopBlocksRPO Order(&Nest);
  Order.perform(&Loops);
  DenseMap<const BasicBlock *, const Value *> Latest;
  for (BasicBlock *Block : Order) {
    const Value *Current = Latest.lookup(*pred_begin(Block));
    if (any_of(predecessors(Block),
               [&](BasicBlock *From) { return Latest.lookup(From) != Current; }))
      Current = nullptr;
    for (Instruction &I : *Block) {
      if (!All.contains(&I))
        continue;
      auto IsOwn = [&](Value *Each) { return All.contains(dyn_cast<Instruction>(Each)); };
      if (!isa<PHINode>(I) &&
          (count_if(I.operands(), IsOwn) != 1 || !is_contained(I.operands(), Current)))
        return false;
      Current = &I;
    }
    Latest[Block] = Current;
  }
  auto MergesLatest = [&](const User *Each) {
    const auto *Merged = dyn_cast<PHINode>(Each);
    return !Merged || all_of(Merged->blocks(), [&](const BasicBlock *From) {
      return From == Nest.getLoopPreheader() ||
             (Nest.contains(From) && Merged->getIncomingValueForBlock(From) == Latest.lookup(From));
    });
  };
  return all_of(All, [&](const Instruction *Each) { return all_of(Each->users(), MergesLatest); });
}

static void demote(const Web &All, const Loop &Nest)
{
  auto *Start = cast<PHINode>(All.front());
  Type *Number = Start->getType();
  IRBuilder<> Builder(&Start->getFunction()->getEntryBlock().front());
  Value *Variable = Builder.CreateAlloca(Number, nullptr, variableName(Start));
  Builder.SetInsertPoint(Nest.getLoopPreheader()->getTerminator());
  Builder.CreateStore(Start->getIncomingValueForBlock(Nest.getLoopPreheader()), Variable);
  Web Merges;
  for (Instruction *Each : All)
    for (Use &Own : make_early_inc_range(Each->uses())) {
      auto *User = cast<Instruction>(Own.getUser());
      Builder.SetInsertPoint(User);
      if (isa<PHINode>(User))
        Merges.insert(User);
      else
        Own.set(Builder.CreateLoad(Number, Variable));
    }
  for (Instruction *Each : All)
    if (!isa<PHINode>(Each))
      IRBuilder<>(Each->getNextNode()).CreateStore(Each, Variable);
  for (Instruction *Each : Merges) {
    Builder.SetInsertPoint(Each->getParent()->getFirstInsertionPt());
    Each->replaceAllUsesWith(Nest.contains(Each) ? static_cast<Value *>(PoisonValue::get(Number))
                                                 : Builder.CreateLoad(Number, Variable));
    Each->eraseFromParent();
  }
}

bool mayReduce(const Loop &Nest)
{
  return any_of(Nest.getHeader()->phis(),
                [&](PHINode &Start) { return !findWeb(Start, Nest).empty(); });
}

void demoteReductions(Loop &Nest, const LoopInfo &Loops)
{
  if (!Nest.isLoopSimplifyForm())
    return;
  for (PHINode &Start : make_early_inc_range(Nest.getHeader()->phis()))
    if (Web All = findWeb(Start, Nest);
        !All.empty() &&
        count_if(Nest.getHeader()->phis(), [&](PHINode &Each) { return All.contains(&Each); }) ==
            1 &&
        takeTurns(All, Nest, Loops))
      demote(All, Nest);
}

} // namespace footprint
