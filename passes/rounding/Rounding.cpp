#include "passes/rounding/Rounding.h"

#include "passes/prepare/MathsCalls.h"
#include "passes/rounding/Contraction.h"
#include "passes/rounding/Extremes.h"
#include "passes/rounding/OrderedSums.h"
#include "passes/rounding/Pinning.h"
#include "passes/support/Attributes.h"
#include "passes/support/Folding.h"
#include "passes/support/Lowering.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

bool isPowerCall(const CallBase &Call, const TargetLibraryInfo &Library)
{
  // A call that may set errno has no intrinsic.
  LibFunc Which = NotLibFunc;
  return Call.getIntrinsicID() == Intrinsic::pow ||
         (Library.getLibFunc(Call, Which) &&
          is_contained({LibFunc_pow, LibFunc_powf, LibFunc_powl}, Which));
}

bool isInexact(const CallBase &Call, const TargetLibraryInfo &Library)
{
  // A square root that may set errno has no intrinsic.
  return Call.getType()->isFPOrFPVectorTy() && !Call.hasApproxFunc() &&
         !isSquareRoot(Call, Library) &&
         !is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::sqrt, Intrinsic::fabs,
                        Intrinsic::copysign, Intrinsic::minnum, Intrinsic::maxnum,
                        Intrinsic::minimum, Intrinsic::maximum, Intrinsic::floor, Intrinsic::ceil,
                        Intrinsic::trunc, Intrinsic::round, Intrinsic::rint, Intrinsic::nearbyint,
                        Intrinsic::arithmetic_fence},
                       getIntrinsicForCallSite(Call, &Library));
}

static bool mayCallVectorLibrary(const Instruction &I, const TargetLibraryInfo &Library)
{
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->getCalledFunction() && isInexact(*Call, Library) &&
         (Library.isFunctionVectorizable(Call->getCalledFunction()->getName()) ||
          Call->hasFnAttr("vector-function-abi-variant"));
}

bool callsVectorLibrary(const Loop &L, const TargetLibraryInfo &Library)
{
  // It is asked of every access. All vector libraries have exp, so most builds need no search.
  return L.isInnermost() &&
         (Library.isFunctionVectorizable("expf") || Library.isFunctionVectorizable("exp")) &&
         any_of(L.blocks(), [&](const BasicBlock *Block) {
           return any_of(*Block,
                         [&](const Instruction &I) { return mayCallVectorLibrary(I, Library); });
         });
}

namespace
{

/// Predicts what LLVM would do to the original loops.
class Recorder
{
public:
  Recorder(polly::Scop &S, FunctionAnalysisManager &FAM, const Function *Callee,
           bool IsBeforeInlining)
      : S(S), Loops(*S.getLI()), SE(*S.getSE()), Aliases(FAM.getResult<AAManager>(S.getFunction())),
        Costs(FAM.getResult<TargetIRAnalysis>(S.getFunction())),
        Target(FAM.getResult<LoweringAnalysis>(S.getFunction())), Folds(Loops, SE, Callee),
        Sums(S.getFunction(), FAM, IsBeforeInlining),
        Library(FAM.getResult<TargetLibraryAnalysis>(S.getFunction()))
  {
    for (const BasicBlock *Block : S.blocks())
      for (const Instruction &I : *Block)
        if (const auto *Store = dyn_cast<StoreInst>(&I))
          Stores.push_back(Store);
  }

  std::optional<Rejection> record(BasicBlock &Block);
  bool mayNeedInlining(const Instruction &I);

private:
  bool isUntouched(const Instruction &Access, const Loop &L);
  bool isHoisted(const Value &V, const Loop &L);
  const char *doubt(const Instruction &I);
  unsigned choose(const Instruction &I);
  bool mayFold(const Instruction &I, unsigned Choice);
  bool mayTurnConstant(const Value &V, unsigned Depth);
  bool mayFoldCall(const CallBase &Call);
  bool mayChooseOtherZero(const Instruction &I);
  bool mayVectorizeExtreme(const Instruction &I);
  bool hasOpenOperand(const Instruction &Call);
  bool mayHandBackConstant(const Instruction &I);
  const char *doubtOfCall(const Instruction &I);
  bool isAccumulator(const Value &Addend, const Loop &L);
  bool isSum(const Instruction &MultiplyAdd);
  bool staysIn(Value &Address, const Loop &L);
  bool mayVectorizeInOrder(const Instruction &I, unsigned Choice);

