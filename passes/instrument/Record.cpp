// After optimisation: marks become tests and calls of the runtime, calls keep the path to each
// allocation and the order between threads, and a constructor sends the description.
#include "Instrument.h"
#include "runtime/profile/records.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace footprint
{

static StringRef calleeName(const Instruction &I)
{
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? Call->getCalledOperand()->getName() : "";
}

/// Whether a call waits for other threads or processes, or lets them go on.
static bool isOrdering(StringRef Name)
{
  static constexpr StringLiteral Starts[] = {
      "pthread_", "sem_", "thrd_",  "mtx_",         "cnd_",        "__kmpc_",
      "omp_",     "wait", "system", "_ZNSt6thread", "_ZNSt18cond", "_ZNSt28__atomic_futex"};
  return any_of(Starts, [&](StringRef Start) { return Name.starts_with(Start); });
}

/// Such places tell users nothing.
static bool isInSystemHeader(const DILocation &At)
{
  return At.getFilename().starts_with("/usr/") && At.getFilename().contains("/include/");
}

/// The places of a call, through whatever was inlined.
static json::Array describeCall(const CallBase &Call)
{
  json::Array Places;
  for (const DILocation *At = Call.getDebugLoc(); At; At = At->getInlinedAt())
    if (!isInSystemHeader(*At))
      Places.push_back(describePlace(At->getScope(), At->getLine(), At->getColumn()));
  return Places;
}

/// The argument that has a size, and perhaps one that multiplies it.
using SizeArguments = std::pair<unsigned, std::optional<unsigned>>;

/// Of a call that returns new memory. Under -fno-builtin, even malloc lacks the attribute.
static std::optional<SizeArguments> sizeArguments(const CallBase &Call)
{
  if (Call.hasFnAttr(Attribute::AllocSize))
    return Call.getFnAttr(Attribute::AllocSize).getAllocSizeArgs();
  auto Is = [&](ArrayRef<StringRef> Names, unsigned Size) {
    return is_contained(Names, calleeName(Call)) && Size < Call.arg_size() &&
           Call.getArgOperand(Size)->getType()->isIntegerTy();
  };
  if (Is({"malloc", "valloc"}, 0))
    return SizeArguments{0, {}};
  if (Is({"realloc", "aligned_alloc", "memalign", "mmap", "mmap64"}, 1))
    return SizeArguments{1, {}};
  if (Is({"mremap"}, 2))
    return SizeArguments{2, {}};
  if (Is({"calloc"}, 0) && Is({"calloc"}, 1))
    return SizeArguments{0, 1};
  if (Is({"reallocarray"}, 1) && Is({"reallocarray"}, 2))
    return SizeArguments{1, 2};
  return std::nullopt;
}

/// Null where code after the call would stop it from being a jump, and so deepen the stack.
static Instruction *pointAfter(CallBase &Call)
{
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    BasicBlock *Normal = Invoke->getNormalDest();
    if (!Normal->getSinglePredecessor())
      Normal = SplitEdge(Invoke->getParent(), Normal);
    return &*Normal->getFirstInsertionPt();
  }
  Instruction *Next = Call.getNextNode();
  Instruction *End = Next;
  if (auto *Jump = dyn_cast<BranchInst>(Next); Jump && Jump->isUnconditional())
    End = &*Jump->getSuccessor(0)->getFirstNonPHIIt();
  bool MayReturnHere = sizeArguments(Call) || isOrdering(calleeName(Call));
  bool IsJump = Call.isTailCall() && isa<ReturnInst>(End) && !MayReturnHere;
  return IsJump || Call.isMustTailCall() ? nullptr : Next;
}

namespace
{

/// The runtime's variables are volatile to this code, which link-time optimisation may yet see.
class Recorder
{
public:
  Recorder(Module &M, Description &Entries)
      : M(M), Entries(Entries), Builder(M.getContext()),
        FirstId(new GlobalVariable(M, Builder.getInt32Ty(), false, GlobalValue::InternalLinkage,
                                   Builder.getInt32(FP_UNANNOUNCED), "footprint.first_id"))
  {
    Builder.SetNoSanitizeMetadata();
  }

