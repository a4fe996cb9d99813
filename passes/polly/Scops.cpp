#include "passes/polly/Scops.h"

#include "passes/polly/Assumptions.h"
#include "passes/polly/Limits.h"
#include "passes/polly/PollyPhases.h"
#include "passes/polly/Subscripts.h"
#include "passes/support/Pragmas.h"

#include <isl/options.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>
#include <polly/CodePreparation.h>
#include <polly/ScopBuilder.h>

#include <mutex>

using namespace llvm;

namespace footprint
{

static std::mutex PollyOptionsLock;

/// Only some switches have an exported variable.
bool exchangeSwitch(StringRef Name, bool Value)
{
  if (Name == "polly-process-unprofitable")
    return std::exchange(polly::PollyProcessUnprofitable, Value);
  if (Name == "polly-invariant-load-hoisting")
    return std::exchange(polly::PollyInvariantLoadHoisting, Value);
  auto *Option = static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup(Name));
  return std::exchange(Option->getValue(), Value);
}

int exchangeLimit(StringRef Name, int Value)
{
  auto *Option = static_cast<cl::opt<int> *>(cl::getRegisteredOptions().lookup(Name));
  return std::exchange(Option->getValue(), Value);
}

PollyOptions::PollyOptions()
{
  static constexpr std::pair<StringLiteral, bool> Wanted[] = {
      {"polly-process-unprofitable", true},
      {"polly-invariant-load-hoisting", true},
      {"polly-on-isl-error-abort", false},
      {"polly-detect-reductions", false},
      // Otherwise a block with a call in it is assumed never to run.
      {"polly-allow-error-blocks", false},
  };
  PollyOptionsLock.lock();
  for (auto [Name, Value] : Wanted)
    Saved.emplace_back(Name, exchangeSwitch(Name, Value));
  // Polly's own budgets would each reset isl's counter, and lift ours when they end.
  for (StringRef Name :
       {"polly-analysis-computeout", "polly-delicm-max-ops", "polly-optree-max-ops"})
    SavedLimits.emplace_back(Name, exchangeLimit(Name, 0));
}

PollyOptions::~PollyOptions()
{
  for (auto [Name, Value] : Saved)
    exchangeSwitch(Name, Value);
  for (auto [Name, Value] : SavedLimits)
    exchangeLimit(Name, Value);
  PollyOptionsLock.unlock();
}

/// A region is made of whole blocks. Keep the code after a call, such as the next loop's guard, out
/// of the call's block. A call that touches no memory is modelled, and stays with its users.
static void splitAfterCalls(Function &F)
{
  for (BasicBlock *Block : to_vector(make_pointer_range(F))) {
    auto Last = find_if(reverse(*Block), [](const Instruction &I) {
      return isa<CallInst>(I) && I.mayHaveSideEffects() && I.mayReadOrWriteMemory() &&
             !polly::isIgnoredIntrinsic(&I);
    });
    if (Last != Block->rend() && isa<BranchInst>(Block->getTerminator()))
      Block->splitBasicBlock(Last->getNextNode());
  }
}

/// A region cannot hold the block that returns, but a report should count the statements in it.
static void splitBeforeReturns(Function &F)
{
  for (BasicBlock *Block : to_vector(make_pointer_range(F)))
    if (isa<ReturnInst>(Block->getTerminator()))
      Block->splitBasicBlock(Block->getTerminator());
}

static RegionInfo prepare(Function &F, FunctionAnalysisManager &FAM, Purpose For)
{
  if (For == Purpose::Report)
    splitBeforeReturns(F);
  splitAfterCalls(F);
  polly::runCodePreparation(F, nullptr, nullptr, nullptr);
  FAM.invalidate(F, PreservedAnalyses::none());
  // Detection changes the regions, so they cannot be the analysis manager's.
  return RegionInfoAnalysis().run(F, FAM);
}

Scops::Scops(Function &F, FunctionAnalysisManager &FAM, Purpose For, const fp_options &Given,
             size_t MostReferences)
    : F(F), FAM(FAM), For(For), Given(Given), MostReferences(MostReferences), Fenced(F, FAM, For),
      Hidden(F, FAM, For), Regions(prepare(F, FAM, For)),
      Detection(FAM.getResult<DominatorTreeAnalysis>(F), FAM.getResult<ScalarEvolutionAnalysis>(F),
                FAM.getResult<LoopAnalysis>(F), Regions, FAM.getResult<AAManager>(F),
                FAM.getResult<OptimizationRemarkEmitterAnalysis>(F))
{
  Detection.detect(F);
}

std::optional<Rejection> runStage(polly::Scop &S, const fp_options &Given, double Share,
                                  function_ref<std::optional<Rejection>()> Work)
{
  double Difficulty = 1;
  const Loop *Nest = nullptr;
  for (const polly::ScopStmt &Statement : S) {
    if (!Nest && Statement.getNumIterators())
      Nest = Statement.getLoopForDimension(0);
    for (const polly::MemoryAccess *Access : Statement)
      Difficulty =
          std::max(Difficulty, fp_access_difficulty(Statement.getDomain().get(),
                                                    Access->getLatestAccessRelation().get()));
  }
  fp_stage Stage = fp_stage_begin(S.getIslCtx().get(), &Given, Share / Difficulty);
  std::optional<Rejection> Outcome = Work();
  fp_overrun Overrun = fp_stage_end(Stage);
  if (Overrun.warning && Nest)
    warnAt(S.getFunction(), *Nest, Overrun.warning);
  return Overrun.reason ? Rejection{Overrun.reason, FP_STAGE_HINT, true} : Outcome;
}

