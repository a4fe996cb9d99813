// The run-time check that arrays do not overlap.
#ifndef FP_PASSES_POLLY_OVERLAP_H
#define FP_PASSES_POLLY_OVERLAP_H

#include "passes/support/Rejections.h"

#include <polly/ScopInfo.h>

namespace footprint
{

/// Make the check compare each array that "S" writes with every other that is not proved to be
/// another object. Return why it cannot, if it cannot.
std::optional<Rejection> addOverlapCheck(polly::Scop &S, llvm::FunctionAnalysisManager &FAM);

/// Polly takes pointers loaded from one object, such as two members of a struct, to be distinct.
/// Make the check compare them too.
void checkSiblingPointers(polly::Scop &S);

} // namespace footprint

#endif
