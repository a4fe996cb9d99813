// The user's own innermost loops, where LLVM misjudges their accesses. It takes gather and scatter
// instructions for cheap, so a loop that steps over whole structures or rows is marked to stay
// scalar. It cannot vectorise a load at one of two places, so that becomes two loads under masks.
// The cost model decides both.
#include "passes/driver/Passes.h"
#include "passes/prepare/Choices.h"
#include "passes/rounding/Contraction.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Pragmas.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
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
static bool dependsOnVectors(const Instruction &I, const Loop &L, Contractions &Fusing,
                             Folding &Folds)
{
  // LLVM does not fuse a product of constants, and unrolls a scalar loop otherwise.
  if (match(&I, m_Intrinsic<Intrinsic::fmuladd>()) && Folds.mayBecomeConstant(*I.getOperand(0)) &&
      Folds.mayBecomeConstant(*I.getOperand(1)))
    return true;
  if (isa<FPMathOperator>(I) &&
      (I.hasAllowReassoc() || (I.getOpcode() == Instruction::FDiv && I.hasAllowReciprocal())))
    return true;
  if (match(&I, m_CombineOr(m_FMinNum(m_FAbs(m_Value()), m_FAbs(m_Value())),
                            m_FMaxNum(m_FAbs(m_Value()), m_FAbs(m_Value())))))
    return false;
  if (isa<CallBase>(I) && I.getType()->isFPOrFPVectorTy())
    return !is_contained(
        {Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::fabs, Intrinsic::sqrt, Intrinsic::copysign},
        cast<CallBase>(I).getIntrinsicID());
  return Fusing.isContractible(I) ||
         (isa<PHINode>(I) && I.getParent() == L.getHeader() && !I.getType()->isIntOrPtrTy());
}

namespace
{

struct Survey {
  fp_iteration Work = {};
  uint64_t Widest = 1;      ///< element
  unsigned Chosen = 0;      ///< loads at one of two places
  bool IsIrregular = false; ///< something else would keep LLVM from vectorising it
};

} // namespace

static bool isWritten(const Value *Address, const Loop &L)
{
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return isa<StoreInst>(I) &&
             getUnderlyingObject(getLoadStorePointerOperand(&I)) == getUnderlyingObject(Address);
    });
  });
}

/// With the choice out of the way, LLVM could fold such loads, and round their products otherwise.
static bool mayHoldConstants(const Value *Address)
{
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects);
  return any_of(Objects, [](const Value *Each) {
    const auto *Global = dyn_cast<GlobalVariable>(Each);
    return Global ? isTable(*Global) : isa<AllocaInst>(Each);
  });
}

static void addAccess(Instruction &Access, const Loop &L, ScalarEvolution &SE, Survey &All)
{
  const Value *Address = getLoadStorePointerOperand(&Access);
  const SCEV *Walk = SE.getSCEV(getLoadStorePointerOperand(&Access));
  All.Widest = std::max<uint64_t>(
      All.Widest, Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access)));
  if (SE.isLoopInvariant(Walk, &L))
    return;
  bool IsStrided = needsGather(Access, L, SE);
  bool IsChosen = isa<LoadInst>(Access) && hasSubscriptOnData(Access, L);
  All.Chosen += IsChosen;
  All.IsIrregular |= IsChosen
                         ? isWritten(Address, L) || Access.isVolatile() || mayHoldConstants(Address)
                         : !isa<SCEVAddRecExpr>(Walk) && dependsOnData(Address);
  if (isa<LoadInst>(Access))
    (IsStrided ? All.Work.strided_loads : All.Work.loads) += 1 + IsChosen;
  else
    (IsStrided ? All.Work.strided_stores : All.Work.stores)++;
}

/// Return the work of an iteration, unless the loop is best left to LLVM.
static std::optional<Survey> survey(const Loop &L, ScalarEvolution &SE, Contractions &Fusing,
                                    Folding &Folds)
{
  Survey All;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (dependsOnVectors(I, L, Fusing, Folds) || I.getType()->isVectorTy())
        return std::nullopt;
      if (isa<LoadInst, StoreInst>(I))
        addAccess(I, L, SE, All);
      else if (I.mayReadOrWriteMemory() ||
               (isa<PHINode>(I) && Block == L.getHeader() && !isa<SCEVAddRecExpr>(SE.getSCEV(&I))))
        All.IsIrregular = true;
      bool IsSlow = I.getOpcode() == Instruction::FDiv ||
                    (isa<CallBase>(I) && cast<CallBase>(I).getIntrinsicID() == Intrinsic::sqrt);
      bool IsAddress = I.getType()->isPointerTy() || I.getType()->isIntegerTy(64);
      All.Work.divisions += IsSlow;
      All.Work.operations += !IsSlow && !IsAddress &&
                             isa<BinaryOperator, CallBase, SelectInst>(I) &&
                             !I.getType()->isVoidTy();
    }
  return All;
}

/// Unrolling may have copied the loop. "Remarked" has the places that need no second remark.
static void remark(const Loop &L, StringRef Name, StringRef Text,
                   SmallPtrSetImpl<const MDNode *> &Remarked)
{
  if (!L.getStartLoc() || Remarked.insert(L.getStartLoc().getAsMDNode()).second)
    OptimizationRemarkEmitter(L.getHeader()->getParent(), nullptr)
        .emit(OptimizationRemark("footprint", Name, L.getStartLoc(), L.getHeader()) << Text);
}

PreservedAnalyses OwnLoopsPass::run(Function &F, FunctionAnalysisManager &FAM) const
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
  SmallVector<const Loop *> Masked;
  SmallPtrSet<const MDNode *, 8> Remarked;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!Machine || !L->isInnermost() || isGenerated(*L) || hasUserDirective(*L) ||
        isTurnedOff(*L) || hasVectorizeTransformation(L) != TM_Unspecified)
      continue;
    std::optional<Survey> All =
        survey(*L, FAM.getResult<ScalarEvolutionAnalysis>(F), Fusing, Folds);
    bool IsStrided = All && All->Work.strided_loads + All->Work.strided_stores > 0;
    if (!All || (!IsStrided && !All->Chosen))
      continue;
    bool PrefersScalars = fp_scalars_are_faster(&*Machine, All->Work, unsigned(All->Widest));
    if (PrefersScalars && IsStrided) {
      addStringMetadataToLoop(L, "llvm.loop.vectorize.width", 1);
      IsChanged = true;
      remark(*L, "KeptScalar", "kept scalar: vectors would gather or scatter its strided accesses",
             Remarked);
    } else if (!PrefersScalars && All->Chosen && !All->IsIrregular && All->Widest >= 4) {
      Masked.push_back(L);
      remark(*L, "Masked", "loads from both places that a test on data chooses, under masks",
             Remarked);
    }
  }
  for (const Loop *L : Masked)
    branchOnSubscripts(*L, /*OnData=*/true);
  if (!Masked.empty())
    return PreservedAnalyses::none();
  return IsChanged ? PreservedAnalyses::allInSet<CFGAnalyses>() : PreservedAnalyses::all();
}

} // namespace footprint
