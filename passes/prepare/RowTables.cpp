#include "passes/prepare/RowTables.h"

#include "passes/support/Names.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionDivision.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace footprint
{

static constexpr unsigned EntryBytes = 8;

namespace
{

/// The load of a row's address.
struct Entry {
  LoadInst *Load;
  const SCEV *Offset;       ///< in the table, in bytes
  const SCEV *Least, *Most; ///< bounds on it
  bool IsSure;              ///< the nest loads the entries at both
};

struct Table {
  const SCEV *Start;
  uint64_t ElementBytes;
  SmallVector<Entry> Entries;
};

} // namespace

/// Return the size of an element that is accessed through "Row", or 0.
static uint64_t elementBytes(const Value &Row)
{
  for (const User *Each : Row.users()) {
    if (getLoadStorePointerOperand(Each) == &Row)
      return getLoadStoreType(Each)->isPointerTy()
                 ? 0
                 : cast<Instruction>(Each)->getDataLayout().getTypeAllocSize(
                       getLoadStoreType(Each));
    if (uint64_t Bytes = isa<GetElementPtrInst>(Each) ? elementBytes(*Each) : 0)
      return Bytes;
  }
  return 0;
}

/// Return a bound on "Moving" that does not change in "Nest", or null.
static const SCEV *extreme(const SCEV *Moving, bool IsMost, const Loop &Nest, ScalarEvolution &SE,
                           bool &IsReached)
{
  if (SE.isLoopInvariant(Moving, &Nest))
    return Moving;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Moving);
  const auto *Step = Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  const SCEV *Steps = Step ? SE.getBackedgeTakenCount(Walk->getLoop()) : nullptr;
  if (!Steps || isa<SCEVCouldNotCompute>(Steps) ||
      SE.getTypeSizeInBits(Steps->getType()) > SE.getTypeSizeInBits(Moving->getType()))
    return nullptr;
  if (Step->getAPInt().isNegative() == IsMost)
    return extreme(Walk->getStart(), IsMost, Nest, SE, IsReached);
  // Where the loop would not run, its count is negative.
  const auto *Limit = dyn_cast<SCEVConstant>(SE.getConstantMaxBackedgeTakenCount(Walk->getLoop()));
  Steps = Limit && Limit->getAPInt().isNonNegative()
              ? SE.getNoopOrSignExtend(Steps, Moving->getType())
              : SE.getNoopOrZeroExtend(Steps, Moving->getType());
  IsReached &= SE.isLoopInvariant(Steps, &Nest);
  return extreme(Walk->evaluateAtIteration(Steps, SE), IsMost, Nest, SE, IsReached);
}

/// Return a number of bytes in entries, or null.
static const SCEV *inEntries(const SCEV *Bytes, ScalarEvolution &SE)
{
  const SCEV *Quotient = nullptr;
  const SCEV *Remainder = nullptr;
  SCEVDivision::divide(SE, Bytes, SE.getConstant(Bytes->getType(), EntryBytes), &Quotient,
                       &Remainder);
  return Remainder->isZero() ? Quotient : nullptr;
}

static bool runsInEveryIteration(const BasicBlock *Block, const Loop &Nest,
                                 FunctionAnalysisManager &FAM)
{
  Function &F = *Nest.getHeader()->getParent();
  for (const Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Block); L != Nest.getParentLoop();
       Block = L->getHeader(), L = L->getParentLoop())
    if (!FAM.getResult<DominatorTreeAnalysis>(F).dominates(Block, L->getLoopLatch()))
      return false;
  return true;
}

static bool mayChange(const LoadInst &Load, const Loop &Nest, AAResults &Aliases)
{
  MemoryLocation All =
      MemoryLocation::getBeforeOrAfter(Load.getPointerOperand(), Load.getAAMetadata());
  return any_of(Nest.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return isa<StoreInst>(I) && isModSet(Aliases.getModRefInfo(&I, All));
    });
  });
}

