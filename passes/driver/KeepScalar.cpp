// LLVM takes gather and scatter instructions for cheap, and so vectorises loops that step over
// whole structures or rows. Where the cost model finds scalar code faster, the loop is marked to
// stay so.
#include "passes/driver/Passes.h"
#include "passes/rounding/Contraction.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

/// LLVM takes shorter strides apart with shuffles, and makes a version of a loop for an unknown
/// one.
static bool needsGather(Instruction &Access, const Loop &L, ScalarEvolution &SE)
{
  constexpr uint64_t LongestShuffled = 8;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(&Access)));
  const auto *Step =
      Walk && Walk->getLoop() == &L ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  return Step &&
         Step->getAPInt().abs().ugt(
             LongestShuffled * Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access)));
}

/// Whether "I" could round otherwise in a vector, or be a sum that only vectors would shorten.
static bool dependsOnVectors(const Instruction &I, Contractions &Fusing, Folding &Folds)
{
  // LLVM does not fuse a product of constants, and unrolls a scalar loop otherwise.
  if (match(&I, m_Intrinsic<Intrinsic::fmuladd>()) && Folds.mayBecomeConstant(*I.getOperand(0)) &&
      Folds.mayBecomeConstant(*I.getOperand(1)))
    return true;
  if (isa<FPMathOperator>(I) &&
      (I.hasAllowReassoc() || (I.getOpcode() == Instruction::FDiv && I.hasAllowReciprocal())))
    return true;
  if (isa<CallBase>(I) && I.getType()->isFPOrFPVectorTy())
    return !is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::fabs, Intrinsic::sqrt},
                         cast<CallBase>(I).getIntrinsicID());
  return Fusing.isContractible(I) || (isa<PHINode>(I) && I.getType()->isFloatingPointTy());
}

static void addAccess(Instruction &Access, const Loop &L, ScalarEvolution &SE, fp_iteration &Work)
{
  if (SE.isLoopInvariant(SE.getSCEV(getLoadStorePointerOperand(&Access)), &L))
    return;
  bool IsStrided = needsGather(Access, L, SE);
  if (isa<LoadInst>(Access))
    (IsStrided ? Work.strided_loads : Work.loads)++;
  else
    (IsStrided ? Work.strided_stores : Work.stores)++;
}

/// Return the work of an iteration and its widest element, unless the loop is best left to LLVM.
static std::optional<std::pair<fp_iteration, uint64_t>> survey(const Loop &L, ScalarEvolution &SE,
                                                               Contractions &Fusing, Folding &Folds)
{
  fp_iteration Work = {};
  uint64_t Widest = 1;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (dependsOnVectors(I, Fusing, Folds) || I.getType()->isVectorTy())
        return std::nullopt;
      if (isa<LoadInst, StoreInst>(I)) {
        addAccess(I, L, SE, Work);
        Widest =
            std::max<uint64_t>(Widest, I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
      }
      bool IsSlow = I.getOpcode() == Instruction::FDiv ||
                    (isa<CallBase>(I) && cast<CallBase>(I).getIntrinsicID() == Intrinsic::sqrt);
      bool IsAddress = I.getType()->isPointerTy() || I.getType()->isIntegerTy(64);
      Work.divisions += IsSlow;
      Work.operations += !IsSlow && !IsAddress && isa<BinaryOperator, CallBase, SelectInst>(I) &&
                         !I.getType()->isVoidTy();
    }
  if (Work.strided_loads + Work.strided_stores == 0)
    return std::nullopt;
  return std::pair(Work, Widest);
}

PreservedAnalyses KeepScalarPass::run(Function &F, FunctionAnalysisManager &FAM) const
{
  if (!F.getParent()->getTargetTriple().isX86() || !Given->selects(F) ||
      !F.getFnAttribute("target-features").getValueAsString().contains("+avx2") ||
      FAM.getResult<LoopAnalysis>(F).empty() || !Given->check(F.getContext()))
    return PreservedAnalyses::all();
  std::optional<fp_machine> Machine = Given->machineFor(F, FAM);
  Contractions Fusing(F, FAM, /*IsBeforeInlining=*/false);
  Folding Folds(FAM.getResult<LoopAnalysis>(F), FAM.getResult<ScalarEvolutionAnalysis>(F),
                isLinkedAsBitcode(*F.getParent()) ? &F : nullptr);
  bool IsChanged = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!Machine || !L->isInnermost() || isGenerated(*L) || hasUserDirective(*L) ||
        isTurnedOff(*L) || hasVectorizeTransformation(L) != TM_Unspecified)
      continue;
    auto Work = survey(*L, FAM.getResult<ScalarEvolutionAnalysis>(F), Fusing, Folds);
    if (!Work || !fp_scalars_are_faster(&*Machine, Work->first, unsigned(Work->second)))
      continue;
    addStringMetadataToLoop(L, "llvm.loop.vectorize.width", 1);
    IsChanged = true;
    OptimizationRemarkEmitter(&F, nullptr)
        .emit(OptimizationRemark("footprint", "KeptScalar", L->getStartLoc(), L->getHeader())
              << "kept scalar: vectors would gather or scatter its strided accesses");
  }
  return IsChanged ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace footprint
