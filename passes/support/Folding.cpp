#include "passes/support/Folding.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

/// Of one object. Looking at all would take quadratic time over a module.
static constexpr unsigned MaxUses = 256;
/// A search that goes deeper ends in doubt.
static constexpr unsigned MaxDepth = 6;

static constexpr StringLiteral LinkedMark = "footprint.lto";

bool isLinkedAsBitcode(const Module &M)
{
  return M.getModuleFlag("EnableSplitLTOUnit") || M.getModuleFlag("ThinLTO") ||
         M.getNamedMetadata(LinkedMark);
}

void setLinkedAsBitcode(Module &M, bool IsSo)
{
  if (IsSo)
    M.getOrInsertNamedMetadata(LinkedMark);
  else if (NamedMDNode *Mark = M.getNamedMetadata(LinkedMark))
    Mark->eraseFromParent();
}

bool mayRoundConstants(const Module &M)
{
  return isLinkedAsBitcode(M) || any_of(M, [](const Function &Each) {
           return Each.isDeclaration() && Each.getReturnType()->isFPOrFPVectorTy() &&
                  !Each.use_empty();
         });
}

bool mayBeSpecialized(const Function &F)
{
  if (!F.hasLocalLinkage() && F.getName() != "main" && isLinkedAsBitcode(*F.getParent()))
    return true;
  return (F.hasLocalLinkage() || !F.hasFnAttribute(Attribute::NoInline)) && !F.use_empty();
}

bool Folding::mayUnrollWhole(const Loop *L) const
{
  // Above the unroller's threshold at -O3, with the bonus that it gives for what then folds.
  constexpr uint64_t MaxInstructions = 1500;
  uint64_t Trips = L ? SE.getSmallConstantMaxTripCount(L) : 0;
  if (!Trips || Trips > MaxInstructions)
    return false;
  uint64_t Size = 0;
  for (const BasicBlock *Block : L->blocks())
    Size += Block->size();
  return Trips * Size <= MaxInstructions;
}

/// Whether some iterations of "L" may get code of their own: by unrolling, perhaps of what its
/// vectors leave over, or by peeling.
bool Folding::mayCopyIterations(const Loop *L) const
{
  return L &&
         (mayUnrollWhole(L) || (L->isInnermost() && SE.getSmallConstantTripCount(L)) || mayPeel(L));
}

bool Folding::mayPeel(const Loop *L) const
{
  if (!L->getLoopLatch())
    return true;
  auto Counts = [&](Value *V) {
    const auto *Walk =
        V->getType()->isIntegerTy() ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(V)) : nullptr;
    return Walk && Walk->getLoop() == L;
  };
  const Instruction *Exit = L->getLatchCmpInst();
  auto InvitesPeeling = [&](const Instruction &I) {
    if (isa<PHINode>(I) && I.getParent() == L->getHeader()) {
      const Value *Next = cast<PHINode>(I).getIncomingValueForBlock(L->getLoopLatch());
      return L->isLoopInvariant(Next) ||
             (isa<PHINode>(Next) && cast<PHINode>(Next)->getParent() == L->getHeader());
    }
    // Unrolling by two settles "i & 1".
    return (isa<ICmpInst, MinMaxIntrinsic>(I) ||
            match(&I, m_CombineOr(m_And(m_Value(), m_Value()), m_IRem(m_Value(), m_Value())))) &&
           &I != Exit && any_of(I.operands(), Counts);
  };
  return L->isInnermost() && any_of(L->blocks(), [&](const BasicBlock *Block) {
           return any_of(*Block, InvitesPeeling);
         });
}

static bool isNeverWritten(const GlobalVariable &Global)
{
  SmallVector<const Value *> Addresses = {&Global};
  unsigned Seen = 0;
  while (!Addresses.empty())
    for (const User *Each : Addresses.pop_back_val()->users()) {
      if (++Seen > MaxUses)
        return true;
      if (isa<GEPOperator>(Each))
        Addresses.push_back(Each);
      else if (isa<StoreInst>(Each) && Each->getOperand(1)->stripInBoundsOffsets() == &Global)
        return false;
    }
  return true;
}

bool isTable(const GlobalVariable &Global)
{
  return Global.hasDefinitiveInitializer() &&
         (Global.isConstant() ||
          (Global.hasLocalLinkage() && !Global.getInitializer()->isNullValue() &&
           isNeverWritten(Global)));
}