  polly::Scop &S;
  const LoopInfo &Loops;
  ScalarEvolution &SE;
  AAResults &Aliases;
  const TargetTransformInfo &Costs;
  Lowering &Target;
  Folding Folds;
  Contractions Sums;
  DenseMap<std::pair<const Value *, const Loop *>, bool> Hoisted;
  const TargetLibraryInfo &Library;
  SmallVector<const StoreInst *> Stores;
};

} // namespace

/// Whether no store in "L" reaches what "Access" does.
bool Recorder::isUntouched(const Instruction &Access, const Loop &L)
{
  return all_of(L.blocks(), [&](const BasicBlock *Block) {
    return all_of(*Block, [&](const Instruction &I) {
      const auto *Store = dyn_cast<StoreInst>(&I);
      return !Store || Aliases.isNoAlias(MemoryLocation::get(Store), MemoryLocation::get(&Access));
    });
  });
}

bool Recorder::isHoisted(const Value &V, const Loop &L)
{
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || !L.contains(I))
    return true;
  if (auto Found = Hoisted.find({I, &L}); Found != Hoisted.end())
    return Found->second;
  bool Answer = !isa<PHINode>(I) && !I->mayHaveSideEffects() &&
                all_of(I->operands(), [&](const Value *Each) { return isHoisted(*Each, L); }) &&
                (!isa<LoadInst>(I) || isUntouched(*I, L));
  return Hoisted[{I, &L}] = Answer;
}

/// A sum after the nest may use a product in it, and would get it through a phi.
const char *Recorder::doubt(const Instruction &I)
{
  if (isProduct(I))
    for (const User *Each : I.users())
      if (const auto *Sum = cast<Instruction>(Each); Sum->getParent() != I.getParent())
        if (const char *Doubt = Sums.doubt(*Sum))
          return Doubt;
  return Sums.doubt(I);
}

unsigned Recorder::choose(const Instruction &I)
{
  if (isMultiplyAdd(I))
    return Target.contraction(*I.getType()).OfIntrinsic ? FusedIntrinsic : Separate;
  return Sums.fusedOperand(I).value_or(Separate);
}

/// LLVM rounds a product of constants by itself, but folds an llvm.fmuladd of three as if fused.
bool Recorder::mayFold(const Instruction &I, unsigned Choice)
{
  if (Choice == Separate && !(isMultiplyAdd(I) && Folds.mayBecomeConstant(*I.getOperand(2))))
    return false;
  const Instruction *Product = isMultiplyAdd(I) ? &I : productIn(I.getOperand(Choice));
  return Product &&
         all_of(seq(Product == &I || isa<BinaryOperator>(Product) ? 2U : 1U), [&](unsigned Side) {
           return Folds.mayBecomeInexactFactor(*Product->getOperand(Side));
         });
}

/// Whether "V" may be a constant in the old loops or the new, where fusion forwards what is stored.
bool Recorder::mayTurnConstant(const Value &V, unsigned Depth)
{
  constexpr unsigned MaxDepth = 4;
  const auto *I = dyn_cast<Instruction>(&V);
  if (Folds.mayBecomeConstant(V))
    return true;
  if (!I || Depth == MaxDepth || isa<PHINode>(I))
    return false;
  const auto *Load = dyn_cast<LoadInst>(I);
  if (!Load)
    return all_of(I->operands(),
                  [&](const Value *Each) { return mayTurnConstant(*Each, Depth + 1); });
  // An element that starts at zero and then gathers a sum is no constant.
  auto Own = make_filter_range(Stores, [&](const StoreInst *Store) {
    return getUnderlyingObject(Store->getPointerOperand()) ==
           getUnderlyingObject(Load->getPointerOperand());
  });
  auto Updates = [&](const StoreInst *Store) {
    return any_of(Store->getPointerOperand()->users(), IsaPred<LoadInst>);
  };
  return none_of(Own, Updates) && any_of(Own, [&](const StoreInst *Store) {
           return Folds.mayBecomeConstant(*Store->getValueOperand());
         });
}

