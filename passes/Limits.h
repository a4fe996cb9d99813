// What is too large to hand to Polly. It builds its model with no budget and cannot be stopped, so
// a region is measured first.
#ifndef FP_PASSES_LIMITS_H
#define FP_PASSES_LIMITS_H

#include "Rejections.h"

#include <optional>

namespace footprint
{

std::optional<Rejection> checkLimits(const llvm::Region &R, const llvm::LoopInfo &Loops);

/// The operations that Polly may spend on a region's overlap check. It aborts the compiler if they
/// run out while it unites the references, which takes time in the square of their number.
int overlapBudget(const llvm::Region &R);

} // namespace footprint

#endif
