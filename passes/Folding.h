// Which values LLVM's later passes may turn into constants, by unrolling or inlining.
#ifndef FP_PASSES_FOLDING_H
#define FP_PASSES_FOLDING_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace footprint
{

/// Whether callers in the module may take the body of "F", or give it their constants.
bool mayBeSpecialized(const llvm::Function &F);

class Folding
{
public:
  /// "Callee" is the function whose calls may yet be inlined, or null.
  Folding(const llvm::LoopInfo &Loops, llvm::ScalarEvolution &SE, const llvm::Function *Callee)
      : Loops(Loops), SE(SE), Callee(Callee)
  {
  }

  bool mayBecomeConstant(const llvm::Value &V);
  bool mayUnrollWhole(const llvm::Loop *L) const;

private:
  bool holdsOnlyConstants(const llvm::Value &Object);
  bool decide(const llvm::Value &V);

  const llvm::LoopInfo &Loops;
  llvm::ScalarEvolution &SE;
  const llvm::Function *Callee;
  llvm::DenseMap<const llvm::Value *, bool> Known;
  unsigned Depth = 0;
};

} // namespace footprint

#endif
