#include "passes/rounding/OrderedSums.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace footprint
{

/// LLVM loads strides of up to so many elements as interleaved vectors.
static constexpr int LongestInterleaved = 8;
/// A scaled product and its sum.
static constexpr unsigned MostOperations = 2;

static const SCEV *withoutExtensions(const SCEV *Value)
{
  while (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(Value))
    Value = cast<SCEVCastExpr>(Value)->getOperand();
  return Value;
}

/// Run the original loops where "Size" is a short stride. False if the Scop does not know it.
static bool excludeShort(const SCEV *Size, polly::Scop &S)
{
  for (const SCEV *Parameter : S.parameters())
    if (withoutExtensions(Parameter) == Size) {
      isl_set *Short = isl_set_universe(isl_space_add_param_id(
          isl_space_params_alloc(S.getIslCtx().get(), 0), S.getIdForParam(Parameter).release()));
      Short = isl_set_lower_bound_si(Short, isl_dim_param, 0, -LongestInterleaved);
      Short = isl_set_upper_bound_si(Short, isl_dim_param, 0, LongestInterleaved);
      S.addAssumption(polly::INBOUNDS, isl::manage(Short), DebugLoc(), polly::AS_RESTRICTION,
                      nullptr);
      return true;
    }
  return false;
}

static bool ensureLongStride(Instruction &Load, const Loop &L, polly::Scop &S)
{
  ScalarEvolution &SE = *S.getSE();
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(getLoadStorePointerOperand(&Load)));
  if (!Walk || Walk->getLoop() != &L)
    return false;
  const SCEV *Step = Walk->getStepRecurrence(SE);
  if (const auto *Bytes = dyn_cast<SCEVConstant>(Step))
    return Bytes->getAPInt().abs().ugt(LongestInterleaved *
                                       Load.getDataLayout().getTypeAllocSize(Load.getType()));
  const auto *Product = dyn_cast<SCEVMulExpr>(Step);
  if (Product && Product->getNumOperands() == 2 && isa<SCEVConstant>(Product->getOperand(0)))
    Step = Product->getOperand(1);
  return excludeShort(withoutExtensions(Step), S);
}

bool ensureScalarSum(const Loop &L, polly::Scop &S)
{
  SmallVector<Instruction *> Loads;
  unsigned Operations = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst>(I))
        Loads.push_back(&I);
      else
        Operations += I.getType()->isFloatingPointTy() && !isa<PHINode>(I);
  return Operations <= MostOperations &&
         any_of(Loads, [&](Instruction *Load) { return ensureLongStride(*Load, L, S); });
}

} // namespace footprint
