// Recovering the rows of fixed-size arrays. Polly recovers rows whose length is a variable, but
// shows double A[][1000] as A[1000*i + j], where rows seem to overlap and loops do not permute.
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

/// Return the function of which "Map" is a part, or null if it takes several.
isl::multi_aff asAffineFunction(const isl::map &Map);

} // namespace footprint

#endif
