// Loops that a pragma declares free of dependences. There LLVM may move a strided access past an
// earlier store of the same iteration (see optimize/loops/lanes.h). A group makes its members
// strided, so an array that such a loop writes and then uses again must stay alone.
#include "passes/layout/Storage.h"
#include "passes/support/Folding.h"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

namespace
{
class Scanner
{
public:
  Scanner(std::deque<Storage> &Arrays, FunctionAnalysisManager &FAM);
  void run(Module &M);

private:
  bool addHelpers(Instruction &I);
  void scan(Loop &L, const LoopInfo &Loops);
  bool mayBeInlinedThere(const Storage &S, Instruction &I) const;

  std::deque<Storage> &Arrays;
  FunctionAnalysisManager &FAM;
  DenseMap<const Instruction *, SmallVector<std::pair<Storage *, bool>, 1>> Uses; ///< and if writes
  SmallPtrSet<const Storage *, 8> WrittenBeforeCall;
  SetVector<Function *> Helpers; ///< that may be inlined in such a loop
  bool CallsPointers = false;
};
} // namespace

Scanner::Scanner(std::deque<Storage> &Arrays, FunctionAnalysisManager &FAM)
    : Arrays(Arrays), FAM(FAM)
{
  for (Storage &S : Arrays)
    for (const Access &Each : S.Accesses)
      Uses[Each.At].emplace_back(&S, Each.IsWrite);
}

/// Return whether "I" calls a function.
bool Scanner::addHelpers(Instruction &I)
{
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || isa<IntrinsicInst>(Call) || Call->isInlineAsm())
    return false;
  auto Add = [&](Function &Callee) {
    if (!Callee.hasFnAttribute(Attribute::NoInline))
      Helpers.insert(&Callee);
  };
  if (Function *Callee = Call->getCalledFunction())
    Add(*Callee);
  else if (!std::exchange(CallsPointers, true))
    for (Function &Each : *I.getModule())
      if (Each.hasAddressTaken())
        Add(Each);
  return true;
}

void Scanner::scan(Loop &L, const LoopInfo &Loops)
{
  SmallPtrSet<const Storage *, 8> Written;
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&Loops);
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      // An inner loop may be unrolled, and so repeat its writes in one iteration.
      bool Repeats = Loops.getLoopFor(Block) != &L;
      for (auto [S, IsWrite] : Uses.lookup(&I)) {
        S->MayBeReordered |= Written.contains(S) || (IsWrite && Repeats);
        if (IsWrite)
          Written.insert(S);
      }
      if (addHelpers(I))
        WrittenBeforeCall.insert_range(Written);
    }
}

/// The linker may also inline an accessor of a static array in a loop of another file.
bool Scanner::mayBeInlinedThere(const Storage &S, Instruction &I) const
{
  Function &F = *I.getFunction();
  return Helpers.contains(&F) || (isa<GlobalVariable>(S.Holder ? S.Holder : S.Object) &&
                                  isLinkedAsBitcode(*F.getParent()) && mayBeSpecialized(F) &&
                                  !FAM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent()));
}

static bool endsVouchedLoop(const BasicBlock &Block)
{
  return findOptionMDForLoopID(Block.getTerminator()->getMetadata(LLVMContext::MD_loop),
                               "llvm.loop.parallel_accesses");
}

void Scanner::run(Module &M)
{
  for (Function &F : M) {
    if (none_of(F, endsVouchedLoop))
      continue;
    const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
    for (Loop *L : Loops.getLoopsInPreorder())
      if (any_of(predecessors(L->getHeader()),
                 [&](BasicBlock *From) { return L->contains(From) && endsVouchedLoop(*From); }))
        scan(*L, Loops);
  }
  for (size_t Next = 0; Next < Helpers.size(); Next++)
    for (Instruction &I : instructions(*Helpers[Next]))
      addHelpers(I);
  // An iteration may call a helper more than once.
  for (Storage &S : Arrays)
    S.MayBeReordered |= any_of(S.Accesses, [&](const Access &Each) {
      return (Each.IsWrite || WrittenBeforeCall.contains(&S)) && mayBeInlinedThere(S, *Each.At);
    });
}

void checkVouchedLoops(std::deque<Storage> &Arrays, Module &M, FunctionAnalysisManager &FAM)
{
  Scanner(Arrays, FAM).run(M);
}

} // namespace footprint
