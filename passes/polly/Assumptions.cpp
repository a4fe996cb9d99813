#include "passes/polly/Assumptions.h"

#include "passes/polly/Iterators.h"
#include "passes/support/Core.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace footprint
{

static void assume(polly::Scop &S, const isl::set &Condition)
{
  if (!Condition.is_null())
    S.addAssumption(polly::INBOUNDS, Condition, DebugLoc(), polly::AS_ASSUMPTION, nullptr);
}

/// Return the parameter values at which "Test" gives "Outcome", or null.
static isl::set comparison(polly::Scop &S, const ICmpInst &Test, bool Outcome)
{
  if (!Test.getOperand(0)->getType()->isIntegerTy() || !Test.isSigned())
    return {};
  SmallVector<isl::pw_aff, 2> Sides;
  for (Value *Operand : Test.operands()) {
    const SCEV *Side = S.getSE()->getSCEV(Operand);
    if (!isExpressible(S, Side, nullptr))
      return {};
    Sides.push_back(S.getPwAffOnly(Side));
  }
  CmpInst::Predicate Relation = Outcome ? Test.getPredicate() : Test.getInversePredicate();
  if (ICmpInst::isGT(Relation) || ICmpInst::isGE(Relation))
    std::swap(Sides[0], Sides[1]);
  return (CmpInst::isStrictPredicate(Relation) ? Sides[0].lt_set(Sides[1])
                                               : Sides[0].le_set(Sides[1]))
      .params();
}

void assumeGuards(polly::Scop &S)
{
  constexpr unsigned MaxBlocks = 64;
  const DominatorTree &Dominators = *S.getDT();
  const DomTreeNode *Above = Dominators.getNode(S.getEntry())->getIDom();
  for (unsigned Seen = 0; Above && Seen < MaxBlocks; Above = Above->getIDom(), Seen++) {
    const auto *Branch = dyn_cast<BranchInst>(Above->getBlock()->getTerminator());
    const auto *Test =
        Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    for (unsigned Arm = 0; Test && Arm < 2; Arm++)
      if (Dominators.dominates(BasicBlockEdge(Above->getBlock(), Branch->getSuccessor(Arm)),
                               S.getEntry()))
        assume(S, comparison(S, *Test, Arm == 0));
  }
}

void assumeInDomains(polly::Scop &S, const isl::set &Condition)
{
  assume(S, Condition);
  for (polly::ScopStmt &Statement : S)
    Statement.restrictDomain(Statement.getDomain().intersect_params(Condition).coalesce());
}

isl::set knownParameters(const polly::Scop &S)
{
  isl::set Valid = S.getContext().intersect_params(S.getAssumedContext());
  return isl::manage(fp_hull_without_type_limits(Valid.subtract(S.getInvalidContext()).release()));
}

isl::set avoiding(const polly::Scop &S, const isl::set &Bad)
{
  isl::set AllRun = S.getContext();
  for (const polly::ScopStmt &Statement : S)
    AllRun = AllRun.intersect_params(Statement.getDomain().params());
  return isl::manage(fp_sizes_outside(Bad.get(), S.getContext().get(), AllRun.get()));
}

} // namespace footprint
