#include "Limits.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

extern "C" {
#include "support/limits.h"
}

using namespace llvm;

namespace footprint
{

namespace
{
struct Measures {
  size_t Depth = 0, Statements = 0, References = 0, Conditions = 0;
  size_t Divisions = 0, Divisors = 0; // the most in one subscript or condition
  SmallPtrSet<const Value *, 16> Sizes;
};
} // namespace

static bool divides(const Instruction &I)
{
  return I.isIntDivRem() || I.getOpcode() == Instruction::LShr ||
         I.getOpcode() == Instruction::AShr;
}

/// Look at all that an address or a condition is computed from.
static void measureExpression(const Value *Root, const Region &R, Measures &Found)
{
  SmallPtrSet<const Value *, 16> Seen = {Root};
  SmallVector<const Value *> Work = {Root};
  SmallSet<uint64_t, 4> Divisors;
  size_t Divisions = 0;
  while (!Work.empty()) {
    const Value *Each = Work.pop_back_val();
    const auto *I = dyn_cast<Instruction>(Each);
    if (!I || !R.contains(I)) {
      if (Each->getType()->isIntegerTy() && !isa<Constant>(Each))
        Found.Sizes.insert(Each);
      continue;
    }
    if (I->mayReadFromMemory())
      continue;
    if (const auto *By = divides(*I) ? dyn_cast<ConstantInt>(I->getOperand(1)) : nullptr) {
      Divisions++;
      // Powers of two divide one another, which keeps isl's numbers small.
      Divisors.insert(I->isShift() || By->getValue().isPowerOf2() ? 2 : By->getLimitedValue());
    }
    for (const Value *Operand : I->operand_values())
      if (Seen.insert(Operand).second)
        Work.push_back(Operand);
  }
  Found.Divisions = std::max(Found.Divisions, Divisions);
  Found.Divisors = std::max(Found.Divisors, Divisors.size());
}

static Measures measure(const Region &R, const LoopInfo &Loops)
{
  Measures Found;
  for (const BasicBlock *Block : R.blocks()) {
    size_t Depth = 0;
    const Loop *Own = Loops.getLoopFor(Block);
    for (const Loop *L = Own; L && R.contains(L); L = L->getParentLoop())
      Depth++;
    Found.Depth = std::max(Found.Depth, Depth);
    for (const Instruction &I : *Block)
      if (const Value *Address = getLoadStorePointerOperand(&I)) {
        Found.Statements += isa<StoreInst>(I);
        if (++Found.References <= FP_MAX_IR_REFERENCES)
          measureExpression(Address, R, Found);
      }
    const Instruction *End = Block->getTerminator();
    if (End->getNumSuccessors() > 1) {
      Found.Conditions += End->getNumSuccessors() - 1;
      if (Found.Conditions <= FP_MAX_BRANCHES)
        measureExpression(End->getOperand(0), R, Found);
    }
  }
  return Found;
}

std::optional<Rejection> checkLimits(const Region &R, const LoopInfo &Loops)
{
  Measures Found = measure(R, Loops);
  const std::tuple<size_t, size_t, const char *> Limits[] = {
      {Found.Depth, FP_MAX_DEPTH, "nested loops"},
      {Found.Statements, FP_MAX_STATEMENTS, "statements"},
      {Found.References, FP_MAX_IR_REFERENCES, "references"},
      {Found.Sizes.size(), FP_MAX_PARAMETERS, "sizes"},
      {Found.Conditions, FP_MAX_BRANCHES, "branches"},
      {Found.Divisions, FP_MAX_DIVISIONS, "divisions in a subscript or a condition"},
      {Found.Divisors, FP_MAX_DIVISORS, "unlike divisors in a subscript or a condition"},
  };
  for (auto [Count, Limit, Things] : Limits)
    if (Count > Limit)
      return Rejection{("it has more than " + Twine(Limit) + " " + Things).str(),
                       "split it, or move some of it into a function that is not inlined"};
  return std::nullopt;
}

int overlapBudget(const Region &R)
{
  constexpr int Usual = 800'000;
  constexpr int ForAPair = 16;
  int References = 0;
  for (const BasicBlock *Block : R.blocks())
    References += count_if(*Block, IsaPred<LoadInst, StoreInst>);
  return Usual + (ForAPair * References * References);
}

} // namespace footprint
