// Which values LLVM's later passes may turn into constants, on some path or in some iteration.
//
// Before the inliner, there are too many ways to list: callers, tests for equality, threading,
// unswitching, peeling. So every value may, unless it is computed from an element of an array that
// a long loop walks. After the inliner's passes, only the unroller and the vectoriser are left.
#ifndef FP_PASSES_SUPPORT_FOLDING_H
#define FP_PASSES_SUPPORT_FOLDING_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace footprint
{

/// Whether the linker will inline and simplify again, as under -flto.
bool isLinkedAsBitcode(const llvm::Module &M);

/// Not every front end leaves a trace of that in the module, so the pipeline's start does.
void setLinkedAsBitcode(llvm::Module &M, bool IsSo);

/// Whether "M" has anything whose rounding depends on constants: llvm.fmuladd or the maths library.
bool mayRoundConstants(const llvm::Module &M);

/// Whether callers may take the body of "F", or give it their constants.
bool mayBeSpecialized(const llvm::Function &F);

/// Whether LLVM may take the contents of "Global" from its initialiser.
bool isTable(const llvm::GlobalVariable &Global);

/// Whether "V" is zero or a power of two, so that multiplying by it rounds nothing.
bool isExactFactor(const llvm::Value &V);

class Folding
{
public:
  /// "Callee" is the function whose calls may yet be inlined, or null.
  Folding(const llvm::LoopInfo &Loops, llvm::ScalarEvolution &SE, const llvm::Function *Callee)
      : Loops(Loops), SE(SE), Callee(Callee)
  {
  }

  bool mayBecomeConstant(const llvm::Value &V);
  bool mayBecomeOtherThanZero(const llvm::Value &V);
  /// Whether "V" may become a constant by which a product is inexact: not 0 or a power of two.
  bool mayBecomeInexactFactor(const llvm::Value &V);
  bool mayUnrollWhole(const llvm::Loop *L) const;
  /// Peeling settles a test of the iterator, or a variable that stops changing.
  bool mayPeel(const llvm::Loop *L) const;

private:
  bool isKnown(const llvm::Value *V) const;
  bool mayCopyIterations(const llvm::Loop *L) const;
  bool mayBeTable(const llvm::Value &Address, unsigned Depth = 0) const;
  llvm::SmallVector<const llvm::Value *> forwardedTo(const llvm::LoadInst &Load) const;
  bool readsData(const llvm::LoadInst &Load) const;
  bool isZeroIfKnown(const llvm::Value &V, llvm::SmallVectorImpl<const llvm::Value *> &Path,
                     unsigned &Steps) const;
  bool decide(const llvm::Instruction &I) const;
  void markTested(const llvm::Value &V, unsigned Depth);
  void survey(const llvm::Instruction &I);
  void propagate(const llvm::Function &F);

  const llvm::LoopInfo &Loops;
  llvm::ScalarEvolution &SE;
  const llvm::Function *Callee;
  llvm::DenseSet<const llvm::Instruction *> Known; ///< those that may become constants
  llvm::DenseSet<const llvm::Value *> Tested;      ///< arrays
  /// By innermost loop and array.
  llvm::DenseMap<std::pair<const llvm::Loop *, const llvm::Value *>,
                 llvm::SmallVector<const llvm::Value *>>
      StoredInLoops;
  bool IsPropagated = false;
};

} // namespace footprint

#endif
