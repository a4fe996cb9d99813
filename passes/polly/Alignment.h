// The alignment that new loads and stores may claim. Polly gives a copy or a mapped scalar its
// type's, and an access that now goes elsewhere keeps the one that it had. Either may be too much.
// It copies no metadata, so nothing else that is known of an access follows it.
#ifndef FP_PASSES_POLLY_ALIGNMENT_H
#define FP_PASSES_POLLY_ALIGNMENT_H

#include <polly/ScopInfo.h>

namespace footprint
{

/// Return an alignment that every element and buffer of the Scop has, unless its type's is less.
llvm::Align sureAlignment(const polly::Scop &S);

/// One load before the nest stands for all those of an address. Call it before code is generated.
void limitPreloadAlignment(polly::Scop &S, llvm::Align Sure);

void limitAlignment(llvm::ArrayRef<llvm::BasicBlock *> NewBlocks, llvm::Align Sure);

} // namespace footprint

#endif
