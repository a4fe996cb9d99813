// Carrying out a layout change: one new object, and a new address for every access.
#include "passes/layout/RowChecks.h"
#include "passes/layout/Storage.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace footprint
{

/// A shared heap block starts with the number of its members that are live.
static constexpr int64_t HeaderBytes = FP_USUAL_ALIGN;

namespace
{
class Relayout
{
public:
  Relayout(const fp_layout_change &Change, Module &M);
  void run(SmallVectorImpl<SelectInst *> &Carries);

private:
  Type *unitOf(const Storage &S) const;
  Type *arrayOfUnits(unsigned Dimension) const;
  Constant *initializer(ArrayRef<Constant *> Parts, unsigned Dimension) const;
  Value *newObject();
  void allocate();
  SelectInst *readdress(const Storage &S, const Access &Each, Value *Object, int64_t Offset);

  const fp_layout_change &Change;
  Module &M;
  const DataLayout &Layout;
  SmallVector<Storage *> Members;
  bool IsPadded;
  unsigned Depth; ///< dimensions above the unit
  Type *Unit;     ///< the struct, or the padded row
};
} // namespace

Relayout::Relayout(const fp_layout_change &Change, Module &M)
    : Change(Change), M(M), Layout(M.getDataLayout()), IsPadded(Change.kind == FP_PADDED),
      Depth(IsPadded ? Change.members.items[0].array->rank - 1 : Change.depth)
{
  SmallVector<Type *> Fields;
  for (const fp_member &Each : ArrayRef(Change.members.items, Change.members.count)) {
    Members.push_back(static_cast<Storage *>(Each.array->origin));
    Fields.push_back(unitOf(*Members.back()));
  }
  Unit = StructType::get(M.getContext(), Fields);
  if (IsPadded)
    Unit = ArrayType::get(Members[0]->Element, Fields[0]->getArrayNumElements() + Change.padding);
}

/// Return a member's share of the unit: an element or a row.
Type *Relayout::unitOf(const Storage &S) const
{
  Type *Part = S.Whole;
  for (unsigned D = 0; D < Depth; D++)
    Part = Part->getArrayElementType();
  return Part;
}

Type *Relayout::arrayOfUnits(unsigned Dimension) const
{
  return Dimension == Depth
             ? Unit
             : ArrayType::get(arrayOfUnits(Dimension + 1), Members[0]->Array->extents[Dimension]);
}

Constant *Relayout::initializer(ArrayRef<Constant *> Parts, unsigned Dimension) const
{
  Type *Wanted = arrayOfUnits(Dimension);
  if (all_of(Parts, [](Constant *Each) { return Each->isNullValue(); }))
    return Constant::getNullValue(Wanted);
  if (auto *Fields = dyn_cast<StructType>(Wanted))
    return ConstantStruct::get(Fields, Parts);
  SmallVector<Constant *> Items;
  for (unsigned I = 0; I < Wanted->getArrayNumElements(); I++) {
    auto Inner = map_to_vector(Parts, [&](Constant *Each) { return Each->getAggregateElement(I); });
    if (Dimension < Depth)
      Items.push_back(initializer(Inner, Dimension + 1));
    else
      Items.push_back(Inner[0] ? Inner[0] : Constant::getNullValue(Members[0]->Element));
  }
  return ConstantArray::get(cast<ArrayType>(Wanted), Items);
}

Value *Relayout::newObject()
{
  fp_arena Arena{};
  std::string Name = IsPadded ? Members[0]->Array->name : fp_group_name(&Change, &Arena);
  fp_arena_clear(&Arena);
  Align Alignment(IsPadded ? 1 : PowerOf2Ceil(Change.align));
  for (Storage *S : Members)
    Alignment = std::max(Alignment, S->Object->getPointerAlignment(Layout));
  if (auto *Local = dyn_cast<AllocaInst>(Members[0]->Object))
    return new AllocaInst(arrayOfUnits(0), 0, nullptr, Alignment, Name,
                          Local->getFunction()->getEntryBlock().begin());
  auto Old = map_to_vector(Members, [](Storage *S) { return cast<GlobalVariable>(S->Object); });
  auto *Global = new GlobalVariable(
      M, arrayOfUnits(0), all_of(Old, [](GlobalVariable *Each) { return Each->isConstant(); }),
      GlobalValue::InternalLinkage,
      initializer(map_to_vector(Old, [](GlobalVariable *Each) { return Each->getInitializer(); }),
                  0),
      Name + ".footprint", Old[0]);
  Global->setAlignment(Alignment);
  return Global;
}

/// Leave "Builder" in a new block before "At" that runs if "Condition" holds.
static void enterIf(IRBuilder<> &Builder, Value *Condition, Instruction *At)
{
  DebugLoc Where = At->getDebugLoc();
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(Condition, At->getIterator(), false));
  Builder.SetCurrentDebugLocation(Where);
}

