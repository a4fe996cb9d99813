// Polly's view of a canonicalised function. Polly has no hook for other passes, so we run its
// phases ourselves.
#ifndef FP_PASSES_POLLY_SCOPS_H
#define FP_PASSES_POLLY_SCOPS_H

#include "passes/polly/Fences.h"
#include "passes/prepare/Canonicalize.h"
#include "passes/prepare/MathsCalls.h"
#include "passes/support/Core.h"
#include "passes/support/Rejections.h"

#include <polly/ScopInfo.h>

namespace footprint
{

/// Set one of Polly's switches or limits while a PollyOptions lives, and return its old value.
bool exchangeSwitch(llvm::StringRef Name, bool Value);
int exchangeLimit(llvm::StringRef Name, int Value);

/// Sets Polly's global options, and puts them back when it dies. One lives at a time.
class PollyOptions
{
public:
  PollyOptions();
  PollyOptions(const PollyOptions &) = delete;
  PollyOptions &operator=(const PollyOptions &) = delete;
  ~PollyOptions();

private:
  llvm::SmallVector<std::pair<llvm::StringRef, bool>> Saved;
  llvm::SmallVector<std::pair<llvm::StringRef, int>> SavedLimits;
};

inline Rejection overBudget()
{
  return {FP_OVER_BUDGET, FP_STAGE_HINT, true};
}

/// Run "Work" as one stage, whose budget suits the Scop's difficulty. Return what it returns,
/// unless the stage was cut short.
std::optional<Rejection> runStage(polly::Scop &S, const fp_options &Given, double Share,
                                  llvm::function_ref<std::optional<Rejection>()> Work);

struct SkippedLoop {
  const llvm::Loop *Loop;
  Rejection Why;
  bool IsTooLarge = false; ///< by itself, whatever became of the loops in it
};

class Scops
{
public:
  /// Returns why it could not use the Scop, if it could not. It may generate code for it.
  using Visitor = llvm::function_ref<std::optional<Rejection>(polly::Scop &)>;

  /// Gets a region's outermost loops, and why the loop around them is in none. Returns whether to
  /// visit it now.
  using Filter = llvm::function_ref<bool(llvm::ArrayRef<const llvm::Loop *>, const Rejection *)>;

  Scops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, Purpose For, const fp_options &Given,
        size_t MostReferences = SIZE_MAX);

  /// Visit the Scops that have loops, in the function's order. Return the loops that are in none
  /// that was used, without those that only share their parent's reason.
  llvm::SmallVector<SkippedLoop> visit(Visitor Visit, Filter IsDue = nullptr);

  llvm::RegionInfo &regions()
  {
    return Regions;
  }

  /// For a visitor that has spoilt its Scop: it gets a new one, once.
  void rebuild()
  {
    WantsRebuild = true;
  }

private:
  std::optional<Rejection> visitRegion(const llvm::Region &R, Visitor Visit);

  PollyOptions Options;
  llvm::Function &F;
  llvm::FunctionAnalysisManager &FAM;
  Purpose For;
  const fp_options &Given;
  size_t MostReferences; ///< in a region that is tried
  Fences Fenced;
  MathsCalls Hidden;
  llvm::RegionInfo Regions;
  polly::ScopDetection Detection;
  bool WantsRebuild = false;
};

} // namespace footprint

#endif
