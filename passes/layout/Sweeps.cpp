// A module's loops for the layout stage, and how subscripts move in them. Scalar evolution needs
// variables in registers, so it looks at a copy of each function.
#include "passes/layout/RowChecks.h"
#include "passes/layout/Storage.h"
#include "passes/support/Folding.h"
#include "passes/support/Names.h"
#include "passes/support/WorkingCopy.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace footprint
{

/// Marks an instruction, so that its copy leads back to its accesses.
static constexpr StringLiteral Tag = "footprint.access";
/// Expressions looked at for one subscript.
static constexpr unsigned MaxSteps = 256;

using FunctionMap = MapVector<Function *, fp_surveyed_function *>;
using AccessList = SmallVector<std::pair<Storage *, Access *>, 1>;

namespace
{
class Sweeps
{
public:
  Sweeps(const WorkingCopy &Copy, FunctionAnalysisManager &FAM, fp_survey &Survey)
      : Copy(Copy), Loops(FAM.getResult<LoopAnalysis>(Copy.function())),
        SE(FAM.getResult<ScalarEvolutionAnalysis>(Copy.function())), Bounds(Copy.function(), FAM),
        Folds(Loops, SE, &Copy.function()), Survey(Survey)
  {
  }
  void addLoops(fp_surveyed_function *Own);
  fp_surveyed_loop *loopAround(const Instruction &I) const;
  void addReference(Storage &S, Access &Original, Instruction &I);
  void findCalls(const FunctionMap &Functions);

private:
  fp_subscript subscriptOf(const SCEV *Expression);
  fp_subscript subscriptOf(Value *V);
  fp_subscript productOf(const SCEVMulExpr &Product);
  fp_subscript unknown(Value *V);
  bool settleRow(Storage &S, Access &Original, const Address &Where, Instruction &I);
  void noteConstants(Storage &S, const Access &Original, const fp_surveyed_reference &Reference,
                     const Instruction &I);

  const WorkingCopy &Copy;
  const LoopInfo &Loops;
  ScalarEvolution &SE;
  ColumnBounds Bounds;
  Folding Folds;
  fp_survey &Survey;
  DenseMap<const Loop *, fp_surveyed_loop *> Surveyed;
  SmallPtrSet<const Loop *, 4> Calling; ///< loops that call a user of some array
  DenseMap<const Value *, uint64_t> Numbers;
  unsigned Steps = 0;
};
} // namespace

static unsigned movingLoops(const fp_subscript &S)
{
  unsigned Moving = 0;
  for (unsigned D = 0; D < FP_MAX_DEPTH; D++)
    Moving |= unsigned(fp_subscript_moves(&S, D)) << D;
  return Moving;
}

static unsigned depthOf(const Loop &L)
{
  return std::min<unsigned>(L.getLoopDepth(), FP_MAX_DEPTH) - 1;
}

static int64_t typicalValue(const fp_subscript &S)
{
  return S.key ? int64_t(FP_TYPICAL_SIZE) : S.constant;
}

/// As in "if (...) x[k++] = ...".
static bool counts(const PHINode &Counter, const Value *V, unsigned Depth)
{
  if (Depth && V == &Counter)
    return true;
  const auto *I = dyn_cast<Instruction>(V);
  return I && Depth < 6 && (isa<PHINode, SelectInst>(I) || I->getOpcode() == Instruction::Add) &&
         any_of(I->operands(), [&](const Value *Each) { return counts(Counter, Each, Depth + 1); });
}

fp_subscript Sweeps::unknown(Value *V)
{
  fp_subscript Result{};
  Result.key = fp_mix(0, Numbers.try_emplace(V, Numbers.size()).first->second);
  auto *I = dyn_cast<Instruction>(V);
  const Loop *L = I ? Loops.getLoopFor(I->getParent()) : nullptr;
  if (!L)
    return Result;
  if (auto *Phi = dyn_cast<PHINode>(I); Phi && Loops.isLoopHeader(Phi->getParent())) {
    if (counts(*Phi, Phi, 0))
      Result.steps[depthOf(*L)] = 1;
    else
      Result.scatters = (2U << depthOf(*L)) - 1;
    return Result;
  }
  // Two loads of p[i] are one index.
  Result.key = I->getOpcode();
  for (Value *Operand : I->operands()) {
    fp_subscript Part = subscriptOf(Operand);
    // Clamping, halving and wrapping around keep neighbours together.
    if (movingLoops(Part) && !Operand->getType()->isIntegerTy(1) &&
        (isa<PHINode, SelectInst>(I) || I->isIntDivRem() || I->isShift() ||
         I->getOpcode() == Instruction::And))
      return Part;
    Result.key = fp_mix(fp_mix(Result.key, Part.key), Part.constant);
    for (int64_t Step : Part.steps)
      Result.key = fp_mix(Result.key, Step);
    Result.scatters |= movingLoops(Part);
  }
  if (isa<CallBase>(I) && !Result.scatters)
    Result.scatters = (2U << depthOf(*L)) - 1;
  return Result;
}

fp_subscript Sweeps::productOf(const SCEVMulExpr &Product)
{
  fp_subscript Result = subscriptOf(Product.getOperand(0));
  for (const SCEV *Each : drop_begin(Product.operands())) {
    fp_subscript Factor = subscriptOf(Each);
    if (movingLoops(Factor) || (!movingLoops(Result) && Factor.key))
      std::swap(Result, Factor);
    fp_subscript Scaled{};
    fp_subscript_add(&Scaled, &Result, typicalValue(Factor));
    Scaled.scatters |= movingLoops(Factor);
    Result = Scaled;
  }
  return Result;
}

fp_subscript Sweeps::subscriptOf(const SCEV *Expression)
{
  fp_subscript Result{};
  if (++Steps > MaxSteps)
    return Result;
  if (const auto *Known = dyn_cast<SCEVConstant>(Expression)) {
    fp_subscript One{};
    One.constant = 1;
    fp_subscript_add(&Result, &One, Known->getAPInt().trySExtValue().value_or(0));
  } else if (const auto *Unknown = dyn_cast<SCEVUnknown>(Expression)) {
    Result = unknown(Unknown->getValue());
  } else if (const auto *Product = dyn_cast<SCEVMulExpr>(Expression)) {
    Result = productOf(*Product);
  } else if (const auto *Chain = dyn_cast<SCEVAddRecExpr>(Expression)) {
    Result = subscriptOf(Chain->getStart());
    Result.steps[depthOf(*Chain->getLoop())] = typicalValue(subscriptOf(Chain->getOperand(1)));
  } else if (const auto *Quotient = dyn_cast<SCEVUDivExpr>(Expression)) {
    Result = subscriptOf(Quotient->getLHS());
    for (int64_t &Step : Result.steps)
      Step /= std::max<int64_t>(1, typicalValue(subscriptOf(Quotient->getRHS())));
  } else {
    // A sum; or a cast, a minimum or a maximum, which is mostly its moving side.
    for (const SCEV *Each : Expression->operands()) {
      fp_subscript Part = subscriptOf(Each);
      if (isa<SCEVAddExpr>(Expression))
        fp_subscript_add(&Result, &Part, 1);
      else if (!movingLoops(Result))
        Result = Part;
    }
  }
  return Result;
}

fp_subscript Sweeps::subscriptOf(Value *V)
{
  if (SE.isSCEVable(V->getType()))
    return subscriptOf(SE.getSCEV(V));
  return ++Steps > MaxSteps ? fp_subscript{} : unknown(V);
}

void Sweeps::addLoops(fp_surveyed_function *Own)
{
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    fp_surveyed_loop *Parent = Surveyed.lookup(L->getParentLoop());
    fp_surveyed_loop *Added = fp_survey_add_loop(&Survey, Own, Parent);
    Surveyed[L] = Added ? Added : Parent;
    if (!Added)
      continue;
    Added->position = positionOf(L->getStartLoc());
    Added->origin = const_cast<Loop *>(Copy.originalOf(*L));
    // A loop that has not been rotated tests once more than it runs.
    if (unsigned Tests = SE.getSmallConstantTripCount(L))
      Added->trips = Tests - (L->getLoopLatch() && !L->isLoopExiting(L->getLoopLatch()));
  }
}

