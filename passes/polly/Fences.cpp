#include "passes/polly/Fences.h"

#include "passes/polly/Limits.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

extern "C" {
#include "support/limits.h"
}

using namespace llvm;

namespace footprint
{

/// References. Polly's model of a run costs more than those of its nests together.
static constexpr size_t LongestRun = 128;

Fences::Fences(Function &F, FunctionAnalysisManager &FAM, Purpose For)
    : Loops(FAM.getResult<LoopAnalysis>(F)), Dominators(FAM.getResult<DominatorTreeAnalysis>(F)),
      For(For)
{
  for (const BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    if (const Loop *L = Loops.getLoopFor(Block); L && L->getHeader() == Block)
      Children[L->getParentLoop()].push_back(L);
  divide(Children.lookup(nullptr));
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (For == Purpose::Rewrite && (isFinished(*L) || hasUserDirective(*L) || isTurnedOff(*L)))
      add(*L->getHeader()->getTerminator());
  // To Polly, memset and memcpy make every access to their arrays a run of bytes.
  for (Instruction &I : instructions(F))
    if (isa<AnyMemIntrinsic>(I))
      add(I);
}

Fences::~Fences()
{
  for (Instruction *Fence : Added)
    Fence->eraseFromParent();
}

void Fences::add(Instruction &Before)
{
  IRBuilder<> Builder(&Before);
  Added.push_back(Builder.CreateCall(
      InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false), "", "", true)));
}

/// The fence goes above the later loop's guard, where it has one of its own.
void Fences::addBetween(const Loop &Earlier, const Loop &Later)
{
  const DomTreeNode *Top = Dominators.getNode(Later.getHeader())->getIDom();
  auto IsBetween = [&](const DomTreeNode *Node) {
    return Node && !Earlier.contains(Node->getBlock()) &&
           !Dominators.dominates(Node->getBlock(), Earlier.getHeader());
  };
  if (!IsBetween(Top))
    return;
  while (IsBetween(Top->getIDom()))
    Top = Top->getIDom();
  if (BasicBlock *Block = Top->getBlock(); Block->getFirstInsertionPt() != Block->end())
    add(*Block->getFirstInsertionPt());
}

/// A pointer that is loaded anew for each loop counts as the object that it is loaded from.
static SmallPtrSet<const Value *, 8> objectsOf(const Loop &L)
{
  SmallPtrSet<const Value *, 8> Objects;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const Value *Address = getLoadStorePointerOperand(&I)) {
        const Value *Object = getUnderlyingObjectAggressive(Address);
        while (const auto *Load = dyn_cast<LoadInst>(Object))
          Object = getUnderlyingObject(Load->getPointerOperand());
        Objects.insert(Object);
      }
  return Objects;
}

/// A single loop has no other order, so only fusion could change it, with a loop that shares data.
static bool couldChange(ArrayRef<const Loop *> Siblings, size_t Place)
{
  const Loop &L = *Siblings[Place];
  if (!L.isInnermost() || hasOpenPragma(L))
    return true;
  SmallPtrSet<const Value *, 8> Own = objectsOf(L);
  size_t First = Place - std::min<size_t>(Place, FP_MAX_FUSED);
  return any_of(
      Siblings.drop_front(First).take_front(size_t(2) * FP_MAX_FUSED), [&](const Loop *Other) {
        return Other != &L &&
               any_of(objectsOf(*Other), [&](const Value *Object) { return Own.contains(Object); });
      });
}

/// "Siblings" have no loop around them that a region could hold.
void Fences::divide(const Sequence &Siblings)
{
  Measures Run;
  size_t Length = 0;
  for (auto [Place, L] : enumerate(Siblings)) {
    Measures Own = Measures::of(*L, Loops);
    std::optional<Rejection> Excess = Own.excess();
    if (Excess || (For == Purpose::Rewrite && !couldChange(Siblings, Place))) {
      add(*L->getHeader()->getTerminator());
      if (Excess) {
        Excesses[L->getHeader()] = *Excess;
        divide(Children.lookup(L));
      }
      Run = {};
      Length = 0;
      continue;
    }
    Run.append(Own);
    if (Length++ && (Run.excess() || (For == Purpose::Rewrite &&
                                      (Length > FP_MAX_FUSED || Run.References > LongestRun)))) {
      addBetween(*Siblings[Place - 1], *L);
      Run = Own;
      Length = 1;
    }
  }
}

std::optional<Rejection> Fences::excessOf(const BasicBlock &Header) const
{
  auto Found = Excesses.find(&Header);
  return Found == Excesses.end() ? std::nullopt : std::optional(Found->second);
}

} // namespace footprint