  void recordFunction(Function &F)
  {
    F.removeFnAttr(Attribute::Memory);
    SmallVector<SmallVector<CallBase *>> Runs(1);
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      bool IsAccess = calleeName(I) == AccessMark;
      bool MayRecord = Call && !IsAccess && !isa<IntrinsicInst>(I) && !Call->isInlineAsm();
      if (IsAccess || calleeName(I) == RangeMark)
        moveToUsersLine(*Call);
      if (IsAccess)
        Runs.back().push_back(Call);
      if (MayRecord)
        Calls.push_back(Call);
      if (!Runs.back().empty() &&
          (MayRecord || I.isTerminator() || I.isAtomic() || Runs.back().size() == FP_LONGEST_RUN))
        Runs.emplace_back();
    }
    Runs.pop_back();
    recordCalls(F, Calls);
    for (ArrayRef<CallBase *> Run : Runs)
      recordRun(Run);
    if (F.getName().contains(".omp_outlined"))
      orderRegion(F);
  }

  void announce()
  {
    SmallVector<std::pair<GlobalVariable *, unsigned>> Globals;
    for (GlobalVariable &Global : M.globals())
      if (const DIGlobalVariable *Named = variableOf(Global))
        Globals.emplace_back(
            &Global,
            describe(Entries,
                     json::Object{{"global", asText(Named->getName())},
                                  {"at", describePlace(Named->getFile(), Named->getLine(), 0)}}));
    Function *Constructor = createSanitizerCtor(M, "footprint.announce");
    appendToGlobalCtors(M, Constructor, /*Priority=*/2);
    Builder.SetInsertPoint(Constructor->getEntryBlock().getTerminator());
    std::string Text;
    raw_string_ostream(Text) << json::Value(Description(Entries));
    Builder.CreateStore(call("footprint_rt_module", Builder.getInt32Ty(),
                             {Builder.CreateGlobalString(Text), Builder.getInt32(Entries.size())}),
                        FirstId);
    for (auto [Global, Index] : Globals)
      call(VariableMark, Builder.getVoidTy(),
           {Global, Builder.getInt64(M.getDataLayout().getTypeAllocSize(Global->getValueType())),
            id(Builder.getInt32(Index))});
  }

private:
  static const DIGlobalVariable *variableOf(const GlobalVariable &Global)
  {
    SmallVector<DIGlobalVariableExpression *> Variables;
    Global.getDebugInfo(Variables);
    // The linker may discard a local symbol with its group.
    if (Variables.empty() || Global.isDeclarationForLinker() || Global.isThreadLocal() ||
        Global.getAddressSpace() != 0 || (Global.hasComdat() && Global.hasLocalLinkage()))
      return nullptr;
    return Variables[0]->getVariable()->getName().empty() ? nullptr : Variables[0]->getVariable();
  }

  /// An access in a system header belongs to the line that made the call. If that was not inlined,
  /// the runtime knows it.
  void moveToUsersLine(CallBase &Mark)
  {
    Use &Operand = Mark.getArgOperandUse(Mark.arg_size() - 1);
    const auto *Index = dyn_cast<ConstantInt>(Operand);
    const DILocation *At = Mark.getDebugLoc();
    while (At && isInSystemHeader(*At))
      At = At->getInlinedAt();
    if (!Index || Index->getZExtValue() >= Entries.size() || At == Mark.getDebugLoc())
      return;
    auto [Known, IsNew] = Moved.try_emplace({Index, At});
    if (IsNew) {
      json::Object Entry = *Entries[Index->getZExtValue()].getAsObject();
      if (At)
        Entry["at"] = describePlace(At->getScope(), At->getLine(), At->getColumn());
      else
        Entry["for_caller"] = true;
      Known->second = describe(Entries, std::move(Entry));
    }
    Operand = Builder.getInt32(Known->second);
    if (!At)
      ForCaller.insert(&Mark);
  }

