#include "passes/prepare/BlockCopies.h"

#include <llvm/Analysis/ScalarEvolutionDivision.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static constexpr uint64_t LargestStructure = 64;

bool isPlainBlockCopy(const Instruction &I)
{
  const auto *Fill = dyn_cast<MemSetInst>(&I);
  return (Fill ? match(Fill->getValue(), m_Zero()) : isa<MemCpyInst>(I)) && !I.isVolatile();
}

/// The type in which "Nest" loads or stores elements of the array at "Address", or null.
static Type *elementTypeAt(const Value *Address, const Loop &Nest)
{
  for (const BasicBlock *Block : Nest.blocks())
    for (const Instruction &I : *Block)
      if (const Value *Own = getLoadStorePointerOperand(&I);
          Own && getUnderlyingObject(Own) == getUnderlyingObject(Address))
        return getLoadStoreType(&I);
  return nullptr;
}

/// Return "Bytes" / "Size", if that is exact and needs no division.
static const SCEV *countOf(const SCEV *Bytes, uint64_t Size, ScalarEvolution &SE)
{
  const SCEV *Count = nullptr;
  const SCEV *Rest = nullptr;
  SCEVDivision::divide(SE, Bytes, SE.getConstant(Bytes->getType(), Size), &Count, &Rest);
  // The division takes no account of wrapping.
  const auto *Product = dyn_cast<SCEVMulExpr>(Bytes);
  bool IsExact = (Product && Product->hasNoUnsignedWrap()) ||
                 SE.getUnsignedRangeMax(Count).countl_zero() > Log2_64_Ceil(Size);
  return Rest->isZero() && IsExact ? Count : nullptr;
}

static void moveElement(MemIntrinsic &Call, Type *Element, Value *Index, IRBuilder<> &Builder)
{
  uint64_t Size = Call.getDataLayout().getTypeAllocSize(Element);
  Builder.SetCurrentDebugLocation(Call.getDebugLoc());
  Value *Moved = Constant::getNullValue(Element);
  if (auto *Copy = dyn_cast<MemCpyInst>(&Call))
    Moved = Builder.CreateAlignedLoad(
        Element, Builder.CreateInBoundsGEP(Element, Copy->getRawSource(), Index),
        commonAlignment(Copy->getSourceAlign().valueOrOne(), Size));
  Builder.CreateAlignedStore(Moved, Builder.CreateInBoundsGEP(Element, Call.getRawDest(), Index),
                             commonAlignment(Call.getDestAlign().valueOrOne(), Size));
}

static void makeLoop(MemIntrinsic &Call, Type *Element, Value *Count)
{
  IRBuilder<> Builder(&Call);
  Instruction *End = SplitBlockAndInsertIfThen(
      Builder.CreateICmpSGT(Count, Constant::getNullValue(Count->getType())), &Call, false);
  auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(Count, End->getIterator());
  Body->getParent()->getTerminator()->setDebugLoc(Call.getDebugLoc());
  Builder.SetInsertPoint(Body);
  moveElement(Call, Element, Index, Builder);
}

static Type *structureOf(const MemIntrinsic &Call)
{
  const auto *Bytes = dyn_cast<ConstantInt>(Call.getLength());
  if (!Bytes || Bytes->isZero() || Bytes->getZExtValue() > LargestStructure)
    return nullptr;
  uint64_t Word = commonAlignment(Align(sizeof(uint64_t)), Bytes->getZExtValue()).value();
  return ArrayType::get(Type::getIntNTy(Call.getContext(), Word * CHAR_BIT),
                        Bytes->getZExtValue() / Word);
}

void expandBlockCopies(const Loop &Nest, ScalarEvolution &SE)
{
  SmallVector<std::tuple<MemIntrinsic *, Type *, Value *>> Found;
  for (BasicBlock *Block : Nest.blocks())
    for (Instruction &I : *Block) {
      if (!isPlainBlockCopy(I))
        continue;
      auto &Call = cast<MemIntrinsic>(I);
      Type *Element = elementTypeAt(Call.getRawDest(), Nest);
      if (!Element && isa<MemCpyInst>(Call))
        Element = elementTypeAt(cast<MemCpyInst>(Call).getRawSource(), Nest);
      // Other types have padding, or lose bits on their way through a register.
      bool IsWhole = Element && (Element->isFloatTy() || Element->isDoubleTy() ||
                                 (Element->isIntegerTy() &&
                                  I.getDataLayout().isLegalInteger(Element->getIntegerBitWidth())));
      const SCEV *Count = IsWhole ? countOf(SE.getSCEV(Call.getLength()),
                                            I.getDataLayout().getTypeAllocSize(Element), SE)
                                  : nullptr;
      SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
      if (Count && Expander.isSafeToExpandAt(Count, &I))
        Found.emplace_back(&Call, Element, Expander.expandCodeFor(Count, Count->getType(), &I));
      else if (Type *Structure = Element ? nullptr : structureOf(Call))
        Found.emplace_back(&Call, Structure, nullptr);
    }
  for (auto [Call, Element, Count] : Found) {
    IRBuilder<> Builder(Call);
    if (Count)
      makeLoop(*Call, Element, Count);
    else
      moveElement(*Call, Element, Builder.getInt64(0), Builder);
    Call->eraseFromParent();
  }
}

} // namespace footprint
