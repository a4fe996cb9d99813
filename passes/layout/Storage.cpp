#include "passes/layout/Storage.h"

#include "passes/layout/RegroupRounding.h"
#include "passes/rounding/Contraction.h"
#include "passes/rounding/Extremes.h"
#include "passes/rounding/Rounding.h"
#include "passes/support/Names.h"
#include "passes/support/Pragmas.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace footprint
{

/// Offsets within this stay far from overflow under any new layout.
static constexpr int64_t MaxOffset = int64_t(1) << 44;
/// Smaller arrays are not worth the time of a survey.
static constexpr uint64_t LeastBytes = 1024;

static bool addOffsets(Address &Sum, const GEPOperator &Step, const DataLayout &Layout)
{
  uint64_t Extent = 0;
  for (auto Each = gep_type_begin(Step); Each != gep_type_end(Step); ++Each) {
    auto *Known = dyn_cast<ConstantInt>(Each.getOperand());
    if (Each.getIndexedType()->isScalableTy() || !Each.getOperand()->getType()->isIntegerTy() ||
        Each.getOperand()->getType()->getIntegerBitWidth() > 64)
      return false;
    int64_t Added = 0;
    if (StructType *Fields = Each.getStructTypeOrNull())
      Added = Layout.getStructLayout(Fields)->getElementOffset(Known->getZExtValue());
    else if (int64_t Scale = Each.getSequentialElementStride(Layout); !Known && Scale < MaxOffset)
      Sum.Terms.push_back({Each.getOperand(), Scale, Extent});
    else if (!Known || MulOverflow(Known->getSExtValue(), Scale, Added))
      return false;
    if (AddOverflow(Sum.Constant, Added, Sum.Constant))
      return false;
    Extent = Each.getIndexedType()->isArrayTy() ? Each.getIndexedType()->getArrayNumElements() : 0;
  }
  Sum.IsInBounds &= Step.isInBounds();
  return Sum.Constant > -MaxOffset && Sum.Constant < MaxOffset;
}

std::optional<Address> addressOf(Value *Pointer, const DataLayout &Layout)
{
  Address Sum;
  for (Sum.Base = Pointer; auto *Step = dyn_cast<GEPOperator>(Sum.Base);
       Sum.Base = Step->getPointerOperand())
    if (!addOffsets(Sum, *Step, Layout))
      return std::nullopt;
  return Sum;
}

void Storage::block(const Instruction *Where, const Twine &Reason)
{
  if (!Obstacle.empty())
    return;
  Obstacle = Reason.str();
  ObstacleAt = Where ? Where->getDebugLoc() : DebugLoc();
}

namespace
{
/// Follows an array's address to everything that is done with it. Reasons say "%" for its name.
class Tracer
{
public:
  Tracer(Storage &S, const DataLayout &Layout, FunctionAnalysisManager &FAM, const Settings &Given)
      : S(S), Layout(Layout), FAM(FAM), Given(Given)
  {
  }
  void follow(Value *Pointer, bool IsBase);

private:
  void addAccess(Use &U, TypeSize Bytes, bool IsWrite, bool IsPlain);
  void followCall(Use &U, CallBase &Call, bool IsBase);
  void followHolder(StoreInst &Store);
  bool hasUnsettledExtreme(const Loop &L);
  bool isInRequest(Instruction &I);

  Storage &S;
  const DataLayout &Layout;
  FunctionAnalysisManager &FAM;
  const Settings &Given;
  DenseMap<const Loop *, bool> UnsettledExtremes, RoundByVectors;
  DenseMap<const Function *, bool> CalledInRequest;
};
} // namespace

static bool callsLibrary(const CallBase &Call, LibFunc Wanted, FunctionAnalysisManager &FAM)
{
  LibFunc Called{};
  const auto &Library =
      FAM.getResult<TargetLibraryAnalysis>(*const_cast<Function *>(Call.getFunction()));
  return isa<CallInst>(Call) && !Call.isMustTailCall() && Library.getLibFunc(Call, Called) &&
         Called == Wanted && Library.has(Called) && Call.getCalledFunction()->isDeclaration();
}

/// The code is as Clang left it, so any address may turn out to be fixed.
bool Tracer::hasUnsettledExtreme(const Loop &L)
{
  auto [Entry, IsNew] = UnsettledExtremes.try_emplace(&L);
  if (IsNew && L.isInnermost())
    Entry->second = any_of(L.blocks(), [&](const BasicBlock *Block) {
      return any_of(*Block, [&](const Instruction &I) {
        return isRunningExtreme(I, L, [](Value &) { return true; }) || hasUnsettledZero(I, &L);
      });
    });
  return Entry->second;
}

/// Whether "I" is, or may be inlined, in a loop that a pragma asks to vectorise or distribute
/// without vouching that its iterations are independent.
bool Tracer::isInRequest(Instruction &I)
{
  Function &F = *I.getFunction();
  for (const Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent()); L;
       L = L->getParentLoop())
    if (hasDistributeTransformation(L) == TM_ForcedByUser ||
        (hasVectorizeTransformation(L) == TM_ForcedByUser &&
         !findOptionMDForLoop(L, "llvm.loop.parallel_accesses")))
      return true;
  if (auto [Entry, IsNew] = CalledInRequest.try_emplace(&F); !IsNew)
    return Entry->second;
  bool Answer = !F.hasFnAttribute(Attribute::NoInline) && any_of(F.users(), [&](User *Each) {
    return isa<CallBase>(Each) && isInRequest(*cast<CallBase>(Each));
  });
  return CalledInRequest[&F] = Answer;
}