static bool addEntry(Table &Own, LoadInst &Load, const Loop &Nest, FunctionAnalysisManager &FAM)
{
  Function &F = *Load.getFunction();
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  Entry Added = {&Load, SE.removePointerBase(SE.getSCEV(Load.getPointerOperand())), nullptr,
                 nullptr, runsInEveryIteration(Load.getParent(), Nest, FAM)};
  Added.Least = extreme(Added.Offset, /*IsMost=*/false, Nest, SE, Added.IsSure);
  Added.Most = extreme(Added.Offset, /*IsMost=*/true, Nest, SE, Added.IsSure);
  Own.Entries.push_back(Added);
  const Instruction *Before = Nest.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(SE, "");
  return Added.Least && Added.Most && inEntries(Added.Offset, SE) &&
         Expander.isSafeToExpandAt(Added.Least, Before) &&
         Expander.isSafeToExpandAt(Added.Most, Before) &&
         !mayChange(Load, Nest, FAM.getResult<AAManager>(F));
}

static std::optional<Table> findTable(const Loop &Nest, FunctionAnalysisManager &FAM)
{
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(*Nest.getHeader()->getParent());
  Table Own = {};
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block) {
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Load || Load->getType() != PointerType::get(I.getContext(), 0) ||
          I.getDataLayout().getPointerSize() != EntryBytes || Load->getPointerAddressSpace() != 0)
        continue;
      const SCEV *Address = SE.getSCEV(Load->getPointerOperand());
      const SCEV *Start = SE.getPointerBase(Address);
      if (SE.isLoopInvariant(Address, &Nest) || (Own.Start && Start != Own.Start))
        continue;
      if (!Own.Start)
        Own = {Start, elementBytes(*Load), {}};
      if (!Own.ElementBytes || !SE.isLoopInvariant(Start, &Nest) ||
          !addEntry(Own, *Load, Nest, FAM))
        return std::nullopt;
    }
  return Own.Start ? std::optional(Own) : std::nullopt;
}

namespace
{

/// Finds the offsets between which the table is known to exist, as the nest loads them.
class Bounds
{
public:
  Bounds(const Loop &Nest, FunctionAnalysisManager &FAM)
      : Nest(Nest), F(*Nest.getHeader()->getParent()), FAM(FAM),
        SE(FAM.getResult<ScalarEvolutionAnalysis>(F)), Expander(SE, "", /*PreserveLCSSA=*/false),
        Builder(Nest.getLoopPreheader()->getTerminator())
  {
  }

  void add(const Entry &Each);
  Value *compute(const SCEV *Size);

  Value *First = nullptr;
  Value *Last = nullptr;

private:
  Value *atStart(const SCEV *Moving);
  Value *isReachedAtOnce(BasicBlock *Block);
  void include(Value *IsLoaded, Value *Offset);

  const Loop &Nest;
  Function &F;
  FunctionAnalysisManager &FAM;
  ScalarEvolution &SE;
  SCEVExpander Expander;
  IRBuilder<> Builder;
};

} // namespace

Value *Bounds::compute(const SCEV *Size)
{
  return Expander.expandCodeFor(Size, nullptr, Builder.GetInsertPoint());
}

/// Return its value in the first iteration of all loops, or null.
Value *Bounds::atStart(const SCEV *Moving)
{
  LoopToScevMapT Zeros;
  for (const Loop *L : Nest.getLoopsInPreorder())
    Zeros[L] = SE.getZero(Builder.getInt64Ty());
  Moving = SCEVLoopAddRecRewriter::rewrite(Moving, Zeros, SE);
  return SE.isLoopInvariant(Moving, &Nest) &&
                 Expander.isSafeToExpandAt(Moving, &*Builder.GetInsertPoint())
             ? Builder.CreateFreeze(compute(Moving))
             : nullptr;
}

