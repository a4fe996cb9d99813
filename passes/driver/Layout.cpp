// The module pass that regroups and pads arrays.
#include "passes/driver/Passes.h"
#include "passes/layout/RowChecks.h"
#include "passes/layout/Storage.h"
#include "passes/polly/Target.h"
#include "passes/support/LoopProperties.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

static void remark(const fp_layout_change &Change, const fp_machine &Machine, fp_arena &Arena)
{
  const Instruction *At =
      static_cast<const Storage *>(Change.members.items[0].array->origin)->InLoop;
  StringRef Text = fp_explain_layout(&Change, &Machine, /*is_done=*/true, &Arena);
  OptimizationRemarkEmitter Remarks(At->getFunction(), nullptr);
  if (Change.verdict == FP_LAYOUT_CHOSEN)
    Remarks.emit(OptimizationRemark("footprint", "LayoutChanged", At) << Text);
  else
    Remarks.emit(OptimizationRemarkMissed("footprint", "LayoutKept", At) << Text);
}

static bool hasGathers(Function &F, FunctionAnalysisManager &FAM)
{
  auto *Doubles = FixedVectorType::get(Type::getDoubleTy(F.getContext()), 8);
  return FAM.getResult<TargetIRAnalysis>(F).isLegalMaskedGather(Doubles, Align(sizeof(double)));
}

static void keepScalar(const fp_layout_change &Change, FunctionAnalysisManager &FAM)
{
  for (const fp_surveyed_loop *Each : ArrayRef(Change.gathering.items, Change.gathering.count))
    if (const auto *L = static_cast<const Loop *>(Each->origin);
        L && !hasUserDirective(*L) && hasGathers(*L->getHeader()->getParent(), FAM))
      setProperty(*L, "llvm.loop.vectorize.width",
                  ConstantAsMetadata::get(
                      ConstantInt::get(Type::getInt32Ty(L->getHeader()->getContext()), 1)));
}

/// Much cheaper than finding the loops.
static bool jumpsBack(const Function &F)
{
  SmallPtrSet<const BasicBlock *, 16> Seen;
  return any_of(F, [&](const BasicBlock &Block) {
    Seen.insert(&Block);
    return any_of(successors(&Block), [&](const BasicBlock *Next) { return Seen.contains(Next); });
  });
}

PreservedAnalyses LayoutPass::run(Module &M, ModuleAnalysisManager &MAM) const
{
  const fp_options &Options = *Given->options();
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  auto HasLoop = [&](Function &F) {
    // A module for a device has no function without an obstacle. Of optnone, a remark tells.
    return Given->selects(F) && (F.hasOptNone() || !targetObstacle(F)) && jumpsBack(F) &&
           !FAM.getResult<LoopAnalysis>(F).empty();
  };
  if ((Options.regroup == FP_CHOICE_OFF && Options.pad == FP_CHOICE_OFF) ||
      !Given->check(M.getContext()) || none_of(M, HasLoop))
    return PreservedAnalyses::all();

  fp_arena Arena{};
  scope_exit Clear([&] { fp_arena_clear(&Arena); });
  fp_survey Survey{};
  Survey.arena = &Arena;
  Survey.file = M.getSourceFileName().c_str();
  Survey.plans_loops_later = true;
  Survey.regroup_obstacle = regroupObstacle;
  std::deque<Storage> Arrays = findStorage(M, FAM, *Given, Survey);
  if (Arrays.empty() || (Arrays.size() == 1 && Arrays[0].Array->rank == 1))
    return PreservedAnalyses::all();
  std::optional<fp_machine> Machine = Given->machineFor(*Arrays[0].InLoop->getFunction(), FAM);
  if (!Machine)
    return PreservedAnalyses::all();
  checkVouchedLoops(Arrays, M, FAM);
  surveyLoops(Arrays, FAM, Survey);
  for (fp_surveyed_loop *Each : ArrayRef(Survey.loops.items, Survey.loops.count))
    if (const auto *L = static_cast<const Loop *>(Each->origin))
      Each->function->is_left_out = !Given->selects(*L->getHeader()->getParent());
  fp_layout_changes Changes = fp_plan_layouts(&Survey, &*Machine, &Options);
  if (Arena.failed)
    return PreservedAnalyses::all();

  SmallVector<const fp_layout_change *> Chosen;
  for (const fp_layout_change *Each : ArrayRef(Changes.items, Changes.count)) {
    remark(*Each, *Machine, Arena);
    keepScalar(*Each, FAM);
    if (Each->verdict == FP_LAYOUT_CHOSEN)
      Chosen.push_back(Each);
  }
  SmallVector<SelectInst *> Carries;
  for (const fp_layout_change *Each : Chosen)
    changeLayout(*Each, M, Carries);
  hoistRowChecks(Carries, FAM);
  return Chosen.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

} // namespace footprint
