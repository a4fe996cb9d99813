// The original loops stay beside the new ones, and run when a check fails. They then see what an
// earlier run of the new loops left in an array, so they count among its other readers if at some
// sizes they read what they have not just written.
#include "passes/polly/NonEscaping.h"

#include "passes/polly/Iterators.h"
#include "passes/polly/Preloads.h"
#include "passes/polly/Shapes.h"
#include "passes/support/Core.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace footprint
{

static constexpr long LongestLoop = 1L << 30;

static bool isCallTo(const Value &V, ArrayRef<StringRef> Names)
{
  const auto *Call = dyn_cast<CallInst>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !Call->isNoBuiltin() &&
         is_contained(Names, Callee->getName());
}

/// Whether assembly text or an assembler label names the same symbol, which the IR does not show.
static bool hasOtherName(const GlobalVariable &Global)
{
  const Module &M = *Global.getParent();
  StringRef Name = Global.getName();
  std::string Prefix(M.getDataLayout().getGlobalPrefix() ? 1 : 0,
                     M.getDataLayout().getGlobalPrefix());
  // A label starts with the byte 1, and has the target's prefix spelled out.
  const Value *Twin = nullptr;
  if (!Name.consume_front("\1"))
    Twin = M.getNamedValue("\1" + Prefix + Name.str());
  else if (Name.consume_front(Prefix))
    Twin = M.getNamedValue(Name);
  return Twin || StringRef(M.getModuleInlineAsm()).contains(Name);
}

static bool isOwnObject(const Value &Base)
{
  if (const auto *Global = dyn_cast<GlobalVariable>(&Base))
    return Global->hasLocalLinkage() && !Global->hasSection() &&
           !Global->isExternallyInitialized() && !hasOtherName(*Global);
  return isa<AllocaInst>(Base) || isCallTo(Base, {"malloc", "calloc", "aligned_alloc"});
}

static bool isReadOnlyBy(const Value &Pointer, const SmallPtrSetImpl<const User *> &Readers,
                         const Function &Original)
{
  return all_of(Pointer.uses(), [&](const Use &Each) {
    const User *By = Each.getUser();
    const auto *I = dyn_cast<Instruction>(By);
    if (Readers.contains(By) || (I && I->getFunction() == &Original))
      return true;
    if (isa<GEPOperator>(By))
      return isReadOnlyBy(*By, Readers, Original);
    if (const auto *Store = dyn_cast<StoreInst>(By))
      return Store->isSimple() && Each.getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<ICmpInst, LifetimeIntrinsic, MemSetInst>(By) || isCallTo(*By, {"free"});
  });
}

/// Whether "S" runs at most once on each object that "Base" allocates.
static bool runsOnce(const polly::Scop &S, Value &Base)
{
  auto *Allocation = dyn_cast<Instruction>(&Base);
  if (!Allocation || S.getFunction().callsFunctionThatReturnsTwice())
    return false;
  SmallPtrSet<BasicBlock *, 32> Later;
  SmallVector<BasicBlock *> Open = {S.getExit()};
  while (!Open.empty())
    if (BasicBlock *Block = Open.pop_back_val();
        Block != Allocation->getParent() && Later.insert(Block).second)
      append_range(Open, successors(Block));
  return !Later.contains(S.getEntry());
}

/// Whether the model's value of "Bound" is wrong only where the true one is huge.
static bool isPlainSum(const polly::Scop &S, const SCEV *Bound)
{
  constexpr unsigned WordBits = 32;
  if (isa<SCEVConstant>(Bound))
    return true;
  return S.getSE()->getTypeSizeInBits(Bound->getType()) >= WordBits &&
         Bound->getType()->isIntegerTy() &&
         (S.isParam(Bound) ||
          (isa<SCEVAddExpr, SCEVMulExpr, SCEVZeroExtendExpr, SCEVSignExtendExpr>(Bound) &&
           all_of(Bound->operands(), [&](const SCEV *Part) { return isPlainSum(S, Part); })));
}

/// Return the parameter values at which "Size" is from "Least" to the longest loop that fits.
static isl::set within(polly::Scop &S, const SCEV *Size, long Least)
{
  isl::pw_aff Value = S.getPwAffOnly(Size);
  isl::pw_aff Zero = Value.sub(Value);
  return Value.le_set(Zero.add_constant(LongestLoop))
      .intersect(Value.ge_set(Zero.add_constant(Least)))
      .params();
}

/// Take from "Sizes" those at which "L", if it counts up to its operand "Side", would leave the
/// array. Polly doubts bounds near the ends of a type, and unsigned ones with their top bit set.
static isl::set limitBound(polly::Scop &S, const Loop &L, unsigned Side, const isl::set &Sizes)
{
  ScalarEvolution &SE = *S.getSE();
  const ICmpInst &Test = *L.getLatchCmpInst();
  const SCEV *Bound = SE.getSCEV(Test.getOperand(Side));
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Test.getOperand(1 - Side)));
  auto IsPlain = [&](const SCEV *Size) {
    return isPlainSum(S, Size) && isExpressible(S, Size, nullptr);
  };
  if (!Counter || Counter->getLoop() != &L || !IsPlain(Bound) || !IsPlain(Counter->getStart()) ||
      !SE.isKnownPositive(Counter->getStepRecurrence(SE)))
    return Sizes;
  if (!isa<SCEVConstant>(Counter->getStart()))
    return Test.isSigned() ? Sizes.intersect_params(within(S, Counter->getStart(), -LongestLoop))
                                 .intersect_params(within(S, Bound, -LongestLoop))
                           : Sizes;
  // Behind a signed test, a negative bound only means that the loop is empty.
  const SCEV *Narrow = isa<SCEVZeroExtendExpr>(Bound) ? Bound->operands()[0] : Bound;
  bool IsSigned = Test.isSigned() || SE.isLoopEntryGuardedByCond(&L, CmpInst::ICMP_SGE, Narrow,
                                                                 SE.getZero(Narrow->getType()));
  return Sizes.intersect_params(within(S, Bound, IsSigned ? -LongestLoop : 0));
}