/// Return whether it runs in that iteration, or null.
Value *Bounds::isReachedAtOnce(BasicBlock *Block)
{
  DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  Value *Condition = Builder.getTrue();
  while (Block != Nest.getHeader()) {
    BasicBlock *Above = Dominators.getNode(Block)->getIDom()->getBlock();
    auto *Branch = dyn_cast<BranchInst>(Above->getTerminator());
    auto *Test =
        Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    if (!FAM.getResult<PostDominatorTreeAnalysis>(F).dominates(Block, Above)) {
      Value *Left = Test ? atStart(SE.getSCEV(Test->getOperand(0))) : nullptr;
      Value *Right = Left ? atStart(SE.getSCEV(Test->getOperand(1))) : nullptr;
      if (!Right || Block->getSinglePredecessor() != Above ||
          Loops.getLoopFor(Above) != Loops.getLoopFor(Block) || Left->getType()->isPointerTy())
        return nullptr;
      Condition = Builder.CreateAnd(Builder.CreateICmp(Branch->getSuccessor(0) == Block
                                                           ? Test->getPredicate()
                                                           : Test->getInversePredicate(),
                                                       Left, Right),
                                    Condition);
    }
    Block = Above;
  }
  return Condition;
}

void Bounds::include(Value *IsLoaded, Value *Offset)
{
  if (!IsLoaded || !Offset)
    return;
  First = First ? First : Builder.getInt64(INT64_MAX);
  Last = Last ? Last : Builder.getInt64(INT64_MIN);
  First = Builder.CreateSelect(Builder.CreateAnd(Builder.CreateICmpSLT(Offset, First), IsLoaded),
                               Offset, First);
  Last = Builder.CreateSelect(Builder.CreateAnd(Builder.CreateICmpSGT(Offset, Last), IsLoaded),
                              Offset, Last);
}

