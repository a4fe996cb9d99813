// Square roots that may set errno. They only ever set it to EDOM, so their order does not matter
// within a function that cannot look at it.
#ifndef FP_PASSES_PREPARE_ROOTS_H
#define FP_PASSES_PREPARE_ROOTS_H

#include "passes/prepare/Canonicalize.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

bool isSquareRoot(const llvm::CallBase &Call, const llvm::TargetLibraryInfo &Library);

/// Makes such calls look pure, so that Polly takes them into a Scop, for as long as it lives.
class Roots
{
public:
  Roots(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, Purpose For);
  ~Roots()
  {
    reveal();
  }
  Roots(const Roots &) = delete;
  Roots &operator=(const Roots &) = delete;

  void hide() const;
  /// Call it before anything moves, drops or copies code.
  void reveal() const;

private:
  llvm::SmallVector<std::pair<llvm::CallBase *, llvm::AttributeList>> Calls;
};

} // namespace footprint

#endif
