#include "passes/rounding/Contraction.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace footprint
{

AnalysisKey EarlyContractionAnalysis::Key;

/// A search that passes either limit ends in doubt.
static constexpr unsigned MaxDepth = 6;
static constexpr size_t MaxProducts = 64;

bool isSum(const Value &V)
{
  return match(&V, m_FAdd(m_Value(), m_Value())) || match(&V, m_FSub(m_Value(), m_Value()));
}

bool isPower(const Value &V)
{
  return match(&V, m_Intrinsic<Intrinsic::powi>());
}

bool isProduct(const Value &V)
{
  const APInt *Exponent = nullptr;
  return match(&V, m_FMul(m_Value(), m_Value())) ||
         (match(&V, m_Intrinsic<Intrinsic::powi>(m_Value(), m_APInt(Exponent))) &&
          Exponent->sgt(1));
}

Instruction *productIn(Value *V)
{
  match(V, m_FNeg(m_Value(V)));
  return isProduct(*V) ? dyn_cast<Instruction>(V) : nullptr;
}

void flagProducts(Function &F, FunctionAnalysisManager &FAM)
{
  if (FAM.getResult<LoweringAnalysis>(F).ignoresContractFlag())
    for (Instruction &I : instructions(F))
      if (isProduct(I))
        I.setHasAllowContract(true);
}

static const Value *objectOf(const Value &Access)
{
  return getUnderlyingObject(getLoadStorePointerOperand(&Access));
}

static bool hasStore(const Loop &L, function_ref<bool(const StoreInst &)> Predicate)
{
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return isa<StoreInst>(I) && Predicate(cast<StoreInst>(I));
    });
  });
}

/// Whether "Predicate" holds for both pairs of operands, or for either, in one of the two pairings.
static bool matchOperands(const Instruction &A, const Instruction &B, bool NeedsBoth,
                          function_ref<bool(const Value &, const Value &)> Predicate)
{
  return any_of(seq(2U), [&](unsigned Side) {
    bool First = Predicate(*A.getOperand(0), *B.getOperand(Side));
    return First == NeedsBoth ? Predicate(*A.getOperand(1), *B.getOperand(1 - Side)) : First;
  });
}

Contractions::Contractions(Function &F, FunctionAnalysisManager &FAM, bool IsBeforeInlining)
    : F(F), Loops(FAM.getResult<LoopAnalysis>(F)), SE(FAM.getResult<ScalarEvolutionAnalysis>(F)),
      Target(FAM.getResult<LoweringAnalysis>(F)), Folds(Loops, SE, nullptr),
      IsBeforeInlining(IsBeforeInlining)
{
}

bool Contractions::isContractible(const Instruction &I)
{
  if ((!isSum(I) && !isProduct(I) && !isPower(I)) || I.hasAllowReassoc())
    return false;
  Contraction Rule = Target.contraction(*I.getType());
  // The products of a power have no flags, and the linker's code generator obeys those.
  if (isPower(I))
    return Rule.Always && !isLinkedAsBitcode(*F.getParent());
  return Rule.Always || (Rule.IfFlagged && I.hasAllowContract());
}

const Loop *Contractions::loopOf(const Instruction &I) const
{
  return Loops.getLoopFor(I.getParent());
}

/// Return the products whose innermost loop is that of "I".
const Contractions::Products &Contractions::productsBeside(const Instruction &I)
{
  const Loop *L = loopOf(I);
  auto [Entry, IsNew] = ProductsByLoop.try_emplace(L);
  if (!IsNew)
    return Entry->second;
  for (const BasicBlock *Block : L ? to_vector(L->blocks()) : to_vector(make_pointer_range(F)))
    for (const Instruction &Each : *Block)
      if (isProduct(Each) && loopOf(Each) == L)
        Entry->second.push_back(&Each);
  return Entry->second;
}

const Instruction *Contractions::candidate(Value *Operand)
{
  const Instruction *Product = productIn(Operand);
  return Product && isContractible(*Product) ? Product : nullptr;
}

