// Why a loop cannot be modelled, in the user's terms.
#ifndef FP_PASSES_SUPPORT_REJECTIONS_H
#define FP_PASSES_SUPPORT_REJECTIONS_H

#include <polly/ScopDetection.h>

#include <string>

namespace footprint
{

/// Clauses with no capital and no full stop. The hint may be empty.
struct Rejection {
  std::string Reason, Hint;
  bool IsOverBudget = false; ///< so a second attempt would fare no better
  bool MayVersion = false;   ///< a special version of the nest may be rid of it
};

/// Explain a loop that is in none of the regions that "Detection" found.
Rejection explainRejection(const llvm::Loop &L, const polly::ScopDetection &Detection);

/// Explain a region that was detected, and then given up while its model was built.
Rejection explainDismissal(const polly::ScopDetection::DetectionContext &Context,
                           llvm::ScalarEvolution &SE, const llvm::LoopInfo &Loops);

} // namespace footprint

#endif