void Tracer::addAccess(Use &U, TypeSize Bytes, bool IsWrite, bool IsPlain)
{
  auto *At = cast<Instruction>(U.getUser());
  Function &F = *At->getFunction();
  const Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(At->getParent());
  if (!IsPlain || Bytes.isScalable())
    S.block(At, "an access to % is volatile or atomic");
  else if (!Given.selects(F))
    S.block(At, "% is used outside the chosen function");
  else if (F.hasOptNone())
    S.block(At, "% is used in a function that is optnone");
  else if (F.hasFnAttribute(Attribute::SanitizeAddress) ||
           F.hasFnAttribute(Attribute::SanitizeHWAddress))
    S.block(At, "a sanitizer watches the bounds of %");
  else if (L && isTurnedOff(*L))
    S.block(At, "a pragma turns off a loop that uses %");
  else if (L && callsVectorLibrary(*L, FAM.getResult<TargetLibraryAnalysis>(F)))
    S.block(At, "a loop that uses % may call the vector maths library, which rounds differently");
  else if (L && hasUnsettledExtreme(*L))
    S.block(At, "a loop that uses % has an fmin or fmax whose zero depends on its vectors");
  if (isa<LoadInst, StoreInst>(At) && getLoadStoreType(At)->isFPOrFPVectorTy())
    S.IsNearContraction |= FAM.getResult<EarlyContractionAnalysis>(F).MayFuse;
  if (L && !RoundByVectors.contains(L))
    RoundByVectors[L] = roundsByVectors(*L, FAM.getResult<TargetIRAnalysis>(F));
  S.RoundsByVectors |= RoundByVectors.lookup(L);
  (IsWrite ? S.IsWrittenInRequest : S.IsReadInRequest) |= isInRequest(*At);
  // The first in the source, since uses come in no useful order.
  if (L &&
      (!S.InLoop || positionOf(At->getDebugLoc()).line <= positionOf(S.InLoop->getDebugLoc()).line))
    S.InLoop = At;
  S.Accesses.push_back(
      {At, U.getOperandNo(), int64_t(Bytes.getKnownMinValue()), IsWrite, {}, false});
}

