#include "passes/polly/Buffers.h"

#include "passes/support/Attributes.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Lowering.h"

#include <llvm/Analysis/DomTreeUpdater.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

extern "C" {
#include "optimize/loops/buffer_pool.h"
}

using namespace llvm;

namespace footprint
{

/// The pool needs pages that cost nothing until they are touched, and a linker that merges
/// symbols of its alignment.
static bool canHoldPool(const Module &M)
{
  const Triple &Target = M.getTargetTriple();
  bool HasPaging = Target.isOSLinux() || Target.isOSDarwin() || Target.isOSFreeBSD() ||
                   Target.isOSNetBSD() || Target.isOSOpenBSD() || Target.isOSDragonFly() ||
                   Target.isOSSolaris() || Target.isOSFuchsia() || Target.isOSHaiku() ||
                   Target.isOSHurd() || Target.isOSCygMing();
  return HasPaging && !Target.isWasm() && M.getCodeModel() != CodeModel::Kernel &&
         M.getCodeModel() != CodeModel::Tiny;
}

/// A BPF program has 512 bytes of stack in all. Under -Wframe-larger-than, the function's own
/// variables may already take all that is allowed.
static uint64_t stackBytes(const Function &F)
{
  bool IsTight = F.getParent()->getTargetTriple().isBPF() || F.hasFnAttribute("warn-stack-size");
  return IsTight ? 0 : FP_MAX_STACK_BYTES;
}

int64_t bufferBytes(Function &F, FunctionAnalysisManager &FAM)
{
  // -ffreestanding leaves no other trace than this attribute.
  if (canHoldPool(*F.getParent()) && !F.hasFnAttribute("no-builtins") &&
      FAM.getResult<LoweringAnalysis>(F).hasLockFreeAtomics(8) && !runsInPureFunction(F))
    return FP_POOL_BUFFER_BYTES;
  return stackBytes(F);
}

void addBufferScopes(ArrayRef<AllocaInst *> Buffers, const NewCode &Code)
{
  if (Buffers.empty())
    return;
  LLVMContext &Context = Code.Fork->getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain("footprint.buffers");
  MapVector<const Value *, Metadata *> Scopes;
  for (const AllocaInst *Buffer : Buffers)
    Scopes[Buffer] = Builder.createAnonymousAliasScope(Domain);
  auto Extend = [&](Instruction &I, unsigned Kind, ArrayRef<Metadata *> More) {
    if (!More.empty())
      I.setMetadata(Kind, MDNode::concatenate(I.getMetadata(Kind), MDNode::get(Context, More)));
  };
  for (BasicBlock *Block : Code.Blocks)
    for (Instruction &I : *Block) {
      if (!isa<LoadInst, StoreInst>(I))
        continue;
      const Value *Object = getUnderlyingObject(getLoadStorePointerOperand(&I), /*MaxLookup=*/0);
      SmallVector<Metadata *> Own;
      SmallVector<Metadata *> Others;
      for (auto [Buffer, Scope] : Scopes)
        (Buffer == Object ? Own : Others).push_back(Scope);
      Extend(I, LLVMContext::MD_alias_scope, Own);
      Extend(I, LLVMContext::MD_noalias, Others);
    }
}

/// Hidden, so that a shared library has its own and exports nothing new.
static Constant *poolOf(Module &M)
{
  if (GlobalVariable *Known = M.getNamedGlobal(FP_IR_POOL_SYMBOL))
    return Known;
  Type *Bytes = ArrayType::get(Type::getInt8Ty(M.getContext()), FP_POOL_BYTES);
  auto *Pool = new GlobalVariable(M, Bytes, /*isConstant=*/false, GlobalValue::CommonLinkage,
                                  Constant::getNullValue(Bytes), FP_IR_POOL_SYMBOL);
  Pool->setAlignment(Align(FP_POOL_ALIGNMENT));
  Pool->setVisibility(GlobalValue::HiddenVisibility);
  // --warn-common reports common symbols, but in other formats only those take no room in the file.
  if (M.getTargetTriple().isOSBinFormatELF()) {
    Pool->setLinkage(GlobalValue::LinkOnceODRLinkage);
    Pool->setComdat(M.getOrInsertComdat(FP_IR_POOL_SYMBOL));
  }
  return Pool;
}

static constexpr StringLiteral PoolPointer = "footprint.pool";

/// The linker may put the pool after all other data, perhaps beyond the reach of a 32-bit offset.
/// So its address is loaded from a variable that no pass may see through.
static GlobalVariable *pointerToPool(Module &M)
{
  if (GlobalVariable *Known = M.getNamedGlobal(PoolPointer))
    return Known;
  Constant *Pool = poolOf(M);
  auto *Pointer = new GlobalVariable(M, Pool->getType(), /*isConstant=*/false,
                                     GlobalValue::InternalLinkage, Pool, PoolPointer);
  Pointer->setExternallyInitialized(true);
  return Pointer;
}

bool usesPool(const Function &F)
{
  const Value *Pointer = F.getParent()->getNamedValue(PoolPointer);
  return Pointer && any_of(instructions(F), [&](const Instruction &I) {
           return isa<LoadInst>(I) && I.getOperand(0) == Pointer;
         });
}

/// The address "First + Index*Step" bytes into the pool.
static Value *inPool(IRBuilder<> &Builder, uint64_t First, Value *Index, uint64_t Step)
{
  GlobalVariable *Pointer = pointerToPool(*Builder.GetInsertBlock()->getModule());
  LoadInst *Pool = Builder.CreateLoad(Pointer->getValueType(), Pointer);
  LLVMContext &Context = Builder.getContext();
  Pool->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
  Pool->setMetadata(
      LLVMContext::MD_align,
      MDNode::get(Context, ConstantAsMetadata::get(Builder.getInt64(FP_POOL_ALIGNMENT))));
  Value *Start = Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Pool, First);
  return Builder.CreateInBoundsGEP(ArrayType::get(Builder.getInt8Ty(), Step), Start, Index);
}