fp_surveyed_loop *Sweeps::loopAround(const Instruction &I) const
{
  return Surveyed.lookup(Loops.getLoopFor(I.getParent()));
}

/// Return the original's address with the copy's indices, some of which have become constants.
static std::optional<Address> copiedAddress(Value *Original, Value *Copied,
                                            const DataLayout &Layout)
{
  std::optional<Address> Where = addressOf(Original, Layout);
  size_t Next = 0;
  for (auto *Step = dyn_cast<GEPOperator>(Original); Where && Step;
       Step = dyn_cast<GEPOperator>(Step->getPointerOperand())) {
    auto *Twin = dyn_cast<GEPOperator>(Copied);
    if (!Twin || Twin->getSourceElementType() != Step->getSourceElementType() ||
        Twin->getNumIndices() != Step->getNumIndices())
      return std::nullopt;
    for (auto [Index, Same] : zip(Step->indices(), Twin->indices()))
      if (!isa<ConstantInt>(Index))
        Where->Terms[Next++].Index = Same;
    Copied = Twin->getPointerOperand();
  }
  return Where;
}

/// Return the column if it is one subscript of the row's own type, as in C's a[i][j].
static Value *typedColumn(const Storage &S, const Address &Where)
{
  auto IsColumn = [&](const Address::Term &Each) { return Each.Scale % S.rowBytes() != 0; };
  const auto *Column = find_if(Where.Terms, IsColumn);
  bool IsTyped = count_if(Where.Terms, IsColumn) == 1 && Column->Scale == S.Array->element_bytes &&
                 int64_t(Column->Extent) * Column->Scale == S.rowBytes() &&
                 mod(Where.Constant, S.rowBytes()) < S.Array->element_bytes;
  return IsTyped ? Column->Index : nullptr;
}

