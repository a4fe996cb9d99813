// A copy of a function to prepare, analyse and rewrite. The original stays exactly as it was unless
// the copy is committed, so that a function with nothing to gain compiles as if we had not looked.
#ifndef FP_PASSES_SUPPORT_WORKING_COPY_H
#define FP_PASSES_SUPPORT_WORKING_COPY_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

class WorkingCopy
{
public:
  WorkingCopy(llvm::Function &Original, llvm::FunctionAnalysisManager &FAM);
  WorkingCopy(const WorkingCopy &) = delete;
  WorkingCopy &operator=(const WorkingCopy &) = delete;
  ~WorkingCopy();

  llvm::Function &function() const
  {
    return *Copy;
  }

  /// Return the original's loop that a loop of the copy came from, or null.
  const llvm::Loop *originalOf(const llvm::Loop &L) const;

  /// Give the original the copy's body. Nothing may be asked of this object afterwards.
  void commit();

private:
  void copyBody();

  llvm::Function &Original;
  llvm::FunctionAnalysisManager &FAM;
  llvm::Function *Copy;
  llvm::SmallVector<const llvm::Loop *> OriginalLoops;
};

/// False for coroutines before they are split, and for functions with labels used as values.
bool canCopy(const llvm::Function &F);

} // namespace footprint

#endif
