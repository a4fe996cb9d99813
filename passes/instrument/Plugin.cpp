// Registration of the instrumentation, at every level of optimisation.
#include "Instrument.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace footprint
{

namespace
{
struct StepPass : PassInfoMixin<StepPass> {
  StepPass(void (*Step)(Module &, Description &), std::shared_ptr<Description> Entries)
      : Step(Step), Entries(std::move(Entries))
  {
  }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const
  {
    // IR that has been through here may be compiled again.
    if (M.getFunction("footprint_rt_module"))
      return PreservedAnalyses::all();
    Step(M, *Entries);
    return PreservedAnalyses::none();
  }
  static bool isRequired()
  {
    return true;
  }

  void (*Step)(Module &, Description &);
  std::shared_ptr<Description> Entries;
};
} // namespace

static void registerPasses(PassBuilder &Builder)
{
  auto Entries = std::make_shared<Description>();
  Builder.registerPipelineStartEPCallback([Entries](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(StepPass(markAccesses, Entries));
  });
  Builder.registerOptimizerLastEPCallback(
      [Entries](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(StepPass(recordMarks, Entries));
      });
}

} // namespace footprint

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
  return {LLVM_PLUGIN_API_VERSION, "footprint-instrument", FOOTPRINT_VERSION,
          footprint::registerPasses};
}