/// Find the row that the address's constant stands for. Return whether a new layout would check the
/// column at each access, and not once before a loop.
bool Sweeps::settleRow(Storage &S, Access &Original, const Address &Where, Instruction &I)
{
  int64_t Row = S.rowBytes();
  ConstantRange Bytes(APInt(128, Where.Constant, /*isSigned=*/true));
  for (const Address::Term &Each : Where.Terms)
    if (Each.Scale % Row)
      Bytes =
          Bytes.add(Bounds.rangeAt(Each.Index, I).signExtend(128).multiply(APInt(128, Each.Scale)));
  std::optional<int64_t> Low = Bytes.getSignedMin().trySExtValue();
  std::optional<int64_t> High = Bytes.getSignedMax().trySExtValue();
  if (Low && High && divideFloorSigned(*Low, Row) == divideFloorSigned(*High, Row)) {
    Original.Rows = divideFloorSigned(*Low, Row);
    return false;
  }
  Value *Column = typedColumn(S, Where);
  if (!Column)
    return false;
  Original.Rows = divideFloorSigned(Where.Constant, Row);
  Original.MayLeaveRow = true;
  const Loop *Around = Loops.getLoopFor(I.getParent());
  // A fixed row suggests a walk over the whole array, which would fail the check.
  const Loop *Checked = Where.Terms.size() > 1
                            ? Bounds.span(Column, Row / S.Array->element_bytes, I).Around
                            : nullptr;
  if (Checked && Checked->isOutermost())
    return false;
  // Tiling gains more than padding in such a nest, and needs affine subscripts.
  if (Around && Around->getLoopDepth() > 2 && isa<SCEVAddRecExpr>(SE.getSCEV(Column)))
    Original.Rows.reset();
  return !Checked;
}

