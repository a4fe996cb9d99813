// What is too large to hand to Polly. It builds its model with no budget and cannot be stopped, so
// a region is measured first.
#ifndef FP_PASSES_LIMITS_H
#define FP_PASSES_LIMITS_H

#include "Rejections.h"

#include <optional>

namespace footprint
{

std::optional<Rejection> checkLimits(const llvm::Region &R, const llvm::LoopInfo &Loops);

} // namespace footprint

#endif
