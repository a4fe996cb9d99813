// The instrumentation behind "footprint cc". Accesses are marked before optimisation, so that they
// are the source's. The marks become code after it, so that the optimiser sees little of them.
#ifndef FP_PASSES_INSTRUMENT_INSTRUMENT_H
#define FP_PASSES_INSTRUMENT_INSTRUMENT_H

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

namespace footprint
{

/// The marks. Their first argument is an address, and their last an index into the description.
constexpr llvm::StringLiteral AccessMark = "footprint_rt_access";
constexpr llvm::StringLiteral RangeMark = "footprint_rt_range";
constexpr llvm::StringLiteral VariableMark = "footprint_rt_variable";

/// What a module tells the collector of its accesses, variables and calls: an entry for each.
using Description = llvm::json::Array;

/// Append "Entry", and return its index.
inline unsigned describe(Description &Entries, llvm::json::Object Entry)
{
  Entries.push_back(std::move(Entry));
  return Entries.size() - 1;
}

llvm::json::Value asText(llvm::StringRef Bytes);

/// [file, function, line, column]
llvm::json::Value describePlace(const llvm::DIScope *Scope, unsigned Line, unsigned Column);

/// A variable or a member that is named directly is a register, as it is to the model.
bool isScalar(const llvm::Value *Address);

class Indirection
{
public:
  /// As in x[index[i]], or in p->value after p = p->next.
  bool isIndirect(const llvm::Value *Address);

private:
  bool isIterator(const llvm::Value *Variable);
  bool isChased(const llvm::Value *Variable);
  llvm::SmallVector<const llvm::LoadInst *> origins(const llvm::Value *From);

  llvm::DenseMap<const llvm::Value *, bool> Iterators, Chased;
};

void markAccesses(llvm::Module &M, Description &Entries);
void recordMarks(llvm::Module &M, Description &Entries);

} // namespace footprint

#endif