/// Threads may free different members at once.
static Value *count(IRBuilder<> &Builder, AtomicRMWInst::BinOp Operation, Value *Block,
                    Instruction *At)
{
  Builder.SetInsertPoint(At);
  enterIf(Builder, Builder.CreateIsNotNull(Block), At);
  return Builder.CreateAtomicRMW(Operation, Block, Builder.getInt32(1), Align(4),
                                 AtomicOrdering::AcquireRelease);
}

/// The first call allocates for all, and the others join it. Sizes saturate, so that they fail.
void Relayout::allocate()
{
  Storage *First = Members[0];
  for (Storage *S : Members)
    if (S != First && leadsTo(cast<Instruction>(S->Object), cast<Instruction>(First->Object)))
      First = S;
  auto *Call = cast<CallInst>(First->Object);
  IRBuilder<> Builder(Call);
  Type *Size = Call->getArgOperand(0)->getType();
  auto Number = [&](uint64_t N) { return ConstantInt::get(Size, N); };
  auto Multiply = [&](Value *A, Value *B) {
    return Builder.CreateIntrinsic(Intrinsic::umul_fix_sat, Size, {A, B, Builder.getInt32(0)});
  };
  Value *Bytes = Call->getArgOperand(0);
  if (First->IsZeroed)
    Bytes = Multiply(Bytes, Call->getArgOperand(1));
  uint64_t UnitBytes = Layout.getTypeAllocSize(Unit);
  Bytes = Multiply(Builder.CreateUDiv(Bytes, Number(Layout.getTypeAllocSize(unitOf(*First)))),
                   Number(UnitBytes));
  // A padded array may end in part of a row.
  Bytes = Builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, Bytes,
                                        Number(IsPadded ? UnitBytes : HeaderBytes));
  auto *Zeroing = find_if(Members, [](Storage *S) { return S->IsZeroed; });
  Function *Allocator =
      cast<CallInst>((Zeroing == Members.end() ? First : *Zeroing)->Object)->getCalledFunction();
  SmallVector<Value *> Arguments(Allocator->arg_size(), Number(1));
  Arguments[0] = Bytes;
  Value *Block = Builder.CreateCall(Allocator, Arguments);
  for (Storage *S : Members) {
    if (!IsPadded)
      count(Builder, S == First ? AtomicRMWInst::Xchg : AtomicRMWInst::Add, Block,
            cast<Instruction>(S->Object));
    for (CallInst *Release : IsPadded ? ArrayRef<CallInst *>() : S->Releases) {
      Value *Before = count(Builder, AtomicRMWInst::Sub, Release->getArgOperand(0), Release);
      enterIf(Builder, Builder.CreateICmpEQ(Before, Builder.getInt32(1)),
              &*Builder.GetInsertPoint());
      Release->moveBefore(Builder.GetInsertPoint());
    }
    S->Object->replaceAllUsesWith(Block);
  }
}

static void lowerAlignment(Instruction *At, unsigned Operand, Align Most)
{
  if (isa<LoadInst, StoreInst>(At)) {
    setLoadStoreAlignment(At, std::min(getLoadStoreAlignment(At), Most));
  } else if (auto *Bulk = cast<MemIntrinsic>(At); Operand == 0) {
    Bulk->setDestAlignment(std::min(Bulk->getDestAlign().valueOrOne(), Most));
  } else {
    auto *Copy = cast<MemTransferInst>(At);
    Copy->setSourceAlignment(std::min(Copy->getSourceAlign().valueOrOne(), Most));
  }
}

/// "Object" is null on the heap, where the old base is about to become the new block. Return the
/// carry, if the column needs one.
SelectInst *Relayout::readdress(const Storage &S, const Access &Each, Value *Object, int64_t Offset)
{
  Value *Old = Each.At->getOperand(Each.Operand);
  std::optional<Address> Where = addressOf(Old, Layout);
  if (!Where)
    return nullptr;
  int64_t Size = S.Array->element_bytes;
  int64_t Step = Layout.getTypeAllocSize(unitOf(S));
  int64_t Units = Step == Size ? divideFloorSigned(Where->Constant, Size) : Each.Rows.value_or(0);
  int64_t Rest = Where->Constant - (Units * Step);
  IRBuilder<> Builder(Each.At);
  Type *Index = Layout.getIndexType(Old->getType());
  Value *Outer = ConstantInt::getSigned(Index, Units);
  Value *Inner = ConstantInt::getSigned(Index, divideFloorSigned(Rest, Size));
  for (const Address::Term &Term : Where->Terms) {
    bool IsOuter = Term.Scale % Step == 0;
    Value *&Sum = IsOuter ? Outer : Inner;
    Value *Scaled = Builder.CreateMul(Builder.CreateSExtOrTrunc(Term.Index, Index),
                                      ConstantInt::get(Index, Term.Scale / (IsOuter ? Step : Size)),
                                      "", false, Where->IsInBounds);
    Sum = Builder.CreateAdd(Scaled, Sum, "", false, Where->IsInBounds);
  }
  Value *Carry = nullptr;
  if (Each.MayLeaveRow && Step != Size) {
    Value *Length = ConstantInt::get(Index, Step / Size);
    Carry = createCarry(Builder, Inner, Length);
    Outer = Builder.CreateNSWAdd(Outer, Carry);
    Inner = Builder.CreateNSWSub(Inner, Builder.CreateNSWMul(Carry, Length));
  }
  Value *New = Builder.CreateInBoundsGEP(Unit, Object ? Object : Where->Base, Outer);
  New = Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), New, Offset + mod(Rest, Size));
  Each.At->setOperand(Each.Operand, Builder.CreateInBoundsGEP(S.Element, New, Inner));
  uint64_t Natural = std::min<uint64_t>(S.Array->element_align, FP_USUAL_ALIGN);
  lowerAlignment(Each.At, Each.Operand, commonAlignment(Align(Natural), mod(Rest, Size)));
  return dyn_cast_or_null<SelectInst>(Carry);
}

