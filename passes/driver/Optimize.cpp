#include "passes/driver/Passes.h"
#include "passes/polly/Buffers.h"
#include "passes/polly/Export.h"
#include "passes/polly/Limits.h"
#include "passes/polly/NonEscaping.h"
#include "passes/polly/Overlap.h"
#include "passes/polly/Preloads.h"
#include "passes/polly/RowLengths.h"
#include "passes/polly/Scalars.h"
#include "passes/polly/Scops.h"
#include "passes/polly/Sizes.h"
#include "passes/polly/Target.h"
#include "passes/prepare/Inlining.h"
#include "passes/prepare/LoopCalls.h"
#include "passes/prepare/Specialize.h"
#include "passes/support/Attributes.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"
#include "passes/support/WorkingCopy.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>

using namespace llvm;

namespace footprint
{

static constexpr const char *RemarkSource = "footprint";
static constexpr StringLiteral DeferredMark = "footprint.deferred";

static bool isDeferred(const Loop &L)
{
  return findOptionMDForLoop(&L, DeferredMark) != nullptr;
}

static bool hasOpenNest(const LoopInfo &Loops, bool MayFuse)
{
  bool IsSequence = MayFuse && Loops.getTopLevelLoops().size() > 1;
  return any_of(Loops.getLoopsInPreorder(), [&](const Loop *L) {
    return ((L->getParentLoop() || IsSequence) && !isFinished(*L)) || hasOpenPragma(*L);
  });
}

static bool holds(const Loop &Nest, bool (*Predicate)(const Loop &))
{
  return any_of(Nest.getLoopsInPreorder(), [&](const Loop *L) { return Predicate(*L); });
}

namespace
{

/// A region within a loop that is not affine waits, since a special version may take in that loop
/// too. The last attempt is for those that are left. The first is for one nest that calls loops.
enum class Attempt { ThroughCalls, AsWritten, Specialized, Deferred };

class Optimizer
{
public:
  Optimizer(Function &F, FunctionAnalysisManager &FAM, const OptimizePass &Pass,
            const fp_machine &Machine)
      : F(F), FAM(FAM), Pass(Pass), Machine(Machine), Options(Pass.Given->optionsToRewrite()),
        Copy(F, FAM)
  {
  }

  /// Return whether the function's code changed.
  bool run(Attempt Which);
  bool runThroughCalls(const Loop &Nest);
  /// Whether the first attempt left nests that a second may model. It then reports none as skipped.
  bool wantsRetry() const
  {
    return WantsRetry;
  }

private:
  std::optional<Rejection> model(polly::Scop &S, Scops &Found, ImportedScop &Imported);
  std::optional<Rejection> optimize(polly::Scop &S, Scops &Found);
  void reportSkipped(ArrayRef<SkippedLoop> Skipped) const;
  void giveUpCostly(SmallVector<SkippedLoop> &Skipped);
  bool isDue(Attempt Which, ArrayRef<const Loop *> Outermost, const Rejection *Outer);
  void rememberKept() const;
  void closeRequests(const Loop &L) const;
  void dropUnlessRewritten(const Versions &Both, const LoopInfo &Loops) const;
  void answerPragmas(const fp_region &Region, const fp_plan &Plan);
  void warnOfOpenPragmas(ArrayRef<SkippedLoop> Skipped) const;

