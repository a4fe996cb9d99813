#include "passes/prepare/Choices.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static constexpr unsigned MaxDepth = 8;

bool dependsOnData(const Value *V, unsigned Depth)
{
  const auto *I = dyn_cast<Instruction>(V);
  if (!V->getType()->isIntOrPtrTy() || Depth == MaxDepth)
    return true;
  if (const auto *Load = dyn_cast<LoadInst>(V))
    return isa<GetElementPtrInst>(Load->getPointerOperand()->stripInBoundsConstantOffsets());
  return isa_and_nonnull<BinaryOperator, CastInst, CmpInst, SelectInst>(I) &&
         any_of(I->operands(), [&](const Value *Each) { return dependsOnData(Each, Depth + 1); });
}

/// As in x + (x < n - 1), which is also what x < n - 1 ? x + 1 : x becomes.
static bool isTruthValue(const Instruction &I)
{
  return isa<ZExtInst, SExtInst>(I) && I.getOperand(0)->getType()->isIntegerTy(1);
}

static bool isChoiceOnSizes(const Instruction &I)
{
  return (isa<SelectInst, MinMaxIntrinsic>(I) || isTruthValue(I) ||
          match(&I, m_Intrinsic<Intrinsic::usub_sat>())) &&
         I.getType()->isIntOrPtrTy() && !dependsOnData(I.getOperand(0)) &&
         (isTruthValue(I) || !dependsOnData(I.getOperand(1)));
}

static bool isChoiceOnData(const Instruction &I)
{
  return (isa<SelectInst>(I) || isTruthValue(I)) && I.getType()->isIntOrPtrTy() &&
         dependsOnData(I.getOperand(0)) &&
         none_of(drop_begin(I.operands()), [](const Value *Each) { return dependsOnData(Each); });
}

using Blocks = SmallPtrSet<const BasicBlock *, 16>;

/// Find a choice that "V" is computed from. "Path" then leads from the choice to "V".
static bool findChoice(Value *V, const Blocks &Within, bool (*IsChoice)(const Instruction &),
                       SmallVector<Instruction *> &Path, unsigned Depth = 0)
{
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Within.contains(I->getParent()) || Depth == MaxDepth)
    return false;
  bool IsFound = IsChoice(*I) || (isa<GetElementPtrInst, CastInst, BinaryOperator>(I) &&
                                  !isTruthValue(*I) && any_of(I->operands(), [&](Value *Each) {
                                    return findChoice(Each, Within, IsChoice, Path, Depth + 1);
                                  }));
  if (IsFound)
    Path.push_back(I);
  return IsFound;
}

static bool isCounterPlusInvariant(const Value &V, const Loop &L, unsigned Depth = 0)
{
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || !L.contains(I))
    return true;
  if (isa<PHINode>(I))
    return I->getParent() == L.getHeader();
  return Depth < MaxDepth &&
         (isa<CastInst, GetElementPtrInst>(I) || I->getOpcode() == Instruction::Add) &&
         all_of(
             I->operands(),
             [&](const Value *Each) { return isCounterPlusInvariant(*Each, L, Depth + 1); });
}

bool hasSubscriptOnData(Instruction &Access, const Loop &L)
{
  SmallVector<Instruction *> Path;
  if (!findChoice(getLoadStorePointerOperand(&Access), Blocks(from_range, L.blocks()),
                  isChoiceOnData, Path))
    return false;
  bool Moves = false;
  for (auto [Step, I] : enumerate(Path))
    for (const Value *Each : drop_begin(I->operands(), Step ? 0 : 1)) {
      if (!(Step && Each == Path[Step - 1]) && !L.isLoopInvariant(Each)) {
        Moves = true;
        if (!isCounterPlusInvariant(*Each, L))
          return false;
      }
      if (Moves && is_contained({Instruction::Mul, Instruction::Shl}, I->getOpcode()))
        return false;
    }
  return Moves;
}

/// Return the condition, the value if it holds, and the value if it does not.
static std::array<Value *, 3> partsOf(Instruction &Choice, IRBuilder<> &Builder)
{
  Value *Left = Choice.getOperand(0);
  if (isTruthValue(Choice))
    return {Left, ConstantInt::getSigned(Choice.getType(), isa<SExtInst>(Choice) ? -1 : 1),
            Constant::getNullValue(Choice.getType())};
  Value *Right = Choice.getOperand(1);
  if (isa<SelectInst>(Choice))
    return {Left, Right, Choice.getOperand(2)};
  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Choice))
    return {Builder.CreateICmp(Extreme->getPredicate(), Left, Right), Left, Right};
  return {Builder.CreateICmpUGT(Left, Right), Builder.CreateSub(Left, Right),
          Constant::getNullValue(Choice.getType())};
}

/// Compute "Path" again before "End", from "Chosen" in place of its first value.
static Instruction *repeat(ArrayRef<Instruction *> Path, Value *Chosen, Instruction &End)
{
  for (size_t Step = 1; Step < Path.size(); Step++) {
    Instruction *Copy = Path[Step]->clone();
    Copy->insertBefore(End.getIterator());
    Copy->replaceUsesOfWith(Path[Step - 1], Chosen);
    Chosen = Copy;
  }
  return cast<Instruction>(Chosen);
}

