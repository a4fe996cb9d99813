// The passes that the plugin registers.
#ifndef FP_PASSES_DRIVER_PASSES_H
#define FP_PASSES_DRIVER_PASSES_H

#include "passes/support/Settings.h"

namespace llvm
{
class PassBuilder;
} // namespace llvm

namespace footprint
{

/// Early, loops are as the user wrote them. Late, calls have been inlined into them.
enum class Position { Early, Late, Alone };

/// "footprint": plans each loop nest and generates the plan's code.
struct OptimizePass : llvm::PassInfoMixin<OptimizePass> {
  OptimizePass(SharedSettings Given, Position When) : Given(std::move(Given)), When(When)
  {
  }
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;
  /// So that it runs on an optnone function, to say why it leaves it alone.
  static bool isRequired()
  {
    return true;
  }

  SharedSettings Given;
  Position When;
};

/// Keeps the user's own loops off gather instructions, or puts chosen loads under masks, one by
/// one.
struct OwnLoopsPass : llvm::PassInfoMixin<OwnLoopsPass> {
  explicit OwnLoopsPass(SharedSettings Given) : Given(std::move(Given))
  {
  }
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;

  SharedSettings Given;
};

/// "footprint-layout": regroups and pads the arrays whose every use is in the module.
struct LayoutPass : llvm::PassInfoMixin<LayoutPass> {
  explicit LayoutPass(SharedSettings Given) : Given(std::move(Given))
  {
  }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM) const;

  SharedSettings Given;
};

/// "print<footprint>": writes the report to standard output.
struct PrintPass : llvm::PassInfoMixin<PrintPass> {
  explicit PrintPass(SharedSettings Given) : Given(std::move(Given))
  {
  }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM) const;
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;
  static bool isRequired()
  {
    return true;
  }

  SharedSettings Given;
};

/// "footprint-annotate": attaches each loop's formulas to it as metadata.
struct AnnotatePass : llvm::PassInfoMixin<AnnotatePass> {
  explicit AnnotatePass(SharedSettings Given) : Given(std::move(Given))
  {
  }
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) const;
  static bool isRequired()
  {
    return true;
  }

  SharedSettings Given;
};

/// Add the optimisation to the default pipelines.
void extendPipelines(llvm::PassBuilder &Builder, const SharedSettings &Given);

/// Return the options from -fplugin-arg-footprint, or null if this is not a Clang compilation.
SharedSettings clangSettings();

} // namespace footprint

#endif
