#include "passes/polly/RowLengths.h"

#include "passes/support/LoopProperties.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>
#include <polly/Support/SCEVValidator.h>

using namespace llvm;

namespace footprint
{

static constexpr StringLiteral Mark = "footprint.row_length";

static bool isLinear(const SCEV *Size)
{
  if (isa<SCEVMulExpr>(Size))
    return Size->operands().size() == 2 && isa<SCEVConstant>(Size->operands()[0]) &&
           isLinear(Size->operands()[1]);
  return isa<SCEVConstant, SCEVUnknown, SCEVSignExtendExpr, SCEVAddExpr>(Size) &&
         all_of(Size->operands(), isLinear);
}

/// Fortran takes a negative extent as 0.
static bool isClamped(const SCEV *Size)
{
  if (isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(Size))
    return isClamped(Size->operands()[0]);
  return isa<SCEVSMaxExpr>(Size) && all_of(Size->operands(), isLinear);
}

static bool isProduct(const Value *V)
{
  const auto *I = dyn_cast<Instruction>(V);
  return I && (I->getOpcode() == Instruction::Mul || I->getOpcode() == Instruction::Shl);
}

/// As in a[(n + 1)*i], which walks a diagonal.
static bool isWholeSubscript(const Instruction &Product)
{
  return all_of(Product.users(), [](const User *Address) {
    return isa<GetElementPtrInst>(Address) &&
           all_of(Address->users(), IsaPred<LoadInst, StoreInst>);
  });
}

static void collectSums(Value *Factor, const Loop &Nest, ScalarEvolution &SE,
                        SetVector<const SCEV *> &Sums)
{
  const SCEV *Size = SE.getSCEV(Factor);
  if (isProduct(Factor))
    for (Value *Operand : cast<Instruction>(Factor)->operands())
      collectSums(Operand, Nest, SE, Sums);
  else if (((isa<SCEVAddExpr>(Size) && isLinear(Size)) || isClamped(Size)) &&
           SE.isLoopInvariant(Size, &Nest))
    Sums.insert(Size);
}

static SetVector<const SCEV *> findSums(Function &F, const LoopInfo &Loops, ScalarEvolution &SE)
{
  SetVector<const SCEV *> Sums;
  Type *Index = F.getDataLayout().getIndexType(F.getContext(), 0);
  for (const Loop *Nest : Loops)
    for (BasicBlock *Block : Nest->blocks())
      for (Instruction &I : *Block)
        if (!isFinished(*Nest) && isProduct(&I) && I.getType() == Index && !isWholeSubscript(I) &&
            SE.containsAddRecurrence(SE.getSCEV(&I)))
          collectSums(&I, *Nest, SE, Sums);
  return Sums;
}

/// Return the first place where all the sizes in "Sum" are known, or null.
static Instruction *earliestPlace(const SCEV *Sum, Function &F, const DominatorTree &Dominators)
{
  Instruction *Last = nullptr;
  SCEVExprContains(Sum, [&](const SCEV *Part) {
    const auto *Size = dyn_cast<SCEVUnknown>(Part);
    auto *Definition = Size ? dyn_cast<Instruction>(Size->getValue()) : nullptr;
    if (Definition && (!Last || Dominators.dominates(Last, Definition)))
      Last = Definition;
    return false;
  });
  if (!Last)
    return &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  if (isa<PHINode>(Last))
    return &*Last->getParent()->getFirstNonPHIIt();
  return Last->getNextNode();
}

void hideRowLengths(Function &F, FunctionAnalysisManager &FAM)
{
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  SetVector<const SCEV *> Sums = findSums(F, FAM.getResult<LoopAnalysis>(F), SE);
  if (Sums.empty())
    return;
  MapVector<const SCEV *, SmallVector<Instruction *>> Spellings;
  for (Instruction &I : instructions(F))
    if (isa<BinaryOperator, CastInst, SelectInst, MinMaxIntrinsic>(I) &&
        SE.isSCEVable(I.getType()) && Sums.contains(SE.getSCEV(&I)))
      Spellings[SE.getSCEV(&I)].push_back(&I);

  SmallVector<std::pair<Instruction *, ArrayRef<Instruction *>>> Lengths;
  for (const auto &[Sum, Own] : Spellings)
    if (Instruction *Place = earliestPlace(Sum, F, Dominators)) {
      Value *Computed =
          SCEVExpander(SE, "", /*PreserveLCSSA=*/false).expandCodeFor(Sum, Sum->getType(), Place);
      Lengths.emplace_back(new FreezeInst(Computed, "", Place->getIterator()), Own);
    }
  for (const auto &[Length, Own] : Lengths) {
    Length->setMetadata(Mark, MDNode::get(F.getContext(), {}));
    for (Instruction *Each : Own)
      Each->replaceUsesWithIf(Length, [](const Use &U) { return !isa<FreezeInst>(U.getUser()); });
    // A region is made of whole blocks, and its sizes must be computed before it.
    Length->getParent()->splitBasicBlock(Length->getNextNode());
  }
  FAM.invalidate(F, PreservedAnalyses::none());
}

const SCEV *hiddenSum(const SCEV *Size, ScalarEvolution &SE)
{
  const auto *Unknown = dyn_cast<SCEVUnknown>(Size);
  const auto *Frozen = Unknown ? dyn_cast<FreezeInst>(Unknown->getValue()) : nullptr;
  return Frozen && Frozen->hasMetadata(Mark) ? SE.getSCEV(Frozen->getOperand(0)) : nullptr;
}

SmallVector<RowLength> findRowLengths(polly::Scop &S)
{
  SmallVector<RowLength> Lengths;
  ScalarEvolution &SE = *S.getSE();
  for (const SCEV *Parameter : to_vector(S.parameters())) {
    const SCEV *Sum = hiddenSum(Parameter, SE);
    if (Sum && polly::isAffineExpr(&S.getRegion(), nullptr, Sum, SE))
      Lengths.push_back({S.getIdForParam(Parameter),
                         S.getPwAffOnly(Parameter).eq_set(S.getPwAffOnly(Sum)).params()});
  }
  return Lengths;
}

isl::map substitute(isl::map Map, ArrayRef<RowLength> Lengths)
{
  for (const RowLength &Length : Lengths)
    Map = isl::manage(isl_map_project_out_param_id(
        Map.intersect_params(Length.Definition).release(), Length.Parameter.copy()));
  return Map;
}

} // namespace footprint
