#include "Canonicalize.h"

#include "Addresses.h"
#include "Choices.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/DCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

/// Polly takes "and" and "or" in a condition, but not the selects that && and || become. The two
/// differ only if the right side is poison when the left decides, which a report can ignore.
static void flattenConditions(Function &F)
{
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Left = nullptr;
    Value *Right = nullptr;
    if (!isa<SelectInst>(I))
      continue;
    IRBuilder<> Builder(&I);
    if (match(&I, m_LogicalAnd(m_Value(Left), m_Value(Right))))
      I.replaceAllUsesWith(Builder.CreateAnd(Left, Right));
    else if (match(&I, m_LogicalOr(m_Value(Left), m_Value(Right))))
      I.replaceAllUsesWith(Builder.CreateOr(Left, Right));
  }
}

static void addSimplification(FunctionPassManager &Passes, Purpose For)
{
  if (For == Purpose::Rewrite) {
    Passes.addPass(EarlyCSEPass());
    Passes.addPass(InstCombinePass());
  } else {
    Passes.addPass(InstSimplifyPass());
  }
  Passes.addPass(SimplifyCFGPass());
}

void canonicalize(Function &F, FunctionAnalysisManager &FAM, Purpose For)
{
  FunctionPassManager Passes;
  Passes.addPass(LowerExpectIntrinsicPass());
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  addSimplification(Passes, For);
  Passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass()));
  addSimplification(Passes, For);
  Passes.run(F, FAM);

  widenSubscripts(F);
  if (For == Purpose::Report)
    flattenConditions(F);
  else
    branchOnConditions(F, FAM.getResult<LoopAnalysis>(F));
  FAM.invalidate(F, PreservedAnalyses::none());
  DCEPass().run(F, FAM);
  FAM.invalidate(F, PreservedAnalyses::none());
}

} // namespace footprint