/// LLVM turns pow into other operations if either operand is a constant, and works out the other
/// functions of the maths library by itself if all are. Both round otherwise than the library.
bool Recorder::mayFoldCall(const CallBase &Call)
{
  bool IsPower = isPowerCall(Call, Library);
  auto Turns = [&](const Value *Each) { return !isa<Constant>(Each) && mayTurnConstant(*Each, 0); };
  return any_of(Call.args(), Turns) && (IsPower || all_of(Call.args(), [&](const Value *Each) {
                                          return mayTurnConstant(*Each, 0);
                                        }));
}

/// Of +0 and -0, x86's fmin and fmax give the first, but the second if it is known to be a number.
/// Fusion may show that, by forwarding a constant or an integer that was stored.
bool Recorder::mayChooseOtherZero(const Instruction &I)
{
  return choosesZeroByOrder(I) && !I.hasNoNaNs() &&
         any_of(cast<CallBase>(I).args(), [&](const Value *Each) {
           const auto *Load = dyn_cast<LoadInst>(Each);
           return Load && any_of(Stores, [&](const StoreInst *Store) {
                    const Value *Stored = Store->getValueOperand();
                    const Loop *L = Loops.getLoopFor(Store->getParent());
                    return (match(Stored, m_AnyZeroFP()) || isa<SIToFPInst, UIToFPInst>(Stored)) &&
                           L && !L->contains(Load) &&
                           getUnderlyingObject(Store->getPointerOperand()) ==
                               getUnderlyingObject(Load->getPointerOperand()) &&
                           none_of(Load->getPointerOperand()->users(), IsaPred<StoreInst>);
                  });
         });
}

/// Whether "I" is a running fmin or fmax of a loop that is innermost, or will be once unrolled. In
/// the new code any loop may be, unless "I" can be spelt out.
bool Recorder::mayVectorizeExtreme(const Instruction &I)
{
  if (choosesZeroByOrder(I) && !keepsFirstZero(I))
    for (const Loop *L = Loops.getLoopFor(I.getParent()); L && S.contains(L);
         L = L->getParentLoop())
      if (isRunningExtreme(I, *L, [&](Value &Address) { return staysIn(Address, *L); }))
        return true;
  for (const Loop *L = choosesZeroByOrder(I) ? Loops.getLoopFor(I.getParent()) : nullptr; L;
       L = Folds.mayUnrollWhole(L) ? L->getParentLoop() : nullptr)
    if (all_of(*L, [&](const Loop *Inner) { return Folds.mayUnrollWhole(Inner); }) &&
        isRunningExtreme(
            I, *L, [&](Value &Address) { return SE.isLoopInvariant(SE.getSCEV(&Address), L); }))
      return true;
  return false;
}

/// Whether an operand of "Call" that is no constant may become one throughout its loop.
bool Recorder::hasOpenOperand(const Instruction &Call)
{
  const Loop *L = Loops.getLoopFor(Call.getParent());
  return any_of(cast<CallBase>(Call).args(), [&](const Value *Each) {
    const auto *Load = dyn_cast<LoadInst>(Each);
    return !isa<Constant>(Each) && Folds.mayBecomeConstant(*Each) &&
           (!L || isHoisted(Load ? *Load->getPointerOperand() : *Each, *L));
  });
}

const char *Recorder::doubtOfCall(const Instruction &I)
{
  const auto *Call = dyn_cast<CallBase>(&I);
  if (mayCallVectorLibrary(I, Library))
    return "the vector maths library rounds differently, and new loops would give it other "
           "elements";
  if (Call && isInexact(*Call, Library) && mayFoldCall(*Call))
    return "how a function of the maths library is rounded depends on whether its arguments "
           "become constants";
  if (mayVectorizeExtreme(I))
    return "which of +0 and -0 a running fmin or fmax gives depends on how the compiler vectorises "
           "it";
  return mayChooseOtherZero(I) || hasUnsettledZero(I, Loops.getLoopFor(I.getParent())) ||
                 (choosesZeroByOrder(I) && hasOpenOperand(I))
             ? "which of +0 and -0 fmin and fmax give depends on what the "
               "compiler knows of their arguments"
             : nullptr;
}

