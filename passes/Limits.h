// What is too large to hand to Polly, measured in IR before it builds a model.
#ifndef FP_PASSES_LIMITS_H
#define FP_PASSES_LIMITS_H

#include "Rejections.h"

#include <llvm/ADT/SmallPtrSet.h>

#include <optional>

namespace footprint
{

/// Nests in one function that get new code. LLVM's work on each grows with the function's length.
constexpr size_t MaxChangedNests = 128;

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
};

} // namespace footprint

#endif
