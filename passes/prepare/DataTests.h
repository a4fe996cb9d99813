// A loop under a test on data. If a loop as long runs beside it anyway, the test moves into its
// body, which at worst adds work of the same order. Otherwise the test is dropped from a special
// version, which runs only once the test has been seen to hold in every iteration.
#ifndef FP_PASSES_PREPARE_DATATESTS_H
#define FP_PASSES_PREPARE_DATATESTS_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace footprint
{

struct DataTest {
  llvm::BranchInst *Branch;
  unsigned Arm; ///< the successor with the loop; the other is where the two meet
};

llvm::SmallVector<DataTest> findDataTests(const llvm::Loop &Nest,
                                          llvm::FunctionAnalysisManager &FAM);

/// Return whether it could be moved into its loops. Analyses are then out of date.
bool sinkTest(DataTest Test, llvm::FunctionAnalysisManager &FAM);

/// What an inspection of the tests needs.
struct Inspection {
  llvm::SmallVector<llvm::LoadInst *> Exposed; ///< loads that a store may change
  llvm::Value *IsWorthwhile;                   ///< computed in the preheader
};

/// Return that, unless a test depends on what the nest computes.
std::optional<Inspection> prepareInspection(const llvm::Loop &Nest, llvm::ArrayRef<DataTest> Tests,
                                            llvm::FunctionAnalysisManager &FAM);

/// Drop the tests from "Nest", and put a copy of its loops before it that has only them, and goes
/// to "Failed" at the first that does not hold. Analyses are then out of date.
void inspect(llvm::Loop &Nest, llvm::ArrayRef<DataTest> Tests, llvm::BasicBlock &Failed,
             llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
