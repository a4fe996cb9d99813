// A group changes how LLVM vectorises each loop that uses a member, and so which iterations are
// left over for scalar code, or unrolled.
#ifndef FP_PASSES_LAYOUT_REGROUP_ROUNDING_H
#define FP_PASSES_LAYOUT_REGROUP_ROUNDING_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>

namespace footprint
{

/// Whether that could change how "L", which is as Clang left it, rounds a product and a sum.
bool roundsByVectors(const llvm::Loop &L, const llvm::TargetTransformInfo &Costs);

} // namespace footprint

#endif
