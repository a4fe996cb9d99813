// Polly makes a region's invariant loads ahead of the check that no store changes them.
#ifndef FP_PASSES_POLLY_PRELOADS_H
#define FP_PASSES_POLLY_PRELOADS_H

#include <llvm/Analysis/AliasAnalysis.h>
#include <polly/ScopInfo.h>

namespace footprint
{

/// Return whether one of those loads could fault at sizes where the program does not make it. Polly
/// ignores a bound that the load's own statement loads again.
bool mayPreloadNeedlessly(polly::Scop &S);

/// Return whether one of those loads could fault: its address, or whether it is made at all, comes
/// from another, whose value a store may replace before the program gets there.
bool mayPreloadThroughStaleValue(polly::Scop &S, llvm::AAResults &Aliases);

/// Return whether a store may replace a number that a bound, a condition or a subscript loads.
bool mayChangeOwnSizes(polly::Scop &S, llvm::AAResults &Aliases);

} // namespace footprint

#endif
