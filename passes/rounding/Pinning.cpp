#include "passes/rounding/Pinning.h"

#include "passes/rounding/Contraction.h"
#include "passes/rounding/Extremes.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Lowering.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

static constexpr StringLiteral Note = "footprint.rounding";

bool isMultiplyAdd(const Value &V)
{
  return match(&V, m_Intrinsic<Intrinsic::fmuladd>());
}

void noteRounding(Instruction &I, unsigned Choice)
{
  Constant *Number = ConstantInt::get(Type::getInt8Ty(I.getContext()), Choice);
  I.setMetadata(Note, MDNode::get(I.getContext(), ConstantAsMetadata::get(Number)));
}

/// The code generator multiplies the squares that make up a power from the lowest to the highest.
static std::pair<Value *, Value *> lastFactors(const Instruction &Product, IRBuilder<> &Builder)
{
  Value *Base = Product.getOperand(0);
  const auto *Exponent = dyn_cast<ConstantInt>(Product.getOperand(1));
  if (!Exponent)
    return {Base, Product.getOperand(1)};
  auto Power = [&](uint64_t N) {
    return Builder.CreateIntrinsic(Intrinsic::powi, {Base->getType(), Exponent->getType()},
                                   {Base, ConstantInt::get(Exponent->getType(), N)});
  };
  uint64_t Highest = llvm::bit_floor(Exponent->getZExtValue() - 1);
  return {Power(Exponent->getZExtValue() - Highest), Power(Highest)};
}

/// Return what replaces "I", or null if it stays.
static Value *spellOut(Instruction &I, unsigned Choice)
{
  if (Choice == FirstZero)
    return spellOutExtreme(I);
  IRBuilder<> Builder(&I);
  Builder.setFastMathFlags(I.getFastMathFlags());
  if (Choice == FusedIntrinsic)
    return Builder.CreateFMA(I.getOperand(0), I.getOperand(1), I.getOperand(2));
  if (isMultiplyAdd(I))
    return Builder.CreateFAdd(Builder.CreateFMul(I.getOperand(0), I.getOperand(1)),
                              I.getOperand(2));
  const Instruction *Product = Choice == Separate ? nullptr : productIn(I.getOperand(Choice));
  if (!Product)
    return nullptr;
  bool Subtracts = I.getOpcode() == Instruction::FSub;
  auto [Factor, Other] = lastFactors(*Product, Builder);
  Value *Addend = I.getOperand(1 - Choice);
  if ((Product != I.getOperand(Choice)) != (Subtracts && Choice == 1))
    Factor = Builder.CreateFNeg(Factor);
  if (Subtracts && Choice == 0)
    Addend = Builder.CreateFNeg(Addend);
  return Builder.CreateFMA(Factor, Other, Addend);
}

void pinRounding(ArrayRef<BasicBlock *> NewBlocks)
{
  for (BasicBlock *Block : NewBlocks)
    for (Instruction &I : make_early_inc_range(*Block)) {
      const MDNode *Choice = I.hasMetadataOtherThanDebugLoc() ? I.getMetadata(Note) : nullptr;
      if (!Choice)
        continue;
      I.setHasAllowContract(false);
      if (Value *Exact =
              spellOut(I, mdconst::extract<ConstantInt>(Choice->getOperand(0))->getZExtValue())) {
        I.replaceAllUsesWith(Exact);
        I.eraseFromParent();
      }
    }
}

void forgetRounding(Function &F)
{
  unsigned Kind = F.getContext().getMDKindID(Note);
  for (Instruction &I : instructions(F))
    I.setMetadata(Kind, nullptr);
}

PreservedAnalyses FenceProductsPass::run(Function &F, FunctionAnalysisManager &FAM)
{
  if (!hasGeneratedLoop(F))
    return PreservedAnalyses::all();
  Lowering &Target = FAM.getResult<LoweringAnalysis>(F);
  PreservedAnalyses Preserved = PreservedAnalyses::all();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isProduct(I) || I.hasAllowContract() || !Target.contraction(*I.getType()).Always)
      continue;
    Value *Fence = IRBuilder<>(I.getNextNode()).CreateArithmeticFence(&I, I.getType());
    I.replaceUsesWithIf(Fence, [&](const Use &Each) { return Each.getUser() != Fence; });
    Preserved = PreservedAnalyses::allInSet<CFGAnalyses>();
  }
  return Preserved;
}

} // namespace footprint