  Value *call(StringRef Name, Type *Result, ArrayRef<Value *> Arguments)
  {
    SmallVector<Type *> Types;
    for (const Value *Argument : Arguments)
      Types.push_back(Argument->getType());
    return Builder.CreateCall(M.getOrInsertFunction(Name, FunctionType::get(Result, Types, false)),
                              Arguments);
  }

  Value *perThread(StringRef Name, Type *T)
  {
    GlobalVariable *Variable = M.getOrInsertGlobal(Name, T);
    Variable->setThreadLocalMode(GlobalValue::InitialExecTLSModel);
    return Builder.CreateThreadLocalAddress(Variable);
  }

  Value *id(Value *Index)
  {
    return Builder.CreateAdd(Builder.CreateLoad(Builder.getInt32Ty(), FirstId), Index);
  }

  Value *gateMember(size_t Offset)
  {
    Type *Pointer = Builder.getPtrTy();
    Value *Gate = Builder.CreateLoad(Pointer, perThread("footprint_rt_gate", Pointer), true);
    return Builder.CreatePtrAdd(Gate, Builder.getInt64(Offset));
  }

  /// Build from here on in a block that runs before "Before", and only if the rare thing is so.
  void enterIf(Value *Condition, Instruction *Before, uint32_t OnceIn)
  {
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        Condition, Before, false, MDBuilder(M.getContext()).createBranchWeights(1, OnceIn)));
  }

  /// One countdown serves all the accesses between two calls or jumps.
  void countRun(ArrayRef<CallBase *> Run)
  {
    SmallVector<uint32_t> Indices;
    for (const CallBase *Mark : Run) {
      const auto *Index = dyn_cast<ConstantInt>(Mark->getArgOperand(1));
      Indices.push_back(Index ? Index->getZExtValue() : uint32_t{FP_UNANNOUNCED});
    }
    Constant *List = ConstantDataArray::get(M.getContext(), Indices);
    Builder.SetInsertPoint(Run[0]);
    Value *Countdown = gateMember(offsetof(fp_gate, countdown));
    Value *Left = Builder.CreateSub(Builder.CreateLoad(Builder.getInt64Ty(), Countdown),
                                    Builder.getInt64(Run.size()));
    Builder.CreateStore(Left, Countdown);
    enterIf(Builder.CreateIsNeg(Left), Run[0], 2000);
    call("footprint_rt_tick", Builder.getVoidTy(),
         {new GlobalVariable(M, List->getType(), true, GlobalValue::PrivateLinkage, List),
          Builder.getInt32(Run.size()), id(Builder.getInt32(0))});
  }

  void recordRun(ArrayRef<CallBase *> Run)
  {
    countRun(Run);
    Builder.SetInsertPoint(Run[0]);
    Value *Gate = gateMember(0);
    auto Member = [&](Type *T, size_t Offset) {
      return Builder.CreateLoad(T, Builder.CreatePtrAdd(Gate, Builder.getInt64(Offset)));
    };
    Value *Wanted = Member(Builder.getPtrTy(), offsetof(fp_gate, wanted));
    Value *Mask = Member(Builder.getInt64Ty(), offsetof(fp_gate, mask));
    for (CallBase *Mark : Run) {
      Builder.SetInsertPoint(Mark);
      Value *Address = Mark->getArgOperand(0);
      // The address of a load that was optimised away may be poison.
      Value *Bits = Builder.CreateFreeze(Builder.CreatePtrToInt(Address, Builder.getInt64Ty()));
      Value *Place = Builder.CreateAnd(Builder.CreateLShr(Bits, FP_WANTED_SHIFT), Mask);
      Value *Byte = Builder.CreateLoad(Builder.getInt8Ty(), Builder.CreatePtrAdd(Wanted, Place));
      enterIf(Builder.CreateIsNotNull(Byte), Mark, 100);
      call(ForCaller.erase(Mark) ? "footprint_rt_record_for_caller" : "footprint_rt_record",
           Builder.getVoidTy(), {Address, id(Mark->getArgOperand(1))});
      Mark->eraseFromParent();
    }
  }

  void order(Instruction *Before)
  {
    Builder.SetInsertPoint(Before);
    call("footprint_rt_order", Builder.getVoidTy(), {});
  }

  /// The barriers around a parallel region are inside OpenMP's library.
  void orderRegion(Function &F)
  {
    order(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.getTerminator()) && !Block.getTerminatingMustTailCall())
        order(Block.getTerminator());
  }

  /// Return the address and the size of what the call allocates, or nulls.
  std::pair<Value *, Value *> allocation(CallBase &Call)
  {
    auto Argument = [&](unsigned Index) {
      return Builder.CreateZExtOrTrunc(Call.getArgOperand(Index), Builder.getInt64Ty());
    };
    StringRef Name = calleeName(Call);
    if (Name == "posix_memalign" && Call.arg_size() == 3)
      return {Builder.CreateSelect(Builder.CreateIsNull(&Call),
                                   Builder.CreateLoad(Builder.getPtrTy(), Call.getArgOperand(0)),
                                   ConstantPointerNull::get(Builder.getPtrTy())),
              Argument(2)};
    if (Call.getType() != Builder.getPtrTy())
      return {};
    std::optional<SizeArguments> Sizes = sizeArguments(Call);
    if (!Sizes)
      return {};
    auto [Size, Count] = *Sizes;
    return {&Call, Count ? Builder.CreateMul(Argument(Size), Argument(*Count)) : Argument(Size)};
  }

  /// The path is a value, not a list of frames, so that longjmp and exceptions cannot spoil it.
  void recordCalls(Function &F, ArrayRef<CallBase *> Calls)
  {
    auto *PathType = FixedVectorType::get(Builder.getInt32Ty(), FP_PATH_CALLS);
    auto PathAddress = [&] { return perThread("footprint_rt_path", PathType); };
    auto SetPath = [&](Value *Path) {
      Builder.CreateAlignedStore(Path, PathAddress(), Align(4), true);
    };
    Value *Path = nullptr;
    for (CallBase *Call : Calls) {
      Builder.SetInsertPoint(Call);
      if (calleeName(*Call) == RangeMark || calleeName(*Call) == VariableMark) {
        Call->setArgOperand(2, id(Call->getArgOperand(2)));
        if (ForCaller.erase(Call))
          Call->setCalledFunction(
              M.getOrInsertFunction("footprint_rt_range_for_caller", Call->getFunctionType()));
        continue;
      }
      if (Call->getCalledFunction() == &F)
        continue;
      if (!Path) {
        Builder.SetInsertPoint(F.getEntryBlock().getFirstInsertionPt());
        Path = Builder.CreateAlignedLoad(PathType, PathAddress(), Align(4), true);
        Builder.SetInsertPoint(Call);
      }
      json::Array Places = describeCall(*Call);
      bool IsUsers = !Places.empty();
      Value *Id =
          id(Builder.getInt32(describe(Entries, json::Object{{"call", std::move(Places)}})));
      if (IsUsers)
        SetPath(Builder.CreateInsertElement(Builder.CreateShuffleVector(Path, {0, 0, 1, 2}), Id,
                                            uint64_t{0}));
      if (isOrdering(calleeName(*Call)))
        order(Call);
      Instruction *After = pointAfter(*Call);
      if (!After)
        continue;
      Builder.SetInsertPoint(After);
      SetPath(Path);
      if (auto [Address, Bytes] = allocation(*Call); Address)
        call("footprint_rt_allocate", Builder.getVoidTy(), {Address, Bytes, Id});
      if (isOrdering(calleeName(*Call)))
        order(After);
    }
  }

  Module &M;
  Description &Entries;
  IRBuilder<> Builder;
  GlobalVariable *FirstId;
  DenseMap<std::pair<const ConstantInt *, const DILocation *>, unsigned> Moved;
  DenseSet<const CallBase *> ForCaller; ///< marks that are yet to be recorded
};

} // namespace

void recordMarks(Module &M, Description &Entries)
{
  Recorder Writer(M, Entries);
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked) &&
        none_of(F.users(), IsaPred<GlobalIFunc>))
      Writer.recordFunction(F);
  Writer.announce();
}

} // namespace footprint
