// Row lengths that are sums, as in a[(w + 2)*y + x]. Scalar evolution multiplies such
// a sum out, and Polly then takes the rows to be w long. So each sum becomes a size of its own
// while Polly works, and a report puts the sum back.
#ifndef FP_PASSES_POLLY_ROW_LENGTHS_H
#define FP_PASSES_POLLY_ROW_LENGTHS_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// Freeze the sums of sizes that multiply an iterator in a canonicalised function.
void hideRowLengths(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Return the sum that "Size" stands for, or null.
const llvm::SCEV *hiddenSum(const llvm::SCEV *Size, llvm::ScalarEvolution &SE);

/// A parameter that stands for a sum.
struct RowLength {
  isl::id Parameter;
  isl::set Definition; ///< { : parameter = sum }
};

/// The sizes in the sums join the Scop's parameters.
llvm::SmallVector<RowLength> findRowLengths(polly::Scop &S);

/// Return "Map" with each of these parameters replaced by its sum.
isl::map substitute(isl::map Map, llvm::ArrayRef<RowLength> Lengths);

} // namespace footprint

#endif