/// Return the values that are stored through the very pointer that "Load" uses.
static SmallVector<const Value *> storedAt(const LoadInst &Load)
{
  SmallVector<const Value *> Values;
  const Value *Address = Load.getPointerOperand();
  if (isa<Instruction>(Address))
    for (const User *Each : Address->users())
      if (isa<StoreInst>(Each) && Each->getOperand(1) == Address)
        Values.push_back(Each->getOperand(0));
  return Values;
}

/// Add those that its loop stores anywhere in the same array, as LLVM may find the addresses equal.
SmallVector<const Value *> Folding::forwardedTo(const LoadInst &Load) const
{
  SmallVector<const Value *> Values = storedAt(Load);
  append_range(Values, StoredInLoops.lookup({Loops.getLoopFor(Load.getParent()),
                                             getUnderlyingObject(Load.getPointerOperand())}));
  return Values;
}

/// Whether LLVM may come to know the elements: of a constant array, a static one that keeps its
/// initial values, or a small local one. Callers may pass those, and may be as Clang left them.
bool Folding::mayBeTable(const Value &Address, unsigned Depth) const
{
  constexpr uint64_t MaxLocalBytes = 4096;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Address, Objects);
  auto Follow = [&](const Value *Each) { return mayBeTable(*Each, Depth + 1); };
  return Depth == MaxDepth || any_of(Objects, [&](const Value *Object) {
           if (const auto *Global = dyn_cast<GlobalVariable>(Object))
             return isTable(*Global);
           if (const auto *Local = dyn_cast<AllocaInst>(Object)) {
             std::optional<TypeSize> Bytes = Local->getAllocationSize(Local->getDataLayout());
             return Bytes && Bytes->getKnownMinValue() <= MaxLocalBytes;
           }
           if (const auto *Load = dyn_cast<LoadInst>(Object))
             return any_of(storedAt(*Load), Follow);
           const auto *Formal = dyn_cast<Argument>(Object);
           if (!Formal || !Callee)
             return false;
           const Function *Own = Depth ? Formal->getParent() : Callee;
           return mayBeSpecialized(*Own) &&
                  (Own->hasNUsesOrMore(MaxUses >> (2 * Depth)) ||
                   any_of(Own->users(), [&](const User *Each) {
                     const auto *Call = dyn_cast<CallBase>(Each);
                     return Call && Call->getCalledFunction() == Own &&
                            Call->getFunction() != Own &&
                            Follow(Call->getArgOperand(Formal->getArgNo()));
                   }));
         });
}

/// Whether "Load" walks an array that is no table, and whose values no test may show, in a loop
/// too long to unroll.
bool Folding::readsData(const LoadInst &Load) const
{
  return SCEVExprContains(SE.getSCEV(Load.getOperand(0)),
                          [&](const SCEV *Part) {
                            const auto *Walk = dyn_cast<SCEVAddRecExpr>(Part);
                            return Walk && !mayUnrollWhole(Walk->getLoop());
                          }) &&
         !mayBeTable(*Load.getPointerOperand()) &&
         !Tested.contains(getUnderlyingObject(Load.getPointerOperand()));
}

bool Folding::isKnown(const Value *V) const
{
  const auto *I = dyn_cast<Instruction>(V);
  return I ? Known.contains(I) : Callee || !isa<Argument>(V);
}

bool Folding::decide(const Instruction &I) const
{
  auto IsKnown = [&](const Value *Each) { return isKnown(Each); };
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    const Value *Address = Load->getPointerOperand();
    return Callee ? any_of(forwardedTo(*Load), IsKnown) || (isKnown(Address) && !readsData(*Load))
                  : isKnown(Address) && mayBeTable(*Address);
  }
  if (isa<PHINode>(I))
    return any_of(I.operands(), IsKnown) && (Callee || I.getNumOperands() == 1 ||
                                             mayCopyIterations(Loops.getLoopFor(I.getParent())));
  // A branch on the same test settles it.
  if (Callee && isa<CastInst>(I) && I.getOperand(0)->getType()->isIntegerTy(1))
    return true;
  if (isa<SelectInst>(I))
    return (Callee || isKnown(I.getOperand(0))) && any_of(drop_begin(I.operands()), IsKnown);
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Callee && Call && !(Call->getCalledFunction() && Call->getCalledFunction()->isDeclaration()))
    return true;
  return isa<AllocaInst>(I) ||
         ((Callee || !I.mayReadOrWriteMemory()) && all_of(I.operands(), IsKnown));
}

