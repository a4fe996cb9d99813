// The original loops stay beside the new ones, and run when a check fails. They then see what an
// earlier run of the new loops left in an array, so they count among its other readers if at some
// sizes they read what they have not just written.
#include "Confined.h"

#include "Assumptions.h"
#include "Core.h"
#include "Preloads.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace footprint
{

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

static bool countsIterations(const polly::Scop &S, const SCEV *Size)
{
  return any_of(S.getLI()->getLoopsInPreorder(), [&](const Loop *L) {
    return S.contains(L) && S.getSE()->hasLoopInvariantBackedgeTakenCount(L) &&
           SCEVExprContains(S.getSE()->getBackedgeTakenCount(L),
                            [&](const SCEV *Part) { return Part == Size; });
  });
}

/// Return the sizes at which all of "Accesses" are made. Left out are those near the ends of an
/// int, and unsigned bounds with their top bit set: Polly doubts them, but they would leave the
/// array.
static isl::set usualSizes(const polly::Scop &S, ArrayRef<const polly::MemoryAccess *> Accesses)
{
  constexpr int WordBits = 32;
  isl::set Sizes = parametersWithin(S, WordBits - 2);
  for (const SCEV *Size : S.parameters())
    if (S.getSE()->getTypeSizeInBits(Size->getType()) >= WordBits && countsIterations(S, Size))
      Sizes = Sizes.lower_bound_si(isl::dim::param,
                                   Sizes.find_dim_by_id(isl::dim::param, S.getIdForParam(Size)), 0);
  Sizes = Sizes.intersect_params(S.getContext());
  for (const polly::MemoryAccess *Access : Accesses)
    Sizes = Sizes.intersect_params(Access->getStatement()->getDomain().params());
  return Sizes;
}

/// Return the sizes at which a read among "Accesses" follows no write of its element.
static isl::set exposingSizes(const polly::Scop &S, ArrayRef<const polly::MemoryAccess *> Accesses)
{
  isl::union_map Reads = isl::union_map::empty(S.getIslCtx());
  isl::union_map Writes = Reads;
  for (const polly::MemoryAccess *Access : Accesses) {
    isl::map Elements =
        Access->getLatestAccessRelation().intersect_domain(Access->getStatement()->getDomain());
    if (Access->isRead())
      Reads = Reads.unite(Elements);
    else if (Access->isMustWrite())
      Writes = Writes.unite(Elements);
  }
  isl::union_flow Flow = isl::union_access_info(Reads)
                             .set_must_source(Writes)
                             .set_schedule(S.getScheduleTree())
                             .compute_flow();
  return Flow.get_may_no_source().params().intersect_params(S.getContext());
}

/// Whether the original loops may read an earlier run's values at sizes that fail the check, while
/// the planner, which sees only those that pass, finds no such read.
static bool mayHideExposedRead(const polly::Scop &S, ArrayRef<const polly::MemoryAccess *> Accesses)
{
  constexpr double Share = 0.25;
  if (!S.getNumParams())
    return false;
  fp_budget Budget = fp_budget_begin_share(S.getIslCtx().get(), Share);
  isl::set Usual = usualSizes(S, Accesses);
  isl::set Exposing = exposingSizes(S, Accesses);
  bool IsPlain = Usual.is_empty().is_false() &&
                 Usual.is_disjoint(S.getInvalidContext()).is_true() &&
                 (Exposing.is_empty().is_true() || Usual.is_subset(Exposing).is_true());
  return !fp_budget_end(Budget) || !IsPlain;
}

ArraySet findConfinedArrays(polly::Scop &S, const Function &Original, AAResults &Aliases)
{
  MapVector<const polly::ScopArrayInfo *, SmallVector<const polly::MemoryAccess *>> Uses;
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement)
      if (Access->isOriginalArrayKind())
        Uses[Access->getOriginalScopArrayInfo()].push_back(Access);
  ArraySet Confined;
  for (const auto &[Array, Accesses] : Uses) {
    SmallPtrSet<const User *, 4> Readers;
    for (const polly::MemoryAccess *Access : Accesses)
      if (Access->isRead())
        Readers.insert(Access->getAccessInstruction());
    Value &Base = *Array->getBasePtr();
    if (isOwnObject(Base) && isReadOnlyBy(Base, Readers, Original) &&
        (runsOnce(S, Base) || (!mayChangeOwnSizes(S, Aliases) && !mayHideExposedRead(S, Accesses))))
      Confined.insert(Array);
  }
  return Confined;
}

} // namespace footprint
