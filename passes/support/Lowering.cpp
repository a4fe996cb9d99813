#include "passes/support/Lowering.h"

#include "passes/support/Expose.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace footprint
{

AnalysisKey LoweringAnalysis::Key;

using MachineField = TargetMachine *PassBuilder::*;
MachineField memberOf(MachineField); // NOLINT(misc-use-internal-linkage)
template struct Expose<MachineField, &PassBuilder::TM>;

void registerLowering(PassBuilder &Builder)
{
  LoweringAnalysis Analysis;
  Analysis.Machine = Builder.*memberOf(MachineField());
  Builder.registerAnalysisRegistrationCallback(
      [Analysis](FunctionAnalysisManager &FAM) { FAM.registerPass([&] { return Analysis; }); });
}

Contraction Lowering::contraction(Type &Operands)
{
  auto [Entry, IsNew] = Contractions.try_emplace(&Operands);
  if (!IsNew || !Machine)
    return Entry->second;
  const TargetSubtargetInfo &Subtarget = *Machine->getSubtargetImpl(F);
  const TargetLowering &Target = *Subtarget.getTargetLowering();
  // Most targets answer only for a MachineFunction, though an empty one will do.
  MCContext Context(Machine->getTargetTriple(), Machine->getMCAsmInfo(),
                    Machine->getMCRegisterInfo(), &Subtarget);
  MachineFunction Empty(F, *Machine, Subtarget, Context, 0);
  EVT Type = EVT::getEVT(&Operands);
  FPOpFusion::FPOpFusionMode Mode = Machine->Options.AllowFPOpFusion;
  if (Target.isFMAFasterThanFMulAndFAdd(Empty, Type))
    Entry->second = {Mode != FPOpFusion::Strict, true, ignoresContractFlag(),
                     Target.enableAggressiveFMAFusion(Type)};
  return Entry->second;
}

bool Lowering::hasExcessPrecision(const Type &Operands) const
{
  if (!Machine || !Machine->getTargetTriple().isX86() ||
      (!Operands.isFloatTy() && !Operands.isDoubleTy()))
    return false;
  const TargetSubtargetInfo &Subtarget = *Machine->getSubtargetImpl(F);
  return !Subtarget.getTargetLowering()->useSoftFloat() && Subtarget.checkFeatures("+x87") &&
         !Subtarget.checkFeatures(Operands.isFloatTy() ? "+sse" : "+sse2");
}

bool Lowering::ignoresContractFlag() const
{
  return Machine && Machine->Options.AllowFPOpFusion == FPOpFusion::Fast;
}

bool Lowering::hasLockFreeAtomics(unsigned Bits) const
{
  return Machine &&
         Machine->getSubtargetImpl(F)->getTargetLowering()->getMaxAtomicSizeInBitsSupported() >=
             Bits;
}

} // namespace footprint