std::optional<unsigned> Contractions::fusedOperand(const Instruction &Sum)
{
  if (!isSum(Sum) || !isContractible(Sum))
    return std::nullopt;
  for (unsigned Side : seq(2U))
    if (const Instruction *Product = candidate(Sum.getOperand(Side));
        Product && Product->getParent() == Sum.getParent() &&
        (Target.contraction(*Sum.getType()).IfShared ||
         (Product->hasOneUse() && Sum.getOperand(Side)->hasOneUse())))
      return Side;
  return std::nullopt;
}

/// Whether "L" stores to the address of "Load", or to an array that an inner loop reads through it.
bool Contractions::isOverwritten(const LoadInst &Load, const Loop &L) const
{
  const Loop *Own = loopOf(Load);
  bool Sweeps = Own != &L && !Own->isLoopInvariant(Load.getPointerOperand());
  return hasStore(L, [&](const StoreInst &Store) {
    return Store.getPointerOperand() == Load.getPointerOperand() ||
           (Sweeps && objectOf(Store) == objectOf(Load));
  });
}

/// Whether "I" maps several iterations of "L" to one value, as i/8 and i&1 do. It may then be the
/// same in each lane of a vector, in each copy of an unrolled body, or in each vector.
static bool mayRepeat(const Instruction &I, const Loop &L, ScalarEvolution &SE)
{
  const APInt *Mask = nullptr;
  bool OnlyWidens =
      (isa<PossiblyExactOperator>(I) && I.isExact()) ||
      (match(&I, m_And(m_Value(), m_APInt(Mask))) && Mask->isMask() && Mask->countr_one() >= 31);
  bool Merges = I.isIntDivRem() || isa<ICmpInst, MinMaxIntrinsic>(I) ||
                is_contained<unsigned>({Instruction::LShr, Instruction::AShr, Instruction::And},
                                       I.getOpcode()) ||
                (isa<TruncInst>(I) && I.getType()->getScalarSizeInBits() < 8);
  return Merges && !OnlyWidens && SE.isSCEVable(I.getOperand(0)->getType()) &&
         SE.hasComputableLoopEvolution(SE.getSCEV(I.getOperand(0)), &L);
}

/// Whether "V" is the same in each iteration of "L" if no arrays overlap, as the vectoriser checks.
/// The loops inside "L" count as unrolled.
bool Contractions::mayBeInvariant(const Value &V, const Loop &L, unsigned Depth)
{
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I || !L.contains(I) || Depth == 2 * MaxDepth || mayRepeat(*I, L, SE))
    return true;
  if (isa<PHINode>(I))
    return I->getParent() != L.getHeader();
  if (const auto *Load = dyn_cast<LoadInst>(I); Load && isOverwritten(*Load, L))
    return false;
  return all_of(I->operands(),
                [&](const Value *Each) { return mayBeInvariant(*Each, L, Depth + 1); });
}

bool Contractions::mayBeHoisted(const Instruction &Product)
{
  // A loop of this many iterations may be unrolled whole once it is vectorised.
  constexpr unsigned MaxTrips = 512;
  for (const Loop *L = loopOf(Product); L; L = L->getParentLoop()) {
    if (mayBeInvariant(Product, *L))
      return true;
    unsigned Trips = SE.getSmallConstantTripCount(L);
    if ((!Trips || Trips > MaxTrips) && !Folds.mayUnrollWhole(L))
      break;
  }
  return false;
}

/// Whether each iteration's "Product" will still be stored, which keeps it from being fused.
bool Contractions::staysStored(const Instruction &Product)
{
  const Loop *L = loopOf(Product);
  if (!L || Target.contraction(*Product.getType()).IfShared)
    return false;
  return any_of(Product.users(), [&](const User *Each) {
    const auto *Store = dyn_cast<StoreInst>(Each);
    if (!Store || Store->getParent() != Product.getParent() ||
        mayBeInvariant(*Store->getPointerOperand(), *L))
      return false;
    const Value *Object = objectOf(*Store);
    return !IsBeforeInlining || (isa<Argument>(Object) && !hasStore(*L, [&](const StoreInst &Next) {
                                   return &Next != Store && objectOf(Next) == Object;
                                 }));
  });
}

