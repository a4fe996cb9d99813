// Which product the code generator will fuse with a sum, where flags allow contraction.
//
// It fuses a product that is in the sum's block and has no other use, the first if there are two.
// So the answer can be read off the IR, unless a pass that is yet to run may move, share or expose
// a product. Before the inliner many may; after it, the vectorisers, the unroller and LICM.
#ifndef FP_PASSES_ROUNDING_CONTRACTION_H
#define FP_PASSES_ROUNDING_CONTRACTION_H

#include "passes/support/Folding.h"
#include "passes/support/Lowering.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include <optional>

namespace footprint
{

bool isSum(const llvm::Value &V);
/// An llvm.powi, whatever its exponent.
bool isPower(const llvm::Value &V);
/// A multiplication, or a power that the code generator turns into several.
bool isProduct(const llvm::Value &V);
/// Return the product that "V" is, or is the negation of; or null.
llvm::Instruction *productIn(llvm::Value *V);

/// If the code generator will fuse products whatever a pragma says, give them all the flag
/// "contract", so that only those of new code lack it.
void flagProducts(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

class Contractions
{
public:
  Contractions(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, bool IsBeforeInlining);

  /// Whether "I" is a sum or a product that flags let the target fuse, but not reorder.
  bool isContractible(const llvm::Instruction &I);
  /// Return the operand that is fused with "Sum" as the code stands.
  std::optional<unsigned> fusedOperand(const llvm::Instruction &Sum);
  /// Return what a later pass may do to change that, or null if the answer is certain.
  const char *doubt(const llvm::Instruction &Sum);

private:
  using Products = llvm::SmallVector<const llvm::Instruction *>;

  const llvm::Loop *loopOf(const llvm::Instruction &I) const;
  const Products &productsBeside(const llvm::Instruction &I);
  const llvm::Instruction *candidate(llvm::Value *Operand);
  bool isOverwritten(const llvm::LoadInst &Load, const llvm::Loop &L) const;
  bool mayBeInvariant(const llvm::Value &V, const llvm::Loop &L, unsigned Depth = 0);
  bool mayBeHoisted(const llvm::Instruction &Product);
  bool staysStored(const llvm::Instruction &Product);
  std::optional<uint64_t> distance(const llvm::Value &A, const llvm::Value &B);
  const llvm::Value &carried(const llvm::Value &V) const;
  bool mayCoincide(const llvm::Value &A, const llvm::Value &B, unsigned Depth = 0);
  bool mayPack(const llvm::Value &A, const llvm::Value &B);
  bool mayBeForwarded(const llvm::LoadInst &Load);
  bool mayBecomeProduct(llvm::Value &Operand, const llvm::Instruction &Sum, unsigned Depth = 0);
  bool mayBeBlended(const llvm::Instruction &Product, const llvm::Instruction &Sum);
  bool storesNeighbors(const llvm::Loop &L);
  bool mayLoseFactor(const llvm::Instruction &I);
  bool mayBeShuffled(const llvm::Instruction &Sum);
  const char *doubtFromNeighbors(const llvm::Instruction &Product);
  const char *doubtOf(const llvm::Instruction &Product, const llvm::Instruction &Sum);

  llvm::Function &F;
  const llvm::LoopInfo &Loops;
  llvm::ScalarEvolution &SE;
  Lowering &Target;
  Folding Folds;
  bool IsBeforeInlining;
  llvm::DenseMap<const llvm::Loop *, Products> ProductsByLoop;
  llvm::DenseMap<const llvm::Loop *, bool> NeighborsStored;
};

/// Whether all of a function's contraction is certain before the inliner. If not, rewriting any
/// nest could change how the rest is compiled, and the function waits for the late pass.
struct EarlyContractionAnalysis : llvm::AnalysisInfoMixin<EarlyContractionAnalysis> {
  struct Result {
    bool MayFuse = false; ///< it has both a product and a sum that are contractible
    bool IsCertain = true;
    bool IsCertainIfInlined = true;
  };
  static Result run(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

  static llvm::AnalysisKey Key;
};

} // namespace footprint

#endif
