// The order of the run-time tests. Small sizes are those that can least afford them.
#ifndef FP_PASSES_POLLY_SIZETEST_H
#define FP_PASSES_POLLY_SIZETEST_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// Polly works out all of the condition of "Fork" at once. Test the plain bounds on sizes first,
/// and addresses and overflow only if those hold.
void testSizesFirst(llvm::BranchInst &Fork, const polly::Scop &S, llvm::RegionInfo &Regions);

} // namespace footprint

#endif
