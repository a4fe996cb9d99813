// Registration with LLVM's pass builder: the passes' names, and their places in -O1 and above.
#include "passes/driver/Passes.h"
#include "passes/polly/MaskedLoads.h"
#include "passes/prepare/CarriedLoads.h"
#include "passes/prepare/Directives.h"
#include "passes/prepare/Gathers.h"
#include "passes/rounding/ConstantFlow.h"
#include "passes/rounding/Contraction.h"
#include "passes/rounding/Pinning.h"
#include "passes/support/Lowering.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

using namespace llvm;

namespace footprint
{

namespace
{
/// Reports bad options even if there is no function to look at. In a whole build, most files do not
/// have the function that the options name; a single module given to opt must.
struct CheckOptionsPass : PassInfoMixin<CheckOptionsPass> {
  CheckOptionsPass(SharedSettings Given, bool NeedsFunction)
      : Given(std::move(Given)), NeedsFunction(NeedsFunction)
  {
  }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const
  {
    if (NeedsFunction)
      Given->checkFunction(M);
    else
      Given->check(M.getContext());
    return PreservedAnalyses::all();
  }
  static bool isRequired()
  {
    return true;
  }

  SharedSettings Given;
  bool NeedsFunction;
};

/// Leaves in the module what later passes need to know of how its code will be generated.
struct NoteBackEndPass : PassInfoMixin<NoteBackEndPass> {
  explicit NoteBackEndPass(std::shared_ptr<bool> IsPreLink) : IsPreLink(std::move(IsPreLink))
  {
  }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) const
  {
    setLinkedAsBitcode(M, *IsPreLink);
    for (Function &F : M)
      if (!*IsPreLink && !F.isDeclaration())
        flagProducts(F, MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
    return PreservedAnalyses::all();
  }

  std::shared_ptr<bool> IsPreLink;
};

struct ForgetBackEndPass : PassInfoMixin<ForgetBackEndPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &)
  {
    setLinkedAsBitcode(M, false);
    return PreservedAnalyses::all();
  }
};
} // namespace

static bool isPreLink(ThinOrFullLTOPhase Phase)
{
  return Phase == ThinOrFullLTOPhase::ThinLTOPreLink || Phase == ThinOrFullLTOPhase::FullLTOPreLink;
}

static FunctionPassManager optimization(const SharedSettings &Given, Position When)
{
  FunctionPassManager Passes;
  Passes.addPass(InheritDirectivesPass());
  Passes.addPass(OptimizePass(Given, When));
  if (When != Position::Early) {
    Passes.addPass(ReloadCarriedPass());
    Passes.addPass(PinMaskedLoadsPass());
  }
  if (When == Position::Late) {
    Passes.addPass(AvoidGathersPass());
    Passes.addPass(OwnLoopsPass(Given));
  }
  return Passes;
}

static void addOptimization(ModulePassManager &Passes, OptimizationLevel Level,
                            const SharedSettings &Given, Position When)
{
  if (Level.isOptimizingForSpeed())
    Passes.addPass(createModuleToFunctionPassAdaptor(optimization(Given, When)));
}

void extendPipelines(PassBuilder &Builder, const SharedSettings &Given)
{
  registerLowering(Builder);
  Builder.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &FAM) {
    FAM.registerPass([] { return EarlyContractionAnalysis(); });
  });
  // The start is not told the phase, but the whole pipeline is built before any pass runs.
  auto IsPreLink = std::make_shared<bool>();
  Builder.registerPipelineEarlySimplificationEPCallback(
      [IsPreLink](ModulePassManager &, OptimizationLevel, ThinOrFullLTOPhase Phase) {
        *IsPreLink = isPreLink(Phase);
      });
  Builder.registerPipelineStartEPCallback(
      [Given, IsPreLink](ModulePassManager &Passes, OptimizationLevel Level) {
        Passes.addPass(CheckOptionsPass(Given, /*NeedsFunction=*/false));
        if (Level.isOptimizingForSpeed()) {
          Passes.addPass(NoteBackEndPass(IsPreLink));
          Passes.addPass(ConstantFlowPass());
          Passes.addPass(LayoutPass(Given));
        }
        addOptimization(Passes, Level, Given, Position::Early);
      });
  Builder.registerOptimizerEarlyEPCallback(
      [Given](ModulePassManager &Passes, OptimizationLevel Level, ThinOrFullLTOPhase) {
        addOptimization(Passes, Level, Given, Position::Late);
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level, ThinOrFullLTOPhase Phase) {
        // The linker's code generator obeys the flags, and its vectorisers are yet to run.
        if (Level.isOptimizingForSpeed() && !isPreLink(Phase))
          Passes.addPass(createModuleToFunctionPassAdaptor(FenceProductsPass()));
        if (Level.isOptimizingForSpeed())
          Passes.addPass(ForgetBackEndPass());
      });
}