/// Return how many elements apart two loads or two stores are, if that is a constant.
std::optional<uint64_t> Contractions::distance(const Value &A, const Value &B)
{
  if (!isa<LoadInst, StoreInst>(A) || A.getValueID() != B.getValueID() ||
      objectOf(A) != objectOf(B))
    return std::nullopt;
  auto AddressOf = [&](const Value &Access) {
    return SE.getSCEV(cast<Instruction>(Access).getOperand(isa<StoreInst>(Access) ? 1 : 0));
  };
  std::optional<APInt> Bytes = SE.computeConstantDifference(AddressOf(A), AddressOf(B));
  if (!Bytes)
    return std::nullopt;
  return Bytes->abs().getLimitedValue() / F.getDataLayout().getTypeStoreSize(getLoadStoreType(&A));
}

/// Return the value of an earlier iteration that "V" holds, or else "V".
const Value &Contractions::carried(const Value &V) const
{
  const Value *Source = &V;
  for (unsigned Step = 0; Step < MaxDepth; Step++) {
    const auto *Phi = dyn_cast<PHINode>(Source);
    if (!Phi || !Loops.isLoopHeader(Phi->getParent()) || !loopOf(*Phi)->getLoopLatch())
      break;
    Source = Phi->getIncomingValueForBlock(loopOf(*Phi)->getLoopLatch());
  }
  return *Source;
}

/// Whether "A" and "B" may be found equal, in one iteration or in two that are unrolled together.
bool Contractions::mayCoincide(const Value &A, const Value &B, unsigned Depth)
{
  constexpr uint64_t MaxUnrolled = 64;
  const auto *First = dyn_cast<Instruction>(&carried(A));
  const auto *Second = dyn_cast<Instruction>(&carried(B));
  if (&A == &B || !First || !Second || First == Second)
    return &carried(A) == &carried(B);
  if (First->getOpcode() != Second->getOpcode())
    return false;
  if (isa<LoadInst>(First))
    return distance(*First, *Second).value_or(MaxUnrolled) < MaxUnrolled;
  auto Coincide = [&](const Value &X, const Value &Y) { return mayCoincide(X, Y, Depth + 1); };
  return Depth == MaxDepth / 2 || !isa<BinaryOperator>(First) ||
         matchOperands(*First, *Second, /*NeedsBoth=*/true, Coincide);
}

/// Whether the SLP vectoriser may gain by computing two factors as one vector.
bool Contractions::mayPack(const Value &A, const Value &B)
{
  const auto *First = dyn_cast<Instruction>(&carried(A));
  const auto *Second = dyn_cast<Instruction>(&carried(B));
  if (!First || !Second || &A == &B || First->getParent() != Second->getParent())
    return false;
  if (isa<LoadInst>(First) || isa<LoadInst>(Second))
    return First == Second || distance(*First, *Second) == 1U;
  return First->getOpcode() == Second->getOpcode() || (isSum(*First) && isSum(*Second));
}

/// Whether "Load" may be replaced by a product that was stored, and the store then be removed. The
/// last store of an inner loop may sink out of it.
bool Contractions::mayBeForwarded(const LoadInst &Load)
{
  auto Feeds = [&](const Instruction &Beside, bool IsInner) {
    const Products &All = productsBeside(Beside);
    return All.size() > MaxProducts || any_of(All, [&](const Instruction *Product) {
             return !staysStored(*Product) && any_of(Product->users(), [&](const User *Each) {
               return isa<StoreInst>(Each) && objectOf(*Each) == objectOf(Load) &&
                      (!IsInner || mayBeInvariant(*Each->getOperand(1), *loopOf(Beside)));
             });
           });
  };
  const Loop *Own = loopOf(Load);
  return Feeds(Load, false) || (Own && any_of(*Own, [&](const Loop *Inner) {
                                  return Feeds(Inner->getHeader()->front(), true);
                                }));
}