void Tracer::followCall(Use &U, CallBase &Call, bool IsBase)
{
  auto *Bulk = dyn_cast<MemIntrinsic>(&Call);
  if (auto *Length = Bulk ? dyn_cast<ConstantInt>(Bulk->getLength()) : nullptr)
    addAccess(U, TypeSize::getFixed(Length->getLimitedValue(MaxOffset)), U.getOperandNo() == 0,
              !Bulk->isVolatile());
  else if (Bulk)
    S.block(&Call, "memset or memcpy spans elements of %");
  else if (IsBase && Call.isLifetimeStartOrEnd())
    S.Markers.push_back(cast<CallInst>(&Call));
  else if (IsBase && isa<CallInst>(S.Object) && callsLibrary(Call, LibFunc_free, FAM))
    S.Releases.push_back(cast<CallInst>(&Call));
  else
    S.block(&Call,
            "% is passed to " + (Call.getCalledFunction() ? functionName(*Call.getCalledFunction())
                                                          : "a function"));
}

/// The variable may hold nothing but this block or null, and its own address may go nowhere.
void Tracer::followHolder(StoreInst &Store)
{
  Value *Holder = Store.getPointerOperand();
  auto *Global = dyn_cast<GlobalVariable>(Holder);
  auto *Local = dyn_cast<AllocaInst>(Holder);
  Type *Held = Global ? Global->getValueType() : Local ? Local->getAllocatedType() : nullptr;
  if (S.Holder || Store.getValueOperand() != S.Object || !isa<CallInst>(S.Object) ||
      Held != S.Object->getType())
    return S.block(&Store, "the address of % is stored");
  S.Holder = Holder;
  if (Global && !Global->hasLocalLinkage())
    S.block(&Store, "% has external linkage");
  else if (Global && (!Global->hasDefinitiveInitializer() || Global->hasSection() ||
                      !Global->getInitializer()->isNullValue()))
    S.block(&Store, "% is set more than once");
  for (User *Each : Holder->users()) {
    auto *At = dyn_cast<Instruction>(Each);
    auto *Other = dyn_cast<StoreInst>(Each);
    auto *Load = dyn_cast<LoadInst>(Each);
    if (Load && Load->isSimple() && Load->getType() == S.Object->getType())
      follow(Load, true);
    else if (!Other || Other->getValueOperand() == Holder) {
      if (!At || !At->isLifetimeStartOrEnd())
        S.block(At, "the address of % is taken");
    } else if (!Other->isSimple() ||
               (Other != &Store && !isa<ConstantPointerNull>(Other->getValueOperand())))
      S.block(At, "% is set more than once");
  }
}

void Tracer::follow(Value *Pointer, bool IsBase)
{
  for (Use &U : Pointer->uses()) {
    User *Each = U.getUser();
    if (auto *Step = dyn_cast<GEPOperator>(Each); Step && Step->getType()->isPointerTy()) {
      // The first subscript of a heap block tells what it holds.
      if (!S.Whole && Step->getNumIndices() && !isa<Constant>(Step->getOperand(1)))
        S.Whole = ArrayType::get(Step->getSourceElementType(), 0);
      follow(Step, false);
    } else if (auto *Load = dyn_cast<LoadInst>(Each)) {
      addAccess(U, Layout.getTypeStoreSize(Load->getType()), false, Load->isSimple());
    } else if (auto *Store = dyn_cast<StoreInst>(Each); Store && U.getOperandNo() == 0) {
      followHolder(*Store);
    } else if (Store) {
      addAccess(U, Layout.getTypeStoreSize(Store->getValueOperand()->getType()), true,
                Store->isSimple());
    } else if (auto *Call = dyn_cast<CallBase>(Each)) {
      followCall(U, *Call, IsBase);
    } else if (auto *Test = dyn_cast<ICmpInst>(Each);
               !Test || !IsBase || !Test->isEquality() || !isa<CallInst>(S.Object) ||
               !isa<ConstantPointerNull>(Test->getOperand(!U.getOperandNo()))) {
      S.block(dyn_cast<Instruction>(Each), "the address of % is taken");
    }
  }
}