/// A debugger would show other members' elements as this one's.
static void forgetVariable(Value *Variable)
{
  if (auto *Global = dyn_cast<GlobalVariable>(Variable)) {
    Global->eraseMetadata(LLVMContext::MD_dbg);
    return;
  }
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(Variable, Records);
  for (DbgVariableRecord *Each : Records)
    Each->eraseFromParent();
}

/// Can one of "Wanted" run after one of "Open" with none of "Barriers" in between?
static bool reaches(SmallVector<Instruction *> Open, ArrayRef<CallInst *> Barriers,
                    ArrayRef<CallInst *> Wanted)
{
  SmallPtrSet<BasicBlock *, 16> Seen;
  while (!Open.empty())
    for (Instruction *At = Open.pop_back_val(); At && !is_contained(Barriers, At);
         At = At->getNextNode()) {
      if (is_contained(Wanted, At))
        return true;
      if (At->isTerminator())
        for (BasicBlock *Next : successors(At))
          if (Seen.insert(Next).second)
            Open.push_back(&Next->front());
    }
  return false;
}

/// Does "Inner" live only while "Outer" does?
static bool encloses(const Storage &Outer, const Storage &Inner)
{
  auto Marks = [](const Storage &S, Intrinsic::ID Kind) {
    return filter_to_vector(S.Markers, [&](CallInst *M) { return M->getIntrinsicID() == Kind; });
  };
  auto OuterStarts = Marks(Outer, Intrinsic::lifetime_start);
  auto InnerStarts = Marks(Inner, Intrinsic::lifetime_start);
  if (OuterStarts.empty() || InnerStarts.empty())
    return false;
  auto Dead = to_vector_of<Instruction *>(Marks(Outer, Intrinsic::lifetime_end));
  Dead.push_back(&OuterStarts[0]->getFunction()->front().front());
  return !reaches(Dead, OuterStarts, InnerStarts) &&
         !reaches(to_vector_of<Instruction *>(InnerStarts), Marks(Inner, Intrinsic::lifetime_end),
                  Outer.Markers);
}

void Relayout::run(SmallVectorImpl<SelectInst *> &Carries)
{
  // Without lifetime markers the group could not share its stack space with other variables.
  auto *Outermost = find_if(Members, [&](Storage *S) {
    return all_of(Members, [&](Storage *Other) { return Other == S || encloses(*S, *Other); });
  });
  bool IsHeap = isa<CallInst>(Members[0]->Object);
  Value *Object = IsHeap ? nullptr : newObject();
  for (auto [Place, S] : enumerate(Members)) {
    int64_t Offset = 0;
    if (!IsPadded)
      Offset = (IsHeap ? HeaderBytes : 0) +
               Layout.getStructLayout(cast<StructType>(Unit))->getElementOffset(Place);
    for (const Access &Each : S->Accesses)
      if (SelectInst *Carry = readdress(*S, Each, Object, Offset))
        Carries.push_back(Carry);
    for (CallInst *Marker : S->Markers)
      if (&S == Outermost)
        Marker->replaceUsesOfWith(S->Object, Object);
      else
        Marker->eraseFromParent();
    forgetVariable(S->Holder ? S->Holder : S->Object);
  }
  if (IsHeap)
    allocate();
  for (Storage *S : Members) {
    // All that is left are addresses that nothing uses, which later passes delete.
    S->Object->replaceAllUsesWith(PoisonValue::get(S->Object->getType()));
    if (auto *Global = dyn_cast<GlobalVariable>(S->Object))
      Global->eraseFromParent();
    else
      cast<Instruction>(S->Object)->eraseFromParent();
  }
}

void changeLayout(const fp_layout_change &Change, Module &M, SmallVectorImpl<SelectInst *> &Carries)
{
  Relayout(Change, M).run(Carries);
}

} // namespace footprint
