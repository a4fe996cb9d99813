// The passes that show the analysis: as a report, and as loop metadata. Both look at a copy.
#include "passes/driver/Passes.h"
#include "passes/polly/RowLengths.h"
#include "passes/polly/Scops.h"
#include "passes/polly/Sizes.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Names.h"
#include "passes/support/Pragmas.h"
#include "passes/support/WorkingCopy.h"

#include <llvm/IR/Module.h>

extern "C" {
#include "region/bind.h"
}

using namespace llvm;

namespace footprint
{

namespace
{
/// A unit, and the isl contexts that its regions outlive their Scops in.
struct Findings {
  Findings() = default;
  Findings(const Findings &) = delete;
  Findings &operator=(const Findings &) = delete;
  ~Findings()
  {
    fp_unit_clear(&Unit);
  }

  SmallVector<std::shared_ptr<isl_ctx>> Contexts;
  fp_unit Unit{};
};
} // namespace

using RegionVisitor = function_ref<void(Owned<fp_region>, const polly::Scop &)>;

static SmallVector<SkippedLoop> visitRegions(const WorkingCopy &Copy, const Function &Original,
                                             FunctionAnalysisManager &FAM, const Settings &Given,
                                             RegionVisitor Visit)
{
  canonicalize(Copy.function(), FAM, Purpose::Report);
  hideRowLengths(Copy.function(), FAM);
  Scops Found(Copy.function(), FAM, Purpose::Report, *Given.options());
  return Found.visit([&](polly::Scop &S) -> std::optional<Rejection> {
    ImportedScop Imported = importScop(S, Original, Purpose::Report);
    if (!Imported.Region)
      return Imported.Refusal;
    takeSizesFromCalls(Imported, Original);
    fp_region_apply_sizes(Imported.Region.get(), Given.options());
    for (const auto &[L, Text] : applyPragmas(*Imported.Region))
      warnAt(Original, *L, Text);
    if (const char *Why =
            fp_region_unmet_assumption(Imported.Region.get(), &Imported.Region->arena))
      return Rejection{Why, "subscripts must stay in their rows: check the sizes and the bounds"};
    Visit(std::move(Imported.Region), S);
    return std::nullopt;
  });
}

static void examine(Function &F, FunctionAnalysisManager &FAM, const Settings &Given,
                    Findings &Found)
{
  if (!canCopy(F) || FAM.getResult<LoopAnalysis>(F).empty())
    return;
  WorkingCopy Copy(F, FAM);
  auto Keep = [&](Owned<fp_region> Region, const polly::Scop &S) {
    Found.Contexts.push_back(S.getSharedIslCtx());
    fp_unit_add_region(&Found.Unit, Region.release());
  };
  for (const auto &[L, Why, IsTooLarge] : visitRegions(Copy, F, FAM, Given, Keep))
    fp_unit_add_skipped(&Found.Unit,
                        {functionName(F).c_str(), fileName(F, L->getStartLoc()).c_str(),
                         positionOf(L->getStartLoc()), Why.Reason.c_str(), Why.Hint.c_str()});
}

static void print(ArrayRef<Function *> Functions, FunctionAnalysisManager &FAM, Settings &Given,
                  const Module &M)
{
  std::optional<fp_machine> Machine = Given.machine(M);
  if (!Machine)
    return;
  Findings Found;
  for (Function *F : Functions)
    examine(*F, FAM, Given, Found);
  fp_error Error{};
  std::unique_ptr<char, FreeDeleter> Report(
      fp_report_analysis(&Found.Unit, &*Machine, Given.options(), &Error));
  if (Report)
    outs() << Report.get();
  else
    reportError(M.getContext(), Error.message);
}

PreservedAnalyses PrintPass::run(Module &M, ModuleAnalysisManager &MAM) const
{
  SmallVector<Function *> Selected;
  for (Function &F : M)
    if (Given->selects(F))
      Selected.push_back(&F);
  // Clang puts a static function after its first caller.
  stable_sort(Selected, [](const Function *Left, const Function *Right) {
    return firstLine(*Left) < firstLine(*Right);
  });
  if (Given->checkFunction(M))
    print(Selected, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(), *Given, M);
  return PreservedAnalyses::all();
}

PreservedAnalyses PrintPass::run(Function &F, FunctionAnalysisManager &FAM) const
{
  if (Given->check(F.getContext()) && Given->selects(F))
    print(&F, FAM, *Given, *F.getParent());
  return PreservedAnalyses::all();
}

static void annotate(const Loop &L, StringRef Name, ArrayRef<const char *> Texts)
{
  SmallVector<Metadata *> Values;
  for (const char *Text : Texts)
    if (Text)
      Values.push_back(MDString::get(L.getHeader()->getContext(), Text));
  if (Values.empty())
    removeProperty(L, Name);
  else
    setProperty(L, Name, Values);
}

PreservedAnalyses AnnotatePass::run(Function &F, FunctionAnalysisManager &FAM) const
{
  if (!Given->check(F.getContext()) || !Given->selects(F) || !canCopy(F) ||
      FAM.getResult<LoopAnalysis>(F).empty())
    return PreservedAnalyses::all();
  std::optional<fp_machine> Machine = Given->machine(*F.getParent());
  if (!Machine)
    return PreservedAnalyses::all();
  WorkingCopy Copy(F, FAM);
  visitRegions(Copy, F, FAM, *Given, [&](Owned<fp_region> Region, const polly::Scop &) {
    const fp_loop_summary *Summaries = fp_summarize_loops(Region.get(), &*Machine, &Region->arena);
    for (const fp_loop_summary &Summary :
         ArrayRef(Summaries, Summaries ? Region->loops.count : 0)) {
      const Loop *L = Copy.originalOf(*static_cast<const Loop *>(Summary.loop->origin));
      if (!L)
        continue;
      annotate(*L, "footprint.working_set_bytes", Summary.working_set_bytes);
      annotate(*L, "footprint.references_per_iteration", Summary.references_per_iteration);
      auto AnnotateEach = [&](StringRef Name, const auto &List) {
        annotate(*L, Name, ArrayRef(List.items, List.count));
      };
      AnnotateEach("footprint.reuses", Summary.reuses);
      AnnotateEach("footprint.reuse_distance_bytes", Summary.distance_bytes);
      AnnotateEach("footprint.reuse_distance_lines", Summary.distance_lines);
      AnnotateEach("footprint.reuse_iterations", Summary.iterations);
    }
  });
  return PreservedAnalyses::all();
}

} // namespace footprint
