// Some targets vectorise a sum of products in order: they multiply in vectors and add lane by lane,
// which rounds twice in all but the last few iterations.
#ifndef FP_PASSES_ROUNDING_ORDEREDSUMS_H
#define FP_PASSES_ROUNDING_ORDEREDSUMS_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// Whether the innermost loop "L" does too little, on elements too far apart, to pay for vectors
/// that have no gathers. A variable stride may turn out short, so "S" then excludes that.
bool ensureScalarSum(const llvm::Loop &L, polly::Scop &S);

} // namespace footprint

#endif