/// Return the options in "Text" if it is "Opening", then "a;b", then ">". Otherwise return null.
static SharedSettings parseOptions(StringRef Text, StringRef Opening)
{
  if (!Text.consume_front(Opening) || !Text.consume_back(">"))
    return nullptr;
  SmallVector<StringRef> Arguments;
  Text.split(Arguments, ';', -1, /*KeepEmpty=*/false);
  return std::make_shared<Settings>(SmallVector<std::string>(Arguments.begin(), Arguments.end()));
}

static SharedSettings parsePass(StringRef Text, StringRef Name)
{
  return Text == Name ? std::make_shared<Settings>() : parseOptions(Text, Name.str() + "<");
}

static SharedSettings parsePrinter(StringRef Text)
{
  return Text == "print<footprint>" ? std::make_shared<Settings>()
                                    : parseOptions(Text, "print<footprint;");
}

/// Add the pass that "Text" names and return its options, or return null if it is not ours.
static SharedSettings addFunctionPass(StringRef Text, FunctionPassManager &Passes)
{
  if (SharedSettings Given = parsePass(Text, "footprint")) {
    Passes.addPass(optimization(Given, Position::Alone));
    return Given;
  }
  if (SharedSettings Given = parsePass(Text, "footprint-annotate")) {
    Passes.addPass(AnnotatePass(Given));
    return Given;
  }
  if (SharedSettings Given = parsePrinter(Text)) {
    Passes.addPass(PrintPass(Given));
    return Given;
  }
  return nullptr;
}

static bool addModulePass(StringRef Text, ModulePassManager &Passes)
{
  if (SharedSettings Given = parsePrinter(Text)) {
    Passes.addPass(PrintPass(Given));
    return true;
  }
  if (SharedSettings Given = parsePass(Text, "footprint-layout")) {
    Passes.addPass(CheckOptionsPass(Given, /*NeedsFunction=*/true));
    Passes.addPass(LayoutPass(Given));
    return true;
  }
  FunctionPassManager PerFunction;
  SharedSettings Given = addFunctionPass(Text, PerFunction);
  if (!Given)
    return false;
  Passes.addPass(CheckOptionsPass(Given, /*NeedsFunction=*/true));
  Passes.addPass(createModuleToFunctionPassAdaptor(std::move(PerFunction)));
  return true;
}

static void registerPasses(PassBuilder &Builder)
{
  using Nested = ArrayRef<PassBuilder::PipelineElement>;
  Builder.registerPipelineParsingCallback([](StringRef Text, FunctionPassManager &Passes, Nested) {
    return addFunctionPass(Text, Passes) != nullptr;
  });
  Builder.registerPipelineParsingCallback([](StringRef Text, ModulePassManager &Passes, Nested) {
    return addModulePass(Text, Passes);
  });
  // Under clang -fpass-plugin, the Clang plugin is loaded too, and it knows the options.
  if (!clangSettings())
    extendPipelines(Builder, std::make_shared<Settings>());
}

} // namespace footprint

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
  return {LLVM_PLUGIN_API_VERSION, "footprint", FOOTPRINT_VERSION, footprint::registerPasses};
}