/// Whether all sums and products of "Size" are signed ones, whose overflow is undefined.
static bool neverWraps(const SCEV *Size)
{
  const auto *Variable = dyn_cast<SCEVUnknown>(Size);
  return Variable && Variable->getType()->isIntegerTy() &&
         all_of(Variable->getValue()->users(), [](const User *Each) {
           const auto *Operation = dyn_cast<OverflowingBinaryOperator>(Each);
           return !isa<TruncInst>(Each) && (!Operation || Operation->hasNoSignedWrap());
         });
}

/// Return the sizes at which Polly's doubts count. Those that bound no loop and may wrap keep their
/// whole range: a huge one may just mean "no limit".
static isl::set feasibleSizes(polly::Scop &S)
{
  isl::set Sizes = S.getContext();
  for (const SCEV *Size : S.parameters())
    if (neverWraps(Size))
      Sizes = Sizes.intersect_params(within(S, Size, -LongestLoop));
  for (const Loop *L : S.getLI()->getLoopsInPreorder())
    if (S.contains(L) && L->getLatchCmpInst() && L->getExitingBlock() == L->getLoopLatch())
      for (unsigned Side : {0, 1})
        Sizes = limitBound(S, *L, Side, Sizes);
  return Sizes;
}

/// Return the sizes at which a read among "Accesses" may follow no write of its element. Elements
/// are compared by row and column: on offsets with large strides, isl takes minutes.
static isl::set exposingSizes(const polly::Scop &S, ArrayRef<const polly::MemoryAccess *> Accesses)
{
  SmallVector<Access> Split;
  for (const polly::MemoryAccess *Each : Accesses) {
    isl::set Domain = Each->getStatement()->getDomain();
    isl::map Elements = Each->getLatestAccessRelation().intersect_domain(Domain);
    Split.push_back({const_cast<polly::MemoryAccess *>(Each), Domain,
                     isl::manage(isl_map_reset_tuple_id(Elements.release(), isl_dim_out))});
  }
  recoverShape(S, *Accesses.front()->getOriginalScopArrayInfo(),
               to_vector(make_pointer_range(Split)));
  isl::union_map Reads = isl::union_map::empty(S.getIslCtx());
  isl::union_map Writes = Reads;
  for (const Access &Each : Split)
    if (Each.Origin->isRead())
      Reads = Reads.unite(Each.Elements);
    else if (Each.Origin->isMustWrite())
      Writes = Writes.unite(Each.Elements);
  isl::union_flow Flow = isl::union_access_info(Reads)
                             .set_must_source(Writes)
                             .set_schedule(S.getScheduleTree())
                             .compute_flow();
  return Flow.get_may_no_source().params().intersect_params(S.getContext());
}

static bool hasUnsignedTest(const polly::Scop &S)
{
  return any_of(S.blocks(), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &I) {
      const auto *Test = dyn_cast<ICmpInst>(&I);
      return Test && Test->isUnsigned() && !Test->hasSameSign();
    });
  });
}

/// Whether the original loops may read an earlier run's values at sizes that fail the check, while
/// the planner, which sees only those that pass, finds no such read.
static bool mayHideExposedRead(polly::Scop &S, ArrayRef<const polly::MemoryAccess *> Accesses)
{
  constexpr double Share = 0.25;
  if (!S.getNumParams())
    return false;
  fp_budget Budget = fp_budget_begin_share(S.getIslCtx().get(), Share);
  isl::set Feasible = feasibleSizes(S);
  isl::set Usual = Feasible;
  for (const polly::MemoryAccess *Access : Accesses)
    Usual = Usual.intersect_params(Access->getStatement()->getDomain().params());
  isl::set Exposing = exposingSizes(S, Accesses);
  // An unsigned test may let an access run where the model has none.
  isl::set Doubted = hasUnsignedTest(S) ? Feasible : Usual;
  bool IsPlain = Usual.is_empty().is_false() &&
                 Doubted.is_disjoint(S.getInvalidContext()).is_true() &&
                 (Exposing.is_empty().is_true() || Usual.is_subset(Exposing).is_true());
  return !fp_budget_end(Budget) || !IsPlain;
}

ArraySet findNonEscapingArrays(polly::Scop &S, const Function &Original, AAResults &Aliases)
{
  MapVector<const polly::ScopArrayInfo *, SmallVector<const polly::MemoryAccess *>> Uses;
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->isOriginalArrayKind())
        Uses[Access->getOriginalScopArrayInfo()].push_back(Access);
  ArraySet NonEscaping;
  for (const auto &[Array, Accesses] : Uses) {
    SmallPtrSet<const User *, 4> Readers;
    for (const polly::MemoryAccess *Access : Accesses)
      if (Access->isRead())
        Readers.insert(Access->getAccessInstruction());
    Value &Base = *Array->getBasePtr();
    if (isOwnObject(Base) && isReadOnlyBy(Base, Readers, Original) &&
        (runsOnce(S, Base) || (!mayChangeOwnSizes(S, Aliases) && !mayHideExposedRead(S, Accesses))))
      NonEscaping.insert(Array);
  }
  return NonEscaping;
}

} // namespace footprint
