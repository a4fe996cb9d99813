// The subscripts that Polly finds for arrays whose rows have a variable length.
#ifndef FP_PASSES_POLLY_SUBSCRIPTS_H
#define FP_PASSES_POLLY_SUBSCRIPTS_H

#include <polly/ScopDetection.h>

namespace footprint
{

/// Move whole rows out of the inner subscripts. Scalar evolution writes the offset of a[k][k] as
/// (n + 1)*k, which Polly reads as one far column of row 0. Return false if some rows stay behind.
bool carryRows(polly::ScopDetection::DetectionContext &Context, llvm::ScalarEvolution &SE,
               const llvm::LoopInfo &Loops);

} // namespace footprint

#endif
