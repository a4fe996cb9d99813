// The shapes of arrays. Polly recovers rows whose length is a variable, but not those of a fixed
// length, which types may show.
#ifndef FP_PASSES_POLLY_SHAPES_H
#define FP_PASSES_POLLY_SHAPES_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// An access in the source's iterators and Polly's parameters.
struct Access {
  polly::MemoryAccess *Origin;
  isl::set Domain;
  isl::map Elements;
};

struct Shape {
  /// Outermost first. The first is null unless it is declared.
  llvm::SmallVector<isl::pw_aff> Extents;
  /// The parameter values for which a recovered subscript leaves its row.
  isl::set Overflows;
};

/// Find the shape of "Array", and restate all its accesses, which are given, in that shape.
Shape recoverShape(const polly::Scop &S, const polly::ScopArrayInfo &Array,
                   llvm::ArrayRef<Access *> Accesses);

} // namespace footprint

#endif
