// What the code generator will make of a function, where TargetTransformInfo does not say.
#ifndef FP_PASSES_SUPPORT_LOWERING_H
#define FP_PASSES_SUPPORT_LOWERING_H

#include <llvm/IR/PassManager.h>
#include <llvm/IR/Type.h>

namespace llvm
{
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace footprint
{

/// When a product and a sum of one type become a fused multiply-add.
struct Contraction {
  bool OfIntrinsic = false; ///< if they are an llvm.fmuladd
  bool IfFlagged = false;   ///< if both have the flag "contract"
  bool Always = false;      ///< whatever their flags
  bool IfShared = false;    ///< even if the product has other uses
};

class Lowering
{
public:
  /// "Machine" is null for IR without a target, of which nothing is then known.
  Lowering(llvm::Function &F, const llvm::TargetMachine *Machine) : F(F), Machine(Machine)
  {
  }

  bool isKnown() const
  {
    return Machine != nullptr;
  }
  Contraction contraction(llvm::Type &Operands);
  /// Whether registers hold more bits of "Operands" than memory does, as the x87's do.
  bool hasExcessPrecision(const llvm::Type &Operands) const;
  bool hasLockFreeAtomics(unsigned Bits) const;
  /// Whether products are fused whatever their flags, if the processor can.
  bool ignoresContractFlag() const;

  static bool invalidate(llvm::Function &, const llvm::PreservedAnalyses &,
                         llvm::FunctionAnalysisManager::Invalidator &)
  {
    return false;
  }

private:
  llvm::Function &F;
  const llvm::TargetMachine *Machine;
  llvm::SmallDenseMap<const llvm::Type *, Contraction> Contractions;
};

struct LoweringAnalysis : llvm::AnalysisInfoMixin<LoweringAnalysis> {
  using Result = Lowering;
  Result run(llvm::Function &F, llvm::FunctionAnalysisManager &) const
  {
    return {F, Machine};
  }

  static llvm::AnalysisKey Key;
  const llvm::TargetMachine *Machine = nullptr;
};

void registerLowering(llvm::PassBuilder &Builder);

} // namespace footprint

#endif
