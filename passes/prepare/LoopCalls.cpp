#include "passes/prepare/LoopCalls.h"

#include "passes/prepare/MathsCalls.h"
#include "passes/support/Attributes.h"
#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace footprint
{

static constexpr StringLiteral AroundInlined = "footprint.around_inlined";

/// Such a call must be inlined for its loop to be modelled.
static bool hidesAccesses(const CallBase &Call)
{
  const Function *Callee = Call.getCalledFunction();
  return !isa<IntrinsicInst>(Call) && !onlySetsErrno(Call) &&
         (!Call.doesNotAccessMemory() || (Callee && !Callee->isDeclaration()));
}

/// A product could be fused with a sum on the other side of the call.
static bool mayFuseAcross(const Function &Callee, const Function &Caller)
{
  auto MayFuse = [](const Instruction &I) {
    return isa<FPMathOperator>(I) && I.hasAllowContract() && !I.hasAllowReassoc();
  };
  return any_of(Callee.getFunctionType()->subtypes(),
                [](const Type *Each) { return Each->isFPOrFPVectorTy(); }) &&
         (any_of(instructions(Callee), MayFuse) || any_of(instructions(Caller), MayFuse));
}

static bool canInline(const CallBase &Call)
{
  Function *Callee = Call.getCalledFunction();
  const Function &Caller = *Call.getFunction();
  return isa<CallInst>(Call) && Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
         !Call.isNoInline() && !isWaiting(*Callee) && !hasGeneratedLoop(*Callee) &&
         !Callee->hasPersonalityFn() && isInlineViable(*Callee).isSuccess() &&
         AttributeFuncs::areInlineCompatible(Caller, *Callee) &&
         Callee->getFnAttribute("target-features") == Caller.getFnAttribute("target-features") &&
         !mayFuseAcross(*Callee, Caller);
}

namespace
{

/// What inlining would bring into a loop.
struct Survey {
  bool add(const BasicBlock &Block, unsigned Depth);

  size_t Instructions = 0;
  bool HasLoop = false;
};

} // namespace

bool Survey::add(const BasicBlock &Block, unsigned Depth)
{
  constexpr size_t MostInstructions = 4000;
  constexpr unsigned MaxDepth = 4;
  Instructions += Block.size();
  return Instructions <= MostInstructions && all_of(Block, [&](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           if (!Call || !hidesAccesses(*Call))
             return true;
           if (Depth == MaxDepth || !canInline(*Call))
             return false;
           SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
           FindFunctionBackedges(*Call->getCalledFunction(), BackEdges);
           HasLoop |= !BackEdges.empty();
           return all_of(*Call->getCalledFunction(),
                         [&](const BasicBlock &Each) { return add(Each, Depth + 1); });
         });
}

static bool callsLoops(const Loop &L)
{
  Survey All;
  return all_of(L.blocks(), [&](const BasicBlock *Block) { return All.add(*Block, 0); }) &&
         All.HasLoop;
}

static void findNests(ArrayRef<Loop *> Loops, SmallVector<const Loop *> &Found)
{
  for (const Loop *L : Loops)
    if (none_of(L->getLoopsInPreorder(), [](const Loop *Each) { return isFinished(*Each); }) &&
        callsLoops(*L))
      Found.push_back(L);
    else
      findNests(L->getSubLoops(), Found);
}

SmallVector<const Loop *> nestsThroughCalls(const LoopInfo &Loops)
{
  SmallVector<const Loop *> Found;
  findNests(Loops.getTopLevelLoops(), Found);
  return Found;
}

void inlineCalls(const Loop &Nest, FunctionAnalysisManager &FAM)
{
  BasicBlock *Header = Nest.getHeader();
  for (const Loop *L : Nest.getLoopsInPreorder())
    if (callsLoops(*L))
      setProperty(*L, AroundInlined);
  SmallVector<CallBase *> Calls;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<CallBase>(&I))
        Calls.push_back(Call);
  while (!Calls.empty()) {
    CallBase *Call = Calls.pop_back_val();
    InlineFunctionInfo Done;
    if (hidesAccesses(*Call) && InlineFunction(*Call, Done).isSuccess())
      append_range(Calls, Done.InlinedCallSites);
  }
  FAM.invalidate(*Header->getParent(), PreservedAnalyses::none());
  for (const Loop *L :
       FAM.getResult<LoopAnalysis>(*Header->getParent()).getLoopFor(Header)->getLoopsInPreorder())
    reopen(*L);
}

bool holdsInlinedLoop(const Loop &L)
{
  return findOptionMDForLoop(&L, AroundInlined) != nullptr;
}

void forgetInlinedLoops(const LoopInfo &Loops)
{
  for (const Loop *L : Loops.getLoopsInPreorder())
    removeProperty(*L, AroundInlined);
}

} // namespace footprint