/// Whether "Operand" may turn out to be a product next to "Sum", once branches or loops are gone.
bool Contractions::mayBecomeProduct(Value &Operand, const Instruction &Sum, unsigned Depth)
{
  auto *I = dyn_cast<Instruction>(&Operand);
  if (!I)
    return false;
  if (const Instruction *Product = candidate(I)) {
    const Loop *Own = loopOf(*Product);
    bool MayMeet =
        Own == loopOf(Sum) || Folds.mayUnrollWhole(Own && !Own->contains(&Sum) ? Own : loopOf(Sum));
    return MayMeet && !staysStored(*Product);
  }
  if (isPower(*I) && isContractible(*I) && !isa<Constant>(I->getOperand(1)))
    return IsBeforeInlining || Folds.mayBecomeConstant(*I->getOperand(1));
  if (const auto *Load = dyn_cast<LoadInst>(I))
    return mayBeForwarded(*Load);
  // A divisor may turn out to be 1, and a sum of two widened numbers that is narrowed needs
  // neither.
  bool MayVanish = (I->getOpcode() == Instruction::FDiv && isa<Instruction>(I->getOperand(1)) &&
                    Folds.mayBecomeConstant(*I->getOperand(1))) ||
                   (isa<FPExtInst>(I) && any_of(Sum.users(), IsaPred<FPTruncInst>));
  if (!MayVanish && !isa<PHINode, SelectInst, UnaryOperator>(I))
    return false;
  return Depth == MaxDepth || any_of(I->operands(), [&](Value *Each) {
           return mayBecomeProduct(*Each, Sum, Depth + 1);
         });
}

/// Return by how many elements "Access" moves in an iteration of "L", if that is a constant.
static std::optional<int64_t> stepOf(Instruction &Access, const Loop &L, ScalarEvolution &SE)
{
  const SCEV *Address = SE.getSCEV(getLoadStorePointerOperand(&Access));
  if (SE.isLoopInvariant(Address, &L))
    return 0;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Address);
  const auto *Bytes = Walk ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE)) : nullptr;
  TypeSize Size = Access.getDataLayout().getTypeAllocSize(getLoadStoreType(&Access));
  if (!Bytes || Size.isZero())
    return std::nullopt;
  return Bytes->getAPInt().getSExtValue() / int64_t(Size.getKnownMinValue());
}

/// The vectoriser reverses or interleaves the lanes of accesses with short steps other than 1.
/// Later passes move those shuffles, and may leave one between a product and "Sum".
bool Contractions::mayBeShuffled(const Instruction &Sum)
{
  constexpr int64_t MaxInterleaved = 8;
  const Loop *L = loopOf(Sum);
  auto IsAccumulator = [&](const Value *Each) { return &carried(*Each) == &Sum; };
  if (!L || !L->isInnermost() || any_of(Sum.operands(), IsAccumulator))
    return false;
  bool HasShuffle = false;
  bool AllCancel = productsBeside(Sum).size() == 1;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I)) {
        std::optional<int64_t> Step = stepOf(I, *L, SE);
        HasShuffle |=
            Step && (*Step < 0 ? *Step >= -MaxInterleaved : *Step > 1 && *Step <= MaxInterleaved);
        AllCancel &= Step == 0 || Step == -1;
      }
  return HasShuffle && !AllCancel;
}

/// Return the number that "Product" is a power of, or else "Product".
static const Value &baseOf(const Value &Product)
{
  Value *Base = nullptr;
  return isPower(Product) ? baseOf(*cast<CallBase>(Product).getArgOperand(0))
         : match(&Product, m_FMul(m_Value(Base), m_Deferred(Base))) ? baseOf(*Base)
                                                                    : Product;
}

const char *Contractions::doubtFromNeighbors(const Instruction &Product)
{
  if (productsBeside(Product).size() > MaxProducts)
    return "what the compiler makes of a loop with so many products";
  // One in an inner loop may be hoisted to it.
  for (const Loop *Inner :
       loopOf(Product) ? loopOf(Product)->getSubLoops() : std::vector<Loop *>()) {
    const Products &Within = productsBeside(Inner->getHeader()->front());
    if (Within.size() > MaxProducts ||
        any_of(Within, [&](const Instruction *Other) { return mayCoincide(Product, *Other); }))
      return "whether the compiler shares it with an equal product";
  }
  auto Pack = [&](const Value &A, const Value &B) { return mayPack(A, B); };
  // A power is made from lower ones.
  auto MayBePartOf = [&](const Instruction &Part, const Instruction &Power) {
    return isPower(Power) && all_of(seq(isPower(Part) ? 1U : 2U), [&](unsigned Side) {
             return mayCoincide(baseOf(*Part.getOperand(Side)), baseOf(Power));
           });
  };
  for (const Instruction *Other : productsBeside(Product)) {
    if (Other == &Product || Other->getType() != Product.getType())
      continue;
    if (mayCoincide(Product, *Other) || MayBePartOf(Product, *Other) ||
        MayBePartOf(*Other, Product))
      return "whether the compiler shares it with an equal product";
    if (Other->getParent() == Product.getParent() &&
        matchOperands(Product, *Other, /*NeedsBoth=*/false, Pack))
      return "whether the compiler puts it in a vector with a neighbouring product";
  }
  return nullptr;
}

