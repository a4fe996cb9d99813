#include "passes/support/Settings.h"

#include "passes/support/Names.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

void reportError(LLVMContext &Context, const Twine &Message)
{
  Context.emitError("footprint: " + Message);
}

Settings::Settings(ArrayRef<std::string> Arguments)
{
  for (const std::string &Argument : Arguments)
    fp_options_parse(&Options, Argument.c_str(), &Error);
  // A given machine is checked at once. Asking the host takes time, so that waits for a loop nest.
  if (Options.machine || Options.caches.count || Options.latencies.count)
    describeMachine("");
}

Settings::~Settings()
{
  fp_options_clear(&Options);
}

void Settings::describeMachine(const std::string &Triple)
{
  if ((!Machine || Triple != MachineTriple) && Error.status == FP_OK)
    fp_machine_for_target(&Machine.emplace(), &Options, Triple.c_str(), &Error);
  MachineTriple = Triple;
}

bool Settings::check(LLVMContext &Context)
{
  if (Error.status != FP_OK && !std::exchange(IsReported, true))
    reportError(Context, Error.message);
  return Error.status == FP_OK;
}

bool Settings::checkFunction(Module &M)
{
  if (Options.function && none_of(M, [&](const Function &F) { return selects(F); }))
    fp_fail(&Error, FP_BAD_INPUT, "%s defines no function named '%s'",
            M.getSourceFileName().c_str(), Options.function);
  return check(M.getContext());
}

/// Any number of nests with up to so many references is ordinary, and they cost little.
static constexpr size_t SmallNest = 32;
/// The references of larger ones that a file gets full budgets for.
static constexpr size_t Patience = 256;

void Settings::noteModelled(size_t References)
{
  SpentReferences += References > SmallNest ? References : 0;
}

void Settings::noteOverrun()
{
  SpentReferences += (Patience / 2) + 1;
}

fp_options Settings::optionsToRewrite() const
{
  constexpr double Cut = 5;
  fp_options View = Options;
  View.time_limit = fp_time_limit(&Options) / (SpentReferences > Patience ? Cut : 1);
  return View;
}

bool Settings::isNews(const DebugLoc &Where, StringRef Text)
{
  return !Where || Said.insert((Where->getFilename() + ":" + Twine(Where.getLine()) + ":" +
                                Twine(Where.getCol()) + ":" + Text)
                                   .str())
                       .second;
}

size_t Settings::mostReferences() const
{
  // A higher limit buys more: at the default of 5, three times the patience.
  constexpr double ReferencesASecond = 0.6 * Patience;
  return double(SpentReferences) > ReferencesASecond * std::max(5.0, fp_time_limit(&Options))
             ? SmallNest
             : SIZE_MAX;
}

bool Settings::selects(const Function &F) const
{
  return !F.isDeclaration() && (!Options.function || F.getName() == Options.function ||
                                functionName(F) == Options.function);
}

std::optional<fp_machine> Settings::machine(const Module &M)
{
  describeMachine(M.getTargetTriple().str());
  return check(M.getContext()) ? Machine : std::nullopt;
}

std::optional<fp_machine> Settings::machineFor(Function &F, FunctionAnalysisManager &FAM)
{
  std::optional<fp_machine> Result = machine(*F.getParent());
  const TargetTransformInfo &Target = FAM.getResult<TargetIRAnalysis>(F);
  unsigned Bytes =
      Target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue() / 8;
  unsigned Registers = Target.getNumberOfRegisters(Target.getRegisterClassForType(true));
  // IR without a target reports registers that are too narrow for a double.
  if (Result && Bytes >= sizeof(double) && Registers) {
    Result->vector_bytes = Bytes;
    Result->vector_registers = Registers;
  }
  return Result;
}

} // namespace footprint
