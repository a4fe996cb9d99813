// Some files build only because LLVM inlines a function. A rewritten one is too large for that.
#ifndef FP_PASSES_PREPARE_INLINING_H
#define FP_PASSES_PREPARE_INLINING_H

#include <llvm/IR/Function.h>

namespace footprint
{

/// Whether keeping "F", or a function that takes it in, from being inlined could bring an error or
/// a warning. Its nests must then wait until LLVM has inlined.
bool buildMayNeedInlining(const llvm::Function &F);

} // namespace footprint

#endif