static void moveTo(IRBuilder<> &Builder, Instruction &Place)
{
  Builder.SetInsertPoint(&Place);
  if (DISubprogram *Scope = Place.getFunction()->getSubprogram())
    Builder.SetCurrentDebugLocation(DILocation::get(Place.getContext(), 0, 0, Scope));
}

static void registerSearchLoop(BasicBlock &Body, LoopInfo &Loops)
{
  Loop *Search = Loops.AllocateLoop();
  if (Loop *Parent = Loops.getLoopFor(&Body))
    Parent->addChildLoop(Search);
  else
    Loops.addTopLevelLoop(Search);
  Search->addBlockEntry(&Body);
  Loops.changeLoopFor(&Body, Search);
  markFinished(*Search);
  setProperty(*Search, "llvm.loop.unroll.disable");
}

/// If the condition of "Fork" holds, try each slot in turn. Make "Fork" test whether one was free,
/// and return its index. Later Scops of the function still need the analyses.
static Value *claimSlot(BranchInst &Fork, const polly::Scop &S, RegionInfo &Regions)
{
  BasicBlock *Before = Fork.getParent();
  DomTreeUpdater Dominators(S.getDT(), DomTreeUpdater::UpdateStrategy::Eager);
  Instruction *End = SplitBlockAndInsertIfThen(Fork.getCondition(), Fork.getIterator(), false,
                                               nullptr, &Dominators, S.getLI());
  BasicBlock *Try = End->getParent();
  for (BasicBlock *Added : {Try, Fork.getParent()})
    Regions.setRegionFor(Added, Regions.getRegionFor(Before));

  IRBuilder<> Builder(Fork.getContext());
  moveTo(Builder, *End);
  PHINode *Index = Builder.CreatePHI(Builder.getInt32Ty(), 2);
  Value *IsTaken = Builder.CreateIsNotNull(
      Builder.CreateAtomicRMW(AtomicRMWInst::Xchg, inPool(Builder, 0, Index, FP_POOL_ALIGNMENT),
                              Builder.getInt8(1), Align(1), AtomicOrdering::Acquire));
  Value *Next = Builder.CreateAdd(Index, Builder.CreateZExt(IsTaken, Index->getType()));
  Value *Slots = Builder.getInt32(FP_POOL_SLOTS);
  Builder.CreateCondBr(Builder.CreateAnd(IsTaken, Builder.CreateICmpULT(Next, Slots)), Try,
                       Fork.getParent());
  End->eraseFromParent();
  Index->addIncoming(Builder.getInt32(0), Before);
  Index->addIncoming(Next, Try);
  registerSearchLoop(*Try, *S.getLI());

  moveTo(Builder, Fork);
  PHINode *Claimed = Builder.CreatePHI(Index->getType(), 2);
  Claimed->addIncoming(Slots, Before);
  Claimed->addIncoming(Next, Try);
  Fork.setCondition(Builder.CreateICmpULT(Claimed, Slots));
  return Claimed;
}

static uint64_t bytesOf(const AllocaInst &Buffer)
{
  return Buffer.getDataLayout().getTypeAllocSize(Buffer.getAllocatedType());
}

/// With markers, the regions of a function share their stack space.
static void keepOnStack(ArrayRef<AllocaInst *> Buffers, const NewCode &Code)
{
  for (AllocaInst *Buffer : Buffers) {
    IRBuilder<>(&*Code.Blocks.front()->getFirstInsertionPt()).CreateLifetimeStart(Buffer);
    IRBuilder<>(Code.Exiting->getTerminator()).CreateLifetimeEnd(Buffer);
  }
}

void placeBuffers(ArrayRef<AllocaInst *> Buffers, const NewCode &Code, const polly::Scop &S,
                  RegionInfo &Regions)
{
  uint64_t Total = 0;
  uint64_t Padded = 0;
  for (const AllocaInst *Buffer : Buffers) {
    Total += bytesOf(*Buffer);
    Padded += alignTo(bytesOf(*Buffer), FP_POOL_ALIGNMENT);
  }
  if (Total <= stackBytes(S.getFunction())) {
    keepOnStack(Buffers, Code);
    return;
  }
  IRBuilder<> Builder(Code.Fork->getContext());
  if (Padded > FP_POOL_SLOT_BYTES) {
    Code.Fork->setCondition(Builder.getFalse());
    return;
  }
  Value *Slot = claimSlot(*Code.Fork, S, Regions);
  moveTo(Builder, *Code.Blocks.front()->getFirstInsertionPt());
  uint64_t Offset = FP_POOL_FIRST_SLOT;
  for (AllocaInst *Buffer : Buffers) {
    Buffer->replaceAllUsesWith(inPool(Builder, Offset, Slot, FP_POOL_SLOT_BYTES));
    Offset += alignTo(bytesOf(*Buffer), FP_POOL_ALIGNMENT);
  }
  moveTo(Builder, *Code.Exiting->getTerminator());
  Builder.CreateStore(Builder.getInt8(0), inPool(Builder, 0, Slot, FP_POOL_ALIGNMENT))
      ->setAtomic(AtomicOrdering::Release);
}

} // namespace footprint
