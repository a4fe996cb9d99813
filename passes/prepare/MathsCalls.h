// Calls that may set errno. If all would set it to one value, their order does not matter within a
// function that cannot look at it.
#ifndef FP_PASSES_PREPARE_MATHSCALLS_H
#define FP_PASSES_PREPARE_MATHSCALLS_H

#include "passes/prepare/Canonicalize.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

bool isSquareRoot(const llvm::CallBase &Call, const llvm::TargetLibraryInfo &Library);

/// Whether its only effect is to set errno, if at all.
bool onlySetsErrno(const llvm::Instruction &I);

/// Makes the calls of one kind of error look pure, so that Polly takes them into a Scop, for as
/// long as it lives.
class MathsCalls
{
public:
  MathsCalls(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, Purpose For);
  ~MathsCalls()
  {
    reveal();
  }
  MathsCalls(const MathsCalls &) = delete;
  MathsCalls &operator=(const MathsCalls &) = delete;

  void hide() const;
  /// Call it before anything moves, drops or copies code.
  void reveal() const;

private:
  llvm::SmallVector<std::pair<llvm::CallBase *, llvm::AttributeList>> Calls;
};

} // namespace footprint

#endif
