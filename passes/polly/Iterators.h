// Polly counts each loop from 0 in steps of 1. This finds the variable that the source counts with.
#ifndef FP_PASSES_POLLY_ITERATORS_H
#define FP_PASSES_POLLY_ITERATORS_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// An iterator whose value is Start + Step * counter.
struct Iterator {
  std::string Name;  ///< "" if unknown
  isl::pw_aff Start; ///< { [counters of the loops around] -> value }
  int64_t Step;
};

/// Return the iterator of "L", which lies inside "Depth" loops of the Scop, or else its counter.
Iterator findIterator(polly::Scop &S, llvm::Loop &L, unsigned Depth);

/// Return whether "Expression" is affine in the Scop's counters and present parameters.
bool isExpressible(const polly::Scop &S, const llvm::SCEV *Expression, llvm::Loop *Scope);

} // namespace footprint

#endif
