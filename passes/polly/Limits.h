// What is too large to hand to Polly, measured in IR before it builds a model.
#ifndef FP_PASSES_POLLY_LIMITS_H
#define FP_PASSES_POLLY_LIMITS_H

#include "passes/support/Rejections.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <optional>

namespace footprint
{

/// Return why a function is too long to look at, if it is. Preparing it, finding its regions and
/// compiling its new loops each take LLVM time in the square of its nests.
std::optional<Rejection> checkFunctionLength(const llvm::LoopInfo &Loops);

struct Measures {
  /// Of a loop, or of a region.
  template <typename Part> static Measures of(const Part &Code, const llvm::LoopInfo &Loops);

  /// Become the measures of both parts in sequence.
  void append(const Measures &Next);
  /// Return the limit that they break, if any.
  std::optional<Rejection> excess() const;
  /// Return how much slower than usual isl's operations are likely to be.
  double difficulty() const;

  size_t Loops = 0, Depth = 0, Statements = 0, References = 0, Conditions = 0;
  size_t Divisions = 0, Divisors = 0; ///< the most in one subscript or condition
  llvm::SmallPtrSet<const llvm::Value *, 16> Sizes;
  llvm::SmallPtrSet<const llvm::Value *, 4> Tested; ///< the divisions in conditions
};

} // namespace footprint

#endif
