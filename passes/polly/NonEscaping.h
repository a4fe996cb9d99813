// Which arrays only a region reads, so that a plan may leave anything in them.
#ifndef FP_PASSES_POLLY_NON_ESCAPING_H
#define FP_PASSES_POLLY_NON_ESCAPING_H

#include <llvm/Analysis/AliasAnalysis.h>
#include <polly/ScopInfo.h>

namespace footprint
{

using ArraySet = llvm::SmallPtrSet<const polly::ScopArrayInfo *, 4>;

/// "S" is as Polly built it, not yet simplified under its assumptions. It is in a working copy of
/// "Original", whose own uses therefore do not count.
ArraySet findNonEscapingArrays(polly::Scop &S, const llvm::Function &Original,
                               llvm::AAResults &Aliases);

} // namespace footprint

#endif