static void findPhis(const Value &V, unsigned Depth, SmallVectorImpl<const PHINode *> &Found)
{
  if (const auto *Phi = dyn_cast<PHINode>(&V); Phi && V.getType()->isFloatingPointTy())
    Found.push_back(Phi);
  else if (Depth && isa<BinaryOperator, UnaryOperator, CastInst>(V))
    for (const Value *Each : cast<Instruction>(V).operands())
      findPhis(*Each, Depth - 1, Found);
}

/// The SLP vectoriser packs the phis of a block, such as a sum and a sum of squares. What is
/// computed from both may stay in that vector, with a shuffle between "Product" and "Sum".
static bool mayShareVector(const Instruction &Product, const Instruction &Sum)
{
  constexpr unsigned Depth = 3;
  SmallVector<const PHINode *> OfProduct;
  SmallVector<const PHINode *> OfSum;
  findPhis(Product, Depth, OfProduct);
  for (const Value *Each : Sum.operands())
    if (Each != &Product)
      findPhis(*Each, Depth, OfSum);
  return any_of(OfProduct, [&](const PHINode *First) {
    return any_of(OfSum, [&](const PHINode *Second) {
      return First != Second && First->getParent() == Second->getParent();
    });
  });
}

/// Whether the SLP vectoriser may pack "Sum" with another, and "Product" with what that one adds.
/// It would compute both operations on the whole vector, and blend them.
bool Contractions::mayBeBlended(const Instruction &Product, const Instruction &Sum)
{
  auto AreAdjacent = [&](const Value &A, const Value &B) { return distance(A, B) == 1U; };
  return any_of(*Sum.getParent(), [&](const Instruction &Other) {
    return &Other != &Sum && isSum(Other) && !is_contained(Other.operands(), &Sum) &&
           any_of(Other.operands(), [&](const Value *Each) {
             const auto *Term = dyn_cast<BinaryOperator>(Each);
             return Term && !is_contained(Sum.operands(), &Other) &&
                    matchOperands(Product, *Term, /*NeedsBoth=*/false, AreAdjacent);
           });
  });
}

/// Adjacent stores make that vectoriser pack all that they are computed from, however it differs.
bool Contractions::storesNeighbors(const Loop &L)
{
  auto [Entry, IsNew] = NeighborsStored.try_emplace(&L);
  if (IsNew && L.isInnermost())
    Entry->second = hasStore(L, [&](const StoreInst &First) {
      return hasStore(L, [&](const StoreInst &Second) { return distance(First, Second) == 1U; });
    });
  return Entry->second;
}

/// Whether the code generator may split the block at "I": a square root that may set errno, a long
/// division that it tries as a short one, or a choice that is lopsided or has a slow outcome.
static bool mayGetBranch(const Instruction &I)
{
  auto IsSlow = [](const Value *Each) {
    const auto *Outcome = dyn_cast<Instruction>(Each);
    return Outcome &&
           (Outcome->isIntDivRem() || isa<CallInst>(Outcome) ||
            is_contained<unsigned>({Instruction::FDiv, Instruction::FRem}, Outcome->getOpcode()));
  };
  if (isa<SelectInst>(I))
    return I.hasMetadata(LLVMContext::MD_prof) || any_of(drop_begin(I.operands()), IsSlow);
  if (I.isIntDivRem())
    return !isa<Constant>(I.getOperand(1));
  return isa<CallInst>(I) && !isa<IntrinsicInst>(I) && I.getType()->isFloatingPointTy();
}

