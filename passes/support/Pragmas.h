// "#pragma footprint" in IR: the loop property !{!"footprint.pragma", !"tile(32, 256)"}.
#ifndef FP_PASSES_SUPPORT_PRAGMAS_H
#define FP_PASSES_SUPPORT_PRAGMAS_H

#include "passes/support/Core.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

#include <string>
#include <vector>

namespace footprint
{

/// Clang's code generator has no way to add a loop property of ours. So a loop gets an initiation
/// interval of this plus an index into a file's pragmas, and a variable gets this annotation.
constexpr int FirstPragmaTag = 0x46500000;
constexpr llvm::StringLiteral NameAnnotation = "footprint.name=";

/// Turns those marks into the property and into names of values.
struct ReceivePragmasPass : llvm::PassInfoMixin<ReceivePragmasPass> {
  explicit ReceivePragmasPass(std::vector<std::string> Texts) : Texts(std::move(Texts))
  {
  }
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM) const;
  static bool isRequired()
  {
    return true;
  }

  std::vector<std::string> Texts;
};

/// Return whether a pragma turns off "L" or a loop around it.
bool isTurnedOff(const llvm::Loop &L);
/// Return whether "L" has a tile or assume clause that has not been dealt with.
bool hasOpenPragma(const llvm::Loop &L);
bool asksForTiles(const llvm::Loop &L);
void closePragma(const llvm::Loop &L);

/// Record the requests on the region's loops, and give it the sizes assumed in and around it.
/// Return the warnings.
using PragmaWarnings = llvm::SmallVector<std::pair<const llvm::Loop *, std::string>>;
PragmaWarnings applyPragmas(fp_region &Region);

/// Return the warning for the open pragma of a loop that is in no region.
std::string notAppliedText(const llvm::Loop &L, const std::string &Cause);
void warnAt(const llvm::Function &F, const llvm::Loop &L, llvm::StringRef Text);

} // namespace footprint

#endif