void Sweeps::findCalls(const FunctionMap &Functions)
{
  for (Instruction &I : instructions(Copy.function()))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && (Call->isIndirectCall() || Functions.contains(Call->getCalledFunction())))
      for (const Loop *L = Loops.getLoopFor(I.getParent()); L; L = L->getParentLoop())
        Calling.insert(L);
}

void Sweeps::noteConstants(Storage &S, const Access &Original,
                           const fp_surveyed_reference &Reference, const Instruction &I)
{
  unsigned Moving = movingLoops(Reference.row) | movingLoops(Reference.column);
  const Loop *Mover = Loops.getLoopFor(I.getParent());
  while (Mover && (!(Moving & (1U << depthOf(*Mover))) || Folds.mayUnrollWhole(Mover)))
    Mover = Mover->getParentLoop();
  if (Mover && !Calling.contains(Mover))
    return;
  if (Reference.is_written && !(isa<StoreInst>(I) ? Folds.mayBecomeOtherThanZero(*I.getOperand(0))
                                                  : isa<MemTransferInst>(I)))
    return;
  Storage::Places &Places = Reference.is_written ? S.Constants : S.Loads;
  if (Mover) {
    Places.Loops.insert(Surveyed.lookup(Mover));
    return;
  }
  Places.IsFixed = true;
  Places.IsInHelper |= mayBeSpecialized(*Original.At->getFunction());
}

void Sweeps::addReference(Storage &S, Access &Original, Instruction &I)
{
  std::optional<Address> Where = copiedAddress(Original.At->getOperand(Original.Operand),
                                               I.getOperand(Original.Operand), I.getDataLayout());
  if (!Where)
    return;
  int64_t Row = S.rowBytes();
  int64_t Size = S.Array->element_bytes;
  fp_surveyed_reference Reference{};
  Reference.array = S.Array;
  Reference.loop = loopAround(I);
  Reference.is_written = Original.IsWrite;
  Reference.row.constant = divideFloorSigned(Where->Constant, Row);
  Reference.column.constant = mod(Where->Constant, Row) / Size;
  Reference.is_checked = S.Array->rank > 1 && settleRow(S, Original, *Where, I);
  for (const Address::Term &Each : Where->Terms) {
    Steps = 0;
    fp_subscript Term = subscriptOf(Each.Index);
    bool IsRow = Each.Scale % Row == 0;
    fp_subscript_add(IsRow ? &Reference.row : &Reference.column, &Term,
                     Each.Scale / (IsRow ? Row : Size));
  }
  noteConstants(S, Original, Reference, I);
  fp_survey_add_reference(&Survey, Reference);
}

/// Return the functions that use the arrays, and those that call them.
static FunctionMap functionsConcerned(std::deque<Storage> &Arrays, fp_arena *Arena)
{
  SetVector<Function *> All;
  for (Storage &S : Arrays)
    for (Access &Each : S.Accesses)
      All.insert(Each.At->getFunction());
  FunctionMap Found;
  for (size_t I = 0; I < All.size(); I++) {
    for (User *Each : All[I]->users())
      if (auto *Call = dyn_cast<CallBase>(Each))
        All.insert(Call->getFunction());
    Found[All[I]] = FP_NEW(Arena, fp_surveyed_function);
  }
  return Found;
}

static unsigned flopsOf(const Instruction &I)
{
  if (I.getOpcode() == Instruction::FDiv)
    return FP_FLOPS_A_DIVISION;
  // Most intrinsics are a multiplication and an addition.
  return isa<IntrinsicInst>(I) ? 2 : I.isBinaryOp();
}

/// Tell the copy the range of each argument for which all calls pass a constant.
static void boundArguments(Function &F, Function &Copy)
{
  if (!F.hasLocalLinkage() || F.hasAddressTaken() || F.use_empty())
    return;
  for (Argument &Each : Copy.args()) {
    if (!Each.getType()->isIntegerTy())
      continue;
    auto Range = ConstantRange::getEmpty(Each.getType()->getIntegerBitWidth());
    for (User *Use : F.users()) {
      auto *Call = dyn_cast<CallBase>(Use);
      auto *Passed = Call ? dyn_cast<ConstantInt>(Call->getArgOperand(Each.getArgNo())) : nullptr;
      Range = Passed ? Range.unionWith(Passed->getValue())
                     : ConstantRange::getFull(Range.getBitWidth());
    }
    if (!Range.isFullSet())
      Each.addAttr(Attribute::get(F.getContext(), Attribute::Range, Range));
  }
}