const char *Contractions::doubtOf(const Instruction &Product, const Instruction &Sum)
{
  const Loop *L = loopOf(Sum);
  bool FusesShared = Target.contraction(*Sum.getType()).IfShared;
  if (L && !L->contains(&Product) && !mayBeInvariant(Sum, *L) && !Folds.mayPeel(L) &&
      !(FusesShared && Folds.mayUnrollWhole(L)))
    return nullptr;
  if (staysStored(Product))
    return nullptr;
  if (Product.getParent() != Sum.getParent() || (L && any_of(*Sum.getParent(), mayGetBranch)))
    return "whether the compiler removes a branch between them";
  if (mayBeHoisted(Product))
    return "whether the compiler hoists it out of a loop";
  auto IsArithmetic = [&](const User *Each) {
    return isa<BinaryOperator>(Each) && cast<Instruction>(Each)->getParent() == Sum.getParent();
  };
  if (!Product.hasOneUse() && (IsBeforeInlining || !all_of(Product.users(), IsArithmetic)))
    return "whether its other uses remain";
  if (const char *Doubt = doubtFromNeighbors(Product))
    return Doubt;
  return mayBeShuffled(Sum) || mayShareVector(Product, Sum) || mayBeBlended(Product, Sum) ||
                 (L && storesNeighbors(*L))
             ? "where the vectoriser reorders the lanes of its vectors"
             : nullptr;
}

/// The code generator turns x*2 into x + x, and prefers the product with fewer uses.
static bool isPlainRival(const Instruction &Product, const Value &Operand)
{
  return &Product == &Operand && Product.hasOneUse() &&
         !match(Product.getOperand(1), m_CombineOr(m_SpecificFP(2), m_SpecificFP(-2)));
}

/// Whether a factor of "I" may turn out to be 1 in some iterations, which removes the product.
bool Contractions::mayLoseFactor(const Instruction &I)
{
  return any_of(seq(2U), [&](unsigned Side) {
    return isa<Instruction>(I.getOperand(Side)) && Folds.mayBecomeConstant(*I.getOperand(Side));
  });
}

const char *Contractions::doubt(const Instruction &Sum)
{
  constexpr const char *Unrolling =
      "which loops the compiler unrolls and which branches it removes";
  auto HasProduct = [&](const Instruction &I) {
    return any_of(I.operands(), [&](Value *Each) { return candidate(Each) != nullptr; });
  };
  if (match(&Sum, m_Intrinsic<Intrinsic::fma>()))
    return HasProduct(Sum) && mayLoseFactor(Sum) ? Unrolling : nullptr;
  if (!isSum(Sum) || !isContractible(Sum))
    return nullptr;
  unsigned Rivals = 0;
  bool ArePlain = !IsBeforeInlining;
  for (Value *Operand : Sum.operands()) {
    const Instruction *Product = candidate(Operand);
    if (!Product) {
      if (mayBecomeProduct(*Operand, Sum))
        return Unrolling;
      continue;
    }
    if (const char *Doubt = doubtOf(*Product, Sum))
      return Doubt;
    if (mayLoseFactor(*Product) &&
        (HasProduct(*Product) || (candidate(Sum.getOperand(0)) && candidate(Sum.getOperand(1)))))
      return Unrolling;
    Rivals += Product->getParent() == Sum.getParent();
    ArePlain &= isPlainRival(*Product, *Operand);
  }
  return Rivals == 2 && !ArePlain ? "which of two products the compiler prefers" : nullptr;
}

EarlyContractionAnalysis::Result EarlyContractionAnalysis::run(Function &F,
                                                               FunctionAnalysisManager &FAM)
{
  Contractions Early(F, FAM, /*IsBeforeInlining=*/true);
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  Folding Folds(Loops, FAM.getResult<ScalarEvolutionAnalysis>(F), nullptr);
  bool HasProduct = false;
  bool HasSum = false;
  bool MayMeetCaller = false;
  bool MayBeUnrolled = false;
  for (const Instruction &I : instructions(F)) {
    if (!Early.isContractible(I))
      continue;
    if (Early.doubt(I))
      return {true, false, false};
    const Loop *L = Loops.getLoopFor(I.getParent());
    (isSum(I) ? HasSum : HasProduct) = true;
    MayMeetCaller |= !L;
    MayBeUnrolled |= Folds.mayUnrollWhole(L);
  }
  // A caller's constants can make any loop short.
  bool MayFuse = HasProduct && HasSum;
  return {MayFuse, !(MayFuse && MayBeUnrolled), !MayFuse && !MayMeetCaller};
}

} // namespace footprint
