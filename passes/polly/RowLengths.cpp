#include "passes/polly/RowLengths.h"

#include "passes/support/LoopProperties.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionDivision.h>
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

/// Return the variables of the shortest step of "Offset" that has any.
static SmallVector<const SCEV *> shortestRow(const SCEV *Offset)
{
  SmallVector<const SCEV *> Fewest;
  for (; isa<SCEVAddRecExpr>(Offset); Offset = Offset->operands()[0]) {
    const SCEV *Step = Offset->operands()[1];
    auto Own = filter_to_vector(isa<SCEVMulExpr>(Step) ? Step->operands() : ArrayRef(Step),
                                [](const SCEV *Each) { return !isa<SCEVConstant>(Each); });
    if (!Own.empty() && (Fewest.empty() || Own.size() < Fewest.size()))
      Fewest.assign(Own.begin(), Own.end());
  }
  return Fewest;
}

static const SCEV *withLength(const SCEV *Offset, const SCEV *Product, const SCEV *Length,
                              ScalarEvolution &SE)
{
  if (isa<SCEVAddExpr, SCEVAddRecExpr>(Offset)) {
    auto Parts = map_to_vector(Offset->operands(), [&](const SCEV *Each) {
      return withLength(Each, Product, Length, SE);
    });
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(Offset);
    return Walk ? SE.getAddRecExpr(Parts, Walk->getLoop(), SCEV::FlagAnyWrap)
                : SE.getAddExpr(Parts);
  }
  const SCEV *Rows = nullptr;
  const SCEV *Rest = nullptr;
  if (isa<SCEVMulExpr>(Offset))
    SCEVDivision::divide(SE, Offset, Product, &Rows, &Rest);
  return Rest && Rest->isZero() ? SE.getMulExpr(Rows, Length) : Offset;
}

/// LLVM cannot divide a[f*w*h + i] by w*h, which is a row if nothing steps by w or h alone.
static void hideProducts(Function &F, FunctionAnalysisManager &FAM)
{
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  MapVector<std::pair<const Loop *, const SCEV *>,
            SmallVector<std::pair<Instruction *, const SCEV *>>>
      Accesses;
  DenseSet<std::pair<const Loop *, const SCEV *>> HasShorterRows;
  for (const Loop *Nest : Loops)
    for (BasicBlock *Block : Nest->blocks())
      for (Instruction &I : *Block) {
        if (!isa<LoadInst, StoreInst>(I) || isFinished(*Loops.getLoopFor(Block)))
          continue;
        const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(&I));
        SmallVector<const SCEV *> Factors = shortestRow(Address);
        std::pair Array(Nest, SE.getPointerBase(Address));
        if (Factors.size() == 1)
          HasShorterRows.insert(Array);
        else if (!Factors.empty() && SE.isLoopInvariant(SE.getMulExpr(Factors), Nest))
          Accesses[Array].emplace_back(&I, SE.getMulExpr(Factors));
      }
  MapVector<const SCEV *, Instruction *> Lengths;
  for (const auto &[Array, Own] : Accesses)
    for (auto [Access, Product] : Own) {
      SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
      Instruction *Place = earliestPlace(Product, F, FAM.getResult<DominatorTreeAnalysis>(F));
      const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(Access));
      if (HasShorterRows.contains(Array) || !Place || !Expander.isSafeToExpand(Address))
        continue;
      Instruction *&Length = Lengths[Product];
      if (!Length)
        Length = new FreezeInst(Expander.expandCodeFor(Product, Product->getType(), Place), "",
                                Place->getIterator());
      Access->setOperand(
          isa<LoadInst>(Access) ? LoadInst::getPointerOperandIndex()
                                : StoreInst::getPointerOperandIndex(),
          Expander.expandCodeFor(withLength(Address, Product, SE.getUnknown(Length), SE), nullptr,
                                 Access));
    }
  for (Instruction *Length : make_second_range(Lengths))
    Length->getParent()->splitBasicBlock(Length->getNextNode());
  if (!Lengths.empty())
    FAM.invalidate(F, PreservedAnalyses::none());
}

static void hideSums(Function &F, FunctionAnalysisManager &FAM)
{
  ScalarEvolution &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const DominatorTree &Dominators = FAM.getResult<DominatorTreeAnalysis>(F);
  SetVector<const SCEV *> Sums = findSums(F, FAM.getResult<LoopAnalysis>(F), SE);
  if (Sums.empty())
    return;
  MapVector<const SCEV *, SmallVector<Instruction *>> Spellings;
  SmallPtrSet<const Value *, 32> Sizes;
  for (const SCEV *Sum : Sums)
    SCEVExprContains(Sum, [&](const SCEV *Part) {
      if (const auto *Size = dyn_cast<SCEVUnknown>(Part))
        Sizes.insert(Size->getValue());
      return false;
    });
  // Asking about every value would take long under many branches.
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (isa<BinaryOperator, CastInst, SelectInst, MinMaxIntrinsic, ICmpInst>(I) &&
          all_of(I.operands(),
                 [&](const Value *Each) { return isa<Constant>(Each) || Sizes.contains(Each); })) {
        Sizes.insert(&I);
        if (!isa<ICmpInst>(I) && SE.isSCEVable(I.getType()) && Sums.contains(SE.getSCEV(&I)))
          Spellings[SE.getSCEV(&I)].push_back(&I);
      }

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

void hideRowLengths(Function &F, FunctionAnalysisManager &FAM)
{
  hideSums(F, FAM);
  hideProducts(F, FAM);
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
