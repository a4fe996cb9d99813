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

/// The references of large nests that a file may have modelled for nothing.
static constexpr size_t Patience = 256;

void Settings::noteOverrun()
{
  FruitlessReferences += (Patience / 2) + 1;
}

void Settings::noteFruitless(size_t References)
{
  // Any number of small nests is ordinary, and they cost little.
  constexpr size_t Small = 32;
  FruitlessReferences += References > Small ? References : 0;
}

fp_options Settings::optionsToRewrite() const
{
  constexpr double Cut = 5;
  fp_options View = Options;
  View.time_limit = fp_time_limit(&Options) / (FruitlessReferences > Patience ? Cut : 1);
  return View;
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
