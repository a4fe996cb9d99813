// Polly makes its regions as large as it can, in time that grows with the square of their length,
// and then one hard loop costs all the others their model. Fences say where regions must end.
#ifndef FP_PASSES_POLLY_FENCES_H
#define FP_PASSES_POLLY_FENCES_H

#include "passes/prepare/Canonicalize.h"
#include "passes/support/Rejections.h"

#include <llvm/IR/Dominators.h>

#include <optional>

namespace footprint
{

/// Instructions that no region can hold. While they last, they keep out of regions the code that
/// must stay as it is or that no plan could change, and they cut long runs of nests.
class Fences
{
public:
  Fences(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, Purpose For);
  Fences(const Fences &) = delete;
  Fences &operator=(const Fences &) = delete;
  ~Fences();

  /// Return the limit that keeps the loop with this header out, if one does.
  std::optional<Rejection> excessOf(const llvm::BasicBlock &Header) const;

private:
  using Sequence = llvm::SmallVector<const llvm::Loop *>;

  void add(llvm::Instruction &Before);
  void addBetween(const llvm::Loop &Earlier, const llvm::Loop &Later);
  void divide(const Sequence &Siblings);

  const llvm::LoopInfo &Loops;
  const llvm::DominatorTree &Dominators;
  Purpose For;
  llvm::DenseMap<const llvm::Loop *, Sequence> Children; ///< in the program's order
  llvm::DenseMap<const llvm::BasicBlock *, Rejection> Excesses;
  llvm::SmallVector<llvm::Instruction *> Added;
};

} // namespace footprint

#endif
