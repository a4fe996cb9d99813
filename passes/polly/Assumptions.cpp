#include "passes/polly/Assumptions.h"

#include "passes/polly/Iterators.h"

#include <isl/constraint.h>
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

/// Drop the constraints that only say that a parameter fits its type, or that nothing overflows.
static isl::set withoutTypeLimits(const isl::basic_set &Set)
{
  constexpr long Huge = 1L << 28;
  isl_basic_set *Kept = isl_basic_set_universe(Set.get_space().release());
  isl_constraint_list *Constraints = isl_basic_set_get_constraint_list(Set.get());
  for (isl_size I = 0; I < isl_constraint_list_size(Constraints); I++) {
    isl_constraint *Constraint = isl_constraint_list_get_at(Constraints, I);
    if (isl::manage(isl_constraint_get_constant_val(Constraint)).abs().lt(Huge).is_true())
      Kept = isl_basic_set_add_constraint(Kept, isl_constraint_copy(Constraint));
    isl_constraint_free(Constraint);
  }
  isl_constraint_list_free(Constraints);
  return isl::manage(isl_set_from_basic_set(Kept));
}

isl::set knownParameters(const polly::Scop &S)
{
  isl::set Valid = S.getContext().intersect_params(S.getAssumedContext());
  Valid = Valid.subtract(S.getInvalidContext()).remove_divs();
  return withoutTypeLimits(Valid.simple_hull());
}

isl::set parametersWithin(const polly::Scop &S, int Bits)
{
  isl_set *Box = isl_set_universe(S.getParamSpace().release());
  for (isl_size P = 0; P < isl_set_dim(Box, isl_dim_param); P++) {
    isl::val Limit(S.getIslCtx(), 1L << Bits);
    Box = isl_set_lower_bound_val(Box, isl_dim_param, P, Limit.neg().release());
    Box = isl_set_upper_bound_val(Box, isl_dim_param, P, Limit.release());
  }
  return isl::manage(Box);
}

isl::set avoiding(const polly::Scop &S, const isl::set &Bad)
{
  isl::set AllRun = S.getContext();
  for (const polly::ScopStmt &Statement : S)
    AllRun = AllRun.intersect_params(Statement.getDomain().params());
  isl::set Hull = AllRun.simple_hull();
  // Piece by piece, because the complement of the whole has a power of their number.
  isl::set Good = isl::set::universe(Bad.get_space());
  Bad.foreach_basic_set([&](const isl::basic_set &Piece) {
    isl::set Exact = isl::set(Piece).complement();
    isl::set Simpler = Exact.gist_params(Hull).coalesce();
    bool IsStronger = Simpler.intersect_params(S.getContext()).is_disjoint(Piece).is_true();
    Good = Good.intersect(IsStronger ? Simpler : Exact).coalesce();
    return isl::stat::ok();
  });
  return AllRun.intersect_params(Good).is_empty().is_false() ? Good : Bad.complement().coalesce();
}

} // namespace footprint
