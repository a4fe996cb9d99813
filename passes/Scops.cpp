#include "Scops.h"

#include "Assumptions.h"
#include "Limits.h"
#include "LoopProperties.h"
#include "Pragmas.h"
#include "Subscripts.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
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
      // Otherwise a block with a call in it is assumed never to run.
      {"polly-allow-error-blocks", false},
  };
  PollyOptionsLock.lock();
  for (auto [Name, Value] : Wanted)
    Saved.emplace_back(Name, exchangeSwitch(Name, Value));
}

PollyOptions::~PollyOptions()
{
  for (auto [Name, Value] : Saved)
    exchangeSwitch(Name, Value);
  PollyOptionsLock.unlock();
}

Fences::Fences(Function &F, const LoopInfo &Loops, Purpose For)
{
  SmallVector<Instruction *> Places;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (For == Purpose::Rewrite && (isFinished(*L) || hasUserDirective(*L) || isTurnedOff(*L)))
      Places.push_back(L->getHeader()->getTerminator());
  // To Polly, memset and memcpy make every access to their arrays a run of bytes.
  for (Instruction &I : instructions(F))
    if (isa<AnyMemIntrinsic>(I))
      Places.push_back(&I);
  for (Instruction *Place : Places) {
    IRBuilder<> Builder(Place);
    Added.push_back(Builder.CreateCall(
        InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false), "", "", true)));
  }
}

Fences::~Fences()
{
  for (Instruction *Fence : Added)
    Fence->eraseFromParent();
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

Scops::Scops(Function &F, FunctionAnalysisManager &FAM, Purpose For)
    : F(F), FAM(FAM), For(For), Fenced(F, FAM.getResult<LoopAnalysis>(F), For), Hidden(F, FAM, For),
      Regions(prepare(F, FAM, For)),
      Detection(FAM.getResult<DominatorTreeAnalysis>(F), FAM.getResult<ScalarEvolutionAnalysis>(F),
                FAM.getResult<LoopAnalysis>(F), Regions, FAM.getResult<AAManager>(F),
                FAM.getResult<OptimizationRemarkEmitterAnalysis>(F))
{
  Detection.detect(F);
}

std::optional<Rejection> Scops::visitRegion(const Region &R, Visitor Visit)
{
  // Detect it again: code generated for an earlier region may have replaced values that it uses.
  polly::PollyInvariantLoadHoisting = true;
  if (!Detection.isMaxRegionInScop(R))
    return Rejection{"it depends on the results of an earlier nest in a way that is not affine",
                     ""};
  polly::ScopDetection::DetectionContext &Context = *Detection.getDetectionContext(&R);
  // A hoisted load is not counted, so a report hoists only if a bound or an address needs it.
  polly::PollyInvariantLoadHoisting = For == Purpose::Rewrite || !Context.RequiredILS.empty();
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  if (std::optional<Rejection> TooLarge = checkLimits(R, Loops))
    return TooLarge;
  if (!carryRows(Context, SE, Loops))
    return Rejection{"the rows of an array cannot be told from its columns",
                     "use sums of iterators and sizes as subscripts"};
  int Budget = exchangeLimit("polly-analysis-computeout", overlapBudget(R));
  std::unique_ptr<polly::Scop> S =
      polly::ScopBuilder(&Context.CurRegion, FAM.getResult<AssumptionAnalysis>(F),
                         FAM.getResult<AAManager>(F), F.getDataLayout(),
                         FAM.getResult<DominatorTreeAnalysis>(F), Loops, Detection, SE,
                         FAM.getResult<OptimizationRemarkEmitterAnalysis>(F))
          .getScop();
  exchangeLimit("polly-analysis-computeout", Budget);
  if (!S)
    return explainDismissal(Context, SE, Loops);
  assumeGuards(*S);
  Hidden.reveal();
  std::optional<Rejection> Outcome = Visit(*S);
  Hidden.hide();
  return Outcome;
}

SmallVector<SkippedLoop> Scops::visit(Visitor Visit)
{
  // Take stock first: generating code adds loops and blocks.
  const LoopInfo &Info = FAM.getResult<LoopAnalysis>(F);
  MapVector<const Region *, SmallVector<const Loop *>> Found;
  MapVector<const Loop *, std::optional<Rejection>> Outcomes;
  for (const BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    if (!Info.isLoopHeader(Block))
      continue;
    const Loop *L = Info.getLoopFor(Block);
    auto Around = find_if(Detection, [&](const Region *R) { return R->contains(L); });
    if (Around != Detection.end())
      Found[*Around].push_back(L);
    Outcomes[L] =
        Around != Detection.end() ? std::nullopt : std::optional(explainRejection(*L, Detection));
  }
  for (const auto &[R, Loops] : Found) {
    std::optional<Rejection> Outcome = visitRegion(*R, Visit);
    for (const Loop *L : Loops)
      Outcomes[L] = Outcome;
  }

  SmallVector<SkippedLoop> Skipped;
  for (const auto &[L, Outcome] : Outcomes) {
    std::optional<Rejection> Parent = Outcomes.lookup(L->getParentLoop());
    if (Outcome && (!Parent || Parent->Reason != Outcome->Reason))
      Skipped.push_back({L, *Outcome});
  }
  return Skipped;
}

} // namespace footprint
