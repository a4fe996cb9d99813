// A plan as IR, through Polly's code generator.
#ifndef FP_PASSES_POLLY_EXPORT_H
#define FP_PASSES_POLLY_EXPORT_H

#include "passes/polly/Import.h"

namespace footprint
{

/// Add the plan's code beside the Scop's, under a run-time check of all that it assumes. The loops
/// of both are marked as finished. If isl gives up, say so, and leave the function unchanged.
std::optional<Rejection> exportPlan(polly::Scop &S, llvm::RegionInfo &Regions,
                                    const ImportedScop &Imported, const fp_plan &Plan,
                                    const fp_options &Given);

/// Tidy the generated code, which keeps its scalars in memory and recomputes every address.
void cleanUp(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

} // namespace footprint

#endif
