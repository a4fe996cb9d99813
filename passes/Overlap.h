// The gaps in Polly's run-time check that arrays do not overlap.
#ifndef FP_PASSES_OVERLAP_H
#define FP_PASSES_OVERLAP_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// Polly sorts accesses into groups by the sizes at which they run, and compares none across
/// groups. One that runs in both arms of an "if" is thus checked against one arm only. Where there
/// are such arms, compare all the arrays. Return false if their bounds cannot be found.
bool completeOverlapCheck(polly::Scop &S);

/// Polly takes pointers loaded from one object, such as two members of a struct, to be distinct.
/// Make the check compare them too.
void checkSiblingPointers(polly::Scop &S);

} // namespace footprint

#endif
