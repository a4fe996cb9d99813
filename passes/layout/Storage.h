// A module's arrays for the layout stage: internal globals, allocas and heap blocks, with every
// use.
#ifndef FP_PASSES_LAYOUT_STORAGE_H
#define FP_PASSES_LAYOUT_STORAGE_H

#include "passes/support/Settings.h"

#include <llvm/IR/Instructions.h>

#include <deque>

extern "C" {
#include "optimize/layout/layout.h"
}

namespace footprint
{

/// Base + Constant + the sum of Index * Scale over the terms, in bytes.
struct Address {
  struct Term {
    llvm::Value *Index;
    int64_t Scale;
    uint64_t Extent; ///< of the array type that it subscripts, or 0
  };
  llvm::Value *Base = nullptr;
  int64_t Constant = 0;
  llvm::SmallVector<Term, 2> Terms;
  bool IsInBounds = true;
};

/// Look through all getelementptrs. Fails for offsets that are vectors or absurdly large.
std::optional<Address> addressOf(llvm::Value *Pointer, const llvm::DataLayout &Layout);

struct Access {
  llvm::Instruction *At;
  unsigned Operand;
  int64_t Bytes;
  bool IsWrite;
  /// The rows that the address's constant stands for, if the rest can be told into row and column.
  std::optional<int64_t> Rows;
  bool MayLeaveRow = false; ///< that column is not proved to stay in the row
};

struct Storage {
  void block(const llvm::Instruction *Where, const llvm::Twine &Reason);
  int64_t rowBytes() const
  {
    return Array->element_bytes * (Array->rank > 1 ? Array->extents[Array->rank - 1] : 1);
  }

  llvm::Value *Object;           ///< a global, an alloca, or a call of malloc or calloc
  llvm::Value *Holder = nullptr; ///< the one variable that a heap block's address is stored in
  llvm::Type *Whole = nullptr;   ///< on the heap, an array of 0 rows
  llvm::Type *Element = nullptr;
  bool IsZeroed = false;          ///< by calloc
  bool IsNearContraction = false; ///< a function that uses it may have products fused with sums
  bool RoundsByVectors = false;   ///< a loop that uses it does
  bool LacksAtomics = false;      ///< for the count in a shared heap block
  bool IsReadInRequest = false;   ///< in a loop that a pragma asks to vectorise or distribute
  bool IsWrittenInRequest = false;
  bool MayBeReordered = false; ///< written and used again in a loop that a pragma vouches for
  /// Where LLVM might forward a constant from a store to a load, in a way that a group prevents.
  struct Places {
    bool IsFixed = false;    ///< at an element that no long loop moves
    bool IsInHelper = false; ///< and in a function that may be inlined into a loop
    llvm::SmallPtrSet<const fp_surveyed_loop *, 2> Loops; ///< that call a user of some array
  } Constants, Loads;
  llvm::SmallVector<Access> Accesses;
  llvm::SmallVector<llvm::CallInst *> Releases, Markers; ///< of free, and of lifetimes
  llvm::Instruction *InLoop = nullptr;                   ///< an access
  std::string Obstacle;
  llvm::DebugLoc ObstacleAt;
  fp_surveyed_array *Array = nullptr; ///< its origin points back here
};

/// Storage.cpp: add the arrays that loops use to the survey.
std::deque<Storage> findStorage(llvm::Module &M, llvm::FunctionAnalysisManager &FAM,
                                const Settings &Given, fp_survey &Survey);
/// Vouched.cpp: set MayBeReordered.
void checkVouchedLoops(std::deque<Storage> &Arrays, llvm::Module &M,
                       llvm::FunctionAnalysisManager &FAM);
/// RegroupLegality.cpp: for fp_survey.regroup_obstacle.
const char *regroupObstacle(const fp_surveyed_array *A, const fp_surveyed_array *B, unsigned Depth);
/// Whether every path to one allocation comes straight from the other.
bool leadsTo(llvm::Instruction *First, llvm::Instruction *Second);
/// Sweeps.cpp: add the loops, whose origins are the module's own, and settle each access's row.
void surveyLoops(std::deque<Storage> &Arrays, llvm::FunctionAnalysisManager &FAM,
                 fp_survey &Survey);
/// Relayout.cpp: carry out a change, and add to the "Carries" of RowChecks.h. Analyses of the
/// functions do not survive it.
void changeLayout(const fp_layout_change &Change, llvm::Module &M,
                  llvm::SmallVectorImpl<llvm::SelectInst *> &Carries);

} // namespace footprint

#endif
