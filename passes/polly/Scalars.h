// Scalars that tie a Scop's statements together, and that Polly can do without.
#ifndef FP_PASSES_POLLY_SCALARS_H
#define FP_PASSES_POLLY_SCALARS_H

#include <polly/ScopInfo.h>

namespace footprint
{

// Both return false if their budget ran out, which leaves "S" unusable.

/// Recompute values where they are used.
bool forwardScalars(polly::Scop &S);

/// Keep accumulators in the element that they end up in, and load values again from elements that
/// hold them. The planner can do without this, as it expands scalars into buffers.
bool mapScalarsToElements(polly::Scop &S, const llvm::Function &F);

} // namespace footprint

#endif