/// Whether "I" may give a caller a constant, as the result or in memory. A caller could not follow
/// what a long nest stores, and a zero rounds alike everywhere.
bool Recorder::mayHandBackConstant(const Instruction &I)
{
  if (isa<ReturnInst>(I))
    return I.getNumOperands() && !isa<Constant>(I.getOperand(0)) &&
           Folds.mayBecomeOtherThanZero(*I.getOperand(0));
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!isa<StoreInst, MemTransferInst>(I))
    return Call && Call->getCalledFunction() && !Call->getCalledFunction()->isDeclaration() &&
           !Call->onlyReadsMemory();
  unsigned LongLoops = 0;
  for (const Loop *L = Loops.getLoopFor(I.getParent()); L; L = L->getParentLoop())
    LongLoops += !Folds.mayUnrollWhole(L);
  return LongLoops < 2 && !isa<AllocaInst>(getUnderlyingObject(I.getOperand(Call ? 0 : 1))) &&
         (Call || Folds.mayBecomeOtherThanZero(*I.getOperand(0)));
}

bool Recorder::isSum(const Instruction &MultiplyAdd)
{
  for (const Loop *L = Loops.getLoopFor(MultiplyAdd.getParent()); L; L = L->getParentLoop())
    if (isAccumulator(*MultiplyAdd.getOperand(2), *L))
      return true;
  return false;
}

/// Whether some result may round differently if the function of "I" is not inlined: that of "I"
/// itself, or one that a caller computes from what "I" hands back.
bool Recorder::mayNeedInlining(const Instruction &I)
{
  // Within the module, ConstantFlowPass knows whether a caller cares.
  if (isLinkedAsBitcode(*I.getModule()) && mayHandBackConstant(I))
    return true;
  // A caller's sizes decide whether a sum is vectorised.
  if (isMultiplyAdd(I))
    return !I.hasAllowReassoc() && Target.isKnown() &&
           (mayFold(I, choose(I)) ||
            (choose(I) != Separate && Costs.enableOrderedReductions() && isSum(I)));
  const auto *Call = dyn_cast<CallBase>(&I);
  LibFunc Which = NotLibFunc;
  return Call && (isa<IntrinsicInst>(I) || Library.getLibFunc(*Call, Which)) && doubtOfCall(I);
}

/// Whether "Addend" is a sum that "L" carries in a register, or may once LICM has run.
bool Recorder::isAccumulator(const Value &Addend, const Loop &L)
{
  const auto *I = dyn_cast<Instruction>(&Addend);
  if (!I || !L.contains(I))
    return false;
  if (isMultiplyAdd(*I))
    return isAccumulator(*I->getOperand(2), L);
  if (const auto *Load = dyn_cast<LoadInst>(I))
    return staysIn(*Load->getOperand(0), L) && !isHoisted(*Load, L);
  return isa<PHINode>(I) && I->getParent() == L.getHeader();
}

/// Whether "Address" is the same in all iterations of "L", though loops within it may move it.
bool Recorder::staysIn(Value &Address, const Loop &L)
{
  return !SCEVExprContains(SE.getSCEV(&Address), [&](const SCEV *Part) {
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(Part);
    return Walk && Walk->getLoop() == &L;
  });
}

/// Whether "I" adds to a sum that LLVM may vectorise in order, perhaps once it has unrolled loops.
bool Recorder::mayVectorizeInOrder(const Instruction &I, unsigned Choice)
{
  const Loop *L = Loops.getLoopFor(I.getParent());
  if (Choice == Separate || !L || !Costs.enableOrderedReductions())
    return false;
  Value *Addend = I.getOperand(Choice == FusedIntrinsic ? 2 : 1 - Choice);
  auto Unrolls = [&](const Loop *Inner) { return Folds.mayUnrollWhole(Inner); };
  if (all_of(*L, Unrolls) && isAccumulator(*Addend, *L) &&
      (!L->isInnermost() || Costs.supportsScalableVectors() || !ensureScalarSum(*L, S)))
    return true;
  while (isMultiplyAdd(*Addend))
    Addend = cast<Instruction>(Addend)->getOperand(2);
  auto *Load = dyn_cast<LoadInst>(Addend);
  const auto *Carried = dyn_cast<PHINode>(Addend);
  for (L = L->getParentLoop(); L && all_of(*L, Unrolls); L = L->getParentLoop())
    if (Load ? staysIn(*Load->getPointerOperand(), *L)
             : Carried && any_of(Carried->incoming_values(), IsaPred<PHINode>))
      return true;
  return false;
}

