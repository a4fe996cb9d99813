// The source's names and positions, from debug information or else from the IR's own names.
#ifndef FP_PASSES_SUPPORT_NAMES_H
#define FP_PASSES_SUPPORT_NAMES_H

#include "passes/support/Core.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugLoc.h>

#include <string>

namespace llvm
{
class Function;
class SCEV;
class Value;
} // namespace llvm

namespace footprint
{

/// Return an identifier, or "" if nothing is known.
std::string variableName(llvm::Value *V);
/// The same for a size. A product of sizes is "n_times_m".
std::string sizeName(const llvm::SCEV *Size);
bool hasDebugName(llvm::Value *V);
/// "Text" as a name that isl accepts, or nothing.
std::string identifier(llvm::StringRef Text);
/// The first debug record in "Block" that gives a source variable a wanted value, or null.
const llvm::DbgVariableRecord *firstAssignment(const llvm::BasicBlock &Block,
                                               llvm::function_ref<bool(llvm::Value *)> IsWanted);
/// Return "Name", with a number after it if it is taken.
std::string unusedName(const std::string &Name, const llvm::StringSet<> &Taken);

std::string functionName(const llvm::Function &F);
/// 0 if unknown.
unsigned firstLine(const llvm::Function &F);
std::string fileName(const llvm::Function &F, const llvm::DebugLoc &Location);
fp_position positionOf(const llvm::DebugLoc &Location);

} // namespace footprint

#endif