/// Note the arrays from whose elements "V" is computed.
void Folding::markTested(const Value &V, unsigned Depth)
{
  if (const auto *Load = dyn_cast<LoadInst>(&V))
    Tested.insert(getUnderlyingObject(Load->getPointerOperand()));
  else if (isa<CastInst, BinaryOperator, UnaryOperator, PHINode, FreezeInst>(V) &&
           Depth < MaxDepth / 2)
    for (const Value *Each : cast<Instruction>(V).operands())
      markTested(*Each, Depth + 1);
}

/// Whether "I" may tell a branch the value of an operand. A zero could still have either sign.
static bool maySettle(const Instruction &I)
{
  const auto *Test = dyn_cast<FCmpInst>(&I);
  return Test ? Test->isEquality() && !match(I.getOperand(1), m_AnyZeroFP())
              : isa<ICmpInst, SwitchInst>(I);
}

void Folding::survey(const Instruction &I)
{
  if (const Loop *L = isa<StoreInst>(I) ? Loops.getLoopFor(I.getParent()) : nullptr)
    StoredInLoops[{L, getUnderlyingObject(I.getOperand(1))}].push_back(I.getOperand(0));
  if (Callee && maySettle(I))
    for (const Value *Each : I.operands())
      markTested(*Each, 0);
}

void Folding::propagate(const Function &F)
{
  IsPropagated = true;
  ReversePostOrderTraversal<const Function *> Blocks(&F);
  for (const BasicBlock *Block : Blocks)
    for (const Instruction &I : *Block)
      survey(I);
  for (bool HasGrown = true; std::exchange(HasGrown, false);)
    for (const BasicBlock *Block : Blocks)
      for (const Instruction &I : *Block)
        if (!I.getType()->isVoidTy() && !Known.contains(&I) && decide(I))
          HasGrown |= Known.insert(&I).second;
}

bool Folding::mayBecomeConstant(const Value &V)
{
  if (const auto *I = dyn_cast<Instruction>(&V); I && !IsPropagated)
    propagate(*I->getFunction());
  return isKnown(&V);
}

/// Whether zero is the only constant that "V" may become, as for a sum or a filter's state before
/// any data has reached it. A cycle through "Path" is zero if all that enters it is.
bool Folding::isZeroIfKnown(const Value &V, SmallVectorImpl<const Value *> &Path,
                            unsigned &Steps) const
{
  if (!isKnown(&V) || match(&V, m_CombineOr(m_AnyZeroFP(), m_Zero())) || is_contained(Path, &V))
    return true;
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || ++Steps > MaxUses)
    return false;
  Path.push_back(I);
  scope_exit Leave([&] { Path.pop_back(); });
  auto IsZero = [&](const Value *Each) { return isZeroIfKnown(*Each, Path, Steps); };
  if (const auto *Load = dyn_cast<LoadInst>(I))
    return readsData(*Load) && all_of(forwardedTo(*Load), IsZero);
  if (match(I, m_Intrinsic<Intrinsic::fmuladd>()))
    return (IsZero(I->getOperand(0)) || IsZero(I->getOperand(1))) && IsZero(I->getOperand(2));
  if (I->getOpcode() == Instruction::FMul)
    return any_of(I->operands(), IsZero);
  if (I->getOpcode() == Instruction::FDiv)
    return IsZero(I->getOperand(0));
  return is_contained<unsigned>({Instruction::PHI, Instruction::FAdd, Instruction::FSub,
                                 Instruction::FNeg, Instruction::FPExt, Instruction::FPTrunc},
                                I->getOpcode()) &&
         all_of(I->operands(), IsZero);
}

bool isExactFactor(const Value &V)
{
  const APFloat *Number = nullptr;
  return match(&V, m_APFloat(Number)) && (Number->isZero() || Number->getExactLog2Abs() != INT_MIN);
}

bool Folding::mayBecomeInexactFactor(const Value &V)
{
  return !isExactFactor(V) && mayBecomeOtherThanZero(V);
}

bool Folding::mayBecomeOtherThanZero(const Value &V)
{
  SmallVector<const Value *> Path;
  unsigned Steps = 0;
  return mayBecomeConstant(V) && !isZeroIfKnown(V, Path, Steps);
}

} // namespace footprint