static void surveyFunction(Function &F, const FunctionMap &Functions, ArrayRef<AccessList> Tagged,
                           FunctionAnalysisManager &FAM, fp_survey &Survey)
{
  WorkingCopy Copy(F, FAM);
  boundArguments(F, Copy.function());
  // A struct's copy to or from a variable would be split up, and lose its mark.
  for (Instruction &I : instructions(Copy.function()))
    for (Use &Each : I.operands())
      if (isa<MemIntrinsic>(I) && I.hasMetadata(Tag) && isa<AllocaInst>(Each))
        Each.set(PoisonValue::get(Each->getType()));
  prepareForBounds(Copy.function(), FAM);
  Sweeps Found(Copy, FAM, Survey);
  Found.addLoops(Functions.lookup(&F));
  Found.findCalls(Functions);
  for (Instruction &I : instructions(Copy.function())) {
    fp_surveyed_loop *Around = Found.loopAround(I);
    if (MDNode *Number = I.getMetadata(Tag))
      for (auto [S, Each] :
           Tagged[mdconst::extract<ConstantInt>(Number->getOperand(0))->getZExtValue()])
        if (I.getOpcode() == Each->At->getOpcode())
          Found.addReference(*S, *Each, I);
    if (Around && I.getType()->isFloatingPointTy())
      Around->flops += flopsOf(I);
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isa<IntrinsicInst>(Call))
      continue;
    if (Around)
      Around->has_call = true;
    if (fp_surveyed_function *Callee = Functions.lookup(Call->getCalledFunction()))
      fp_survey_add_call(&Survey, Callee, {Functions.lookup(&F), Around});
  }
}

/// An address without a variable column needs no proof, so it may have vanished from the copy.
static void checkRows(Storage &S, fp_survey &Survey)
{
  for (Access &Each : S.Accesses) {
    std::optional<Address> Where =
        addressOf(Each.At->getOperand(Each.Operand), Each.At->getDataLayout());
    if (Where &&
        all_of(Where->Terms, [&](const Address::Term &T) { return T.Scale % S.rowBytes() == 0; }))
      Each.Rows = divideFloorSigned(Where->Constant, S.rowBytes());
    if (!Each.Rows && !S.Array->row_obstacle.reason)
      fp_obstruct(&S.Array->row_obstacle, positionOf(Each.At->getDebugLoc()),
                  fp_arena_printf(Survey.arena, "a subscript of %s may run on into the next row",
                                  S.Array->name));
  }
}

void surveyLoops(std::deque<Storage> &Arrays, FunctionAnalysisManager &FAM, fp_survey &Survey)
{
  MapVector<Instruction *, AccessList> ByInstruction;
  for (Storage &S : Arrays)
    for (Access &Each : S.Accesses)
      ByInstruction[Each.At].emplace_back(&S, &Each);
  SmallVector<AccessList> Tagged;
  for (auto &[I, List] : ByInstruction) {
    LLVMContext &Context = I->getContext();
    I->setMetadata(Tag, MDNode::get(Context, ConstantAsMetadata::get(ConstantInt::get(
                                                 Type::getInt64Ty(Context), Tagged.size()))));
    Tagged.push_back(List);
  }
  FunctionMap Functions = functionsConcerned(Arrays, Survey.arena);
  for (auto &[F, Surveyed] : Functions)
    if (!Survey.arena->failed && canCopy(*F))
      surveyFunction(*F, Functions, Tagged, FAM, Survey);
  for (auto &[I, List] : ByInstruction)
    I->setMetadata(Tag, nullptr);
  for (Storage &S : Arrays)
    checkRows(S, Survey);
}

} // namespace footprint
