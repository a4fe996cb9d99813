// A Scop as a region, in the source's own iterators, names and array shapes.
#ifndef FP_PASSES_POLLY_IMPORT_H
#define FP_PASSES_POLLY_IMPORT_H

#include "passes/prepare/Canonicalize.h"
#include "passes/support/Core.h"
#include "passes/support/Rejections.h"

#include <polly/ScopInfo.h>

namespace footprint
{

/// The region's "origin" fields hold a Loop, a ScopStmt, a ScopArrayInfo and a MemoryAccess. An
/// array that Polly has as flat may have several dimensions here, with constant extents.
struct ImportedScop {
  /// Null if the Scop was refused.
  Owned<fp_region> Region;
  Rejection Refusal;
  /// Polly's identifier for each of the region's parameters.
  llvm::SmallVector<isl::id> Parameters;
  /// { Stmt[counters] -> S[iterators] } for each of the Scop's statements, when rewriting.
  llvm::SmallVector<isl::pw_multi_aff> Iterators;
  /// What the region assumes beyond the Scop's assumptions. New code must check it.
  isl::set Assumed;
};

/// The result shares the Scop's isl context. Its parameters are the region's only in "Region".
/// For rewriting, its statements are the Scop's. For a report they are cut as the source's are.
ImportedScop importScop(polly::Scop &S, const llvm::Function &Original, Purpose For);

} // namespace footprint

#endif
