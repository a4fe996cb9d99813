// What a Scop's parameters are taken to satisfy. New code checks all of it before it runs.
#ifndef FP_PASSES_POLLY_ASSUMPTIONS_H
#define FP_PASSES_POLLY_ASSUMPTIONS_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// Assume the conditions of the branches that lead to the Scop. Without its guard, a loop seems to
/// run once even when its bound is negative.
void assumeGuards(polly::Scop &S);

/// Assume "Condition", and drop the statement instances outside it from the Scop.
void assumeInDomains(polly::Scop &S, const isl::set &Condition);

/// Return a convex set that holds the parameter values for which the Scop is valid.
isl::set knownParameters(const polly::Scop &S);

/// Return sizes outside "Bad". Sizes at which some statement never runs may be given up, which
/// turns "m <= 1000 or n <= 0" into "m <= 1000".
isl::set avoiding(const polly::Scop &S, const isl::set &Bad);

} // namespace footprint

#endif
