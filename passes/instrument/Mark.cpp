// Before optimisation: a mark for each access of the source, and for each variable on the stack
// that may be reached through a pointer.
#include "Instrument.h"
#include "runtime/profile/records.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace footprint
{

json::Value asText(StringRef Bytes)
{
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

static std::string pathOf(const DIScope &Scope)
{
  SmallString<128> Path(sys::path::is_absolute(Scope.getFilename()) ? "" : Scope.getDirectory());
  sys::path::append(Path, Scope.getFilename());
  sys::path::remove_dots(Path);
  return Path.str().str();
}

json::Value describePlace(const DIScope *Scope, unsigned Line, unsigned Column)
{
  const auto *Local = dyn_cast_or_null<DILocalScope>(Scope);
  // An OpenMP region is called "f.omp_outlined".
  StringRef Function = Local ? Local->getSubprogram()->getName().split(".omp").first : "";
  return json::Array{asText(Scope ? pathOf(*Scope) : ""), asText(Function), Line, Column};
}

static bool isChosen(const Function &F)
{
  const char *Name = getenv(FP_FUNCTION_VARIABLE);
  const Function *Outer = F.getParent()->getFunction(F.getName().split('.').first);
  const DISubprogram *Written = Outer ? Outer->getSubprogram() : nullptr;
  return !Name || (Outer && Outer->getName() == Name) ||
         (Written && Written->getName().split('<').first == Name);
}

static bool isChosen(const DILocation *At)
{
  const char *Lines = getenv(FP_LINES_VARIABLE);
  const char *File = getenv(FP_FILE_VARIABLE);
  if (!Lines)
    return true;
  auto [FirstText, LastText] = StringRef(Lines).split('-');
  unsigned First = 0;
  unsigned Last = 0;
  if (!At || FirstText.getAsInteger(10, First) || LastText.getAsInteger(10, Last))
    return false;
  std::string Ending = "/" + sys::path::remove_leading_dotslash(File ? File : "").str();
  return At->getLine() >= First && At->getLine() <= Last &&
         (!File || StringRef("/" + pathOf(*At->getScope())).ends_with(Ending));
}

static bool holdsArray(const Type *T)
{
  return T->isArrayTy() || (T->isStructTy() && any_of(T->subtypes(), holdsArray));
}

bool isScalar(const Value *Address)
{
  const Value *Base = Address->stripInBoundsConstantOffsets();
  if (const auto *Call = dyn_cast<IntrinsicInst>(Base);
      Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address)
    Base = Call->getArgOperand(0);
  if (const auto *Local = dyn_cast<AllocaInst>(Base))
    return !Local->isArrayAllocation() && !holdsArray(Local->getAllocatedType());
  const auto *Global = dyn_cast<GlobalVariable>(Base);
  return Global && !holdsArray(Global->getValueType());
}

/// The optimiser must keep marks and their order, but may move the program's memory past them.
/// It must not merge those of two branches, for the census needs to know each one's index.
static void mark(IRBuilder<> &Builder, StringRef Name, ArrayRef<Value *> Arguments)
{
  SmallVector<Type *> Types;
  for (const Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  Module &M = *Builder.GetInsertBlock()->getModule();
  auto *Mark = cast<Function>(
      M.getOrInsertFunction(Name, FunctionType::get(Builder.getVoidTy(), Types, false))
          .getCallee());
  Mark->setOnlyAccessesInaccessibleMemory();
  Mark->setDoesNotThrow();
  Mark->setWillReturn();
  Mark->addFnAttr(Attribute::NoMerge);
  Mark->addParamAttr(0, Attribute::getWithCaptureInfo(M.getContext(), CaptureInfo::none()));
  Builder.CreateCall(Mark, Arguments);
}

/// "Length" is given for a copy or a fill.
static void markAccess(Instruction &I, Value *Address, Type *Element, Value *Length, bool IsWrite,
                       Description &Entries, Indirection &Judge)
{
  if (Address->getType()->getPointerAddressSpace() != 0 || Address->isSwiftError() ||
      (isScalar(Address) && !I.isVolatile() && !I.isAtomic()))
    return;
  const DILocation *At = I.getDebugLoc();
  uint64_t Bytes = Element ? I.getDataLayout().getTypeStoreSize(Element).getKnownMinValue() : 0;
  if (const auto *Constant = dyn_cast_or_null<ConstantInt>(Length))
    Bytes = Constant->getLimitedValue(INT32_MAX);
  IRBuilder<> Builder(&I);
  Value *Id = Builder.getInt32(describe(
      Entries,
      json::Object{{"at", At ? describePlace(At->getScope(), At->getLine(), At->getColumn())
                             : describePlace(nullptr, 0, 0)},
                   {"bytes", Bytes},
                   {"write", IsWrite},
                   {"indirect", Judge.isIndirect(Address)}}));
  if (Length)
    mark(Builder, RangeMark, {Address, Builder.CreateZExt(Length, Builder.getInt64Ty()), Id});
  else
    mark(Builder, AccessMark, {Address, Id});
}

/// Under _FORTIFY_SOURCE or -fno-builtin, copies and fills are calls and not intrinsics.
static bool callsOneOf(const Instruction &I, ArrayRef<StringRef> Names)
{
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || Call->arg_size() < 3 ||
      !Call->getArgOperand(0)->getType()->isPointerTy() ||
      !Call->getArgOperand(2)->getType()->isIntegerTy())
    return false;
  StringRef Name = Callee->getName();
  if (Name.consume_back("_chk"))
    Name.consume_front("__");
  return is_contained(Names, Name);
}

static void markInstruction(Instruction &I, Description &Entries, Indirection &Judge)
{
  auto Mark = [&](Value *Address, Type *Element, Value *Length, bool IsWrite) {
    markAccess(I, Address, Element, Length, IsWrite, Entries, Judge);
  };
  bool IsCopy = isa<MemTransferInst>(I) || callsOneOf(I, {"memcpy", "memmove"});
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Mark(Load->getPointerOperand(), Load->getType(), nullptr, false);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Mark(Store->getPointerOperand(), Store->getAccessType(), nullptr, true);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    Mark(I.getOperand(0), I.getOperand(1)->getType(), nullptr, true);
  } else if (IsCopy || isa<MemIntrinsic>(I) || callsOneOf(I, {"memset"})) {
    if (IsCopy && I.getOperand(1)->getType()->isPointerTy())
      Mark(I.getOperand(1), nullptr, I.getOperand(2), false);
    Mark(I.getOperand(0), nullptr, I.getOperand(2), true);
  }
}

/// Another function or thread reaches such a scalar through a pointer, and that is an access.
static bool isNamedAndEscapes(const AllocaInst &Local, const DILocalVariable *Named)
{
  return Named && !Named->isArtificial() && !Local.isSwiftError() &&
         PointerMayBeCaptured(&Local, /*ReturnCaptures=*/true);
}

/// Variables share their place on the stack, so each is announced whenever its life starts.
static void markVariable(AllocaInst &Local, Description &Entries)
{
  // When optimising, Clang describes a variable by its assignments.
  SmallVector<DbgVariableRecord *> Declarations = at::getDVRAssignmentMarkers(&Local);
  append_range(Declarations, findDVRDeclares(&Local));
  const DILocalVariable *Named = Declarations.empty() ? nullptr : Declarations[0]->getVariable();
  if (Local.getAddressSpace() != 0 || (isScalar(&Local) && !isNamedAndEscapes(Local, Named)))
    return;
  unsigned Id = describe(
      Entries, json::Object{{"stack", asText(Named ? Named->getName() : "(unnamed)")},
                            {"at", Named ? describePlace(Named->getScope(), Named->getLine(), 0)
                                         : describePlace(nullptr, 0, 0)}});
  SmallVector<Instruction *> Starts;
  for (User *Use : Local.users())
    if (auto *Call = dyn_cast<IntrinsicInst>(Use);
        Call && Call->getIntrinsicID() == Intrinsic::lifetime_start)
      Starts.push_back(Call);
  if (Starts.empty())
    Starts.push_back(&Local);
  for (Instruction *Start : Starts) {
    while (Local.isStaticAlloca() && isa<AllocaInst>(Start->getNextNode()))
      Start = Start->getNextNode();
    IRBuilder<> Builder(Start->getNextNode());
    Type *Size = Builder.getInt64Ty();
    Value *Bytes = Builder.CreateMul(
        Builder.CreateTypeSize(Size,
                               Local.getDataLayout().getTypeAllocSize(Local.getAllocatedType())),
        Builder.CreateZExt(Local.getArraySize(), Size));
    mark(Builder, VariableMark, {&Local, Bytes, Builder.getInt32(Id)});
  }
}

void markAccesses(Module &M, Description &Entries)
{
  Entries.clear();
  for (Function &F : M) {
    // A resolver runs before there are thread-local variables.
    if (F.hasFnAttribute(Attribute::Naked) || any_of(F.users(), IsaPred<GlobalIFunc>))
      continue;
    Indirection Judge;
    for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
      if (auto *Local = dyn_cast<AllocaInst>(I))
        markVariable(*Local, Entries);
      else if (I->mayReadOrWriteMemory() && isChosen(F) && isChosen(I->getDebugLoc()))
        markInstruction(*I, Entries, Judge);
  }
}

} // namespace footprint