std::optional<Rejection> Recorder::record(BasicBlock &Block)
{
  for (Instruction &I : Block) {
    if (const char *Doubt = doubtOfCall(I))
      return Rejection{Doubt, ""};
    if (choosesZeroByOrder(I) && keepsFirstZero(I) && !isa<Constant>(I.getOperand(0)))
      noteRounding(I, FirstZero);
    // Flags that allow any order leave no bits to keep.
    if (!I.getType()->isFPOrFPVectorTy() ||
        !(isa<BinaryOperator>(I) || isMultiplyAdd(I) || isPower(I) ||
          match(&I, m_Intrinsic<Intrinsic::fma>())) ||
        I.hasAllowReassoc() || !Target.isKnown())
      continue;
    if (Target.hasExcessPrecision(*I.getType()))
      return Rejection{"the x87 rounds a value only when it is stored, and new loops store others",
                       "compile with -msse2"};
    if (const char *Doubt = doubt(I))
      return Rejection{std::string("whether a product is fused with a sum depends on ") + Doubt,
                       "compile with -ffp-contract=off"};
    unsigned Choice = choose(I);
    if (mayFold(I, Choice))
      return Rejection{"how a product of constants and a sum are rounded depends on which loops "
                       "the compiler unrolls or peels",
                       "compile with -ffp-contract=off"};
    if (mayVectorizeInOrder(I, Choice))
      return Rejection{"how a sum of products is rounded on this target depends on whether the "
                       "compiler vectorises it",
                       "compile with -ffp-contract=off"};
    noteRounding(I, Choice);
  }
  return std::nullopt;
}

/// Whether "F" may be inlined into a function for another processor, as with target("fma"). Any
/// function may come to call one whose address is taken.
static bool mayChangeTarget(const Function &F)
{
  auto IsForOther = [&](const Function &Caller) {
    return !Caller.isDeclaration() &&
           Caller.getFnAttribute("target-features") != F.getFnAttribute("target-features");
  };
  return mayBeSpecialized(F) && anyCaller(F, /*IfTooMany=*/true, [&](const Function &Caller) {
           return IsForOther(Caller) ||
                  (Caller.hasAddressTaken() && any_of(*F.getParent(), IsForOther));
         });
}

/// Whether LLVM would inline the original "F" at its only call, and no further.
static bool isInlinedOnce(const Function &F)
{
  // Well within the bonus that the last call of a static function gets.
  constexpr unsigned MaxInstructions = 2000;
  const auto *Call = F.hasOneUse() ? dyn_cast<CallBase>(F.user_back()) : nullptr;
  return Call && Call->getCalledFunction() == &F && F.hasLocalLinkage() && !Call->isNoInline() &&
         !Call->getFunction()->hasOptNone() && !mayBeSpecialized(*Call->getFunction()) &&
         F.getInstructionCount() <= MaxInstructions &&
         AttributeFuncs::areInlineCompatible(*Call->getFunction(), F);
}

std::optional<Rejection> recordRounding(polly::Scop &S, FunctionAnalysisManager &FAM,
                                        const Function &Original, bool IsBeforeInlining)
{
  if (IsBeforeInlining) {
    const auto &Early = FAM.getResult<EarlyContractionAnalysis>(S.getFunction());
    if (!Early.IsCertain || (!Early.IsCertainIfInlined && mayBeSpecialized(Original)) ||
        mayChangeTarget(Original))
      return Rejection{"which products are fused with sums is settled only after inlining",
                       "compile with -ffp-contract=off"};
  }
  bool MayInline = IsBeforeInlining || isLinkedAsBitcode(*Original.getParent());
  Recorder Notes(S, FAM, MayInline ? &Original : nullptr, IsBeforeInlining);
  // A rewritten function is too large to inline, unless it says that it must be.
  if (MayInline && mayBeSpecialized(Original) &&
      any_of(instructions(S.getFunction()),
             [&](const Instruction &I) { return Notes.mayNeedInlining(I); }) &&
      mayRoundConstants(*Original.getParent())) {
    if (!IsBeforeInlining)
      return Rejection{"which operands are constants is settled only when the program is linked",
                       "compile this file without -flto"};
    if (!isInlinedOnce(Original))
      return Rejection{"which operands are constants is settled only after inlining", ""};
    S.getFunction().addFnAttr(Attribute::AlwaysInline);
  }
  for (BasicBlock *Block : S.blocks())
    if (std::optional<Rejection> Obstacle = Notes.record(*Block))
      return Obstacle;
  return std::nullopt;
}

} // namespace footprint