static bool hasOpenPragma(const Region &R, const LoopInfo &Loops)
{
  return any_of(R.blocks(), [&](const BasicBlock *Block) {
    return Loops.isLoopHeader(Block) && hasOpenPragma(*Loops.getLoopFor(Block));
  });
}

std::optional<Rejection> Scops::visitRegion(const Region &R, Visitor Visit)
{
  constexpr double BuilderShare = 0.15;
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  Measures Size = Measures::of(R, Loops);
  if (For == Purpose::Rewrite && Size.Loops < 2 && !hasOpenPragma(R, Loops))
    return std::nullopt;
  if (std::optional<Rejection> Excess = Size.excess())
    return Excess;
  if (Size.References > MostReferences)
    return overBudget();
  // Detect it again: code generated for an earlier region may have replaced values that it uses.
  polly::PollyInvariantLoadHoisting = true;
  if (!Detection.isMaxRegionInScop(R))
    return Rejection{"it depends on the results of an earlier nest in a way that is not affine",
                     ""};
  polly::ScopDetection::DetectionContext &Context = *Detection.getDetectionContext(&R);
  // A hoisted load is not counted, so a report hoists only if a bound or an address needs it.
  polly::PollyInvariantLoadHoisting = For == Purpose::Rewrite || !Context.RequiredILS.empty();
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  // Each branch on a value from memory doubles Polly's cases, and it is slow to give up.
  constexpr size_t MostBranches = 16;
  if (!Context.RequiredILS.empty() && Size.Conditions > (2 * Size.Loops) + MostBranches)
    return explainDismissal(Context, SE, Loops);
  if (!carryRows(Context, SE, Loops))
    return Rejection{"the rows of an array cannot be told from its columns",
                     "use sums of iterators and sizes as subscripts"};
  std::unique_ptr<polly::Scop> S;
  auto Build = [&] {
    S = polly::ScopBuilder(&Context.CurRegion, FAM.getResult<AssumptionAnalysis>(F),
                           FAM.getResult<AAManager>(F), F.getDataLayout(),
                           FAM.getResult<DominatorTreeAnalysis>(F), Loops, Detection, SE,
                           FAM.getResult<OptimizationRemarkEmitterAnalysis>(F))
            .getScop();
    if (S)
      assumeGuards(*S);
  };
  // We make our own check for overlaps. Detection still needs to know that there will be one.
  bool ChecksOverlaps = std::exchange(polly::PollyUseRuntimeAliasChecks, false);
  bool IsBuilt =
      runPollyBuilder(fp_stage_operations(&Given, BuilderShare / Size.difficulty()), Build);
  polly::PollyUseRuntimeAliasChecks = ChecksOverlaps;
  if (S) {
    isl_ctx_set_max_operations(S->getIslCtx().get(), 0);
    isl_options_set_on_error(S->getIslCtx().get(), ISL_ON_ERROR_CONTINUE);
  }
  if (!IsBuilt)
    return overBudget();
  if (!S)
    return explainDismissal(Context, SE, Loops);
  Hidden.reveal();
  std::optional<Rejection> Outcome = Visit(*S);
  Hidden.hide();
  return Outcome;
}

SmallVector<SkippedLoop> Scops::visit(Visitor Visit, Filter IsDue)
{
  // Take stock first: generating code adds loops and blocks.
  const LoopInfo &Info = FAM.getResult<LoopAnalysis>(F);
  MapVector<const Region *, SmallVector<const Loop *>> Found;
  MapVector<const Loop *, std::optional<Rejection>> Outcomes;
  SmallPtrSet<const Loop *, 4> TooLarge;
  SmallPtrSet<const Region *, 16> Detected(from_range, Detection);
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    if (!Info.isLoopHeader(Block))
      continue;
    const Loop *L = Info.getLoopFor(Block);
    const Region *Around = Regions.getRegionFor(Block);
    while (Around && !(Detected.contains(Around) && Around->contains(L)))
      Around = Around->getParent();
    if (Around)
      Found[Around].push_back(L);
    std::optional<Rejection> &Outcome = Outcomes[L] = Fenced.excessOf(*Block);
    if (Outcome)
      TooLarge.insert(L);
    else if (!Around)
      Outcome = explainRejection(*L, Detection);
  }
  for (const auto &[R, Loops] : Found) {
    const Loop *Parent = Loops.front()->getParentLoop();
    std::optional<Rejection> Outer = Outcomes.lookup(Parent);
    if (IsDue &&
        !IsDue(filter_to_vector(Loops, [&](const Loop *L) { return L->getParentLoop() == Parent; }),
               Outer ? &*Outer : nullptr))
      continue;
    WantsRebuild = false;
    std::optional<Rejection> Outcome = visitRegion(*R, Visit);
    if (WantsRebuild)
      Outcome = visitRegion(*R, Visit);
    for (const Loop *L : Loops)
      Outcomes[L] = Outcome;
  }

  SmallVector<SkippedLoop> Skipped;
  for (const auto &[L, Outcome] : Outcomes) {
    std::optional<Rejection> Parent = Outcomes.lookup(L->getParentLoop());
    if (Outcome && (!Parent || Parent->Reason != Outcome->Reason))
      Skipped.push_back({L, *Outcome, TooLarge.contains(L)});
  }
  return Skipped;
}

} // namespace footprint
