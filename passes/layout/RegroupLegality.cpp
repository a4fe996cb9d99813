// Whether two arrays can share one allocation. Heap blocks may be freed in any order, because the
// shared block counts its members.
#include "passes/layout/Storage.h"
#include "passes/support/Folding.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace footprint
{

static constexpr unsigned MaxBlocks = 64, MaxDepth = 8;

/// Return what can run between "First" and "Second", unless there is a way to the second that does
/// not come from the first, or a way to run it twice.
static std::optional<SmallVector<Instruction *>> between(Instruction *First, Instruction *Second)
{
  SmallVector<Instruction *> Found;
  SmallPtrSet<BasicBlock *, 8> Seen;
  SmallVector<std::pair<BasicBlock *, BasicBlock::iterator>> Open = {
      {Second->getParent(), Second->getIterator()}};
  while (!Open.empty()) {
    auto [Block, End] = Open.pop_back_val();
    auto Each = std::make_reverse_iterator(End);
    for (; Each.base() != Block->begin() && &*Each != First; ++Each) {
      if (&*Each == Second)
        return std::nullopt;
      Found.push_back(&*Each);
    }
    if (Each.base() != Block->begin())
      continue;
    if (pred_empty(Block) || Seen.size() > MaxBlocks)
      return std::nullopt;
    for (BasicBlock *Before : predecessors(Block))
      if (Seen.insert(Before).second)
        Open.emplace_back(Before, Before->end());
  }
  return Found;
}

bool leadsTo(Instruction *First, Instruction *Second)
{
  return First->getFunction() == Second->getFunction() && between(First, Second).has_value();
}

/// It frees nothing, and writes at most a variable that it names.
static bool isQuiet(const Instruction *I)
{
  if (const auto *Store = dyn_cast<StoreInst>(I))
    return Store->isSimple() && isa<AllocaInst, GlobalVariable>(Store->getPointerOperand());
  const auto *Call = dyn_cast<CallInst>(I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return !I->mayWriteToMemory() || I->isLifetimeStartOrEnd() ||
         (Callee && Callee->isDeclaration() &&
          is_contained({"malloc", "calloc"}, Callee->getName()));
}

static bool loadSame(LoadInst *A, LoadInst *B)
{
  std::optional<SmallVector<Instruction *>> Path = between(A, B);
  const Value *Read = getUnderlyingObject(A->getPointerOperand());
  return Path && A->isSimple() && B->isSimple() && all_of(*Path, [&](Instruction *I) {
           Value *Written = isa<StoreInst>(I) ? I->getOperand(1) : nullptr;
           // Only a whole variable can be told from another; an argument's copy hides nothing.
           return isQuiet(I) && Written != Read &&
                  (!Written || isa<AllocaInst, GlobalVariable>(Read));
         });
}

/// "Path" holds what runs between the two uses.
static bool areEqual(Value *A, Value *B, ArrayRef<Instruction *> Path, unsigned Depth)
{
  if (A == B)
    return !is_contained(Path, A);
  auto *Left = dyn_cast<Instruction>(A);
  auto *Right = dyn_cast<Instruction>(B);
  if (!Left || !Right || Depth == MaxDepth || !Left->isSameOperationAs(Right) ||
      !isa<LoadInst, CastInst, BinaryOperator, GetElementPtrInst>(Left))
    return false;
  for (auto [L, R] : zip(Left->operands(), Right->operands()))
    if (!areEqual(L, R, Path, Depth + 1))
      return false;
  return !isa<LoadInst>(Left) || loadSame(cast<LoadInst>(Left), cast<LoadInst>(Right));
}

namespace
{
struct Product {
  void multiply(Value *Factor, unsigned Depth)
  {
    auto *Operation = dyn_cast<BinaryOperator>(Factor);
    auto *Shift = Operation && Operation->getOpcode() == Instruction::Shl
                      ? dyn_cast<ConstantInt>(Operation->getOperand(1))
                      : nullptr;
    if (auto *Known = dyn_cast<ConstantInt>(Factor)) {
      Constant = SaturatingMultiply(Constant, Known->getLimitedValue());
    } else if (Depth < MaxDepth && Shift) {
      Constant = SaturatingMultiply(Constant, uint64_t(1) << Shift->getLimitedValue(63));
      multiply(Operation->getOperand(0), Depth + 1);
    } else if (Depth < MaxDepth && Operation && Operation->getOpcode() == Instruction::Mul) {
      for (Value *Each : Operation->operands())
        multiply(Each, Depth + 1);
    } else {
      Factors.push_back(Factor);
    }
  }

  uint64_t Constant = 1;
  SmallVector<Value *> Factors;
};
} // namespace

/// In the structs that they would share. The constant is 0 if there is no whole number of them.
static Product lengthOf(const Storage &S, unsigned Depth)
{
  Product Length;
  for (Value *Each : cast<CallInst>(S.Object)->args())
    Length.multiply(Each, 0);
  uint64_t Unit = Depth == S.Array->rank ? S.Array->element_bytes : S.rowBytes();
  Length.Constant = Length.Constant % Unit ? 0 : Length.Constant / Unit;
  return Length;
}

static const char *heapObstacle(const Storage &A, const Storage &B, unsigned Depth)
{
  std::optional<SmallVector<Instruction *>> Path =
      between(cast<Instruction>(A.Object), cast<Instruction>(B.Object));
  if (!Path || !all_of(*Path, isQuiet))
    return "they are not allocated one right after the other";
  Product Left = lengthOf(A, Depth);
  Product Right = lengthOf(B, Depth);
  bool AreEqual = Left.Constant && Left.Constant == Right.Constant &&
                  equal(Left.Factors, Right.Factors,
                        [&](Value *L, Value *R) { return areEqual(L, R, *Path, 0); });
  return AreEqual ? nullptr : "their lengths may differ";
}

/// LLVM follows constants through memory by object, so in a group, a call that writes one member
/// hides what the others hold. And it rounds a product of constants in its own way.
static bool mayYieldConstant(const Storage &S)
{
  const auto *Global = dyn_cast<GlobalVariable>(S.Object);
  bool IsTable = Global && Global->hasInitializer() && !Global->getInitializer()->isNullValue() &&
                 none_of(S.Accesses, [](const Access &Each) { return Each.IsWrite; });
  bool MayMeet = (S.Loads.IsFixed && (IsTable || S.Constants.IsFixed)) ||
                 (S.Loads.IsInHelper && !S.Constants.Loops.empty()) ||
                 any_of(S.Loads.Loops, [&](const fp_surveyed_loop *L) {
                   return S.Constants.IsInHelper || S.Constants.Loops.contains(L);
                 });
  return MayMeet && mayRoundConstants(*S.InLoop->getModule());
}

const char *regroupObstacle(const fp_surveyed_array *A, const fp_surveyed_array *B, unsigned Depth)
{
  const auto &Left = *static_cast<const Storage *>(A->origin);
  const auto &Right = *static_cast<const Storage *>(B->origin);
  auto *First = dyn_cast<Instruction>(Left.Object);
  auto *Second = dyn_cast<Instruction>(Right.Object);
  if (Left.Object->getValueID() != Right.Object->getValueID() ||
      (First && Second && First->getFunction() != Second->getFunction()))
    return "they differ in scope or in lifetime";
  // Short rows are unrolled, which leaves the loop over them as strided as one over elements.
  constexpr int64_t ShortRowBytes = 256;
  bool IsStrided = Depth == A->rank || Depth == B->rank ||
                   std::min(Left.rowBytes(), Right.rowBytes()) <= ShortRowBytes;
  // The SLP vectoriser packs products of adjacent elements, and takes them from their sums.
  if ((Left.IsNearContraction || Right.IsNearContraction) && IsStrided)
    return "that could change which products are fused with sums, unless -ffp-contract is on or "
           "off";
  if ((Left.RoundsByVectors || Right.RoundsByVectors) && IsStrided)
    return "that could change which iterations are vectorised, and so how a product and a sum are "
           "rounded, unless -ffp-contract is off";
  if (mayYieldConstant(Left) || mayYieldConstant(Right))
    return "that could change which elements are known to be constants, and so how they are "
           "rounded";
  if (Left.MayBeReordered || Right.MayBeReordered)
    return "a loop marked for vectors may write one and use it again, which the compiler could "
           "reorder in a group";
  // LLVM knows that two objects do not overlap, but may not see it of two members.
  if ((Left.IsWrittenInRequest && (Right.IsReadInRequest || Right.IsWrittenInRequest)) ||
      (Right.IsWrittenInRequest && Left.IsReadInRequest))
    return "that could keep the compiler from vectorising or distributing a loop as a pragma asks";
  if (!isa<CallInst>(Left.Object))
    return nullptr;
  if (Left.LacksAtomics)
    return "a shared block needs an atomic count, which this target lacks";
  return leadsTo(cast<Instruction>(Left.Object), cast<Instruction>(Right.Object))
             ? heapObstacle(Left, Right, Depth)
             : heapObstacle(Right, Left, Depth);
}

} // namespace footprint