static void checkDefinition(Storage &S)
{
  if (S.Object->getType()->getPointerAddressSpace())
    S.block(nullptr, "% is in another address space");
  if (auto *Local = dyn_cast<AllocaInst>(S.Object);
      Local && (!Local->isStaticAlloca() || Local->isArrayAllocation()))
    S.block(Local, "the size of % varies");
  else if (Local && Local->getFunction()->hasFnAttribute("warn-stack-size"))
    S.block(Local, "% is in a frame whose size -Wframe-larger-than limits");
  auto *Global = dyn_cast<GlobalVariable>(S.Object);
  if (!Global)
    return;
  if (!Global->hasLocalLinkage())
    S.block(nullptr, "% has external linkage");
  else if (!Global->hasDefinitiveInitializer() || Global->hasSection() || Global->hasComdat() ||
           Global->isThreadLocal() || Global->hasAttributes() || Global->hasSanitizerMetadata())
    S.block(nullptr, "an attribute says where % is kept");
}

/// Return all that could be a symbol in the module's assembly, which is no user of what it names.
static StringSet<> wordsInAssembly(const Module &M)
{
  StringSet<> Words;
  auto Add = [&](StringRef Text) {
    auto IsLetter = [](char C) { return isAlnum(C) || C == '_' || C == '.'; };
    while (!(Text = Text.drop_until(IsLetter)).empty()) {
      StringRef Word = Text.take_while(IsLetter);
      Text = Text.drop_front(Word.size());
      Words.insert(Word);
      // Some object formats put an underscore before each name.
      if (Word.consume_front("_"))
        Words.insert(Word);
    }
  };
  Add(M.getModuleInlineAsm());
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->isInlineAsm())
        Add(cast<InlineAsm>(Call->getCalledOperand())->getAsmString());
  return Words;
}

/// Each access must lie in one element, whatever its indices are.
static void checkAccesses(Storage &S, const DataLayout &Layout)
{
  int64_t Size = S.Array->element_bytes;
  for (const Access &Each : S.Accesses) {
    std::optional<Address> Where = addressOf(Each.At->getOperand(Each.Operand), Layout);
    if (!Where || any_of(Where->Terms, [&](const Address::Term &T) { return T.Scale % Size; }))
      S.block(Each.At, "an address in % is not counted in elements");
    else if (mod(Where->Constant, Size) + Each.Bytes > Size)
      S.block(Each.At, isa<MemIntrinsic>(Each.At) ? "memset or memcpy spans elements of %"
                                                  : "an access spans elements of %");
  }
}

static int64_t rowsAllocated(const CallInst &Call, int64_t RowBytes)
{
  int64_t Bytes = 1;
  for (Value *Factor : Call.args())
    if (auto *Known = dyn_cast<ConstantInt>(Factor);
        !Known || MulOverflow(Bytes, Known->getSExtValue(), Bytes))
      return 0;
  return Bytes / RowBytes;
}

static std::string typeText(Type *Element, int64_t Bytes)
{
  if (Element->isDoubleTy() || Element->isFloatTy())
    return Element->isFloatTy() ? "float" : "double";
  return Element->isIntegerTy() ? "int" + std::to_string(8 * Bytes) + "_t"
                                : "bytes" + std::to_string(Bytes);
}

