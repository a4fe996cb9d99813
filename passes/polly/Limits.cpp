#include "passes/polly/Limits.h"

#include "passes/support/Core.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/RegionInfo.h>
#include <llvm/Analysis/RegionIterator.h>
#include <llvm/IR/Instructions.h>

extern "C" {
#include "support/limits.h"
}

using namespace llvm;

namespace footprint
{

std::optional<Rejection> checkFunctionLength(const LoopInfo &Loops)
{
  constexpr int Most = 256;
  if (count_if(Loops.getLoopsInPreorder(), [](const Loop *L) { return L->isInnermost(); }) <= Most)
    return std::nullopt;
  return Rejection{("its function has more than " + Twine(Most) + " innermost loops").str(),
                   "split the function"};
}

static bool divides(const Instruction &I)
{
  // A mask is a remainder.
  return I.isIntDivRem() || (I.getOpcode() == Instruction::And && !I.getType()->isIntegerTy(1)) ||
         I.getOpcode() == Instruction::LShr || I.getOpcode() == Instruction::AShr;
}

/// Look at all that an address or a condition is computed from.
template <typename Part>
static void measureExpression(const Value *Root, bool IsCondition, const Part &Code,
                              Measures &Found)
{
  SmallPtrSet<const Value *, 16> Seen = {Root};
  SmallVector<const Value *> Work = {Root};
  SmallSet<uint64_t, 4> Divisors;
  size_t Divisions = 0;
  while (!Work.empty()) {
    const Value *Each = Work.pop_back_val();
    const auto *I = dyn_cast<Instruction>(Each);
    if (!I || !Code.contains(I)) {
      if (Each->getType()->isIntegerTy() && !isa<Constant>(Each))
        Found.Sizes.insert(Each);
      continue;
    }
    if (I->mayReadFromMemory())
      continue;
    if (const auto *By = divides(*I) ? dyn_cast<ConstantInt>(I->getOperand(1)) : nullptr) {
      Divisions++;
      if (IsCondition)
        Found.Tested.insert(I);
      // Powers of two divide one another, which keeps isl's numbers small.
      Divisors.insert(!I->isIntDivRem() || By->getValue().isPowerOf2() ? 2 : By->getLimitedValue());
    }
    for (const Value *Operand : I->operand_values())
      if (Seen.insert(Operand).second)
        Work.push_back(Operand);
  }
  Found.Divisions = std::max(Found.Divisions, Divisions);
  Found.Divisors = std::max(Found.Divisors, Divisors.size());
}

template <typename Part> Measures Measures::of(const Part &Code, const LoopInfo &Loops)
{
  Measures Found;
  for (const BasicBlock *Block : Code.blocks()) {
    size_t Depth = 0;
    const Loop *Own = Loops.getLoopFor(Block);
    for (const Loop *L = Own; L && Code.contains(L); L = L->getParentLoop())
      Depth++;
    Found.Loops += Loops.isLoopHeader(Block);
    Found.Depth = std::max(Found.Depth, Depth);
    for (const Instruction &I : *Block)
      if (const Value *Address = getLoadStorePointerOperand(&I)) {
        Found.Statements += isa<StoreInst>(I);
        if (++Found.References <= FP_MAX_IR_REFERENCES)
          measureExpression(Address, /*IsCondition=*/false, Code, Found);
      }
    const Instruction *End = Block->getTerminator();
    if (End->getNumSuccessors() > 1) {
      Found.Conditions += End->getNumSuccessors() - 1;
      if (Found.Conditions <= FP_MAX_BRANCHES)
        measureExpression(End->getOperand(0), /*IsCondition=*/true, Code, Found);
    }
  }
  return Found;
}

template Measures Measures::of(const Loop &, const LoopInfo &);
template Measures Measures::of(const Region &, const LoopInfo &);

void Measures::append(const Measures &Next)
{
  Loops += Next.Loops;
  Statements += Next.Statements;
  References += Next.References;
  // Each loop's guard lies between the loops.
  Conditions += Next.Conditions + 1;
  Depth = std::max(Depth, Next.Depth);
  Divisions = std::max(Divisions, Next.Divisions);
  Divisors = std::max(Divisors, Next.Divisors);
  Sizes.insert_range(Next.Sizes);
  Tested.insert_range(Next.Tested);
}

std::optional<Rejection> Measures::excess() const
{
  const std::tuple<size_t, size_t, const char *> Limits[] = {
      {Depth, FP_MAX_DEPTH, "nested loops"},
      {Statements, FP_MAX_STATEMENTS, "statements"},
      {References, FP_MAX_IR_REFERENCES, "references"},
      {Sizes.size(), FP_MAX_PARAMETERS, "sizes"},
      {Conditions, FP_MAX_BRANCHES, "branches"},
      {Divisions, FP_MAX_DIVISIONS, "divisions in a subscript or a condition"},
      {Divisors, FP_MAX_DIVISORS, "unlike divisors in a subscript or a condition"},
  };
  for (auto [Count, Limit, Things] : Limits)
    if (Count > Limit)
      return Rejection{("it has more than " + Twine(Limit) + " " + Things).str(),
                       "split it, or move some of it into a function that is not inlined"};
  return std::nullopt;
}

double Measures::difficulty() const
{
  // Conditions add up in the domains below them. In a subscript, like divisors cost as one.
  size_t Costly = std::max(std::min<size_t>(Tested.size(), FP_MAX_DIVISIONS), Divisors);
  return fp_difficulty({unsigned(Costly), 0, 0});
}

} // namespace footprint
