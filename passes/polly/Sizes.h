// The values that the module suggests for a region's parameters. They guide reports and plans;
// nothing relies on them.
#ifndef FP_PASSES_POLLY_SIZES_H
#define FP_PASSES_POLLY_SIZES_H

#include "passes/polly/Import.h"

namespace footprint
{

/// Give a value to each parameter that is an argument for which every call passes one constant.
void takeSizesFromCalls(const ImportedScop &Imported, const llvm::Function &Original);

} // namespace footprint

#endif