unsigned branchOnSubscripts(const Loop &Nest, bool OnData)
{
  constexpr unsigned MaxBranches = 16;
  Blocks Within(from_range, Nest.blocks());
  SmallVector<Instruction *> Accesses;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        Accesses.push_back(&I);
  unsigned Branches = 0;
  while (Branches < MaxBranches && !Accesses.empty()) {
    Instruction *Access = Accesses.pop_back_val();
    SmallVector<Instruction *> Path;
    if (!findChoice(getLoadStorePointerOperand(Access), Within,
                    OnData ? isChoiceOnData : isChoiceOnSizes, Path))
      continue;
    Branches++;
    IRBuilder<> Builder(Access);
    std::array<Value *, 3> Parts = partsOf(*Path.front(), Builder);
    Path.push_back(Access);
    std::array<Instruction *, 2> Ends{};
    SplitBlockAndInsertIfThenElse(Parts[0], Access->getIterator(), &Ends[0], &Ends[1]);
    Within.insert(Access->getParent());
    Builder.SetInsertPoint(Access);
    PHINode *Loaded = isa<LoadInst>(Access) ? Builder.CreatePHI(Access->getType(), 2) : nullptr;
    for (auto [Arm, End] : enumerate(Ends)) {
      Within.insert(End->getParent());
      Accesses.push_back(repeat(Path, Parts[Arm + 1], *End));
      if (Loaded)
        Loaded->addIncoming(Accesses.back(), End->getParent());
    }
    if (Loaded)
      Access->replaceAllUsesWith(Loaded);
    Access->eraseFromParent();
  }
  return Branches;
}

static bool hasSelect(Value *Condition, unsigned Depth = 0)
{
  Value *Left = nullptr;
  Value *Right = nullptr;
  return Depth < MaxDepth && match(Condition, m_LogicalOp(m_Value(Left), m_Value(Right))) &&
         (isa<SelectInst>(Condition) || hasSelect(Left, Depth + 1) || hasSelect(Right, Depth + 1));
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a block owns its new instructions
static void splitCondition(BranchInst &Branch)
{
  Value *Left = nullptr;
  Value *Right = nullptr;
  Value *Condition = Branch.getCondition();
  if (!hasSelect(Condition) || !match(Condition, m_LogicalOp(m_Value(Left), m_Value(Right))))
    return;
  BasicBlock *First = Branch.getParent();
  BasicBlock *Second = First->splitBasicBlock(&Branch);
  bool IsAnd = match(Condition, m_LogicalAnd());
  BasicBlock *Decided = Branch.getSuccessor(IsAnd ? 1 : 0);
  for (PHINode &Merged : Decided->phis())
    Merged.addIncoming(Merged.getIncomingValueForBlock(Second), First);
  auto *Early = BranchInst::Create(IsAnd ? Second : Decided, IsAnd ? Decided : Second, Left);
  ReplaceInstWithInst(First->getTerminator(), Early);
  Branch.setCondition(Right);
  splitCondition(*Early);
  splitCondition(Branch);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

/// Return the last write in the block before "Place", if it stores "V".
static StoreInst *lastStoreOf(const Value &V, Instruction &Place)
{
  Instruction *Earlier = Place.getPrevNode();
  while (Earlier && !Earlier->mayWriteToMemory())
    Earlier = Earlier->getPrevNode();
  auto *Store = dyn_cast_or_null<StoreInst>(Earlier);
  return Store && Store->isSimple() && Store->getValueOperand() == &V ? Store : nullptr;
}

/// Turn "x = test ? y : x" into "if (test) x = y", which writes in fewer iterations.
static void storeOnlyChanges(StoreInst &Store)
{
  auto *Choice = cast<SelectInst>(Store.getValueOperand());
  for (unsigned Kept : {1, 2})
    if (auto *Old = dyn_cast<LoadInst>(Choice->getOperand(Kept));
        Old && Old->getPointerOperand() == Store.getPointerOperand() &&
        Old->getNextNode() == Choice && Choice->getNextNode() == &Store) {
      Value *New = Choice->getOperand(3 - Kept);
      StoreInst *Holder = lastStoreOf(*New, *Old);
      Value *Test = Choice->getCondition();
      Store.moveBefore((Kept == 2 ? SplitBlockAndInsertIfThen(Test, Store.getIterator(), false)
                                  : SplitBlockAndInsertIfElse(Test, Store.getIterator(), false))
                           ->getIterator());
      // A load ties it less to the rest of the body than a value does.
      Store.setOperand(0, Holder
                              ? IRBuilder<>(&Store).CreateAlignedLoad(
                                    New->getType(), Holder->getPointerOperand(), Holder->getAlign())
                              : New);
      return;
    }
}

void branchOnConditions(Function &F, const LoopInfo &Loops)
{
  SmallVector<BranchInst *> Branches;
  SmallVector<StoreInst *> Stores;
  for (BasicBlock &Block : F) {
    const Loop *L = Loops.getLoopFor(&Block);
    for (Instruction &I : Block)
      if (Value *Test = nullptr;
          L && !I.isVolatile() &&
          match(&I, m_Store(m_Select(m_Value(Test), m_Value(), m_Value()), m_Value())) &&
          isa<AllocaInst>(I.getOperand(1)) && !dependsOnData(Test))
        Stores.push_back(cast<StoreInst>(&I));
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    if (L && Branch && Branch->isConditional() && !L->isLoopExiting(&Block) &&
        !L->isLoopLatch(&Block) && !dependsOnData(Branch->getCondition()) &&
        Branch->getSuccessor(0) != Branch->getSuccessor(1))
      Branches.push_back(Branch);
  }
  for (BranchInst *Branch : Branches)
    splitCondition(*Branch);
  for (StoreInst *Store : Stores)
    storeOnlyChanges(*Store);
}

} // namespace footprint