void Bounds::add(const Entry &Each)
{
  if (Each.IsSure) {
    include(Builder.getTrue(), Builder.CreateFreeze(compute(Each.Least)));
    include(Builder.getTrue(), Builder.CreateFreeze(compute(Each.Most)));
    return;
  }
  Value *IsReached = isReachedAtOnce(Each.Load->getParent());
  include(IsReached, atStart(Each.Offset));
  const auto *Walk = cast<SCEVAddRecExpr>(Each.Offset);
  if (runsInEveryIteration(Each.Load->getParent(), *Walk->getLoop(), FAM))
    include(IsReached,
            atStart(Walk->evaluateAtIteration(
                SE.getNoopOrZeroExtend(SE.getBackedgeTakenCount(Walk->getLoop()), Walk->getType()),
                SE)));
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a block owns its new instructions
static void require(Value *Condition, IRBuilder<> &Builder, BasicBlock &Failed)
{
  Instruction *Rest = &*Builder.GetInsertPoint();
  BasicBlock *Test = Rest->getParent();
  BasicBlock *Next = SplitBlock(Test, Rest);
  ReplaceInstWithInst(Test->getTerminator(), BranchInst::Create(Next, &Failed, Condition));
  Builder.SetInsertPoint(Rest);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

/// Return the same value, of which LLVM knows nothing.
static Value *hide(Value *Known, IRBuilder<> &Builder)
{
  Type *Own = Known->getType();
  CallInst *Hidden =
      Builder.CreateCall(InlineAsm::get(FunctionType::get(Own, Own, /*isVarArg=*/false), "", "=r,0",
                                        /*hasSideEffects=*/false),
                         Known);
  Hidden->setDoesNotAccessMemory();
  Hidden->setDoesNotThrow();
  return Hidden;
}

/// Return the row at offset 0 and the length of a row in elements, once all "Count" entries from
/// offset "First" are seen to agree with them.
static std::pair<Value *, Value *> checkSpacing(const Table &Own, Value *Start, Value *First,
                                                Value *Count, IRBuilder<> &Builder,
                                                BasicBlock &Failed)
{
  constexpr uint64_t LongestRow = uint64_t(1) << 31;
  Type *Wide = Builder.getInt64Ty();
  Start = Builder.CreatePtrAdd(Start, First);
  auto RowAt = [&](Value *Index) {
    return Builder.CreateAlignedLoad(Builder.getPtrTy(),
                                     Builder.CreateGEP(Builder.getPtrTy(), Start, Index), Align(1));
  };
  auto Address = [&](Value *Row) {
    return Builder.CreateFreeze(Builder.CreatePtrToInt(Row, Wide));
  };
  Value *Row = RowAt(Builder.getInt64(0));
  Value *Origin = Address(Row);
  Value *Step = Builder.CreateSub(Address(RowAt(Builder.getInt64(1))), Origin);
  Value *Length = Builder.CreateUDiv(Step, Builder.getInt64(Own.ElementBytes));
  require(Builder.CreateICmpULT(Length, Builder.getInt64(LongestRow)), Builder, Failed);
  Step = Builder.CreateMul(Length, Builder.getInt64(Own.ElementBytes));

  Instruction *Rest = &*Builder.GetInsertPoint();
  BasicBlock *Before = Rest->getParent();
  auto [End, Index] = SplitBlockAndInsertSimpleForLoop(Count, Rest->getIterator());
  Builder.SetInsertPoint(End->getParent()->getFirstInsertionPt());
  PHINode *Earlier = Builder.CreatePHI(Wide, 2);
  Builder.SetInsertPoint(End);
  Value *Expected = Builder.CreateAdd(Origin, Builder.CreateMul(Index, Step));
  Value *Differences =
      Builder.CreateOr(Earlier, Builder.CreateXor(Address(RowAt(Index)), Expected));
  Earlier->addIncoming(Builder.getInt64(0), Before);
  Earlier->addIncoming(Differences, End->getParent());
  Builder.SetInsertPoint(Rest);
  require(Builder.CreateIsNull(Differences), Builder, Failed);

  // The rows are separate objects, so LLVM must not know which one this comes from.
  Value *Skipped = Builder.CreateMul(Builder.CreateAShr(First, Log2_32(EntryBytes)), Step);
  Row = Builder.CreatePtrAdd(Row, Builder.CreateNeg(Skipped));
  Length = hide(Length, Builder);
  Length->setName("row_length");
  return {hide(Row, Builder), Length};
}

bool computeRowAddresses(const Loop &Nest, BasicBlock &Failed, FunctionAnalysisManager &FAM)
{
  std::optional<Table> Own = findTable(Nest, FAM);
  if (!Own)
    return false;
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(*Failed.getParent());
  IRBuilder<> Builder(Nest.getLoopPreheader()->getTerminator());
  Bounds Known(Nest, FAM);
  for (const Entry &Each : Own->Entries)
    Known.add(Each);
  Value *First = Known.First;
  if (!First)
    return false;
  Value *AreValid = Builder.CreateICmpSLT(First, Known.Last);
  SmallVector<Value *> Indices;
  for (const Entry &Each : Own->Entries) {
    Value *IsBelow = Builder.CreateICmpSLT(Known.compute(Each.Least), First);
    Value *IsAbove = Builder.CreateICmpSGT(Known.compute(Each.Most), Known.Last);
    AreValid = Builder.CreateAnd(
        AreValid, Builder.CreateNot(Builder.CreateFreeze(Builder.CreateOr(IsBelow, IsAbove))));
    Indices.push_back(SCEVExpander(SE, "", /*PreserveLCSSA=*/false)
                          .expandCodeFor(inEntries(Each.Offset, SE), nullptr, Each.Load));
  }
  Value *Start = Known.compute(Own->Start);
  Value *Count = Builder.CreateAdd(
      Builder.CreateLShr(Builder.CreateSub(Known.Last, First), Log2_32(EntryBytes)),
      Builder.getInt64(1));
  require(AreValid, Builder, Failed);
  auto [Base, Length] = checkSpacing(*Own, Start, First, Count, Builder, Failed);
  Base->setName(variableName(Start));
  for (auto [Each, Index] : zip(Own->Entries, Indices)) {
    Builder.SetInsertPoint(Each.Load);
    Each.Load->replaceAllUsesWith(
        Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), Own->ElementBytes), Base,
                          Builder.CreateNSWMul(Index, Length)));
    Each.Load->eraseFromParent();
  }
  return true;
}

} // namespace footprint
