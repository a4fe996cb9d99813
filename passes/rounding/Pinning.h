// Notes on how the original rounds each operation, and their spelling in the new code.
#ifndef FP_PASSES_ROUNDING_PINNING_H
#define FP_PASSES_ROUNDING_PINNING_H

#include <llvm/IR/Function.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

bool isMultiplyAdd(const llvm::Value &V);

/// A choice is the operand of a sum that is fused with it, or one of these.
enum : uint8_t { FusedIntrinsic = 2, Separate, FirstZero };
void noteRounding(llvm::Instruction &I, unsigned Choice);

/// Spell out the notes that were copied into "NewBlocks".
void pinRounding(llvm::ArrayRef<llvm::BasicBlock *> NewBlocks);

/// Remove the other notes.
void forgetRounding(llvm::Function &F);

/// Under Clang's -ffp-contract=fast the code generator ignores flags, so products that must be
/// rounded need a fence. It runs last, because the vectorisers cannot widen one.
struct FenceProductsPass : llvm::PassInfoMixin<FenceProductsPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
};

} // namespace footprint

#endif
