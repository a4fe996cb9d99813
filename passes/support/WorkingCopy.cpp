#include "passes/support/WorkingCopy.h"

#include "passes/support/LoopProperties.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace footprint
{

/// Loop metadata follows a loop through canonicalisation, which replaces its blocks.
static constexpr StringLiteral Origin = "footprint.origin";

bool canCopy(const Function &F)
{
  return !F.isPresplitCoroutine() &&
         none_of(F, [](const BasicBlock &Block) { return Block.hasAddressTaken(); });
}

WorkingCopy::WorkingCopy(Function &Original, FunctionAnalysisManager &FAM)
    : Original(Original), FAM(FAM),
      Copy(Function::Create(Original.getFunctionType(), GlobalValue::ExternalLinkage,
                            Original.getAddressSpace(), Original.getName() + ".footprint",
                            Original.getParent()))
{
  Copy->copyAttributesFrom(&Original);
  Copy->removeFnAttr(Attribute::OptimizeNone);
  Copy->setSubprogram(Original.getSubprogram());
  copyBody();
}

/// Unlike CloneFunction, this shares the debug information, so that the body can move back.
void WorkingCopy::copyBody()
{
  ValueToValueMapTy Map;
  for (auto [From, To] : zip(Original.args(), Copy->args())) {
    To.setName(From.getName());
    Map[&From] = &To;
  }
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : Original) {
    Blocks.push_back(CloneBasicBlock(&Block, Map, "", Copy));
    Map[&Block] = Blocks.back();
  }
  remapInstructionsInBlocks(Blocks, Map);
  // Shared identifiers would let a pass over the copy delete the original's debug records.
  DenseMap<DIAssignID *, DIAssignID *> Assignments;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      at::remapAssignID(Assignments, I);

  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(*Copy);
  Type *Int32 = Type::getInt32Ty(Copy->getContext());
  for (const Loop *L : FAM.getResult<LoopAnalysis>(Original).getLoopsInPreorder()) {
    setProperty(*Loops.getLoopFor(cast<BasicBlock>(Map[L->getHeader()])), Origin,
                ConstantAsMetadata::get(ConstantInt::get(Int32, OriginalLoops.size())));
    OriginalLoops.push_back(L);
  }
}

WorkingCopy::~WorkingCopy()
{
  FAM.clear(*Copy, Copy->getName());
  Copy->eraseFromParent();
}

const Loop *WorkingCopy::originalOf(const Loop &L) const
{
  std::optional<int> Index = getOptionalIntLoopAttribute(&L, Origin);
  return Index && size_t(*Index) < OriginalLoops.size() ? OriginalLoops[*Index] : nullptr;
}

void WorkingCopy::commit()
{
  for (const Loop *L : FAM.getResult<LoopAnalysis>(*Copy).getLoopsInPreorder())
    removeProperty(*L, Origin);
  FAM.clear(*Copy, Copy->getName());
  FAM.invalidate(Original, PreservedAnalyses::none());
  for (BasicBlock &Block : Original)
    Block.dropAllReferences();
  Original.erase(Original.begin(), Original.end());
  Original.splice(Original.end(), Copy);
  if (Copy->hasFnAttribute(Attribute::AlwaysInline))
    Original.addFnAttr(Attribute::AlwaysInline);
  for (auto [From, To] : zip(Copy->args(), Original.args()))
    From.replaceAllUsesWith(&To);
}

} // namespace footprint
