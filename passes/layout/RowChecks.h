// Subscripts that may leave their rows. Programs rely on a[i][j] being the element i * columns + j,
// whatever j is, so under a new layout the excess of the column is carried into the row.
#ifndef FP_PASSES_LAYOUT_ROW_CHECKS_H
#define FP_PASSES_LAYOUT_ROW_CHECKS_H

#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace footprint
{

/// Put the variables of "F" in registers, and keep scalar evolution's time linear in its loops.
void prepareForBounds(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Bounds on the values of a column, in a function that is so prepared.
class ColumnBounds
{
public:
  /// The least and the greatest value during a run of a loop, as 128-bit invariants of it.
  struct Span {
    const llvm::Loop *Around = nullptr;
    const llvm::SCEV *Low = nullptr, *High = nullptr;
  };

  ColumnBounds(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);
  llvm::ConstantRange rangeAt(llvm::Value *Column, llvm::Instruction &At, unsigned Depth = 0);
  /// For the outermost loop that has one. There is none if it is sure to leave a row of "Length".
  Span span(llvm::Value *Column, uint64_t Length, llvm::Instruction &At);

private:
  const llvm::SCEV *lastIteration(const llvm::Loop &L, const llvm::BasicBlock &Block);
  Span spanIn(const llvm::Loop &Around, const llvm::SCEV *Column, const llvm::BasicBlock &Block);

  llvm::ScalarEvolution &SE;
  llvm::LazyValueInfo &Values;
  const llvm::LoopInfo &Loops;
  const llvm::DominatorTree &Dominators;
};

/// Return floor(Column / Length), as a select whose first case is a column in its row.
llvm::Value *createCarry(llvm::IRBuilder<> &Builder, llvm::Value *Column, llvm::Value *Length);

/// Where a test before a loop can show that the carries in it are 0, add a version without them.
void hoistRowChecks(llvm::ArrayRef<llvm::SelectInst *> Carries, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
