#include "passes/polly/Iterators.h"

#include "passes/support/Names.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/PatternMatch.h>
#include <polly/Support/SCEVValidator.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

bool isExpressible(const polly::Scop &S, const SCEV *Expression, Loop *Scope)
{
  ScalarEvolution &SE = *S.getSE();
  return polly::isAffineExpr(&S.getRegion(), Scope, Expression, SE) &&
         all_of(polly::getParamsInAffineExpr(&S.getRegion(), Scope, Expression, SE),
                [&](const SCEV *Parameter) { return S.isParam(Parameter); });
}

static bool dependsOn(const Value *V, const PHINode *Variable, unsigned Depth)
{
  if (V == Variable)
    return true;
  const auto *I = dyn_cast<Instruction>(V);
  return I && Depth && !isa<PHINode>(I) && any_of(I->operands(), [&](const Value *Operand) {
           return dependsOn(Operand, Variable, Depth - 1);
         });
}

static bool advancesByConstant(Value *V, const Loop &L, ScalarEvolution &SE)
{
  const auto *Values =
      V->getType()->isIntegerTy() ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(V)) : nullptr;
  return Values && Values->getLoop() == &L && isa<SCEVConstant>(Values->getStepRecurrence(SE));
}

/// Return the integer that advances by a constant and decides when "L" ends, or null.
static Value *findVariable(const Loop &L, ScalarEvolution &SE)
{
  constexpr unsigned MaxOperations = 5;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (PHINode &Variable : L.getHeader()->phis()) {
    if (!advancesByConstant(&Variable, L, SE) || none_of(Exiting, [&](const BasicBlock *Block) {
          return dependsOn(Block->getTerminator(), &Variable, MaxOperations);
        }))
      continue;
    // InstCombine turns "j from n-1" into "j + 1 from n", and the name stays with j.
    // An inner iterator may start from either, but is assigned later.
    const DbgVariableRecord *Named = firstAssignment(*L.getHeader(), [&](Value *V) {
      return V == &Variable || match(V, m_Add(m_Specific(&Variable), m_ConstantInt()));
    });
    return Named ? Named->getValue() : &Variable;
  }
  return nullptr;
}

static bool hasVariable(const Loop &L, StringRef Name)
{
  return any_of(L.getHeader()->phis(),
                [&](PHINode &Variable) { return variableName(&Variable) == Name; });
}

/// Without debug information, the second loop of a function that declares an "i" has, say, "i13".
static std::string iteratorName(Value *Variable, const Loop &L, const LoopInfo &Loops)
{
  std::string Name = variableName(Variable);
  std::string Stem = StringRef(Name).rtrim("0123456789").str();
  if (Stem == Name || hasDebugName(Variable))
    return Name;
  bool IsRepeat = false;
  for (const Loop *Other : Loops.getLoopsInPreorder())
    IsRepeat |= hasVariable(*Other, Stem) && !Other->contains(&L) && !L.contains(Other);
  return IsRepeat ? Stem : Name;
}

/// Return the name and values of the variable that the end of "L" sets to a constant away from the
/// next value of "Counter": all that optimisation leaves of a downward loop's iterator.
static std::optional<std::pair<std::string, const SCEV *>>
findShifted(Value *Counter, const Loop &L, ScalarEvolution &SE)
{
  const auto *Phi = dyn_cast<PHINode>(Counter);
  const BasicBlock *Latch = L.getLoopLatch();
  if (!Phi || !Latch || Phi->getParent() != L.getHeader())
    return std::nullopt;
  for (const Instruction &I : *Latch)
    for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      ArrayRef<uint64_t> Operations = Record.getExpression()->getElements();
      int64_t Shift = 0;
      if (Record.getValue() == Phi->getIncomingValueForBlock(Latch) && !Operations.empty() &&
          Operations.back() == dwarf::DW_OP_stack_value &&
          DIExpression::get(I.getContext(), Operations.drop_back())->extractIfOffset(Shift))
        return std::pair(identifier(Record.getVariable()->getName()),
                         SE.getAddExpr(SE.getSCEV(Counter),
                                       SE.getConstant(Phi->getType(), Shift, /*isSigned=*/true)));
    }
  return std::nullopt;
}

Iterator findIterator(polly::Scop &S, Loop &L, unsigned Depth)
{
  ScalarEvolution &SE = *S.getSE();
  isl::set Outer = isl::set::universe(isl::space(S.getIslCtx(), 0, Depth));
  Iterator Counter{"", isl::pw_aff(Outer, isl::val::zero(S.getIslCtx())), 1};
  Value *Variable = findVariable(L, SE);
  if (!Variable || !advancesByConstant(Variable, L, SE))
    return Counter;
  auto [Name, Recurrence] =
      findShifted(Variable, L, SE)
          .value_or(std::pair(iteratorName(Variable, L, *S.getLI()), SE.getSCEV(Variable)));
  const auto *Values = cast<SCEVAddRecExpr>(Recurrence);
  std::optional<int64_t> Step =
      cast<SCEVConstant>(Values->getStepRecurrence(SE))->getAPInt().trySExtValue();
  if (!Step || !isExpressible(S, Values->getStart(), &L))
    return Counter;
  isl::pw_aff Start = S.getPwAffOnly(Values->getStart(), L.getHeader());
  Start = isl::manage(isl_pw_aff_drop_dims(Start.release(), isl_dim_in, Depth, 1)).coalesce();
  // The change of variables must cover every instance.
  if (!Outer.is_subset(Start.domain()).is_true())
    return Counter;
  return {Name, Start, *Step};
}

} // namespace footprint