  Function &F;
  FunctionAnalysisManager &FAM;
  const OptimizePass &Pass;
  const fp_machine &Machine;
  const fp_options Options;
  WorkingCopy Copy;
  bool MapsScalars = true; ///< until that fails once: a function's nests tend to be alike
  bool WantsRetry = false;
  SmallVector<const Loop *> Rewritten;
  SmallVector<const Loop *> Kept;
  SmallPtrSet<const Loop *, 4> AroundRegions;
};

} // namespace

static void remark(const Function &F, Settings &Given, const DebugLoc &Where, bool IsChanged,
                   StringRef Text)
{
  OptimizationRemarkEmitter Remarks(&F, nullptr);
  if (IsChanged)
    Remarks.emit(OptimizationRemark(RemarkSource, "Rewritten", Where, &F.front()) << Text);
  else if (Given.isNews(Where, Text))
    Remarks.emit(OptimizationRemarkMissed(RemarkSource, "LeftAlone", Where, &F.front()) << Text);
}

static void remarkLeftAlone(const Function &F, Settings &Given, const Loop &Nest,
                            const Rejection &Why)
{
  remark(F, Given, Nest.getStartLoc(), false,
         "left alone: " + Why.Reason + (Why.Hint.empty() ? "" : "; " + Why.Hint));
}

static void remarkLoopTree(const Function &F, const fp_region &Region, const fp_plan &Plan)
{
  if (!F.getContext().getDiagHandlerPtr()->isAnalysisRemarkEnabled(RemarkSource))
    return;
  std::unique_ptr<char, decltype(&free)> Tree(fp_plan_loop_tree(&Region, &Plan), free);
  DebugLoc Where = static_cast<const Loop *>(Region.loops.items[0]->origin)->getStartLoc();
  if (Tree)
    OptimizationRemarkEmitter(&F, nullptr)
        .emit(OptimizationRemarkAnalysis(RemarkSource, "LoopTree", Where, &F.front())
              << "the new loops:\n"
              << Tree.get());
}

/// Spare later attempts a second look at loops that the planner kept.
void Optimizer::rememberKept() const
{
  for (const Loop *L : Kept) {
    markFinished(*L);
    if (const Loop *Original = Copy.originalOf(*L))
      markFinished(*Original);
  }
}

/// A special version costs space, and its branches cost time, so it stays only if a plan gains.
/// Otherwise the general version takes the properties that it would have if the copy were dropped.
void Optimizer::dropUnlessRewritten(const Versions &Both, const LoopInfo &Loops) const
{
  const Loop *Special = Loops.getLoopFor(cast<BasicBlock>(Both.Special));
  if (any_of(Rewritten, [&](const Loop *L) { return Special->contains(L); }))
    return;
  cast<BranchInst>(Both.Fork)->setCondition(ConstantInt::getFalse(F.getContext()));
  for (const Loop *L : Loops.getLoopFor(cast<BasicBlock>(Both.General))->getLoopsInPreorder())
    if (const Loop *Original = Copy.originalOf(*L))
      L->setLoopID(Original->getLoopID());
}

void Optimizer::closeRequests(const Loop &L) const
{
  closePragma(L);
  if (const Loop *Original = Copy.originalOf(L))
    closePragma(*Original);
}

/// Warn of the requests that the plan refuses, and leave none for the late pass.
void Optimizer::answerPragmas(const fp_region &Region, const fp_plan &Plan)
{
  for (const fp_decision &Decision : ArrayRef(Plan.decisions.items, Plan.decisions.count))
    if (Decision.refused)
      warnAt(F, *static_cast<const Loop *>(Decision.refused->origin), Decision.warning);
  for (const fp_loop *Each : ArrayRef(Region.loops.items, Region.loops.count)) {
    const Loop &L = *static_cast<const Loop *>(Each->origin);
    closeRequests(L);
    for (const Loop *Outer = L.getParentLoop(); Outer; Outer = Outer->getParentLoop())
      AroundRegions.insert(Outer);
  }
}

static Rejection causeOf(const SkippedLoop &Skipped)
{
  if (Skipped.IsTooLarge)
    return Skipped.Why;
  if (holds(*Skipped.Loop, isTurnedOff))
    return {"a pragma turns one of its loops off", ""};
  if (holds(*Skipped.Loop, hasUserDirective))
    return {"a pragma says how to compile one of its loops", ""};
  return Skipped.Why;
}

/// Sizes assumed above a loop that is not modelled still serve the regions in it.
void Optimizer::warnOfOpenPragmas(ArrayRef<SkippedLoop> Skipped) const
{
  MapVector<const Loop *, std::string> Causes;
  for (const SkippedLoop &Each : Skipped)
    for (const Loop *L : Each.Loop->getLoopsInPreorder())
      if (hasOpenPragma(*L) &&
          (asksForTiles(*L) || (!AroundRegions.contains(L) && !holds(*L, isFinished))))
        Causes[L] = causeOf(Each).Reason;
  for (const auto &[L, Cause] : Causes)
    warnAt(F, *L, notAppliedText(*L, "the loop cannot be modelled: " + Cause));
}

static bool hasOpenPragma(const polly::Scop &S)
{
  return any_of(S, [](const polly::ScopStmt &Statement) {
    return Statement.getNumIterators() && hasOpenPragma(*Statement.getLoopForDimension(0));
  });
}

static bool hasSeveralLoops(const polly::Scop &S)
{
  SmallPtrSet<const Loop *, 2> Loops;
  for (const polly::ScopStmt &Statement : S)
    if (Statement.getNumIterators())
      Loops.insert(Statement.getLoopForDimension(0));
  return Loops.size() > 1;
}

/// Whether the module calls "F" with constant sizes at which no new order gains.
static bool callsGainNothing(polly::Scop &S, const Function &F, const fp_machine &Machine,
                             const fp_options *Options, const fp_back_end &BackEnd)
{
  if (F.use_empty())
    return false;
  ImportedScop Called = importScop(S, F, Purpose::Rewrite);
  if (!Called.Region)
    return false;
  takeSizesFromCalls(Called, F);
  if (none_of(ArrayRef(Called.Region->parameters.items, Called.Region->parameters.count),
              [](const fp_parameter &Size) { return Size.origin == FP_VALUE_ARGUMENT; }))
    return false;
  Owned<fp_plan> Plan(fp_plan_region(Called.Region.get(), &Machine, Options, &BackEnd));
  return Plan && !Plan->schedule;
}

std::optional<Rejection> Optimizer::model(polly::Scop &S, Scops &Found, ImportedScop &Imported)
{
  if (mayPreloadThroughStaleValue(S, FAM.getResult<AAManager>(S.getFunction())))
    return Rejection{"it reads memory through a pointer or a size that an earlier store may change",
                     "copy the pointers and sizes into local variables before the nest"};
  if (mayPreloadNeedlessly(S))
    return Rejection{"it reads through a pointer that need not be valid if a loop is empty",
                     "copy the pointers and sizes into local variables before the nest"};
  if (std::optional<Rejection> Obstacle = secureRegion(S, F, FAM, Pass.When == Position::Early))
    return Obstacle;
  if (!forwardScalars(S))
    return overBudget();
  if (MapsScalars && !mapScalarsToElements(S, F)) {
    MapsScalars = false;
    Found.rebuild();
    return overBudget();
  }
  Imported = importScop(S, F, Purpose::Rewrite);
  return Imported.Region ? std::nullopt : std::optional(Imported.Refusal);
}

std::optional<Rejection> Optimizer::optimize(polly::Scop &S, Scops &Found)
{
  constexpr double ModelShare = 0.35;
  if (S.getMaxLoopDepth() < 2 && !hasOpenPragma(S) && !hasSeveralLoops(S))
    return std::nullopt;
  Pass.Given->noteModelled(Measures::of(S.getRegion(), *S.getLI()).References);
  ImportedScop Imported;
  ArraySet NonEscaping;
  if (std::optional<Rejection> Refusal = runStage(S, Options, ModelShare, [&] {
        NonEscaping = findNonEscapingArrays(S, F, FAM.getResult<AAManager>(S.getFunction()));
        return model(S, Found, Imported);
      }))
    return Refusal;
  // Other files may call the function with other sizes.
  if (F.hasLocalLinkage())
    takeSizesFromCalls(Imported, F);
  fp_region_apply_sizes(Imported.Region.get(), &Options);
  for (const auto &[L, Text] : applyPragmas(*Imported.Region))
    warnAt(F, *L, Text);
  fp_back_end BackEnd = {};
  BackEnd.buffer_bytes = bufferBytes(F, FAM);
  BackEnd.expands_scalars = true;
  BackEnd.expands_arrays = true;
  BackEnd.scatters = true;
  // A rewritten function is too large to inline, so the late pass takes it after those calls are.
  if (Pass.When == Position::Early && !F.hasLocalLinkage() && !hasOpenPragma(S) &&
      callsGainNothing(S, F, Machine, &Options, BackEnd))
    return std::nullopt;
  BackEnd.shrinks_arrays = true;
  for (fp_array *Array : ArrayRef(Imported.Region->arrays.items, Imported.Region->arrays.count))
    Array->is_non_escaping =
        NonEscaping.contains(static_cast<polly::ScopArrayInfo *>(Array->origin));
  Owned<fp_plan> Plan(fp_plan_region(Imported.Region.get(), &Machine, &Options, &BackEnd));
  if (!Plan)
    return Rejection{"there was not enough memory to plan it", ""};
  checkSiblingPointers(S);
  if (Plan->schedule)
    if (std::optional<Rejection> Refusal = exportPlan(S, Found.regions(), Imported, *Plan, Options))
      return Refusal;

  answerPragmas(*Imported.Region, *Plan);
  for (const fp_decision &Decision : ArrayRef(Plan->decisions.items, Plan->decisions.count)) {
    const fp_loop *Nest = Decision.nest ? Decision.nest : Imported.Region->loops.items[0];
    const auto *Own = static_cast<const Loop *>(Nest->origin);
    for (const char *Text : {Decision.text, Decision.unfused, Decision.unfused_within})
      if (Text)
        remark(F, *Pass.Given, Own->getStartLoc(), Decision.is_changed && Text == Decision.text,
               Text);
  }
  remarkLoopTree(F, *Imported.Region, *Plan);
  for (const fp_loop *Each : ArrayRef(Imported.Region->loops.items, Imported.Region->loops.count))
    (Plan->schedule ? Rewritten : Kept).push_back(static_cast<const Loop *>(Each->origin));
  return std::nullopt;
}

void Optimizer::reportSkipped(ArrayRef<SkippedLoop> Skipped) const
{
  for (const SkippedLoop &Each : Skipped)
    if (!Each.Loop->isInnermost() && !holds(*Each.Loop, isFinished))
      remarkLeftAlone(F, *Pass.Given, *Each.Loop, causeOf(Each));
}

/// Each nest may get six attempts. One that is past a limit or a budget would be in all of them.
void Optimizer::giveUpCostly(SmallVector<SkippedLoop> &Skipped)
{
  erase_if(Skipped, [&](const SkippedLoop &Each) {
    const Loop &Nest = *Each.Loop;
    if (!Each.IsTooLarge && !Each.Why.IsOverBudget)
      return false;
    if (isFinished(Nest))
      return true;
    if (Each.Why.IsOverBudget)
      Pass.Given->noteOverrun();
    if (!Nest.isInnermost())
      remarkLeftAlone(F, *Pass.Given, Nest, causeOf(Each));
    warnOfOpenPragmas(Each);
    for (const Loop *L : Nest.getLoopsInPreorder()) {
      closeRequests(*L);
      if (L == &Nest || (!Each.IsTooLarge && (isDeferred(Nest) || !holds(Nest, isDeferred))))
        Kept.push_back(L);
    }
    return true;
  });
}

bool Optimizer::isDue(Attempt Which, ArrayRef<const Loop *> Outermost, const Rejection *Outer)
{
  auto WasDeferred = [](const Loop *L) { return isDeferred(*L); };
  if (Which == Attempt::ThroughCalls)
    return any_of(Outermost, [](const Loop *L) { return holdsInlinedLoop(*L); });
  if (Which != Attempt::AsWritten)
    return Which == Attempt::Deferred ? any_of(Outermost, WasDeferred)
                                      : !all_of(Outermost, WasDeferred);
  if (!Outer || !Outer->MayVersion || !canSpecialize(*Outermost.front()->getParentLoop()))
    return true;
  for (const Loop *L : Outermost)
    for (const Loop *Each : {L, Copy.originalOf(*L)})
      if (Each)
        setProperty(*Each, DeferredMark);
  return false;
}

bool Optimizer::run(Attempt Which)
{
  Function &Body = Copy.function();
  canonicalize(Body, FAM, Purpose::Rewrite);
  SmallVector<Versions> Made;
  if (Which == Attempt::Specialized || Which == Attempt::ThroughCalls) {
    Made = specializeNests(Body, FAM, [&](const Loop &Nest) {
      return Which == Attempt::Specialized || holdsInlinedLoop(Nest);
    });
    hideRowLengths(Body, FAM);
  }
  {
    Scops Found(Body, FAM, Purpose::Rewrite, Options, Pass.Given->mostReferences());
    SmallVector<SkippedLoop> Skipped =
        Found.visit([&](polly::Scop &S) { return optimize(S, Found); },
                    [&](ArrayRef<const Loop *> Outermost, const Rejection *Outer) {
                      return isDue(Which, Outermost, Outer);
                    });
    if (Which == Attempt::Deferred)
      erase_if(Skipped, [](const SkippedLoop &Each) { return !isDeferred(*Each.Loop); });
    giveUpCostly(Skipped);
    WantsRetry = Which == Attempt::AsWritten && any_of(Skipped, [&](const SkippedLoop &Each) {
                   return any_of(Each.Loop->getLoopsInPreorder(), [&](const Loop *L) {
                     return canSpecialize(*L) && !is_contained(Kept, L);
                   });
                 });
    if (Pass.When == Position::Early || WantsRetry || Which == Attempt::Specialized)
      rememberKept();
    // What the early pass cannot model, the late pass still may.
    if (Pass.When != Position::Early && !WantsRetry) {
      reportSkipped(Skipped);
      warnOfOpenPragmas(Skipped);
    }
    for (const Versions &Both : Made)
      dropUnlessRewritten(Both, FAM.getResult<LoopAnalysis>(Body));
  }
  if (Rewritten.empty())
    return false;
  SmallPtrSet<const Loop *, 8> Done(
      from_range, map_range(Rewritten, [&](const Loop *L) { return Copy.originalOf(*L); }));
  FAM.invalidate(Body, PreservedAnalyses::none());
  // An odd step that follows the pairs needs no look of its own.
  for (const Loop *L : FAM.getResult<LoopAnalysis>(Body).getLoopsInPreorder())
    if (isDeferred(*L) && Done.contains(Copy.originalOf(*L)))
      markFinished(*L);
  Copy.commit();
  cleanUp(F, FAM);
  return true;
}

bool Optimizer::runThroughCalls(const Loop &Nest)
{
  auto All = FAM.getResult<LoopAnalysis>(Copy.function()).getLoopsInPreorder();
  inlineCalls(**find_if(All, [&](const Loop *L) { return Copy.originalOf(*L) == &Nest; }), FAM);
  return run(Attempt::ThroughCalls);
}

/// Each nest has a copy of its own, so that no call is inlined in vain.
static bool optimizeThroughCalls(Function &F, FunctionAnalysisManager &FAM,
                                 const OptimizePass &Pass, const fp_machine &Machine)
{
  constexpr unsigned MostAttempts = 8;
  bool IsChanged = false;
  for (unsigned Attempts = 0, Failures = 0; Attempts < MostAttempts; Attempts++) {
    SmallVector<const Loop *> Nests = nestsThroughCalls(FAM.getResult<LoopAnalysis>(F));
    if (Failures >= Nests.size())
      break;
    bool IsRewritten = Optimizer(F, FAM, Pass, Machine).runThroughCalls(*Nests[Failures]);
    Failures += !IsRewritten && !isFinished(*Nests[Failures]);
    IsChanged |= IsRewritten;
    forgetInlinedLoops(FAM.getResult<LoopAnalysis>(F));
  }
  return IsChanged;
}

PreservedAnalyses OptimizePass::run(Function &F, FunctionAnalysisManager &FAM) const
{
  if (When != Position::Early)
    endWait(F);
  if (isWaiting(F) || !Given->check(F.getContext()) || !Given->selects(F) || F.size() < 3 ||
      !canCopy(F))
    return PreservedAnalyses::all();
  auto HasOpenNest = [&] {
    return hasOpenNest(FAM.getResult<LoopAnalysis>(F), Given->options()->fuse != FP_CHOICE_OFF);
  };
  bool CallsLoops =
      When == Position::Early && !nestsThroughCalls(FAM.getResult<LoopAnalysis>(F)).empty();
  if (!CallsLoops && !HasOpenNest())
    return PreservedAnalyses::all();
  if (When == Position::Early && buildMayNeedInlining(F))
    return PreservedAnalyses::all();
  std::optional<Rejection> Obstacle = targetObstacle(F);
  if (!Obstacle)
    Obstacle = checkFunctionLength(FAM.getResult<LoopAnalysis>(F));
  if (Obstacle) {
    if (When != Position::Early)
      remarkLeftAlone(F, *Given, *FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder().front(),
                      *Obstacle);
    return PreservedAnalyses::all();
  }
  std::optional<fp_machine> Machine = Given->machineFor(F, FAM);
  if (!Machine)
    return PreservedAnalyses::all();
  bool IsChanged = CallsLoops && optimizeThroughCalls(F, FAM, *this, *Machine);
  for (Attempt Which : {Attempt::AsWritten, Attempt::Specialized}) {
    if (Which == Attempt::AsWritten && !HasOpenNest())
      break;
    Optimizer Each(F, FAM, *this, *Machine);
    IsChanged |= Each.run(Which);
    if (!Each.wantsRetry())
      break;
  }
  auto AllLoops = [&] { return FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder(); };
  if (any_of(AllLoops(), [](const Loop *L) { return isDeferred(*L) && !isFinished(*L); }))
    IsChanged |= Optimizer(F, FAM, *this, *Machine).run(Attempt::Deferred);
  for (const Loop *L : AllLoops())
    removeProperty(*L, DeferredMark);
  if (!IsChanged)
    return PreservedAnalyses::all();
  finishFunction(F, FAM);
  return PreservedAnalyses::none();
}

} // namespace footprint