static bool describe(Storage &S, const DataLayout &Layout, fp_survey &Survey, bool IsForced)
{
  SmallVector<int64_t> Extents;
  for (S.Element = S.Whole; S.Element->isArrayTy(); S.Element = S.Element->getArrayElementType())
    Extents.push_back(S.Element->getArrayNumElements());
  if (Extents.size() > FP_MAX_RANK || S.Element->isScalableTy() ||
      Layout.getTypeAllocSize(S.Whole->getArrayElementType()).isZero())
    return false;
  uint64_t RowBytes = Layout.getTypeAllocSize(S.Whole->getArrayElementType());
  if (auto *Call = dyn_cast<CallInst>(S.Object))
    Extents[0] = rowsAllocated(*Call, RowBytes);
  if (!IsForced && Extents[0] && Extents[0] * RowBytes < LeastBytes)
    return false;
  std::string Name = variableName(S.Holder ? S.Holder : S.Object);
  if (Name.empty())
    Name = "array" + std::to_string(Survey.arrays.count + 1);
  if (S.Array = fp_survey_add_array(&Survey, Name.c_str()); !S.Array)
    return false;
  S.Array->origin = &S;
  S.Array->position = positionOf(S.InLoop->getDebugLoc());
  S.Array->rank = Extents.size();
  for (auto [D, Extent] : enumerate(Extents)) {
    S.Array->extents[D] = Extent;
    if (Extent > 0)
      S.Array->extent_texts[D] =
          fp_arena_printf(Survey.arena, "%s", std::to_string(Extent).c_str());
  }
  S.Array->element_bytes = Layout.getTypeAllocSize(S.Element);
  S.Array->element_align = Layout.getABITypeAlign(S.Element).value();
  S.Array->type =
      fp_arena_printf(Survey.arena, "%s", typeText(S.Element, S.Array->element_bytes).c_str());
  S.Array->can_be_aligned = isa<GlobalVariable>(S.Object);
  S.Array->is_on_stack = isa<AllocaInst>(S.Object);
  S.Array->is_on_heap = isa<CallInst>(S.Object);
  checkAccesses(S, Layout);
  if (size_t Mark = S.Obstacle.find('%'); Mark != std::string::npos)
    fp_obstruct(&S.Array->obstacle, positionOf(S.ObstacleAt),
                fp_arena_printf(Survey.arena, "%s", S.Obstacle.replace(Mark, 1, Name).c_str()));
  return true;
}

std::deque<Storage> findStorage(Module &M, FunctionAnalysisManager &FAM, const Settings &Given,
                                fp_survey &Survey)
{
  std::deque<Storage> Found;
  bool IsForced =
      Given.options()->regroup == FP_CHOICE_FORCE || Given.options()->pad == FP_CHOICE_FORCE;
  StringSet<> Assembly = wordsInAssembly(M);
  auto Add = [&](Value &Object, Type *Whole, bool IsZeroed) {
    Storage &S = Found.emplace_back();
    S.Object = &Object;
    S.Whole = Whole;
    S.IsZeroed = IsZeroed;
    if (auto *Call = dyn_cast<CallInst>(&Object)) {
      const Lowering &Target = FAM.getResult<LoweringAnalysis>(*Call->getFunction());
      S.LacksAtomics = Target.isKnown() && !Target.hasLockFreeAtomics(32);
    }
    checkDefinition(S);
    Tracer(S, M.getDataLayout(), FAM, Given).follow(&Object, true);
    if (auto *Global = dyn_cast<GlobalVariable>(S.Holder ? S.Holder : &Object);
        Global && Assembly.contains(GlobalValue::dropLLVMManglingEscape(Global->getName())))
      S.block(nullptr, "a string of asm names %");
    if (!S.InLoop || !S.Whole || !Given.selects(*S.InLoop->getFunction()) ||
        !describe(S, M.getDataLayout(), Survey, IsForced))
      Found.pop_back();
  };
  for (GlobalVariable &Global : M.globals())
    if (Global.getValueType()->isArrayTy()) {
      Global.removeDeadConstantUsers();
      Add(Global, Global.getValueType(), false);
    }
  for (Function &F : M)
    for (BasicBlock &Block : F)
      for (Instruction &I : Block) {
        auto *Call = dyn_cast<CallInst>(&I);
        if (auto *Local = dyn_cast<AllocaInst>(&I); Local && Local->getAllocatedType()->isArrayTy())
          Add(I, Local->getAllocatedType(), false);
        else if (!Call || !Call->getType()->isPointerTy())
          continue;
        else if (bool Zeroes = callsLibrary(*Call, LibFunc_calloc, FAM);
                 Zeroes || callsLibrary(*Call, LibFunc_malloc, FAM))
          Add(I, nullptr, Zeroes);
      }
  return Found;
}

} // namespace footprint
