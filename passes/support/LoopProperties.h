// Footprint's entries in llvm.loop metadata.
#ifndef FP_PASSES_SUPPORT_LOOP_PROPERTIES_H
#define FP_PASSES_SUPPORT_LOOP_PROPERTIES_H

#include <llvm/Analysis/LoopInfo.h>

namespace footprint
{

/// Both functions keep the loop's other properties.
void setProperty(const llvm::Loop &L, llvm::StringRef Name,
                 llvm::ArrayRef<llvm::Metadata *> Values = {});
void removeProperty(const llvm::Loop &L, llvm::StringRef Name);

/// A finished loop is one that the planner wrote, or saw and kept. It is not planned again.
void markFinished(const llvm::Loop &L);
bool isFinished(const llvm::Loop &L);
void reopen(const llvm::Loop &L);

/// Mark a loop that the program runs only under a test on data, which is now in its body.
void markMayBeSkipped(const llvm::Loop &L);
bool mayBeSkipped(const llvm::Loop &L);

/// Mark a nest from which a test on data has been dropped.
void markLacksTest(const llvm::Loop &L);
bool lacksTest(const llvm::Loop &L);

/// A generated loop is one that the planner wrote.
void markGenerated(const llvm::Loop &L);
bool isGenerated(const llvm::Loop &L);
bool hasGeneratedLoop(const llvm::Function &F);

/// Remove a property from the generated loops, and from branches that once ended one.
void removeFromGenerated(llvm::Function &F, llvm::StringRef Name);

/// Note that a loop around "L" has a directive.
void inheritDirective(const llvm::Loop &L);

/// Return whether the user asked for this loop, or one around it, to be vectorised, unrolled or the
/// like.
bool hasUserDirective(const llvm::Loop &L);

} // namespace footprint

#endif
